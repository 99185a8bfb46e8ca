//! A table of numbers and words, whatever it came from.

use crate::cancel;
use crate::error::{Locate, Result, bail, ensure, error};
use crate::formats::array::Array;
use crate::formats::header::{self, Labels, is_same_name};
use crate::formats::sheet::{Sheet, truth_value};
use std::borrow::Cow;

/// What spreadsheets and data frames write for a missing value.
const MISSING: [&str; 7] = ["", "?", "na", "n/a", "nan", "null", "#n/a"];

/// Rows that are read between two looks at whether the job was cancelled.
pub(crate) const ROWS_A_CHECK: usize = 1024;

pub(crate) fn is_missing(text: &str) -> bool {
    let is_spelled = |missing: &&str| text.eq_ignore_ascii_case(missing);
    MISSING.iter().any(is_spelled)
}

/// Where the values are kept.
#[derive(Clone, Debug)]
pub(super) enum Cells {
    Csv(Sheet),
    /// In row-major order.
    Words(Vec<String>),
    /// In row-major order.
    Numbers(Vec<f64>),
    /// The same, if they are all whole and from 0 to 255.
    Bytes(Vec<u8>),
    /// Each column is `Words` or `Numbers`.
    Named {
        names: Vec<String>,
        columns: Vec<Cells>,
    },
}

impl Cells {
    /// `numbers` as bytes if they are such, so that their type in a file changes nothing.
    pub(super) fn of_numbers(numbers: Vec<f64>) -> Self {
        if numbers
            .iter()
            .all(|&number| f64::from(number as u8) == number)
        {
            return Self::Bytes(numbers.iter().map(|&number| number as u8).collect());
        }
        Self::Numbers(numbers)
    }
}

