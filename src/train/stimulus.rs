//! Starts, update masks and targets as planes of bits: what both gradient descent and discrete
//! search work on.
//!
//! A plane lays the grids of all samples end to end, one bit a cell. A cell's neighbour is then a
//! fixed number of bits away, except at an edge, so fetching it for all cells takes a few masked
//! shifts of the whole plane.

use crate::circuit::{Automaton, Neighbourhood, Offset};
use crate::grid::{Boundary, Chance, Damage, Size, States, UpdateMasks, World};
use crate::random::{self, Random};
use crate::task::{Start, Trial};
use rand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Words in the widest vector. Planes are padded to a multiple of it.
pub const BLOCK: usize = 8;

/// One bit for each cell of each sample, in row-major order.
pub type CellBits = Vec<u64>;

/// The cells in `mask` find their neighbour `offset` bits further on.
pub struct Shift {
    pub offset: isize,
    pub mask: CellBits,
}

/// How the cells of a stimulus find their neighbours.
pub struct Neighbours {
    pub neighbourhood: Neighbourhood,
    /// For each position, the shifts that together fetch it.
    pub shifts: Vec<Vec<Shift>>,
}

/// Some runs of one task, and what each must give.
#[derive(Clone)]
pub struct Stimulus {
    pub cells: usize,
    /// Absent when the cells are independent rows of a table, whose inputs are the planes of
    /// `start`.
    pub neighbours: Option<Arc<Neighbours>>,
    pub start: Vec<CellBits>,
    pub ticks: usize,
    /// The first state that must equal the target; so must all later ones.
    pub scored_from: usize,
    /// Whether the last tick must change nothing, which proves that the picture holds for good.
    pub settles: bool,
    /// For each tick, the cells that take it, unless all do.
    pub updates: Vec<Option<CellBits>>,
    /// For each tick, the cells that are not cleared after it, unless none is.
    pub spared: Vec<Option<CellBits>>,
    pub target: Vec<CellBits>,
    /// The cells whose target counts, unless all do.
    pub scored: Option<CellBits>,
    /// For each plane of the target, how hard each cell pulls in descent. Empty if all pull alike.
    pub emphasis: Vec<Vec<f32>>,
    /// The bits that are cells and not padding.
    pub real: CellBits,
}

/// The plane that has `bit(cell)` for each of `cells` cells.
pub fn plane(cells: usize, bit: impl Fn(usize) -> bool) -> CellBits {
    let mut words = vec![0; cells.div_ceil(64 * BLOCK) * BLOCK];
    for cell in 0..cells {
        words[cell / 64] |= u64::from(bit(cell)) << (cell % 64);
    }
    words
}

/// Splits values that are ordered by cell, then channel, into a plane for each channel.
pub fn planes(values: &[u8], channels: usize) -> Vec<CellBits> {
    let cells = values.len() / channels;
    let of_channel = |channel: usize| plane(cells, |cell| values[cell * channels + channel] == 1);
    (0..channels).map(of_channel).collect()
}

impl Stimulus {
    /// Independent rows.
    pub fn table(cells: usize, inputs: Vec<CellBits>, target: Vec<CellBits>) -> Self {
        Self {
            cells,
            neighbours: None,
            start: inputs,
            ticks: 1,
            scored_from: 1,
            settles: false,
            updates: vec![None],
            spared: vec![None],
            target,
            scored: None,
            emphasis: Vec::new(),
            real: plane(cells, |_| true),
        }
    }

    /// Synchronous ticks from `start`, with no target yet.
    pub fn grids(
        start: &States,
        neighbourhood: &Neighbourhood,
        boundary: Boundary,
        ticks: usize,
    ) -> Self {
        let cells = start.samples() * start.size.cells();
        let fetch = |&offset: &Offset| shifts_to_fetch(offset, start.size, boundary, cells);
        let neighbours = Neighbours {
            neighbourhood: neighbourhood.clone(),
            shifts: neighbourhood.offsets().iter().map(fetch).collect(),
        };
        Self {
            neighbours: Some(Arc::new(neighbours)),
            ticks,
            scored_from: ticks,
            updates: vec![None; ticks],
            spared: vec![None; ticks],
            ..Self::table(cells, planes(&start.values, start.channels), Vec::new())
        }
    }

    /// The run that `world` gives from `start`, with the very masks and damage of the reference
    /// stepper.
    pub fn of_world(
        start: &States,
        neighbourhood: &Neighbourhood,
        world: &World,
        ticks: usize,
    ) -> Self {
        let mut stimulus = Self::grids(start, neighbourhood, world.boundary, ticks);
        stimulus.set_damage(&world.damage, start.size, world.seed);
        if world.chance != Chance::ALWAYS {
            let mut masks = UpdateMasks::new(world.chance, world.seed, start.samples(), start.size);
            for updates in &mut stimulus.updates {
                let mask = masks.next_tick();
                *updates = Some(plane(mask.len(), |cell| mask[cell]));
            }
        }
        stimulus
    }

