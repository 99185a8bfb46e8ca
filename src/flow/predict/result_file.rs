//! Writing predictions as an array or a table.

use super::predictions::Predictions;
use crate::cancel;
use crate::circuit::winner;
use crate::error::{Error, Locate, Result, error};
use crate::formats::array::write_npy;
use crate::formats::files;
use crate::output::{Destination, Outputs};
use bytemuck::Pod;
use npyz::AutoSerialize;
use std::collections::BTreeSet;
use std::path::Path;

const FILE_HEADER: &str = "file";
const CLASS_HEADER: &str = "class";

enum ResultFormat {
    Array,
    Table { separator: u8 },
}

/// The claimed file for some predictions.
pub struct ResultFile {
    destination: Destination,
    format: ResultFormat,
    /// The file that each row came from, if each has one. A table starts with them.
    pub row_names: Option<Vec<String>>,
}

impl ResultFile {
    pub fn claim(outputs: &mut Outputs, path: &Path) -> Result<Self> {
        let destination = outputs.file(path)?;
        let format = match files::extension(path).as_str() {
            "csv" => ResultFormat::Table { separator: b',' },
            "tsv" => ResultFormat::Table { separator: b'\t' },
            "npy" => ResultFormat::Array,
            _ if destination.is_device() => ResultFormat::Array,
            _ => return Err(error!("results are written as .npy, .csv or .tsv")).in_file(path),
        };
        Ok(Self {
            destination,
            format,
            row_names: None,
        })
    }

    /// Writes the scores, the amounts of a regression, or if asked the `probabilities`.
    pub fn write(&self, predictions: &Predictions, probabilities: bool) -> Result<()> {
        let figures = match probabilities {
            true => predictions.probabilities(),
            false => predictions.amounts(),
        };
        let names = predictions.names();
        let class_of = |row: usize| winner(predictions.row(row));
        let rows = 0..predictions.count();
        let classes = predictions
            .has_classes()
            .then(|| Vec::from_iter(rows.map(class_of)));
        let classes = classes.as_deref().map(|of_rows| Classes { names, of_rows });
        match figures {
            Some(figures) => self.write_columns(names, &figures, classes),
            None => self.write_columns(names, predictions.scores(), classes),
        }
    }

    /// Writes only the class of each row: in an array its number, and in a table its name.
    pub fn write_classes(&self, names: &[String], of_rows: &[usize]) -> Result<()> {
        match self.format {
            ResultFormat::Array => {
                let numbers: Vec<i32> = of_rows.iter().map(|&class| class as i32).collect();
                write_npy(&self.destination, &[numbers.len()], &numbers)
            }
            ResultFormat::Table { .. } => {
                self.write_columns::<i32>(&[], &[], Some(Classes { names, of_rows }))
            }
        }
    }

    /// Writes a row of `values` under `names` at a time. A table also gets the `classes`.
    pub fn write_columns<T>(
        &self,
        names: &[String],
        values: &[T],
        classes: Option<Classes>,
    ) -> Result<()>
    where
        T: AutoSerialize + Pod + ToString,
    {
        cancel::check()?;
        let rows = classes.map_or_else(
            || values.len() / names.len(),
            |classes| classes.of_rows.len(),
        );
        let ResultFormat::Table { separator } = self.format else {
            return write_npy(&self.destination, &[rows, names.len()], values);
        };
        let names: Vec<String> = names.iter().map(|name| inert(name)).collect();
        self.destination.write_with(|out| {
            let mut table = csv::WriterBuilder::new()
                .delimiter(separator)
                .from_writer(out);
            let file_header = self.row_names.as_ref().map(|_| FILE_HEADER.to_owned());
            let before_class = Vec::from_iter(file_header.into_iter().chain(names.iter().cloned()));
            let headers = headers(&before_class, classes.map(|_| CLASS_HEADER));
            table.write_record(headers).map_err(table_error)?;
            for row in 0..rows {
                cancel::check()?;
                let class = classes.map(|classes| inert(&classes.names[classes.of_rows[row]]));
                let own = &values[row * names.len()..][..names.len()];
                let file = self.row_names.iter().map(|names| inert(&names[row]));
                let fields = file.chain(own.iter().map(T::to_string)).chain(class);
                table.write_record(fields).map_err(table_error)?;
            }
            Ok(table.flush()?)
        })
    }
}

/// Each row's class, as a position among `names`.
#[derive(Clone, Copy)]
pub struct Classes<'a> {
    names: &'a [String],
    of_rows: &'a [usize],
}

/// `names` and then `class_header`, with no two the same.
fn headers(names: &[String], class_header: Option<&str>) -> Vec<String> {
    let mut taken: BTreeSet<String> = class_header.map(String::from).into_iter().collect();
    let mut headers = names.to_vec();
    for header in &mut headers {
        while !taken.insert(header.clone()) {
            header.push_str(" score");
        }
    }
    headers.extend(class_header.map(String::from));
    headers
}

/// `name` as a spreadsheet shows it and does not compute it: after an apostrophe, if it starts as a
/// formula does.
fn inert(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    let is_harmless = name == "+" || name == "-" || name.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula && !is_harmless {
        format!("'{name}")
    } else {
        name.into()
    }
}

fn table_error(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause.into(),
        other => error!(Io, "{other:?}"),
    }
}
