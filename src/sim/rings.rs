//! Many row automata at once, in which every cell carries its own rule table.
//!
//! The cost does not depend on the number of rules. A ring is its bits in order, one sample to a
//! slot of a word, and several to a slot if they fit.

use super::ring_words::{Byte, GROUPS, RingLayout};
use crate::error::{Result, bail, ensure, error};
use crate::grid::{Allocation, Boundary, Size};
use crate::lanes::word::Word;
use crate::limits;
use crate::simd::dispatch;
use fearless_simd::{prelude::*, u8x64};
use rayon::prelude::*;

/// Bytes or cell updates divided by 64 in one parallel job.
const SHARE: usize = 1 << 21;
/// Words of past ticks that wait to be written out.
const KEPT_WORDS: usize = 256;

/// Elementary rules on rings of one length.
///
/// ```
/// use gatefold::grid::{Allocation, Boundary};
/// use gatefold::sim::Rings;
///
/// let rings = Rings::new(&[90, 204], &Allocation::Fixed(vec![0, 0, 0, 1, 1]), Boundary::Wrap)?;
/// assert_eq!(rings.last_rows(&[0, 1, 0, 1, 0], 1)?, [1, 0, 0, 1, 0]);
/// # Ok::<(), gatefold::Error>(())
/// ```
pub struct Rings {
    cells: usize,
    wrap: bool,
    /// The rule number of each cell, for all samples and ticks, for each tick, or for each sample.
    numbers: Vec<u8>,
    schedule: RuleSchedule,
    per_sample: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum RuleSchedule {
    Fixed,
    Shifting,
    PerTick,
}

/// The rows that a call writes for each sample.
#[derive(Clone, Copy)]
struct RowRequest {
    steps: usize,
    history: bool,
}

impl Rings {
    /// Rings with an `allocation` of `rules`.
    pub fn new(rules: &[u8], allocation: &Allocation, boundary: Boundary) -> Result<Self> {
        let (rows, schedule) = match allocation {
            Allocation::Fixed(cells) => (std::slice::from_ref(cells), RuleSchedule::Fixed),
            Allocation::Shifting(cells) => (std::slice::from_ref(cells), RuleSchedule::Shifting),
            Allocation::PerTick(ticks) => (&ticks[..], RuleSchedule::PerTick),
            Allocation::PerSample(samples) => (&samples[..], RuleSchedule::Fixed),
        };
        let cells = rows.first().map_or(0, Vec::len);
        ensure!(!rules.is_empty(), "the list of rules is empty");
        allocation.check(rules.len(), Size::new(cells, 1)?, 0)?;
        let numbers = rows
            .iter()
            .flatten()
            .map(|&rule| rules[usize::from(rule)])
            .collect();
        let per_sample = matches!(allocation, Allocation::PerSample(_));
        Ok(Self {
            cells,
            wrap: boundary == Boundary::Wrap,
            numbers,
            schedule,
            per_sample,
        })
    }

    /// Rings that each have their own rules: `numbers` is the Wolfram number of every cell of every
    /// sample.
    pub fn each_its_own(
        numbers: Vec<u8>,
        cells: usize,
        shifting: bool,
        boundary: Boundary,
    ) -> Result<Self> {
        Size::new(cells, 1)?;
        let schedule = if shifting {
            RuleSchedule::Shifting
        } else {
            RuleSchedule::Fixed
        };
        Ok(Self {
            cells,
            wrap: boundary == Boundary::Wrap,
            numbers,
            schedule,
            per_sample: true,
        })
    }

    /// The diagrams, shaped (samples, steps + 1, cells), that grow from `starts`, shaped (samples,
    /// cells).
    pub fn diagrams(&self, starts: &[u8], steps: usize) -> Result<Vec<u8>> {
        self.run(
            starts,
            RowRequest {
                steps,
                history: true,
            },
        )
    }

    /// Only the last row of each diagram.
    pub fn last_rows(&self, starts: &[u8], steps: usize) -> Result<Vec<u8>> {
        self.run(
            starts,
            RowRequest {
                steps,
                history: false,
            },
        )
    }

