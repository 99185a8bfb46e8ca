//! Labelled diagrams of non-uniform row automata, streamed to disk in bounded memory.

use crate::error::{Error, Result, ensure, error};
use crate::formats::array::write_npy_header;
use crate::formats::files;
use crate::grid::{Allocation, Boundary, Size};
use crate::progress::{Progress, Update};
use crate::sim::Rings;
use crate::task::Start;
use crate::{limits, random};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

/// Bytes that are made before they are written.
const BUFFER: usize = 1 << 25;

/// Part `index` of `count`, counted from 1 and written `3/16`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Everything.
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| error!("`{text}` is not a shard such as 3/16; they count from 1"))
    }
}

/// The rules of each sample.
#[derive(Clone, Debug)]
pub enum RuleChoice {
    /// The same for all.
    Given(Vec<u8>),
    /// This many different ones, drawn for each sample.
    Random(usize),
}

/// Samples with random starts and allocations. Each depends only on the seed and on its own number.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Their rules.
    pub rules: RuleChoice,
    /// How many there are, over all shards.
    pub samples: usize,
    /// Cells in a ring.
    pub cells: usize,
    /// Ticks after the start.
    pub steps: usize,
    /// Whether to keep only the last row.
    pub last_row: bool,
    /// Whether the allocation moves one cell a tick.
    pub shifting: bool,
    /// What lies past the ends.
    pub boundary: Boundary,
    /// The seed.
    pub seed: u64,
    /// The part to write.
    pub shard: Shard,
}

impl Dataset {
    /// Writes `diagrams.npy`, `rules.npy` and `allocation.npy`. Returns the numbers of the samples in them.
    pub fn write(&self, folder: &Path, progress: Progress) -> Result<Range<usize>> {
        let (ring, rows) = (Size::new(self.cells, 1)?, if self.last_row { 1 } else { self.steps.saturating_add(1) });
        let count = match &self.rules {
            RuleChoice::Given(rules) => rules.len(),
            RuleChoice::Random(count) => *count,
        };
        ensure!((1..=limits::RULES).contains(&count), "a sample has 1 to {} rules", limits::RULES);
        let bytes = limits::product_within([rows, self.cells], limits::BYTES)
            .ok_or_else(|| error!("one diagram passes the limit of 4 GiB"))?;
        let edge = |index: usize| (self.samples as u128 * index as u128 / self.shard.count as u128) as usize;
        let range = edge(self.shard.index - 1)..edge(self.shard.index);
        let batch = (BUFFER / (bytes + 3 * self.cells + count)).max(1);
        let stream = |diagrams: &mut dyn Write, rules_out: &mut dyn Write, allocations_out: &mut dyn Write| {
            let axes = [range.len(), rows, self.cells]
                .into_iter()
                .enumerate()
                .filter(|&(axis, _)| axis != 1 || !self.last_row);
            write_npy_header::<u8>(diagrams, &axes.map(|axis| axis.1).collect::<Vec<_>>())?;
            write_npy_header::<u8>(rules_out, &[range.len(), count])?;
            write_npy_header::<u8>(allocations_out, &[range.len(), self.cells])?;
            for first in range.clone().step_by(batch) {
                progress(Update {
                    stage: "simulate",
                    done: first - range.start,
                    total: range.len(),
                    detail: "samples",
                });
                let length = batch.min(range.end - first);
                let [mut rules, mut allocations, mut numbers, mut starts] =
                    [count, self.cells, self.cells, self.cells].map(|each| vec![0; length * each]);
                let (rings, labels) = (
                    numbers.par_chunks_mut(self.cells).zip(starts.par_chunks_mut(self.cells)),
                    rules.par_chunks_mut(count),
                );
                rings.zip(labels.zip(allocations.par_chunks_mut(self.cells))).enumerate().for_each(
                    |(index, ((numbers, start), (rules, allocation)))| {
                        self.draw_rules(first + index, rules);
                        allocation.copy_from_slice(&Allocation::random_cells(
                            count,
                            self.cells,
                            self.seed,
                            first + index,
                        ));
                        numbers
                            .iter_mut()
                            .zip(allocation)
                            .for_each(|(number, rule)| *number = rules[usize::from(*rule)]);
                        Start::Random.fill_row(&[0], ring, self.seed, (first + index, 0), start);
                    },
                );
                let rings = Rings::each_its_own(numbers, self.cells, self.shifting, self.boundary)?;
                diagrams.write_all(&if self.last_row {
                    rings.last_rows(&starts, self.steps)
                } else {
                    rings.diagrams(&starts, self.steps)
                }?)?;
                rules_out.write_all(&rules)?;
                allocations_out.write_all(&allocations)?;
            }
            Ok(())
        };
        // The largest file is finished first, so that a full disk leaves all three as they were.
        files::write_with(&folder.join("rules.npy"), |rules| {
            files::write_with(&folder.join("allocation.npy"), |allocations| {
                files::write_with(&folder.join("diagrams.npy"), |diagrams| stream(diagrams, rules, allocations))
            })
        })?;
        Ok(range)
    }

    fn draw_rules(&self, sample: usize, rules: &mut [u8]) {
        match &self.rules {
            RuleChoice::Given(given) => rules.copy_from_slice(given),
            RuleChoice::Random(count) => {
                let mut all: [u8; 256] = std::array::from_fn(|rule| rule as u8);
                rules.copy_from_slice(
                    all.partial_shuffle(&mut random::stream(&[self.seed, 8, sample as u64]), *count).0,
                );
                rules.sort_unstable();
            }
        }
    }
}
