//! A batch of trials as planes of bits: what both gradient descent and discrete search work on.

use crate::circuit::{WINDOW, offset_of};
use crate::grid::{Boundary, Chance, Damage, Size};
use crate::random::{self, Random};
use crate::task::{Start, Trial};
use rand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Words in the widest vector. Planes are padded to a multiple of it.
pub const BLOCK: usize = 8;

/// One bit for each cell of each sample, in row-major order.
pub type Plane = Vec<u64>;

/// The cells in `mask` find their neighbour `offset` bits further on.
pub struct Shift {
    pub offset: isize,
    pub mask: Plane,
}

/// For each window position, the shifts that together fetch it.
pub type Neighbours = [Vec<Shift>; WINDOW];

#[derive(Clone)]
pub struct Board {
    pub cells: usize,
    /// Absent when the cells are independent rows of a table, whose inputs are the planes of `start`.
    pub neighbours: Option<Arc<Neighbours>>,
    pub start: Vec<Plane>,
    pub ticks: usize,
    /// The first state that must equal the target; so must all later ones.
    pub scored_from: usize,
    /// Whether the last tick must change nothing, which proves that the picture holds for good.
    pub settles: bool,
    /// For each tick, the cells that take it, unless all do.
    pub updates: Vec<Option<Plane>>,
    /// For each tick, the cells that are not cleared after it, unless none is.
    pub spared: Vec<Option<Plane>>,
    pub target: Vec<Plane>,
    /// The bits that are cells and not padding.
    pub real: Plane,
}

pub fn plane(cells: usize, bit: impl Fn(usize) -> bool) -> Plane {
    let mut words = vec![0; cells.div_ceil(64 * BLOCK) * BLOCK];
    (0..cells).for_each(|cell| words[cell / 64] |= u64::from(bit(cell)) << (cell % 64));
    words
}

/// Splits values that are ordered by cell, then channel, into a plane for each channel.
pub fn planes(values: &[u8], channels: usize) -> Vec<Plane> {
    (0..channels).map(|channel| plane(values.len() / channels, |cell| values[cell * channels + channel] == 1)).collect()
}

impl Board {
    /// Independent rows.
    pub fn table(cells: usize, inputs: Vec<Plane>, target: Vec<Plane>) -> Self {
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
            real: plane(cells, |_| true),
        }
    }

    /// `samples` grids with synchronous ticks, scored at the end.
    pub fn grids(
        size: Size,
        boundary: Boundary,
        samples: usize,
        ticks: usize,
        start: Vec<Plane>,
        target: Vec<Plane>,
    ) -> Self {
        let cells = samples * size.cells();
        let neighbours = std::array::from_fn(|position| {
            let offset = |cell: usize| {
                let cell = cell % size.cells();
                boundary.neighbour(size, cell, offset_of(position)).map(|source| source as isize - cell as isize)
            };
            let mut masks = BTreeMap::new();
            for (cell, offset) in (0..cells).filter_map(|cell| Some((cell, offset(cell)?))) {
                masks.entry(offset).or_insert_with(|| plane(cells, |_| false))[cell / 64] |= 1 << (cell % 64);
            }
            masks.into_iter().map(|(offset, mask)| Shift { offset, mask }).collect()
        });
        Self {
            neighbours: Some(Arc::new(neighbours)),
            ticks,
            scored_from: ticks,
            updates: vec![None; ticks],
            spared: vec![None; ticks],
            ..Self::table(cells, start, target)
        }
    }

    /// `samples` runs of `trial` for channels with the source numbers `channels`.
    pub fn of_trial(trial: &Trial, channels: &[usize], samples: usize, seed: u64) -> Self {
        let size = trial.target.size;
        let mut start = vec![0; size.cells() * channels.len()];
        for (y, row) in start.chunks_mut(size.width * channels.len()).enumerate() {
            trial.start.fill_row(channels, size, 0, (0, y), row);
        }
        let start = planes(&start.repeat(samples), channels.len());
        let target = planes(&trial.target.values.repeat(samples), trial.target.channels);
        let mut board =
            Self::grids(size, trial.world.boundary, samples, trial.ticks + usize::from(trial.hold), start, target);
        (board.scored_from, board.settles) = (trial.ticks, trial.hold);
        board.redraw(trial, seed);
        board
    }

    /// Draws the random parts of `trial` afresh.
    pub fn redraw(&mut self, trial: &Trial, seed: u64) {
        let mut random = random::stream(&[seed]);
        if trial.start == Start::Random {
            self.start
                .iter_mut()
                .for_each(|plane| *plane = self.real.iter().map(|real| real & random.next_u64()).collect());
        }
        if trial.world.chance != Chance::ALWAYS {
            let words = self.words();
            self.updates[..trial.ticks]
                .fill_with(|| Some((0..words).map(|_| biased_word(trial.world.chance, &mut random)).collect()));
        }
        self.set_damage(&trial.world.damage, trial.target.size, seed);
    }

    pub fn set_damage(&mut self, damage: &[Damage], size: Size, seed: u64) {
        let spared = |state: usize| {
            let mut spared = None;
            for (damage, sample) in
                damage.iter().flat_map(|damage| (0..self.cells / size.cells()).map(move |sample| (damage, sample)))
            {
                let Some(block) = damage.block(size, seed, sample, state) else { continue };
                let spared = spared.get_or_insert_with(|| self.real.clone());
                for row in block.rows.map(|y| (sample * size.height + y) * size.width) {
                    block.columns.clone().for_each(|x| spared[(row + x) / 64] &= !(1 << ((row + x) % 64)));
                }
            }
            spared
        };
        let at_start = spared(0);
        self.spared = (1..=self.ticks).map(spared).collect();
        for plane in &mut self.start {
            plane.iter_mut().zip(at_start.iter().flatten()).for_each(|(word, keep)| *word &= keep);
        }
    }

    pub fn words(&self) -> usize {
        self.real.len()
    }
}

fn biased_word(chance: Chance, random: &mut Random) -> u64 {
    let level = chance.level();
    (level.trailing_zeros()..8).fold(0, |word, bit| match level >> bit & 1 {
        1 => word | random.next_u64(),
        _ => word & random.next_u64(),
    })
}
