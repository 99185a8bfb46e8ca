//! Fitting an encoder to the training rows.

use super::features::Feature;
use super::samples::Samples;
use super::scale::fit_scale;
use super::thresholds::thresholds;
use crate::error::{Result, ensure};
use crate::model::Method;
use crate::task::{Column, Encoder, Missing};
use crate::train::recipe::ClassifierRecipe;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

const MOST_THRESHOLDS: usize = 255;
/// By default a row's numbers share about this many thresholds, within bounds for each column.
const THRESHOLDS_PER_ROW: usize = 512;
const DEFAULT_THRESHOLDS: RangeInclusive<usize> = 7..=63;
/// Categories of a column, at most. Rarer ones count as missing.
const MOST_CATEGORIES: usize = 1024;
/// Rows that a column's median and scale are taken from, at most.
const SORTED_ROWS: usize = 1 << 16;

/// What a network reads.
#[derive(Clone, Copy)]
pub enum Encoding {
    /// Comparisons with each category, and with at most so many thresholds.
    Comparisons(Option<usize>),
    /// The digits of each column.
    Fields,
}

impl Encoding {
    pub fn of(recipe: &ClassifierRecipe, method: Method) -> Result<Self> {
        ensure!(
            recipe
                .thresholds
                .is_none_or(|n| (1..=MOST_THRESHOLDS).contains(&n)),
            "thresholds must be 1 to {MOST_THRESHOLDS}"
        );
        Ok(match method {
            Method::Descent => Self::Comparisons(recipe.thresholds),
            _ => Self::Fields,
        })
    }

    pub fn method(self) -> Method {
        match self {
            Self::Comparisons(_) => Method::Descent,
            Self::Fields => Method::Anneal,
        }
    }

    pub fn fit(self, features: &[Feature], rows: &Samples) -> Result<Encoder> {
        let column = |(index, feature): (usize, &Feature)| {
            let values = rows.values[index..].iter().step_by(features.len());
            let present: Vec<f64> = values.copied().filter(|value| !value.is_nan()).collect();
            let has_gaps = present.len() < rows.count();
            match &feature.categories {
                Some(words) => category_column(&feature.name, words, &present, has_gaps),
                None => self.number_column(&feature.name, present, has_gaps, features.len()),
            }
        };
        let encoder = Encoder {
            columns: features.par_iter().enumerate().map(column).collect(),
            shape: None,
            left_out: Vec::new(),
            gives_fields: matches!(self, Self::Fields),
            convolutions: Vec::new(),
        };
        ensure!(
            encoder.gives_fields || encoder.bits() >= 2,
            "the columns give fewer than two input bits"
        );
        Ok(encoder)
    }

    /// One of so many `columns`, with these `values`.
    fn number_column(
        self,
        name: &str,
        mut values: Vec<f64>,
        has_gaps: bool,
        columns: usize,
    ) -> Column {
        if values.is_empty() {
            values.push(0.0);
        }
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let greatest = values.iter().copied().fold(f64::MIN, f64::max);
        let range = (least, greatest);
        let whole = values.iter().all(|value| value.fract() == 0.0);
        let mut sorted = values[..values.len().min(SORTED_ROWS)].to_vec();
        sorted.sort_unstable_by(f64::total_cmp);

        let fair_share = THRESHOLDS_PER_ROW / columns;
        let default = fair_share.clamp(*DEFAULT_THRESHOLDS.start(), *DEFAULT_THRESHOLDS.end());
        let (thresholds, scale) = match self {
            Self::Comparisons(most) => (thresholds(values, range, most.unwrap_or(default)), None),
            Self::Fields => (Vec::new(), Some(fit_scale(&sorted, range, whole))),
        };
        Column::Number {
            name: name.into(),
            thresholds,
            range,
            whole,
            scale,
            missing: Some(Missing {
                stand_in: sorted[sorted.len() / 2],
                is_marked: has_gaps,
            }),
        }
    }
}

/// The column of those `words` that `positions` name.
fn category_column(name: &str, words: &[String], positions: &[f64], has_gaps: bool) -> Column {
    let mut rows_with = vec![0; words.len()];
    for &position in positions {
        rows_with[position as usize] += 1;
    }
    let mut kept: Vec<usize> = (0..words.len()).collect();
    kept.sort_by_key(|&word| Reverse(rows_with[word]));
    let commonest = kept[0];
    let seen = kept.partition_point(|&word| rows_with[word] > 0);
    kept.truncate(seen.clamp(1, MOST_CATEGORIES));
    kept.sort_unstable();
    Column::Category {
        name: name.into(),
        values: kept.iter().map(|&word| words[word].clone()).collect(),
        missing: Some(Missing {
            stand_in: kept.partition_point(|&word| word < commonest) as f64,
            is_marked: has_gaps || seen > MOST_CATEGORIES,
        }),
    }
}
