//! Labelled diagrams of non-uniform row automata, streamed to disk in bounded memory.

use crate::error::{Error, Result, ensure, error};
use crate::formats::array::write_npy_header;
use crate::grid::{Allocation, Boundary, Size};
use crate::output::{Files, Outputs, Streamed};
use crate::progress::{Progress, Update};
use crate::sim::Rings;
use crate::task::Start;
use crate::{limits, random};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::ops::Range;
use std::path::Path;

/// Bytes that are made before they are written.
const BUFFER: usize = 1 << 25;
const NAMES: [&str; 3] = ["diagrams.npy", "rules.npy", "allocation.npy"];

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
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        });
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
    /// Writes `diagrams.npy`, `rules.npy` and `allocation.npy`. Returns the numbers of the samples
    /// in them.
    pub fn write(
        &self,
        folder: &Path,
        outputs: &Outputs,
        progress: Progress,
    ) -> Result<Range<usize>> {
        let ring = Size::new(self.cells, 1)?;
        let rows = if self.last_row {
            1
        } else {
            self.steps.saturating_add(1)
        };
        let count = self.rule_count();
        ensure!(
            (1..=limits::RULES).contains(&count),
            "a sample has 1 to {} rules",
            limits::RULES
        );
        let bytes = limits::product_within([rows, self.cells], limits::BYTES)
            .ok_or_else(|| error!("one diagram passes the limit of 4 GiB"))?;
        let edge = |index: usize| {
            (self.samples as u128 * index as u128 / self.shard.count as u128) as usize
        };
        let range = edge(self.shard.index - 1)..edge(self.shard.index);

        let folder = outputs.folder(folder, &NAMES)?;
        let diagram_axes = if self.last_row {
            vec![self.cells]
        } else {
            vec![rows, self.cells]
        };
        let mut streams: Vec<Streamed> = Vec::new();
        for (name, axes) in NAMES
            .into_iter()
            .zip([diagram_axes, vec![count], vec![self.cells]])
        {
            let mut header = Vec::new();
            write_npy_header::<u8>(&mut header, &[vec![range.len()], axes].concat())?;
            let mut stream = folder.stream(name)?;
            stream.append(&header)?;
            streams.push(stream);
        }
        let batch = (BUFFER / (bytes + 3 * self.cells + count)).max(1);
        for first in range.clone().step_by(batch) {
            progress(Update {
                stage: "simulate",
                done: first - range.start,
                total: range.len(),
                detail: "samples",
            });
            let arrays = self.draw(first..range.end.min(first + batch), ring)?;
            for (stream, values) in streams.iter_mut().zip(&arrays) {
                stream.append(values)?;
            }
        }
        folder.add(&Files::new(), streams)?;
        Ok(range)
    }

    fn rule_count(&self) -> usize {
        match &self.rules {
            RuleChoice::Given(rules) => rules.len(),
            RuleChoice::Random(count) => *count,
        }
    }

    /// The diagrams, rules and allocations of some samples.
    fn draw(&self, samples: Range<usize>, ring: Size) -> Result<[Vec<u8>; 3]> {
        let count = self.rule_count();
        let mut rules = vec![0; samples.len() * count];
        let [mut allocations, mut numbers, mut starts] =
            [(); 3].map(|()| vec![0; samples.len() * self.cells]);
        let parts = (
            samples,
            rules.par_chunks_mut(count),
            allocations.par_chunks_mut(self.cells),
            numbers.par_chunks_mut(self.cells),
            starts.par_chunks_mut(self.cells),
        );
        parts
            .into_par_iter()
            .for_each(|(sample, rules, allocation, numbers, start)| {
                self.draw_rules(sample, rules);
                allocation.copy_from_slice(&Allocation::random_cells(
                    count, self.cells, self.seed, sample,
                ));
                for (number, &rule) in numbers.iter_mut().zip(&*allocation) {
                    *number = rules[usize::from(rule)];
                }
                Start::Random.fill_row(&[0], ring, self.seed, (sample, 0), start);
            });
        let rings = Rings::each_its_own(numbers, self.cells, self.shifting, self.boundary)?;
        let diagrams = if self.last_row {
            rings.last_rows(&starts, self.steps)
        } else {
            rings.diagrams(&starts, self.steps)
        };
        Ok([diagrams?, rules, allocations])
    }

    fn draw_rules(&self, sample: usize, rules: &mut [u8]) {
        match &self.rules {
            RuleChoice::Given(given) => rules.copy_from_slice(given),
            RuleChoice::Random(count) => {
                let mut all: [u8; 256] = std::array::from_fn(|rule| rule as u8);
                rules.copy_from_slice(
                    all.partial_shuffle(
                        &mut random::stream(&[self.seed, 8, sample as u64]),
                        *count,
                    )
                    .0,
                );
                rules.sort_unstable();
            }
        }
    }
}
