//! Rows of raw values with their labels.

use super::split::{RowMarks, picked};
use crate::random::hash;
use crate::task::Encoder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::iter::repeat_n;

/// Raw values in row-major order, and each row's label: the number of its class, or its amount.
#[derive(Clone, Default)]
pub struct Samples {
    pub values: Vec<f64>,
    pub labels: Vec<f64>,
    /// A number that only related rows share. It is empty unless the rows have groups.
    pub groups: Vec<u64>,
}

impl Samples {
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn class(&self, row: usize) -> usize {
        self.labels[row] as usize
    }

    /// Drops the rows whose label is NaN, and returns how many they were.
    pub fn drop_unlabelled(&mut self) -> usize {
        let width = self.width();
        let rows = self.count();
        let mut is_kept = self
            .labels
            .iter()
            .flat_map(|label| repeat_n(!label.is_nan(), width));
        self.values.retain(|_| is_kept.next() == Some(true));
        let mut labels = self.labels.iter();
        self.groups
            .retain(|_| labels.next().is_some_and(|label| !label.is_nan()));
        self.labels.retain(|label| !label.is_nan());
        rows - self.count()
    }

    pub fn width(&self) -> usize {
        self.values.len() / self.count().max(1)
    }

    pub fn row(&self, row: usize) -> &[f64] {
        let width = self.width();
        &self.values[row * width..][..width]
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        let values: Vec<&[f64]> = rows.iter().map(|&row| self.row(row)).collect();
        Self {
            values: values.concat(),
            labels: picked(&self.labels, rows),
            groups: picked(&self.groups, rows),
        }
    }

    pub fn marks(&self, are_amounts: bool) -> RowMarks {
        RowMarks {
            are_amounts,
            labels: self.labels.clone(),
            keys: self.keys(),
            groups: self.groups.clone(),
        }
    }

    /// For each row, a number that only rows of equal values share.
    pub fn keys(&self) -> Vec<u64> {
        // Adding 0 makes -0 the same as 0.
        let mix = |key: u64, value: &f64| hash(&[key ^ (value + 0.0).to_bits()]);
        let rows = self.values.par_chunks(self.width().max(1));
        rows.map(|row| row.iter().fold(0, mix)).collect()
    }

    /// Turns positions among each column's `categories` into those among the categories of
    /// `encoder`, or NaN.
    pub fn renumber(&mut self, categories: &[Option<&[String]>], encoder: &Encoder) {
        for (index, column) in encoder.columns.iter().enumerate() {
            let (Some(old), Some(new)) = (categories[index], column.categories()) else {
                continue;
            };
            let positions: FxHashMap<&String, usize> = new.iter().zip(0..).collect();
            let values = self.values.iter_mut().skip(index).step_by(categories.len());
            for value in values.filter(|value| !value.is_nan()) {
                let position = positions.get(&old[*value as usize]);
                *value = position.map_or(f64::NAN, |&position| position as f64);
            }
        }
    }
}
