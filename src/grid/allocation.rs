//! Which rule each cell of a non-uniform automaton follows.

use super::Size;
use crate::error::{Result, bail, ensure};
use crate::random::hash;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Positions in a list of rules, for each cell and perhaps each tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allocation {
    /// The same at every tick, in row-major order.
    Fixed(Vec<u8>),
    /// At tick `t`, cell `c` follows the entry `(c + t) mod N`.
    Shifting(Vec<u8>),
    /// Entry `t` turns state `t` into state `t + 1`.
    PerTick(Vec<Vec<u8>>),
    /// Entry `s` serves sample `s` at every tick. It belongs to one run, and is never stored.
    #[serde(skip)]
    PerSample(Vec<Vec<u8>>),
}

impl Allocation {
    /// A rule for each of `cells` cells, drawn evenly; `sample` tells several draws with one seed
    /// apart.
    pub fn random_cells(rules: usize, cells: usize, seed: u64, sample: usize) -> Vec<u8> {
        let key = hash(&[seed, 6, sample as u64]);
        (0..cells)
            .map(|cell| (((hash(&[key ^ cell as u64]) >> 32) * rules as u64) >> 32) as u8)
            .collect()
    }

    /// Whether it is the same at every tick.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Allocation::Fixed(_) | Allocation::PerSample(_))
    }

    /// The rule of each cell at `tick`: of one grid, or of all the samples if they differ.
    pub fn at(&self, tick: usize) -> Cow<'_, [u8]> {
        match self {
            Allocation::Fixed(cells) => cells.into(),
            Allocation::PerTick(ticks) => ticks[tick].as_slice().into(),
            Allocation::PerSample(samples) => samples.concat().into(),
            Allocation::Shifting(cells) => {
                let (front, back) = cells.split_at(tick % cells.len());
                [back, front].concat().into()
            }
        }
    }

    /// The part that serves `samples`.
    pub fn of_samples(&self, samples: std::ops::Range<usize>) -> Self {
        match self {
            Allocation::PerSample(rows) => Allocation::PerSample(rows[samples].into()),
            shared => shared.clone(),
        }
    }

    /// Refuses an allocation that is for another number of samples.
    pub fn check_samples(&self, samples: usize) -> Result<()> {
        if let Allocation::PerSample(rows) = self {
            ensure!(
                rows.len() == samples,
                "the allocation is for {} samples, but the run has {samples}",
                rows.len()
            );
        }
        Ok(())
    }

    /// Refuses an allocation that does not serve `steps` ticks on `size` with `rules` rules.
    pub fn check(&self, rules: usize, size: Size, steps: usize) -> Result<()> {
        let rows = match self {
            Allocation::Fixed(cells) | Allocation::Shifting(cells) => std::slice::from_ref(cells),
            Allocation::PerSample(samples) => samples,
            Allocation::PerTick(ticks) => {
                let rows = ticks.len();
                ensure!(
                    rows >= steps.max(1),
                    "the allocation has {rows} rows, but {steps} steps need one each"
                );
                ticks
            }
        };
        for (tick, cells) in rows.iter().enumerate() {
            ensure!(
                cells.len() == size.cells(),
                "the allocation has {} cells, but the grid has {}",
                cells.len(),
                size.cells()
            );
            if usize::from(cells.iter().copied().max().unwrap_or(0)) >= rules {
                let cell = cells
                    .iter()
                    .take_while(|&&rule| usize::from(rule) < rules)
                    .count();
                let place = if rows.len() > 1 {
                    format!("{tick}, {cell}")
                } else {
                    cell.to_string()
                };
                bail!(
                    "entry [{place}] of the allocation is {}, but the rules are numbered 0 to {}",
                    cells[cell],
                    rules - 1
                );
            }
        }
        Ok(())
    }
}