/// One value, as it is kept.
enum Kept<'a> {
    /// The field in this row of the sheet.
    Field(&'a Sheet, usize),
    Word(&'a str),
    Number(f64),
}

/// A table of numbers and words. Every row of a file counts as data until one of the calls that
/// settle the header says otherwise.
#[derive(Clone, Debug)]
pub struct Rows {
    cells: Cells,
    has_header: bool,
    /// Whether each word is a name, even one that spells a missing value.
    pub(super) holds_names: bool,
    /// The number of rows, without the header.
    pub(crate) count: usize,
    /// The number of columns.
    pub(crate) width: usize,
    /// The axes of one row, if it came from an array in which it has several that are longer than
    /// 1.
    pub(crate) shape: Option<Vec<usize>>,
}

impl Rows {
    /// `count` rows, each of which has these `axes`.
    pub(super) fn new(cells: Cells, count: usize, axes: &[usize]) -> Self {
        let long_axes: Vec<usize> = axes.iter().copied().filter(|&length| length > 1).collect();
        Self {
            has_header: matches!(cells, Cells::Named { .. }),
            holds_names: false,
            cells,
            count,
            width: axes.iter().product(),
            shape: (long_axes.len() > 1).then_some(long_axes),
        }
    }

    pub(super) fn of_sheet(sheet: Sheet) -> Self {
        let count = sheet.rows.len();
        let width = sheet.width;
        Self::new(Cells::Csv(sheet), count, &[width])
    }

    pub(super) fn of_array(array: Array) -> Result<Self> {
        let shape = array.shape.clone();
        let Some((&count, axes)) = shape.split_first() else {
            bail!("the array is a single value, not rows")
        };
        ensure!(!axes.contains(&0), "the rows are empty");
        let cells = if array.holds_text() {
            Cells::Words(array.into_words()?)
        } else if array.holds_bytes() {
            Cells::Bytes(array.into_small(u8::MAX)?)
        } else {
            Cells::of_numbers(array.into_floats()?)
        };
        Ok(Self::new(cells, count, axes))
    }

    pub(super) fn into_cells(self) -> Cells {
        self.cells
    }

    pub(crate) fn sheet(&self) -> Option<&Sheet> {
        match &self.cells {
            Cells::Csv(sheet) => Some(sheet),
            _ => None,
        }
    }

    /// Whether it came from text, and so its first row could be a header or not.
    pub(crate) fn is_csv(&self) -> bool {
        self.sheet().is_some()
    }

    /// Whether it came from an array of numbers.
    pub(crate) fn holds_only_numbers(&self) -> bool {
        matches!(self.cells, Cells::Numbers(_) | Cells::Bytes(_))
    }

    /// Whether its columns have names.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// Takes the first row as the header, or as data.
    pub(crate) fn set_header(&mut self, has_header: bool) -> Result<()> {
        match &self.cells {
            Cells::Csv(sheet) => self.count = sheet.rows.len() - usize::from(has_header),
            Cells::Named { .. } => ensure!(has_header, "the names of columns are no row of data"),
            _ => ensure!(!has_header, "an array has no header"),
        }
        self.has_header = has_header;
        Ok(())
    }

    /// Settles the header of a table to learn from: as the user `said`, or else by what the table
    /// holds.
    pub(crate) fn find_header(&mut self, said: Option<bool>, labels: Labels) -> Result<()> {
        let has_header = match (said, self.sheet()) {
            (Some(said), _) => said,
            (None, Some(sheet)) => header::is_present(sheet, labels)?,
            (None, None) => self.has_header,
        };
        self.set_header(has_header)
    }

    /// Refuses a table from which a row may have been left out, where each must keep its place.
    pub(crate) fn check_no_row_is_lost(&self) -> Result<()> {
        let Some(sheet) = self.sheet() else {
            return Ok(());
        };
        let padded_title = sheet.padded_title.filter(|_| !self.has_header);
        let Some(line) = padded_title.or(sheet.empty_row) else {
            return Ok(());
        };
        let error = error!("the row is empty, or its values are missing");
        Err(error.with_help("fill it in, or remove it")).at_line(line)
    }

    /// Refuses `labels` that are as many as these rows, but may not be in step with them.
    pub(crate) fn check_in_step_with(&self, labels: &Rows) -> Result<()> {
        let (Some(own), Some(theirs)) = (self.sheet(), labels.sheet()) else {
            return Ok(());
        };
        if let (Some(row), Some(label)) = (own.inner_gap(), theirs.inner_gap()) {
            let error = error!("line {row} is empty, and so is line {label} of the labels");
            return Err(error.with_help("remove the same rows from both files"));
        }
        let (Some(own_index), Some(their_index)) = (own.index(), theirs.index()) else {
            return Ok(());
        };
        if let Some(row) = own_index.iter().zip(&their_index).position(|(a, b)| a != b) {
            let error = error!("the row and its label have different row numbers");
            let line = own.line(row + 1);
            return Err(error.with_help("save both in the same order")).at_line(line);
        }
        Ok(())
    }

    /// The header of a column, if the table has headers.
    pub fn name(&self, column: usize) -> Option<&str> {
        match &self.cells {
            Cells::Csv(sheet) if self.has_header => Some(sheet.field(0, column)),
            Cells::Named { names, .. } => Some(&names[column]),
            _ => None,
        }
    }

    /// The column with this header. Letter case counts only where two would fit.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut columns = self.columns_headed(|own| own == name);
        if columns.is_empty() {
            columns = self.columns_headed(|own| is_same_name(own, name));
        }
        ensure!(columns.len() < 2, "two columns have the header `{name}`");
        Ok(columns.pop())
    }

    fn columns_headed(&self, is_match: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.width)
            .filter(|&column| self.name(column).is_some_and(&is_match))
            .collect()
    }

    /// Names a value for messages.
    pub(crate) fn place(&self, row: usize, column: usize) -> String {
        let place = match self.sheet() {
            Some(sheet) => sheet.place(row + usize::from(self.has_header), column),
            None => format!("entry [{row}, {column}]"),
        };
        match self.name(column) {
            Some(name) => format!("{place} ({name})"),
            None => place,
        }
    }

    #[inline]
    fn kept(&self, row: usize, column: usize) -> Kept<'_> {
        let (cells, index) = match &self.cells {
            Cells::Named { columns, .. } => (&columns[column], row),
            cells => (cells, row * self.width + column),
        };
        match cells {
            Cells::Csv(sheet) => Kept::Field(sheet, row + usize::from(self.has_header)),
            Cells::Words(words) => Kept::Word(&words[index]),
            Cells::Numbers(numbers) => Kept::Number(numbers[index]),
            Cells::Bytes(bytes) => Kept::Number(bytes[index].into()),
            Cells::Named { .. } => unreachable!("a column has no columns"),
        }
    }

    /// Whether a value is missing.
    #[inline]
    pub(crate) fn is_gap(&self, row: usize, column: usize) -> bool {
        match self.kept(row, column) {
            Kept::Field(sheet, row) => is_missing(sheet.field(row, column)),
            Kept::Word(word) => !self.holds_names && is_missing(word),
            Kept::Number(number) => number.is_nan(),
        }
    }

    /// A value as the file spells it.
    pub fn text(&self, row: usize, column: usize) -> Result<Cow<'_, str>> {
        let text = match self.kept(row, column) {
            Kept::Field(sheet, row) => sheet.field(row, column),
            Kept::Word(word) => word,
            Kept::Number(number) if number.is_nan() => "",
            // Adding 0 turns -0 into 0.
            Kept::Number(number) => return Ok((number + 0.0).to_string().into()),
        };
        if !self.holds_names && is_missing(text) {
            let error = error!("{}: the value is missing", self.place(row, column));
            return Err(error.with_help("fill it in, or remove the row"));
        }
        // Words that differ only in bytes that could not be read would become one.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let error = error!("{}: `{text}` is not UTF-8 text", self.place(row, column));
            return Err(error.with_help("save the file as CSV UTF-8"));
        }
        Ok(text.into())
    }

    /// A value as a number, if it is one.
    pub(crate) fn maybe_number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        let number = match self.kept(row, column) {
            Kept::Field(sheet, row) => return sheet.number(row, column),
            Kept::Word(word) => word.parse().ok(),
            Kept::Number(number) => Some(number),
        };
        Ok(number.filter(|number| number.is_finite()))
    }

    /// A value that must be a number.
    pub fn number(&self, row: usize, column: usize) -> Result<f64> {
        if let Some(number) = self.maybe_number(row, column)? {
            return Ok(number);
        }
        let text = self.text(row, column)?;
        bail!("{}: `{text}` is not a number", self.place(row, column))
    }

    /// Some `columns` of every row as bits.
    pub(crate) fn bits(&self, columns: &[usize]) -> Result<Vec<u8>> {
        let mut bits = Vec::with_capacity(self.count * columns.len());
        for row in 0..self.count {
            if row % ROWS_A_CHECK == 0 {
                cancel::check()?;
            }
            for &column in columns {
                bits.push(self.bit(row, column)?);
            }
        }
        Ok(bits)
    }

    fn bit(&self, row: usize, column: usize) -> Result<u8> {
        let as_word = || truth_value(&self.text(row, column).ok()?);
        let number = self.number(row, column);
        let value = number.or_else(|error| as_word().ok_or(error))?;
        if value != 0.0 && value != 1.0 {
            let place = self.place(row, column);
            bail!("{place} is {value}, but only 0 and 1 are allowed");
        }
        Ok(value as u8)
    }

    /// The number of rows, without the header.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }
}
