//! CSV as spreadsheets save it.

use crate::error::{Error, Result, bail, ensure};
use crate::grid::Size;
use csv::StringRecord;

/// Rows that decide the separator and the width.
const SAMPLE: usize = 64;

/// The rows of a table, all equally wide, without the title, comments and empty rows around them.
pub struct Sheet {
    /// The rows, starting with the header if there is one.
    pub rows: Vec<StringRecord>,
    /// Fields in a row.
    pub width: usize,
    /// Whether a data frame's index was left out, which shows that the first row is a header.
    pub had_index: bool,
    /// Columns to the left of the table.
    margin: usize,
    /// The mark before decimals, unless the table leaves that open.
    decimal_mark: Option<char>,
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).trim(csv::Trim::All);
    let blank = |record: &StringRecord| record.iter().all(str::is_empty);
    builder.from_reader(text.as_bytes()).into_records().filter(move |record| !record.as_ref().is_ok_and(blank))
}

/// Fields up to the last one that is not empty.
fn extent(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|field| field.is_empty()).count()
}

/// The number in `text`, with its mark if it has one, and whether that could as well group thousands.
fn number_and_mark(text: &str) -> Option<(f64, Option<(char, bool)>)> {
    let finite = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let Some((whole, fraction)) = text.split_once(['.', ',']) else { return Some((finite(text)?, None)) };
    let (mark, digits) = (char::from(text.as_bytes()[whole.len()]), whole.trim_start_matches(['-', '+']));
    let could_group = fraction.len() == 3 && (1..=3).contains(&digits.len()) && !digits.starts_with('0');
    let number = if mark == '.' { finite(text) } else { finite(&format!("{whole}.{fraction}")) };
    Some((number?, Some((mark, could_group))))
}

/// The mark that the plain cases use, or else the one that goes with the separator.
fn decimal_mark(rows: &[StringRecord], separator: u8) -> Option<char> {
    let uses = |mark: char| {
        let mut fields = rows.iter().flatten().filter(|field| field.contains(mark));
        fields.any(|field| number_and_mark(field).is_some_and(|found| found.1 == Some((mark, false))))
    };
    match (uses('.'), uses(',')) {
        (true, true) => None,
        (point, comma) => Some(if comma || (!point && separator == b';') { ',' } else { '.' }),
    }
}

impl Sheet {
    /// A table of `fields` in row-major order.
    pub fn of_fields(width: usize, fields: &[String]) -> Self {
        let record = |(fields, line): (&[String], u64)| {
            let mut record = StringRecord::from(fields);
            record.set_position(Some(csv::Position::new().set_line(line).clone()));
            record
        };
        let rows = fields.chunks(width).zip(1..).map(record).collect();
        Self { rows, width, had_index: false, margin: 0, decimal_mark: Some('.') }
    }

    /// Finds the separator, and the table among the lines.
    pub fn parse(text: &str) -> Result<Self> {
        // The separator under which most rows agree on a width; on a tie, a comma is more likely a decimal mark.
        let agreement = |separator: u8| {
            let mut widths: Vec<usize> =
                records(text, separator).take(SAMPLE).flatten().map(|record| extent(&record)).collect();
            widths.sort_unstable();
            let commonest = widths.chunk_by(usize::eq).filter(|run| run[0] > 1).max_by_key(|run| run.len());
            commonest.map(|run| (run.len(), separator, run[0]))
        };
        let punctuated = [b',', b'|', b';', b'\t'].into_iter().filter_map(agreement).max_by_key(|&(rows, ..)| rows);
        let spaced = || agreement(b' ').filter(|_| !text.contains(char::is_alphabetic) || text.contains("e+0"));
        let (_, separator, usual) = punctuated.or_else(spaced).unwrap_or((0, b',', 1));
        let mut rows: Vec<StringRecord> = records(text, separator).collect::<csv::Result<_>>().map_err(Error::new)?;
        let is_title = |row: &StringRecord| {
            let filled = row.iter().filter(|field| !field.is_empty()).count();
            let words = row.iter().any(|field| field.contains(char::is_alphabetic));
            row[0].starts_with("# ")
                || (words && filled < usual && (filled == 1 || (2 * filled <= usual && row.len() != usual)))
        };
        rows.drain(..rows.iter().take_while(|row| is_title(row)).count());
        ensure!(!rows.is_empty(), "the file has no table");
        let end = extent(&rows[0]).max(usual);
        let margin = (0..end).take_while(|&column| rows.iter().all(|row| row.get(column) == Some(""))).count();
        let decimal_mark = decimal_mark(&rows, separator);
        let mut sheet = Self { rows, width: end - margin, had_index: false, margin, decimal_mark };
        if let Some(row) = sheet.rows.iter().position(|row| row.len() < end || extent(row) > end) {
            let usual = sheet.rows.iter().position(|row| extent(row) == end).unwrap_or(0);
            let [(earlier, some), (later, more)] =
                [row.min(usual), row.max(usual)].map(|row| (sheet.line(row), extent(&sheet.rows[row])));
            bail!("line {later} has {more} columns, but line {earlier} has {some}");
        }
        if sheet.starts_with_index() {
            (sheet.margin, sheet.width, sheet.had_index) = (margin + 1, sheet.width - 1, true);
        }
        Ok(sheet)
    }

