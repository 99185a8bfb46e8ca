//! Life patterns in text: run-length encoded, and plain `.cells`.

use crate::error::{Locate, Result, bail, ensure, error};
use crate::grid::{Boundary, Size, States};
use crate::limits;
use crate::task::Rule;
use std::fmt::Write;

/// A pattern, and what its file says of where it runs.
#[derive(Debug)]
pub struct Pattern {
    /// The cells; the whole grid if the file names a bounded one.
    pub states: States,
    /// The rule that the file names.
    pub rule: Option<Rule>,
    /// The boundary, if the file names a bounded grid.
    pub boundary: Option<Boundary>,
}

#[derive(Default)]
struct Header {
    width: usize,
    height: usize,
    rule: Option<Rule>,
    grid: Option<(Boundary, Size)>,
    /// The `(x, y)` of the first cell, with 0 at the grid's centre.
    corner: Option<(i64, i64)>,
}

impl Header {
    fn read_rule(&mut self, text: &str) -> Result<()> {
        let (name, grid) = text.split_once(':').unwrap_or((text, ""));
        let name = if name.trim().eq_ignore_ascii_case("life") { "B3/S23" } else { name.trim() };
        self.rule = Some(name.parse().map_err(|_| error!("the rule `{name}` is not a two-state Life-like rule"))?);
        let (grid, unsupported) =
            (grid.trim(), || error!("the grid `{grid}` is not a plain torus or plane, such as T64,48"));
        let boundary = match grid.chars().next().map(|letter| letter.to_ascii_uppercase()) {
            None => return Ok(()),
            Some('T') => Boundary::Wrap,
            Some('P') => Boundary::Zero,
            Some(_) => return Err(unsupported()),
        };
        let (width, height) = grid[1..].split_once(',').unwrap_or((&grid[1..], &grid[1..]));
        let side = |side: &str| {
            side.trim().parse().ok().filter(|&side| side > 0 && !grid.contains('+')).ok_or_else(unsupported)
        };
        self.grid = Some((boundary, Size::new(side(width)?, side(height)?)?));
        Ok(())
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        if let Some(rule) = line.strip_prefix("#r") {
            return self.read_rule(rule);
        }
        if let Some((_, position)) = line.strip_prefix("#CXRLE").and_then(|rest| rest.split_once("Pos=")) {
            let (x, y) = position.split_whitespace().next().and_then(|pair| pair.split_once(',')).unwrap_or_default();
            self.corner = x.parse::<i32>().ok().map(i64::from).zip(y.parse::<i32>().ok().map(i64::from));
        }
        let mut rest = if line.starts_with('#') { "" } else { line };
        while let Some((key, value)) = rest.split_once('=') {
            let key = key.trim().to_lowercase();
            if key == "rule" {
                return self.read_rule(value);
            }
            let (value, after) = value.split_once(',').unwrap_or((value, ""));
            let number = value.trim().parse().map_err(|_| error!("`{}` is not a size", value.trim()))?;
            match key.as_str() {
                "x" => self.width = number,
                "y" => self.height = number,
                _ => bail!("the header has `{key}`, but only x, y and rule are known"),
            }
            rest = after;
        }
        Ok(())
    }
}

