//! Matching a table to the columns that a model takes. The model's names settle what a header is.

use super::dataset::Rows;
use super::header::{self, is_same_name};
use super::sheet::Sheet;
use crate::error::{Result, bail, ensure, error};
use crate::task::{Column, Encoder};
use rustc_hash::FxHashMap;

/// A column that a model takes.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Its header.
    pub name: &'a str,
    /// Its categories, unless it holds numbers.
    pub categories: Option<&'a [String]>,
}

impl<'a> Input<'a> {
    /// The columns of `encoder`.
    pub fn of_encoder(encoder: &'a Encoder) -> Vec<Self> {
        let input = |column: &'a Column| Self { name: column.name(), categories: column.categories() };
        encoder.columns.iter().map(input).collect()
    }

    fn accepts(self, sheet: &Sheet, column: usize) -> bool {
        match self.categories {
            Some(categories) => categories.iter().any(|category| category == sheet.field(0, column)),
            None => sheet.is_number(0, column),
        }
    }
}

/// What becomes of a category that training never saw.
#[derive(Clone, Copy, PartialEq)]
pub enum Unseen {
    /// It is an error.
    Refuse,
    /// It is NaN, which sets none of the column's bits.
    SetNoBit,
}

impl Rows {
    /// Settles the header, and returns the column of each of `inputs`: by name, or without a header `in_order`.
    ///
    /// `said` is the user's word on the header. A table without one must have `width` columns.
    pub fn match_columns(
        &mut self,
        inputs: &[Input],
        in_order: &[usize],
        width: usize,
        said: Option<bool>,
    ) -> Result<Vec<usize>> {
        let positions = (self.width == width).then_some(in_order);
        let has_header = match (said, self.sheet()) {
            (Some(said), _) => said,
            (None, Some(sheet)) => starts_with_header(sheet, inputs, positions)?,
            (None, None) => false,
        };
        self.set_header(has_header)?;

        let mut by_name = Vec::new();
        if has_header {
            for input in inputs {
                by_name.push(self.column(input.name)?);
            }
        }
        let has_own_names = inputs.iter().any(|input| !is_made_up(input.name));
        if has_header && (has_own_names || by_name.iter().any(Option::is_some)) {
            let found = |(column, input): (Option<usize>, &Input)| {
                column.ok_or_else(|| error!("the column `{}` is missing", input.name))
            };
            return by_name.into_iter().zip(inputs).map(found).collect();
        }
        ensure!(positions.is_some(), "the rows have {} columns, but the model takes {width}", self.width);
        Ok(in_order.into())
    }

    /// Every row as raw values for `inputs`, which stand in `columns`. A category is its position in the list.
    pub fn raw_values(&self, inputs: &[Input], columns: &[usize], unseen: Unseen) -> Result<Vec<f64>> {
        let positions: Vec<FxHashMap<&str, usize>> = inputs
            .iter()
            .map(|input| input.categories.into_iter().flatten().map(String::as_str).zip(0..).collect())
            .collect();
        let mut values = Vec::with_capacity(self.count * columns.len());
        for row in 0..self.count {
            for ((input, &column), positions) in inputs.iter().zip(columns).zip(&positions) {
                values.push(match input.categories {
                    None => self.number(row, column)?,
                    Some(_) => self.category(row, column, positions, unseen)?,
                });
            }
        }
        Ok(values)
    }

    fn category(&self, row: usize, column: usize, positions: &FxHashMap<&str, usize>, unseen: Unseen) -> Result<f64> {
        let text = self.text(row, column)?;
        // A spreadsheet or a data frame may have saved the category 2 as 2.0.
        let respelled = || positions.get(self.maybe_number(row, column).ok()??.to_string().as_str());
        match positions.get(&*text).or_else(respelled) {
            Some(&position) => Ok(position as f64),
            None if unseen == Unseen::SetNoBit => Ok(f64::NAN),
            None => bail!("{}: `{text}` never occurred in training", self.place(row, column)),
        }
    }

    /// Refuses rows of an array whose axes are not those that `encoder` was fitted to. Flat rows always pass.
    pub fn check_shape(&self, encoder: &Encoder) -> Result<()> {
        if let (Some(own), Some(trained)) = (&self.shape, &encoder.shape) {
            ensure!(
                own == trained,
                "a sample has the shape {own:?}, but the model was trained on {trained:?}";
                "put the axes in the order of training"
            );
        }
        Ok(())
    }
}

/// Whether `name` is one that gatefold or a data frame gives a column that has none: `x3` or `3`.
fn is_made_up(name: &str) -> bool {
    // Years and wavelengths are names.
    let is_position = |digits: &str, most: usize| digits.parse().is_ok_and(|number: usize| number < most);
    name.strip_prefix('x').map_or_else(|| is_position(name, 1000), |digits| is_position(digits, usize::MAX))
}

/// `positions` are where `inputs` would stand without a header, if the table is as wide as that needs.
fn starts_with_header(sheet: &Sheet, inputs: &[Input], positions: Option<&[usize]>) -> Result<bool> {
    let is_named = |input: &&Input| (0..sheet.width).any(|column| is_same_name(sheet.field(0, column), input.name));
    if sheet.had_index || inputs.iter().all(|input| is_named(&input)) {
        return Ok(true);
    }
    let some_name = inputs.iter().find(|input| !is_made_up(input.name) && is_named(input));
    let Some(positions) = positions else {
        return Ok(some_name.is_some() || (0..sheet.width).all(|column| !sheet.is_number(0, column)));
    };
    let accepted = inputs.iter().zip(positions).filter(|(input, column)| input.accepts(sheet, **column)).count();
    if accepted < inputs.len() {
        // Without one of the model's names, only words throughout, some above numbers, make a header.
        let takes_numbers = inputs.iter().any(|input| input.categories.is_none());
        return Ok(some_name.is_some() || (accepted == 0 && takes_numbers));
    }
    let line = sheet.line(0);
    if let (Some(named), Some(absent)) = (some_name, inputs.iter().find(|input| !is_named(input))) {
        bail!(
            "line {line} has `{}`, as a header would, but the column `{}` is missing", named.name, absent.name;
            "if the line is a row of data, add --header no"
        );
    }
    let is_numbered = sheet.width > 2 && sheet.is_numbered();
    ensure!(!is_numbered, "line {line} could be column numbers or the first row of data"; "{}", header::ADVICE);
    Ok(false)
}
