//! How a classifier's raw values become bits.

use serde::{Deserialize, Serialize};

/// The columns of a raw row, in order. Their bits follow each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encoder {
    /// The columns.
    pub columns: Vec<Column>,
}

/// One column of a raw row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Column {
    /// One bit for each threshold: 1 where the value is above it.
    Number {
        /// Its header.
        name: String,
        /// In rising order.
        thresholds: Vec<f64>,
        /// The least and greatest value seen in training.
        range: (f64, f64),
        /// Whether every value seen in training was whole.
        whole: bool,
    },
    /// One bit for each category. The raw value is the category's position.
    Category {
        /// Its header.
        name: String,
        /// In sorted order.
        values: Vec<String>,
    },
}

impl Column {
    /// Its header.
    pub fn name(&self) -> &str {
        let (Column::Number { name, .. } | Column::Category { name, .. }) = self;
        name
    }

    /// Its categories, unless it holds numbers.
    pub fn categories(&self) -> Option<&[String]> {
        if let Column::Category { values, .. } = self { Some(values) } else { None }
    }

    /// The number of bits that it makes.
    pub fn bits(&self) -> usize {
        match self {
            Column::Number { thresholds, .. } => thresholds.len(),
            Column::Category { values, .. } => values.len(),
        }
    }
}

impl Encoder {
    /// The number of bits that a row makes.
    pub fn bits(&self) -> usize {
        self.columns.iter().map(Column::bits).sum()
    }

    /// A name for each bit, such as `age>40` or `colour=red`.
    pub fn bit_names(&self) -> Vec<String> {
        let names = |column: &Column| -> Vec<String> {
            match column {
                Column::Number { name, thresholds, .. } => thresholds.iter().map(|at| format!("{name}>{at}")).collect(),
                Column::Category { name, values } => values.iter().map(|value| format!("{name}={value}")).collect(),
            }
        };
        self.columns.iter().flat_map(names).collect()
    }

    /// The bits of the rows in `values`, one byte each.
    pub fn encode(&self, values: &[f64]) -> Vec<u8> {
        let mut bits = Vec::with_capacity(values.len() / self.columns.len().max(1) * self.bits());
        for (&value, column) in values.iter().zip(self.columns.iter().cycle()) {
            match column {
                Column::Number { thresholds, .. } => bits.extend(thresholds.iter().map(|&at| u8::from(value > at))),
                Column::Category { values, .. } => {
                    bits.extend((0..values.len()).map(|at| u8::from(value == at as f64)))
                }
            }
        }
        bits
    }
}