    /// `samples` runs of `trial` by `automaton`.
    pub fn of_trial(trial: &Trial, automaton: &Automaton, samples: usize, seed: u64) -> Self {
        let size = trial.target.size;
        let channels = automaton.channels.len();
        let mut one_grid = vec![0; size.cells() * channels];
        for (y, row) in one_grid.chunks_mut(size.width * channels).enumerate() {
            trial.start.fill_row(automaton, size, 0, (0, y), row);
        }
        let start = States {
            size,
            channels,
            values: one_grid.repeat(samples),
        };
        // One more tick shows whether the picture holds.
        let ticks = trial.ticks + usize::from(trial.hold);
        let mut stimulus = Self::grids(
            &start,
            &automaton.neighbourhood,
            trial.world.boundary,
            ticks,
        );
        stimulus.target = planes(&trial.target.values.repeat(samples), trial.target.channels);
        stimulus.scored_from = trial.ticks;
        stimulus.settles = trial.hold;
        stimulus.redraw(trial, seed);
        stimulus
    }

    /// Draws the random parts of `trial` afresh.
    pub fn redraw(&mut self, trial: &Trial, seed: u64) {
        let mut random = random::stream(&[seed]);
        if trial.start == Start::Random {
            for plane in &mut self.start {
                for (word, real) in plane.iter_mut().zip(&self.real) {
                    *word = real & random.next_u64();
                }
            }
        }
        let chance = trial.world.chance;
        if chance != Chance::ALWAYS {
            let words = self.words();
            for updates in &mut self.updates[..trial.ticks] {
                let mask = (0..words).map(|_| biased_word(chance, &mut random));
                *updates = Some(mask.collect());
            }
        }
        self.set_damage(&trial.world.damage, trial.target.size, seed);
    }

    /// Clears the blocks of `damage` in the start, and after each tick.
    fn set_damage(&mut self, damage: &[Damage], size: Size, seed: u64) {
        self.spared = (1..=self.ticks)
            .map(|state| self.spared_in(state, damage, size, seed))
            .collect();
        let Some(spared_at_start) = self.spared_in(0, damage, size, seed) else {
            return;
        };
        for plane in &mut self.start {
            for (word, spared) in plane.iter_mut().zip(&spared_at_start) {
                *word &= spared;
            }
        }
    }

    /// The cells that `damage` leaves alone in `state`, unless that is all of them.
    fn spared_in(
        &self,
        state: usize,
        damage: &[Damage],
        size: Size,
        seed: u64,
    ) -> Option<CellBits> {
        let mut spared = None;
        for damage in damage {
            for sample in 0..self.cells / size.cells() {
                let Some(block) = damage.block(size, seed, sample, state) else {
                    continue;
                };
                let spared = spared.get_or_insert_with(|| self.real.clone());
                for y in block.rows {
                    for x in block.columns.clone() {
                        let cell = (sample * size.height + y) * size.width + x;
                        spared[cell / 64] &= !(1 << (cell % 64));
                    }
                }
            }
        }
        spared
    }

    /// The words of a plane.
    pub fn words(&self) -> usize {
        self.real.len()
    }

    /// The planes that the visible channels must equal after `tick`, which are none before scoring
    /// starts.
    #[inline(always)]
    pub fn target_after(&self, tick: usize) -> &[CellBits] {
        if tick + 1 >= self.scored_from {
            &self.target
        } else {
            &[]
        }
    }

    /// Whether `tick` must change no channel.
    #[inline(always)]
    pub fn must_hold_in(&self, tick: usize) -> bool {
        self.settles && tick + 1 == self.ticks
    }
}

/// The shifts that bring each of `cells` cells its neighbour at `offset`: one for each distance
/// that occurs.
fn shifts_to_fetch(offset: Offset, size: Size, boundary: Boundary, cells: usize) -> Vec<Shift> {
    let mut masks: BTreeMap<isize, CellBits> = BTreeMap::new();
    for cell in 0..cells {
        let in_grid = cell % size.cells();
        let Some(neighbour) = boundary.neighbour(size, in_grid, offset) else {
            continue;
        };
        let distance = neighbour as isize - in_grid as isize;
        let mask = masks
            .entry(distance)
            .or_insert_with(|| plane(cells, |_| false));
        mask[cell / 64] |= 1 << (cell % 64);
    }
    masks
        .into_iter()
        .map(|(offset, mask)| Shift { offset, mask })
        .collect()
}

/// A word whose bits are each 1 with `chance`.
///
/// An OR with a fair word takes a probability p to (1 + p) / 2, and an AND to p / 2. So the binary
/// digits of the chance, lowest first, say which to take.
fn biased_word(chance: Chance, random: &mut Random) -> u64 {
    let level = chance.level();
    let mut word = 0;
    for digit in level.trailing_zeros()..u8::BITS {
        if (level >> digit) & 1 == 1 {
            word |= random.next_u64();
        } else {
            word &= random.next_u64();
        }
    }
    word
}
