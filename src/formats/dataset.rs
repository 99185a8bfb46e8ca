//! Rows of raw values, with or without labels: CSV, `.npy`, `.npz` and IDX.

use super::array::{Array, read_npz};
use super::files;
use super::sheet::Sheet;
use crate::error::{Locate, Result, bail, ensure, error};
use std::collections::BTreeSet;
use std::path::Path;

/// What spreadsheets and data frames write for a missing value.
const MISSING: [&str; 8] = ["", "?", "na", "n/a", "nan", "null", "#n/a", "-"];
/// Headers that mark the label column.
pub const LABELS: [&str; 3] = ["label", "class", "target"];
const MOST_CATEGORIES: usize = 1024;

enum Cells {
    /// With the number of header rows.
    Text(Sheet, usize),
    Numbers(Vec<f64>),
}

/// A table of numbers and words.
pub struct Rows {
    cells: Cells,
    /// The number of rows.
    pub count: usize,
    /// The number of columns.
    pub width: usize,
}

/// What a column holds: its categories in sorted order, or nothing for numbers.
pub type Categories = Option<Vec<String>>;

impl Rows {
    /// Reads a table. An array's axes after the first are flattened; a `.npz` gives its `x` or its only array.
    pub fn read(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "csv" | "tsv" | "txt" | "data" | "train" | "test" => {
                Self::of_sheet(Sheet::parse(&files::read_text(path)?)?)
            }
            "npy" => Self::of_array(Array::open(path)?),
            "npz" => Self::from_npz(path, &["x"])?
                .pop()
                .flatten()
                .ok_or_else(|| error!("the file has several arrays, and none is `x`")),
            _ => Self::of_array(Array::from_idx(files::read(path)?)?),
        }
    }

    /// The arrays with these keys, in any letter case. A file's only array answers to `x`.
    pub fn from_npz(path: &Path, keys: &[&str]) -> Result<Vec<Option<Self>>> {
        let arrays = read_npz(files::read(path)?)?;
        let alone = arrays.len() == 1;
        let mut arrays: Vec<(String, Result<Array>)> =
            arrays.into_iter().map(|(key, array)| (if alone { "x".into() } else { key }, array)).collect();
        let mut take = |key: &&str| {
            let found = arrays.iter().position(|(known, _)| known.eq_ignore_ascii_case(key));
            found.map(|index| arrays.remove(index).1.and_then(Self::of_array).at(key)).transpose()
        };
        keys.iter().map(&mut take).collect()
    }

    fn of_array(array: Array) -> Result<Self> {
        let Some((&count, rest)) = array.shape.split_first() else { bail!("the array is a single value, not rows") };
        let width = rest.iter().product();
        ensure!(width > 0, "the rows are empty");
        let cells = match array.holds_text() {
            true => Cells::Text(Sheet::of_fields(width, &array.into_words()?), 0),
            false => Cells::Numbers(array.into_floats()?),
        };
        Ok(Self { count, width, cells })
    }

    /// The first row is a header if it has no number, and either other rows have or none of its words comes again.
    fn of_sheet(sheet: Sheet) -> Result<Self> {
        let (columns, rest) = (0..sheet.width, 1..sheet.rows.len());
        let is_number = |row: usize, column: usize| !matches!(sheet.number(row, column), Ok(None));
        let heads_numbers = |column: usize| {
            !is_number(0, column)
                && !is_missing(sheet.field(0, column))
                && rest.clone().take(8).all(|row| is_number(row, column))
        };
        let once = |column: usize| rest.clone().all(|row| sheet.field(row, column) != sheet.field(0, column));
        let unique = |column: usize| !is_number(0, column) && once(column);
        let heads_labels = |column: usize| {
            unique(column) && LABELS.iter().any(|name| sheet.field(0, column).eq_ignore_ascii_case(name))
        };
        let numbered = sheet.width > 2 && sheet.is_numbered() && columns.clone().any(once);
        let header = usize::from(
            sheet.had_index
                || numbered
                || columns.clone().any(|column| heads_numbers(column) || heads_labels(column))
                || columns.clone().all(unique),
        );
        Ok(Self { count: sheet.rows.len() - header, width: sheet.width, cells: Cells::Text(sheet, header) })
    }

    /// The header of a column, if the table has headers.
    pub fn name(&self, column: usize) -> Option<&str> {
        if let Cells::Text(sheet, 1) = &self.cells { Some(sheet.field(0, column)) } else { None }
    }

    /// The column with this header, in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = (0..self.width).find(|&column| self.name(column) == Some(name));
        exact.or_else(|| {
            (0..self.width)
                .find(|&column| self.name(column).is_some_and(|own| own.to_lowercase() == name.to_lowercase()))
        })
    }

    /// Names a value for messages.
    pub fn place(&self, row: usize, column: usize) -> String {
        match &self.cells {
            Cells::Text(sheet, header) => {
                sheet.place(row + header, column)
                    + &self.name(column).map_or(String::new(), |name| format!(" ({name})"))
            }
            Cells::Numbers(_) => format!("entry [{row}, {column}]"),
        }
    }

    /// A value as a word; numbers are spelled in one way.
    pub fn word(&self, row: usize, column: usize) -> Result<String> {
        match (self.maybe_number(row, column)?, &self.cells) {
            (None, Cells::Text(sheet, header)) => {
                // Words that differ only in bytes that could not be read would become one.
                let word = sheet.field(row + header, column);
                let whole = !word.contains(char::REPLACEMENT_CHARACTER);
                ensure!(whole, "{}: `{word}` is not UTF-8 text", self.place(row, column); "save the file as CSV UTF-8");
                Ok(word.into())
            }
            (number, _) => Ok(number.unwrap_or_default().to_string()),
        }
    }

    fn maybe_number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        match &self.cells {
            Cells::Numbers(values) => Ok(Some(values[row * self.width + column])),
            Cells::Text(sheet, header) => {
                let missing = is_missing(sheet.field(row + header, column));
                ensure!(!missing, "{}: the value is missing", self.place(row, column); "fill it in, or remove the row");
                sheet.number(row + header, column)
            }
        }
    }

    /// A value as a number, or as its position among `categories`.
    pub fn value(&self, row: usize, column: usize, categories: Option<&[String]>) -> Result<f64> {
        let Some(categories) = categories else {
            let Some(number) = self.maybe_number(row, column)? else {
                bail!("{}: `{}` is not a number", self.place(row, column), self.word(row, column)?)
            };
            return Ok(number);
        };
        let word = self.word(row, column)?;
        let position = categories.iter().position(|category| *category == word);
        position
            .map(|position| position as f64)
            .ok_or_else(|| error!("{}: `{word}` never occurred in training", self.place(row, column)))
    }

    /// The distinct values of a column, sorted: by size if all are numbers.
    pub fn distinct(&self, column: usize) -> Result<Vec<String>> {
        let words: BTreeSet<String> = (0..self.count).map(|row| self.word(row, column)).collect::<Result<_>>()?;
        ensure!(
            words.len() <= MOST_CATEGORIES,
            "{}: the column has {} different values, but categories are limited to {MOST_CATEGORIES}",
            self.place(0, column),
            words.len()
        );
        let mut words: Vec<String> = words.into_iter().collect();
        if words.iter().all(|word| word.parse::<f64>().is_ok()) {
            words.sort_by(|a, b| a.parse::<f64>().unwrap_or(0.0).total_cmp(&b.parse().unwrap_or(0.0)));
        }
        Ok(words)
    }

    /// What a column holds. If most of it is numbers, all must be; so must a column of amounts such as `1,234.50`.
    pub fn categories(&self, column: usize) -> Result<Categories> {
        let Cells::Text(sheet, header) = &self.cells else { return Ok(None) };
        let is_amount = |text: &str| {
            text.contains(|c: char| c.is_ascii_digit())
                && !text.contains(char::is_alphabetic)
                && text.contains(|c: char| c.is_whitespace() || ".,'’%$€£".contains(c))
        };
        let mut numbers = 0;
        for row in 0..self.count {
            numbers +=
                usize::from(self.maybe_number(row, column)?.is_some() || is_amount(sheet.field(row + header, column)));
        }
        if 5 * numbers >= 4 * self.count { Ok(None) } else { self.distinct(column).map(Some) }
    }

    /// The values of some `columns` of every row.
    pub fn values(&self, columns: &[(usize, Option<&[String]>)]) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.count * columns.len());
        for row in 0..self.count {
            for &(column, categories) in columns {
                values.push(self.value(row, column, categories)?);
            }
        }
        Ok(values)
    }

    /// Every row as raw values for `encoder`. Columns go by their headers; without any, in order, skipping `label`.
    pub fn raw_values(&mut self, encoder: &crate::task::Encoder, label: Option<usize>) -> Result<Vec<f64>> {
        let (needed, found) = (encoder.columns.len(), self.width - usize::from(label.is_some()));
        let named = self.name(0).is_some() && encoder.columns.iter().any(|column| self.column(column.name()).is_some());
        ensure!(named || needed == found, "the rows have {found} columns, but the model takes {needed}");
        let in_order = (0..self.width).filter(|&column| Some(column) != label).chain(std::iter::repeat(0));
        let columns = encoder.columns.iter().zip(in_order).map(|(column, position)| {
            let position = if named {
                self.column(column.name()).ok_or_else(|| error!("the column `{}` is missing", column.name()))?
            } else {
                position
            };
            Ok((position, column.categories()))
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        if let (false, Cells::Text(sheet, header @ 1)) = (named, &mut self.cells) {
            // A first row of words looks like a header until the categories are known.
            let is_value = |&(column, categories): &(usize, Option<&[String]>)| match categories {
                Some(categories) => categories.iter().any(|category| category == sheet.field(0, column)),
                None => matches!(sheet.number(0, column), Ok(Some(_))),
            };
            let has_names =
                encoder.columns.iter().enumerate().any(|(index, column)| column.name() != format!("x{index}"));
            if columns.iter().any(is_value) {
                (*header, self.count) = (0, self.count + 1);
            } else if has_names {
                bail!("no header is a column of the model, whose first is `{}`", encoder.columns[0].name());
            }
        }
        self.values(&columns)
    }

    /// Every row as bits.
    pub fn bits(&self) -> Result<Vec<u8>> {
        self.bits_in(&(0..self.width).collect::<Vec<_>>())
    }

    /// Some `columns` of every row as bits.
    pub fn bits_in(&self, columns: &[usize]) -> Result<Vec<u8>> {
        let values = self.values(&columns.iter().map(|&column| (column, None)).collect::<Vec<_>>())?;
        match values.iter().position(|&value| value != 0.0 && value != 1.0) {
            Some(at) => bail!(
                "{} is {}, but only 0 and 1 are allowed",
                self.place(at / columns.len(), columns[at % columns.len()]),
                values[at]
            ),
            None => Ok(values.into_iter().map(|value| value as u8).collect()),
        }
    }
}

fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing))
}
