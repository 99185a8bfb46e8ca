//! Pictures drawn in text, a letter a cell.

use crate::error::{Result, bail};
use crate::grid::{Codec, Size, States};

/// The letter of each state of [`Codec::ink`].
const INK_LETTERS: &str = ".#";
/// The letter of each state of [`Codec::rgb`].
const COLOUR_LETTERS: &str = ".rgybmcw";

/// The rows of a drawing, which must be equally long.
pub(super) fn rows_of(text: &str) -> Result<(Size, Vec<&str>)> {
    let lines = text.lines().map(str::trim);
    let rows: Vec<&str> = lines.filter(|row| !row.is_empty()).collect();
    let width = rows.first().map_or(0, |row| row.chars().count());
    let size = Size::new(width, rows.len())?;
    if let Some(index) = rows.iter().position(|row| row.chars().count() != width) {
        bail!("row {} is not {width} cells long, as row 1 is", index + 1);
    }
    Ok((size, rows))
}

/// Rows of `.` and `#`, or of `.` and the colour letters `rgybmcw`.
pub fn parse_drawing(text: &str) -> Result<States> {
    let (size, rows) = rows_of(text)?;
    let (letters, codec) = if text.contains(char::is_alphabetic) {
        (COLOUR_LETTERS, Codec::rgb())
    } else {
        (INK_LETTERS, Codec::ink())
    };
    let mut values = Vec::new();
    for (row, number) in rows.iter().zip(1..) {
        for letter in row.chars() {
            let Some(state) = letters.find(letter) else {
                bail!("row {number} has `{letter}`, which is not one of `{letters}`");
            };
            values.extend(codec.encode(state as u8));
        }
    }
    Ok(States {
        size,
        channels: codec.channels(),
        values,
    })
}
