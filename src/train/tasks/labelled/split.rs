//! Which rows are held out.

use crate::error::{Result, ensure, error};
use rustc_hash::{FxHashMap, FxHashSet};

/// One row in this many is held out.
const HELD_OUT_ONE_IN: usize = 5;
/// With fewer different rows, holding one out would hide much of the function from training.
const FEWEST_ROWS_TO_SPLIT: usize = 10;

/// All that splitting and measuring need to know of some rows.
#[derive(Clone, Default)]
pub struct RowMarks {
    /// The number of each row's class, or its amount.
    pub labels: Vec<f64>,
    pub are_amounts: bool,
    /// A number that only rows of equal values share.
    pub keys: Vec<u64>,
    /// A number that only related rows share. It is empty unless the rows have groups.
    pub groups: Vec<u64>,
}

/// Row numbers on either side.
pub struct HeldOutSplit {
    pub training: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Rows that stay on one side.
struct TiedRows {
    /// The least of their labels.
    label: f64,
    key: u64,
    count: usize,
}

/// The entries of `values` at `rows`, or none if there are none.
pub fn picked<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    let rows = rows.iter().filter(|_| !values.is_empty());
    rows.map(|&row| values[row]).collect()
}

impl RowMarks {
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn class(&self, row: usize) -> usize {
        self.labels[row] as usize
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        Self {
            labels: picked(&self.labels, rows),
            are_amounts: self.are_amounts,
            keys: picked(&self.keys, rows),
            groups: picked(&self.groups, rows),
        }
    }

    /// The rows to hold out and those to train on, each in `order`.
    ///
    /// Every fifth of the groups or different rows of each class is held out, with all its rows. No
    /// seed takes part, so that a model which trains on from another is not tested on that one's
    /// training rows.
    pub fn split(&self, order: &[usize]) -> HeldOutSplit {
        let has_groups = !self.groups.is_empty();
        let keys = if has_groups { &self.groups } else { &self.keys };
        let mut tied = tied_rows(keys, &self.labels);
        let mut remaining = has_groups.then(|| ClassCounts::of(self));
        if let Some(remaining) = &remaining {
            tied.retain(|rows| remaining.can_spare(rows.key));
        } else {
            tied.retain(|rows| rows.count <= keys.len() / HELD_OUT_ONE_IN);
            if tied.len() < FEWEST_ROWS_TO_SPLIT {
                tied.clear();
            }
        }
        let first_held = (HELD_OUT_ONE_IN / 2).min(tied.len() / 2);
        let held = tied.iter().skip(first_held).step_by(HELD_OUT_ONE_IN);
        let mut held_keys = FxHashSet::default();
        for &TiedRows { key, .. } in held {
            if remaining
                .as_mut()
                .is_none_or(|remaining| remaining.take(key))
            {
                held_keys.insert(key);
            }
        }
        let is_held_out = |&&row: &&usize| held_keys.contains(&keys[row]);
        let (held_out, training) = order.iter().partition(is_held_out);
        HeldOutSplit { training, held_out }
    }

    /// Says how the rows were split, and refuses groups of which none could be held out.
    pub fn describe_split(&self, split: &HeldOutSplit) -> Result<String> {
        let trained = split.training.len();
        let tested = split.held_out.len();
        let mut note = format!("trained on {trained} rows; tested on {tested} held out");
        if !self.groups.is_empty() {
            ensure!(
                tested > 0,
                error!("no group can be held out, as each has all the rows of some class")
                    .with_help("give each class two groups or more")
            );
            let held = FxHashSet::from_iter(picked(&self.groups, &split.held_out)).len();
            let all = FxHashSet::from_iter(&self.groups).len();
            note += &format!(", which are {held} of the {all} groups");
        } else if tested == 0 {
            note = format!(
                "trained and tested on the same {trained} rows, as too few of them differ to hold \
                 any out"
            );
        }
        Ok(note)
    }
}

/// Keeps a group of each class in training. Amounts count as one class.
struct ClassCounts {
    classes_of_group: FxHashMap<u64, FxHashSet<usize>>,
    /// For each class, its groups that are not held out.
    groups_of_class: FxHashMap<usize, usize>,
}

impl ClassCounts {
    fn of(rows: &RowMarks) -> Self {
        let mut counts = Self {
            classes_of_group: FxHashMap::default(),
            groups_of_class: FxHashMap::default(),
        };
        for (row, &group) in rows.groups.iter().enumerate() {
            let class = if rows.are_amounts { 0 } else { rows.class(row) };
            if counts
                .classes_of_group
                .entry(group)
                .or_default()
                .insert(class)
            {
                *counts.groups_of_class.entry(class).or_default() += 1;
            }
        }
        counts
    }

    fn can_spare(&self, group: u64) -> bool {
        let mut classes = self.classes_of_group[&group].iter();
        classes.all(|class| self.groups_of_class[class] > 1)
    }

    /// Holds `group` out if it can be spared, and says whether it could.
    fn take(&mut self, group: u64) -> bool {
        if !self.can_spare(group) {
            return false;
        }
        for class in &self.classes_of_group[&group] {
            self.groups_of_class
                .entry(*class)
                .and_modify(|count| *count -= 1);
        }
        true
    }
}

/// The rows of each of `keys`, in the order of their labels.
fn tied_rows(keys: &[u64], labels: &[f64]) -> Vec<TiedRows> {
    let mut by_key: FxHashMap<u64, TiedRows> = FxHashMap::default();
    for (&key, &label) in keys.iter().zip(labels) {
        let rows = by_key.entry(key).or_insert(TiedRows {
            label,
            key,
            count: 0,
        });
        rows.label = rows.label.min(label);
        rows.count += 1;
    }
    let mut tied: Vec<TiedRows> = by_key.into_values().collect();
    tied.sort_unstable_by(|a, b| a.label.total_cmp(&b.label).then(a.key.cmp(&b.key)));
    tied
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(rows: usize, label: fn(usize) -> usize, group: fn(usize) -> usize) -> RowMarks {
        RowMarks {
            labels: (0..rows).map(|row| label(row) as f64).collect(),
            are_amounts: false,
            keys: (0..rows as u64).collect(),
            groups: (0..rows).map(|row| group(row) as u64).collect(),
        }
    }

    #[test]
    fn a_group_stays_on_one_side_and_a_class_keeps_its_only_one() {
        let order = Vec::from_iter(0..210);
        let marks = marks(210, |row| row / 100, |row| row / 10);
        let split = marks.split(&order);
        let held = picked(&marks.groups, &split.held_out);
        assert_eq!(held.len(), 40);
        assert!(
            split
                .training
                .iter()
                .all(|&row| !held.contains(&marks.groups[row]))
        );
        assert!(!held.contains(&20));
    }

    #[test]
    fn two_groups_are_split_and_one_for_each_class_is_refused() {
        let order = Vec::from_iter(0..40);
        assert_eq!(
            marks(40, |row| row % 2, |row| row / 20)
                .split(&order)
                .held_out
                .len(),
            20
        );
        assert!(
            marks(40, |row| row % 20, |_| 0)
                .split(&order)
                .held_out
                .is_empty()
        );
        let by_class = marks(40, |row| row % 20, |row| row % 20);
        assert!(by_class.describe_split(&by_class.split(&order)).is_err());
    }
}
