//! The older Life 1.05 and 1.06 pattern files.

use super::rle::Pattern;
use crate::error::{Locate, Result, bail, ensure};
use crate::grid::{Size, States};

fn position(text: &str) -> Result<(i64, i64)> {
    let numbers: Option<Vec<i32>> = text.split_whitespace().map(|number| number.parse().ok()).collect();
    match numbers.as_deref() {
        Some([]) => Ok((0, 0)),
        Some(&[x, y]) => Ok((x.into(), y.into())),
        _ => bail!("`{}` is not a position such as -3 4", text.trim()),
    }
}

/// Reads blocks of `.` and `*`, each placed by a `#P` line, or one position a line.
pub fn parse(text: &str) -> Result<Pattern> {
    let (mut cells, mut rule, mut corner) = (Vec::<(i64, i64)>::new(), None, (0, 0));
    let mut read_line = |line: &str| -> Result<()> {
        match line.split_at_checked(2) {
            Some(("#P", rest)) => corner = position(rest)?,
            Some(("#N", "")) => rule = Some("B3/S23".parse()?),
            Some(("#R", rest)) => rule = Some(rest.trim().parse()?),
            _ if line.is_empty() || line.starts_with('#') => {}
            _ if line.contains(|c: char| c.is_ascii_digit()) => cells.push(position(line)?),
            _ => {
                for (symbol, x) in line.chars().zip(corner.0..).filter(|(symbol, _)| *symbol != '.') {
                    ensure!(symbol == '*', "`{symbol}` is neither `.` nor `*`");
                    cells.push((x, corner.1));
                }
                corner.1 += 1;
            }
        }
        Ok(())
    };
    for (line, number) in text.lines().zip(1..) {
        read_line(line.trim()).at(format_args!("line {number}"))?;
    }
    let bounds = |axis: fn(&(i64, i64)) -> i64| cells.iter().map(axis).min().zip(cells.iter().map(axis).max());
    let Some(((left, right), (top, bottom))) = bounds(|cell| cell.0).zip(bounds(|cell| cell.1)) else {
        bail!("the file has no cells")
    };
    let mut states = States::zeros(1, Size::new((right - left + 1) as usize, (bottom - top + 1) as usize)?, 1)?;
    cells.iter().for_each(|&(x, y)| states.values[(y - top) as usize * states.size.width + (x - left) as usize] = 1);
    Ok(Pattern { states, rule, boundary: None })
}