/// Reads RLE, with or without a header.
pub fn parse(text: &str) -> Result<Pattern> {
    let mut header = Header::default();
    // Live runs as (y, x, length).
    let mut runs: Vec<(usize, usize, usize)> = Vec::new();
    let (mut y, mut x, mut count, mut ended) = (0, 0, 0, false);
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.starts_with('#') || (line.contains('=') && line.starts_with(['x', 'X']) && runs.is_empty()) {
            header.read_line(line).at(format_args!("line {number}"))?;
            continue;
        }
        let (cells, end) = line.split_once('!').map_or((line, false), |(cells, _)| (cells, true));
        for symbol in cells.chars().filter(|symbol| !symbol.is_whitespace()) {
            let length = usize::max(count, 1);
            count = symbol.to_digit(10).map_or(0, |digit| 10 * count + digit as usize);
            match symbol {
                '0'..='9' => {}
                'b' | '.' => x += length,
                'o' | 'A' | 'x' | 'y' | 'z' => {
                    runs.push((y, x, length));
                    x += length;
                }
                '$' => (y, x) = (y + length, 0),
                _ => bail!("line {number}: `{symbol}` is not a state of a two-state pattern"),
            }
            ensure!(
                count.max(x).max(y) <= limits::SIDE,
                "line {number}: the pattern is more than {} cells a side",
                limits::SIDE
            );
        }
        if end {
            ended = true;
            break;
        }
    }
    ensure!(ended, "the pattern is cut short: it does not end in `!`");
    let extent = Size::new(
        runs.iter().map(|&(_, x, length)| x + length).fold(header.width.max(1), usize::max),
        runs.last().map_or(1, |&(y, ..)| y + 1).max(header.height),
    )?;
    let size = header.grid.map_or(extent, |(_, size)| size);
    let centred = (-(extent.width as i64 / 2), -(extent.height as i64 / 2));
    let (left, top) = header.grid.and(header.corner).unwrap_or(centred);
    let mut states = States::zeros(1, size, 1)?;
    for (y, x, length) in runs {
        let (y, x) = (y as i64 + top + size.height as i64 / 2, x as i64 + left + size.width as i64 / 2);
        let inside = (0..size.height as i64).contains(&y) && x >= 0 && x as usize + length <= size.width;
        ensure!(inside, "the pattern reaches outside the {size} grid that its rule names");
        states.values[y as usize * size.width + x as usize..][..length].fill(1);
    }
    Ok(Pattern { states, rule: header.rule, boundary: header.grid.map(|(boundary, _)| boundary) })
}

/// Reads rows of `.` and `O`; lines that start with `!` are comments.
pub fn parse_cells(text: &str) -> Result<States> {
    let lines = text.trim_end().lines().map(str::trim_end).zip(1..).filter(|(line, _)| !line.starts_with('!'));
    let rows: Vec<(&str, usize)> = lines.skip_while(|(line, _)| line.is_empty()).collect();
    ensure!(!rows.is_empty(), "the file has no cells");
    let mut states =
        States::zeros(1, Size::new(rows.iter().map(|row| row.0.len()).max().unwrap_or(0), rows.len())?, 1)?;
    for ((_, _, values), (line, number)) in states.rows_mut().zip(rows) {
        for (value, symbol) in values.iter_mut().zip(line.chars()) {
            ensure!(".Oo*".contains(symbol), "line {number}: `{symbol}` is neither `.` nor `O`");
            *value = u8::from(symbol != '.');
        }
    }
    Ok(states)
}

/// Writes the first channel of the first sample. A known `rule` is named, with the bounded grid.
pub fn write(states: &States, rule: Option<(Rule, Boundary)>) -> String {
    let Size { width, height } = states.size;
    let rule = rule.map_or(String::new(), |(rule, boundary)| {
        format!(", rule = {rule}:{}{width},{height}", if boundary == Boundary::Wrap { 'T' } else { 'P' })
    });
    let mut text = format!("x = {width}, y = {height}{rule}\n");
    let mut line_start = text.len();
    let mut push = |count: usize, symbol: char| {
        if text.len() - line_start > 60 {
            text.push('\n');
            line_start = text.len();
        }
        if count > 1 {
            _ = write!(text, "{count}");
        }
        text.push(symbol);
    };
    let mut last_row = 0;
    for y in 0..height {
        let row: Vec<u8> = states.row(0, y).iter().step_by(states.channels).copied().collect();
        let Some(end) = row.iter().rposition(|&value| value == 1) else { continue };
        if y > last_row {
            push(y - last_row, '$');
        }
        last_row = y;
        row[..=end].chunk_by(u8::eq).for_each(|run| push(run.len(), if run[0] == 1 { 'o' } else { 'b' }));
    }
    text + "!\n"
}
