//! `.cells` files: rows of `.` and `O`, and comments that start with `!`.

use super::Pattern;
use crate::error::{Result, ensure};
use crate::grid::{Bounds, Point, Size};

pub fn parse(text: &str) -> Result<Pattern> {
    let lines = text
        .trim_end()
        .lines()
        .map(str::trim_end)
        .zip(1..)
        .filter(|(line, _)| !line.starts_with('!'));
    let rows: Vec<(&str, usize)> = lines.skip_while(|(line, _)| line.is_empty()).collect();
    ensure!(!rows.is_empty(), "the file has no cells");
    let mut pattern = Pattern::default();
    for (&(line, number), y) in rows.iter().zip(0..) {
        for (symbol, x) in line.chars().zip(0..) {
            ensure!(
                ".Oo*".contains(symbol),
                "line {number}: `{symbol}` is neither `.` nor `O`"
            );
            pattern
                .cells
                .add_bits(Point { x, y }, u64::from(symbol != '.'))?;
        }
    }
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    pattern.framed(Some(Bounds::new(
        Point::default(),
        Size::new(width, rows.len())?,
    )))
}
