//! Pictures in their own colours, with transparency.

use super::drawing::rows_of;
use super::png::DecodedPng;
use crate::error::{Result, bail, ensure, error};
use crate::grid::codec::{Rgba, with_opacity};
use crate::grid::{Codec, Size, States};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What every wholly transparent pixel counts as.
pub const CLEAR: Rgba = [0; 4];
/// The letter for that in a drawing.
const CLEAR_LETTER: char = '.';

/// A picture of any colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub(super) size: Size,
    pub(super) pixels: Vec<Rgba>,
}

impl Sprite {
    /// The picture with these `pixels`, row by row: red, green, blue and opacity.
    pub fn new(size: Size, mut pixels: Vec<[u8; 4]>) -> Result<Self> {
        size.check()?;
        let count = pixels.len();
        ensure!(count == size.cells(), "{count} pixels do not fill {size}");
        for pixel in &mut pixels {
            if let [.., 0] = pixel {
                *pixel = CLEAR;
            }
        }
        Ok(Self { size, pixels })
    }

    /// Reads a PNG file's bytes.
    pub fn of_png(bytes: &[u8]) -> Result<Self> {
        let png = DecodedPng::new(bytes)?;
        Self::new(png.size, png.pixels().into())
    }

    /// A grid of one channel as black ink on nothing, or of three as red, green and blue.
    pub(crate) fn of_states(states: &States) -> Result<Self> {
        states.check()?;
        let channels = states.channels;
        let codec = Codec::of_picture(channels)
            .ok_or_else(|| error!("a picture has 1 or 3 channels, not {channels}"))?;
        let pixel = |cell: &[u8]| match codec.decode(cell) {
            None | Some(0) => CLEAR,
            Some(state) => with_opacity(codec.colour(state), u8::MAX),
        };
        Self::new(
            states.size,
            states.values.chunks(channels).map(pixel).collect(),
        )
    }

    /// Rows of letters, each of which has a colour such as `#d03020` in `palette`. A `.` is transparent.
    pub(crate) fn of_drawing(text: &str, palette: &BTreeMap<char, String>) -> Result<Self> {
        let (size, rows) = rows_of(text)?;
        let mut pixels = Vec::new();
        for (row, number) in rows.iter().zip(1..) {
            for letter in row.chars() {
                pixels.push(match palette.get(&letter) {
                    Some(colour) => parse_colour(colour)?,
                    None if letter == CLEAR_LETTER => CLEAR,
                    None => bail!("row {number} has `{letter}`, which is not in the palette"),
                });
            }
        }
        Self::new(size, pixels)
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many pixels have each colour.
    pub(crate) fn histogram(&self) -> BTreeMap<Rgba, usize> {
        let mut counts = BTreeMap::new();
        for run in self.pixels.chunk_by(Rgba::eq) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        counts
    }

    /// The same by numbers. The background is what is transparent, or else the commonest colour of
    /// the edge.
    pub(crate) fn indexed(&self) -> IndexedPicture {
        let Size { width, height } = self.size;
        let is_on_edge = |cell: &usize| {
            [0, height - 1].contains(&(cell / width)) || [0, width - 1].contains(&(cell % width))
        };
        let edge = Vec::from_iter(
            (0..self.pixels.len())
                .filter(is_on_edge)
                .map(|cell| self.pixels[cell]),
        );
        let mut colours = Vec::from_iter(self.histogram().into_keys());
        colours.sort_by_cached_key(|colour| {
            let on_edge = edge.iter().filter(|&pixel| pixel == colour).count();
            (*colour != CLEAR, Reverse(on_edge))
        });
        let number = |pixel: &Rgba| {
            colours
                .iter()
                .position(|colour| colour == pixel)
                .unwrap_or(0)
        };
        IndexedPicture {
            size: self.size,
            numbers: self.pixels.iter().map(number).collect(),
            colours,
        }
    }
}

/// `#rrggbb` or `#rrggbbaa`.
fn parse_colour(text: &str) -> Result<Rgba> {
    let digits = text.trim().trim_start_matches('#');
    let is_hexadecimal = digits.chars().all(|digit| digit.is_ascii_hexdigit());
    match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(number), 6) if is_hexadecimal => Ok((number << 8 | 0xff).to_be_bytes()),
        (Ok(number), 8) if is_hexadecimal => Ok(number.to_be_bytes()),
        _ => bail!("`{text}` is not a colour such as #d03020"),
    }
}

/// A picture whose pixels are the numbers of its colours. Number 0 is the background.
#[derive(Debug)]
pub struct IndexedPicture {
    pub size: Size,
    pub colours: Vec<Rgba>,
    numbers: Vec<usize>,
}

impl IndexedPicture {
    /// The number of a pixel's colour. The background goes on past the edge.
    pub fn at(&self, y: isize, x: isize) -> usize {
        let Size { width, height } = self.size;
        let is_inside = (0..height as isize).contains(&y) && (0..width as isize).contains(&x);
        if is_inside {
            self.numbers[y as usize * width + x as usize]
        } else {
            0
        }
    }
}