    fn run(&self, starts: &[u8], job: RowRequest) -> Result<Vec<u8>> {
        let (cells, rows) = (
            self.cells,
            if job.history {
                job.steps.saturating_add(1)
            } else {
                1
            },
        );
        ensure!(
            starts.len().is_multiple_of(cells),
            "{} values are not whole rings of {cells} cells",
            starts.len()
        );
        ensure!(
            !self.per_sample || self.numbers.len() == starts.len(),
            "each cell of each sample needs a rule"
        );
        let ticks = self.numbers.len() / cells;
        ensure!(
            self.schedule != RuleSchedule::PerTick || ticks >= job.steps,
            "the allocation has {ticks} rows, but {} steps need one each",
            job.steps
        );
        let length = limits::product_within([starts.len(), rows], limits::BYTES)
            .ok_or_else(|| error!("the diagrams pass the limit of 4 GiB"))?;
        let mut out = Vec::with_capacity(length);
        advise_huge_pages(out.spare_capacity_mut());
        let room = &mut out.spare_capacity_mut()[..length];
        let work = (cells * rows).max(cells.saturating_mul(job.steps) / 8);
        let share = (SHARE / work + 1).next_multiple_of(8 * (64 / cells).max(1)) * cells;
        let part = |(index, (starts, out))| dispatch!(simd => self.part(simd, index * share, starts, out, job));
        let valid = match starts.len() > share {
            true => starts
                .par_chunks(share)
                .zip(room.par_chunks_mut(share * rows))
                .enumerate()
                .all(part),
            false => part((0, (starts, room))),
        };
        if !valid {
            let index = starts.iter().take_while(|&&value| value <= 1).count();
            bail!(
                "entry [{}, {}] is {}, but only 0 and 1 are allowed",
                index / cells,
                index % cells,
                starts[index]
            );
        }
        // SAFETY: every part wrote all its rows.
        unsafe { out.set_len(length) };
        Ok(out)
    }

    /// Runs the samples from value `first` on. Returns whether they were all 0 and 1.
    #[inline(always)]
    fn part<S: Simd>(
        &self,
        simd: S,
        first: usize,
        starts: &[u8],
        out: &mut [Byte],
        job: RowRequest,
    ) -> bool {
        let (cells, rows) = (self.cells, if job.history { job.steps + 1 } else { 1 });
        let shape = RingLayout::new(cells, self.wrap);
        let groups = if self.per_sample {
            1
        } else {
            GROUPS.min((starts.len() / cells).div_ceil(8 * shape.fields))
        };
        let (batch, stride) = (
            groups.max(1) * 8 * shape.fields * cells,
            groups.max(1) * shape.words,
        );
        // Some ticks are kept as bits, so that each sample's bytes can be written in long runs.
        let kept = if job.history {
            (KEPT_WORDS / stride).clamp(1, rows)
        } else {
            0
        };
        let mut memory = vec![Word::default(); 8 * shape.words + (1 + kept) * stride];
        let (tables, states) = memory.split_at_mut(8 * shape.words);
        let (state, past) = states.split_at_mut(stride);
        let stretch = if job.history || self.schedule != RuleSchedule::Fixed {
            1
        } else {
            job.steps
        };
        let mut seen = u8x64::splat(simd, 0);
        for (index, (starts, out)) in starts
            .chunks(batch)
            .zip(out.chunks_mut(batch * rows))
            .enumerate()
        {
            let state =
                &mut state[..(starts.len() / cells).div_ceil(8 * shape.fields) * shape.words];
            seen |= shape.pack(simd, starts, state);
            let (mut tick, mut waiting) = (0, 0);
            loop {
                if job.history {
                    past[waiting * stride..][..state.len()].copy_from_slice(state);
                    waiting += 1;
                    if waiting == kept || tick == job.steps {
                        shape.unpack_rows(
                            simd,
                            (&past[..waiting * stride], stride),
                            out,
                            rows,
                            tick + 1 - waiting,
                        );
                        waiting = 0;
                    }
                }
                if tick == job.steps {
                    break;
                }
                match self.schedule {
                    RuleSchedule::PerTick => {
                        shape.share_tables(simd, &self.numbers[tick * cells..][..cells], tables)
                    }
                    RuleSchedule::Shifting if tick > 0 => shape.shift_tables(simd, tables),
                    _ if tick == 0 && self.per_sample => shape.own_tables(
                        simd,
                        &self.numbers[first + index * batch..][..starts.len()],
                        tables,
                    ),
                    _ if tick == 0 && (index == 0 || self.schedule == RuleSchedule::Shifting) => {
                        shape.share_tables(simd, &self.numbers, tables)
                    }
                    _ => {}
                }
                shape.advance(simd, tables, state, stretch);
                tick += stretch;
            }
            if !job.history {
                shape.unpack(simd, state, out);
            }
        }
        seen.reduce_max() <= 1
    }
}

/// Page faults cost more than the simulation does, and huge pages make them rare.
fn advise_huge_pages(room: &mut [Byte]) {
    #[cfg(target_os = "linux")]
    if let Some(pages) = room
        .get_mut(room.as_ptr().align_offset(4096)..)
        .filter(|pages| pages.len() >= 1 << 22)
    {
        // SAFETY: the range is ours, and this advice changes none of its contents.
        _ = unsafe {
            rustix::mm::madvise(
                pages.as_mut_ptr().cast(),
                pages.len(),
                rustix::mm::Advice::LinuxHugepage,
            )
        };
    }
}