    /// Data frames save their row numbers first, under an empty header.
    fn starts_with_index(&self) -> bool {
        let mut seen = std::collections::BTreeSet::new();
        let is_header =
            |column: usize| self.field(0, column).parse::<f64>().ok().is_none_or(|n| n == column as f64 - 1.0);
        self.width > 1
            && self.field(0, 0).is_empty()
            && (1..self.width).all(is_header)
            && (1..self.rows.len()).all(|row| self.field(row, 0).parse().is_ok_and(|number: u64| seen.insert(number)))
    }

    /// Whether the first row is 0, 1, 2, …, as data frames head columns that have no names.
    pub fn is_numbered(&self) -> bool {
        (0..self.width).all(|column| self.field(0, column) == column.to_string())
    }

    fn line(&self, row: usize) -> u64 {
        self.rows[row].position().map_or(0, csv::Position::line)
    }

    /// Names a field for messages.
    pub fn place(&self, row: usize, column: usize) -> String {
        format!("line {}, column {}", self.line(row), self.margin + column + 1)
    }

    /// The text of a field.
    pub fn field(&self, row: usize, column: usize) -> &str {
        &self.rows[row][self.margin + column]
    }

    /// The number in a field, if it is one. A mark that could group thousands must be the table's decimal mark.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        let text = self.field(row, column);
        match number_and_mark(text) {
            Some((_, Some((mark, true)))) if Some(mark) != self.decimal_mark => bail!(
                "{}: the `{mark}` in `{text}` could mark decimals or thousands", self.place(row, column);
                "save the file without thousands separators, and with commas between fields and points before decimals"
            ),
            found => Ok(found.map(|found| found.0)),
        }
    }

    /// The table as whole numbers from 0 to `most`, without any header.
    pub fn small_numbers(&self, most: u8) -> Result<(Size, Vec<u8>)> {
        let value = |row: usize, column: usize| match self.field(row, column) {
            word if word.eq_ignore_ascii_case("true") => Ok(Some(1.0)),
            word if word.eq_ignore_ascii_case("false") => Ok(Some(0.0)),
            _ => self.number(row, column),
        };
        let named = (0..self.width).all(|column| matches!(value(0, column), Ok(None)));
        let numbered = self.width > usize::from(most) + 1 && self.is_numbered();
        let first = usize::from(self.had_index || named || numbered);
        let mut values = Vec::new();
        for (row, column) in (first..self.rows.len()).flat_map(|row| (0..self.width).map(move |column| (row, column))) {
            match value(row, column)? {
                Some(number) if f64::from(number as u8) == number && number as u8 <= most => values.push(number as u8),
                _ => bail!(
                    "{}: `{}` is not a whole number from 0 to {most}",
                    self.place(row, column),
                    self.field(row, column)
                ),
            }
        }
        Ok((Size::new(self.width, self.rows.len() - first)?, values))
    }
}
