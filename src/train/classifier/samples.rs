//! Rows of raw values with their classes, and which of them are held out.

use super::features::Feature;
use crate::random::hash;
use crate::task::Encoder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// One row in this many is held out.
const HELD_OUT_ONE_IN: usize = 5;
/// With fewer different rows, holding one out would hide much of the function from training.
const FEWEST_ROWS_TO_SPLIT: usize = 10;

/// Raw values in row-major order, and each row's class.
#[derive(Clone, Default)]
pub struct Samples {
    pub values: Vec<f64>,
    pub classes: Vec<usize>,
}

impl Samples {
    pub fn width(&self) -> usize {
        self.values.len() / self.classes.len().max(1)
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        let width = self.width();
        Self {
            values: rows
                .iter()
                .flat_map(|row| &self.values[row * width..][..width])
                .copied()
                .collect(),
            classes: rows.iter().map(|&row| self.classes[row]).collect(),
        }
    }

    /// For each row, a number that only rows of equal values share.
    pub fn keys(&self) -> Vec<u64> {
        // Adding 0 makes -0 the same as 0.
        let key = |row: &[f64]| {
            row.iter()
                .fold(0, |key, value| hash(&[key ^ (value + 0.0).to_bits()]))
        };
        self.values
            .par_chunks(self.width().max(1))
            .map(key)
            .collect()
    }

    /// Turns positions among the categories of `features` into those among the categories of
    /// `encoder`, or NaN.
    pub fn renumber(&mut self, features: &[Feature], encoder: &Encoder) {
        for (index, (feature, column)) in features.iter().zip(&encoder.columns).enumerate() {
            let (Some(all), Some(known)) = (&feature.categories, column.categories()) else {
                continue;
            };
            let positions: FxHashMap<&String, usize> = known.iter().zip(0..).collect();
            for value in self
                .values
                .iter_mut()
                .skip(index)
                .step_by(features.len())
                .filter(|value| !value.is_nan())
            {
                *value = positions
                    .get(&all[*value as usize])
                    .map_or(f64::NAN, |&position| position as f64);
            }
        }
    }
}

/// The rows to hold out and those to train on, each in `order`.
///
/// Every fifth of the different rows of each class is held out, with its copies. No seed takes
/// part, so that a model which trains on from another is not tested on that one's training rows.
pub fn choose_held_out(all: &Samples, order: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let keys = all.keys();
    let mut groups: FxHashMap<u64, Group> = FxHashMap::default();
    for (&key, &class) in keys.iter().zip(&all.classes) {
        let group = groups.entry(key).or_insert(Group {
            class,
            key,
            copies: 0,
        });
        group.class = group.class.min(class);
        group.copies += 1;
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.retain(|group| group.copies <= keys.len() / HELD_OUT_ONE_IN);
    if groups.len() < FEWEST_ROWS_TO_SPLIT {
        groups.clear();
    }
    groups.sort_unstable_by_key(|group| (group.class, group.key));
    let held_out = groups
        .iter()
        .skip(HELD_OUT_ONE_IN / 2)
        .step_by(HELD_OUT_ONE_IN);
    let held_keys: FxHashSet<u64> = held_out.map(|group| group.key).collect();
    order
        .iter()
        .partition(|&&row| held_keys.contains(&keys[row]))
}

/// Rows with equal values.
struct Group {
    /// The first of their classes.
    class: usize,
    key: u64,
    copies: usize,
}
