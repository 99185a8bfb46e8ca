//! Running a packed grid: sweep after sweep, on one thread or several.

use super::margin::Margin;
use super::packed::{Packed, Planes, Registers};
use super::sweep::{Draw, SweepJob, ring_rows};
use super::word::Word;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// Words times ticks below which a second thread costs more than it saves.
const SMALLEST_SHARE: usize = 1 << 17;

/// Where the bands wait for each other. The waits are short, so they spin.
#[derive(Default)]
struct Barrier {
    arrivals: AtomicUsize,
    /// Whether a thread has panicked, and so will never arrive.
    is_broken: AtomicBool,
}

impl Barrier {
    /// Waits until all `threads` have come as often as this one. Returns false if they never will.
    fn wait(&self, threads: usize) -> bool {
        let everyone = (self.arrivals.fetch_add(1, Ordering::AcqRel) / threads + 1) * threads;
        while self.arrivals.load(Ordering::Acquire) < everyone {
            if self.is_broken.load(Ordering::Relaxed) {
                return false;
            }
            std::thread::yield_now();
        }
        true
    }
}

/// Breaks the barrier if its thread panics.
struct Guard<'a>(&'a Barrier);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0
            .is_broken
            .fetch_or(std::thread::panicking(), Ordering::Relaxed);
    }
}

/// What the threads of one call share.
struct SharedRun<'a> {
    grid: &'a Packed,
    buffers: [*mut Word; 2],
    margins: [Margin; 2],
    inside: Vec<u8>,
    ticks: usize,
    bands: usize,
    barrier: Barrier,
}

// SAFETY: threads write only their own groups, bands and margins, and meet before they read each
// other's.
unsafe impl Sync for SharedRun<'_> {}

impl SharedRun<'_> {
    fn work(&self, groups: Range<usize>, band: usize, sweep: &mut impl FnMut(&SweepJob)) {
        let Packed {
            layout,
            depth,
            state,
            parameters,
            updates,
            ..
        } = self.grid;
        let mut ring = Vec::<Word>::new();
        ring.resize(
            ring_rows(self.ticks.min(*depth), state.row_length()) * state.row_length(),
            Word::default(),
        );
        let (mut column_bits, mut row_registers, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for group in groups {
            let mut registers: Option<Registers> =
                updates.as_ref().map(|updates| updates.registers.clone());
            let origin = |planes: &Planes| {
                planes
                    .words
                    .as_ptr()
                    .wrapping_add(planes.row_start(group, 0))
            };
            for (pass, done) in (0..self.ticks).step_by(*depth).enumerate() {
                let ticks = (self.ticks - done).min(*depth);
                let [source, target] = [pass, pass + 1]
                    .map(|pass| self.buffers[pass % 2].wrapping_add(state.row_start(group, 0)));
                for (margin, _) in self
                    .margins
                    .iter()
                    .zip([0, self.bands - 1])
                    .filter(|(_, owner)| *owner == band)
                {
                    // SAFETY: only the band next to a margin uses it, and no band writes the cells
                    // of the source.
                    unsafe { margin.fill(source) };
                }
                if let Some(registers) = &mut registers {
                    column_bits.clear();
                    row_registers.clear();
                    for _ in 0..ticks {
                        column_bits.extend(
                            registers
                                .columns
                                .iter()
                                .map(|bits| std::array::from_fn(|bit| bits[bit])),
                        );
                        row_registers.extend_from_slice(&registers.rows);
                        registers.advance();
                    }
                    let ticks = column_bits
                        .chunks(layout.columns)
                        .zip(row_registers.chunks(registers.rows.len()));
                    draws.clear();
                    draws.extend(ticks.map(|(columns, rows)| Draw {
                        columns: columns.as_ptr(),
                        rows: rows.as_ptr().wrapping_add(*depth),
                    }));
                }
                sweep(&SweepJob {
                    source,
                    target,
                    ring: ring.as_mut_ptr(),
                    parameters: origin(parameters),
                    parameter_bits: self.grid.parameter_bits,
                    inside: self.inside.as_ptr().wrapping_add(*depth),
                    noise: updates
                        .as_ref()
                        .map_or(std::ptr::null(), |updates| origin(&updates.noise)),
                    draws: draws.as_ptr(),
                    level: updates.as_ref().map_or(256, |updates| updates.level),
                    from: (band * layout.rows / self.bands) as isize,
                    until: ((band + 1) * layout.rows / self.bands) as isize,
                    ticks,
                    seam: self.grid.seam,
                });
                if self.bands > 1 && !self.barrier.wait(self.bands) {
                    return;
                }
            }
        }
    }
}

impl Packed {
    /// Takes `ticks` ticks on up to `threads` threads. Each thread calls `sweeper` once, then its
    /// result for every job.
    pub fn advance<S: FnMut(&SweepJob)>(
        &mut self,
        ticks: usize,
        threads: usize,
        sweeper: impl Fn() -> S + Sync,
    ) {
        let (layout, depth, groups) = (self.layout, self.depth, self.layout.groups());
        if ticks == 0 || groups == 0 {
            return;
        }
        assert!(
            !self.spare.is_empty(),
            "an earlier call on this grid panicked"
        );
        let length = self.state.row_length();
        if std::mem::take(&mut self.edited) {
            for row in self.state.words.chunks_mut(length) {
                // SAFETY: the row has its two spare columns.
                unsafe {
                    self.seam
                        .join(row.as_mut_ptr(), length / (layout.columns + 2))
                };
            }
        }
        let threads = threads
            .min(self.spare.len().saturating_mul(ticks) / SMALLEST_SHARE)
            .max(1);
        // A band must be tall enough that only the outer ones reach into a margin.
        let bands = if groups >= threads {
            1
        } else {
            threads.min(layout.rows / (2 * depth + 8)).max(1)
        };
        let wrap = self.seam.wrap;
        let inside = |row| {
            (0..8)
                .map(|slot| u8::from(layout.grid_row(slot, row, wrap).is_some()) << slot)
                .sum()
        };
        let mut buffers = [
            std::mem::take(&mut self.state.words),
            std::mem::take(&mut self.spare),
        ];
        let run = SharedRun {
            grid: self,
            buffers: [buffers[0].as_mut_ptr(), buffers[1].as_mut_ptr()],
            margins: Margin::both(&layout, depth, wrap, length),
            inside: (-(depth as isize)..(layout.rows + depth) as isize)
                .map(inside)
                .collect(),
            ticks,
            bands,
            barrier: Barrier::default(),
        };
        let workers = if bands > 1 {
            bands
        } else {
            threads.min(groups)
        };
        let work = |worker: usize| match bands {
            1 => run.work(
                worker * groups / workers..(worker + 1) * groups / workers,
                0,
                &mut sweeper(),
            ),
            _ => run.work(0..groups, worker, &mut sweeper()),
        };
        std::thread::scope(|scope| {
            let _guard = Guard(&run.barrier);
            for worker in 1..workers {
                let (work, barrier) = (&work, &run.barrier);
                scope.spawn(move || {
                    let _guard = Guard(barrier);
                    work(worker);
                });
            }
            work(0);
        });
        buffers.rotate_left(ticks.div_ceil(depth) % 2);
        [self.state.words, self.spare] = buffers;
        if let Some(updates) = &mut self.updates {
            (0..ticks).for_each(|_| updates.registers.advance());
        }
    }
}
