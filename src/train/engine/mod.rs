//! The gradient engine: a network of soft gates, run and differentiated through the ticks.
//!
//! A soft gate is a weighted mix of the 16 two-input functions, on inputs between 0 and 1
//! (Petersen, Borgelt, Kuehne and Deussen, 2022). Each function is a polynomial c₀ + c₁a + c₂b +
//! c₃ab: AND is ab, and XOR is a + b − 2ab. So is any mix, and half of each gives ½a + ½b − ½ab.
//! The 16 weights therefore collapse to four coefficients once a step ([`units`]), and a gate costs
//! a few multiplications in each cell.
//!
//! Perception, update layers and classifiers are all one flat list of gates ([`program`]). It runs
//! on a [`tile`] of 32 cells at a time, with the cells across the SIMD lanes and the tiles across
//! the threads. A [`tick`] fetches a tile's inputs from the [`field`] of states and runs the list.
//!
//! The way back is backpropagation through time (Werbos, 1990). Only each tick's state is stored,
//! and a tile's gates are computed again just before their gradients, while they are in the cache.
//! Sums are taken in a fixed order, so the thread count never changes a result.
//!
//! Tables of more inputs have too many functions to mix. [`tables`] trains those.

mod field;
mod objective;
mod program;
mod slots;
pub mod tables;
mod tick;
mod tile;
mod units;

pub use objective::Objective;
pub(crate) use units::Parameters;

use super::maths::Adam;
use super::stimulus::Stimulus;
use crate::model::Relaxed;
use crate::simd::dispatch;
use fearless_simd::Simd;
use field::{Gather, SoftPlanes, TileColumn};
use program::Program;
use rayon::prelude::*;
use std::cell::RefCell;
use tick::{Backflow, Tick, Workspace};
use tile::{SoftTile, TILE};
use units::{Coefficients, Mixture};

/// Tiles are dealt into at most this many groups, each with its own sums.
const GROUPS: usize = 16;
/// Gates times tiles below which handing a job to another thread costs more than it saves.
const SMALLEST_JOB: usize = 2000;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// Runs and differentiates one network on stimuli of one shape.
pub(crate) struct GradientEngine {
    program: Program,
    /// Absent for a table.
    gather: Option<Gather>,
    tiles: usize,
    mixture: Mixture,
    /// The state before each tick, and after the last.
    states: Vec<SoftPlanes>,
    /// On the way back: the gradients of the inputs of this tick, and of the tick after it.
    earlier_slopes: SoftPlanes,
    later_slopes: SoftPlanes,
    /// For each group of tiles, the gradients of each unit's coefficients.
    sums: Vec<Vec<Coefficients>>,
}

impl GradientEngine {
    pub fn new(network: &Relaxed, parameters: &Parameters, stimulus: &Stimulus) -> Self {
        let tiles = stimulus.cells.div_ceil(TILE);
        // A cell that skips a tick keeps its own channels, so those carry a gradient even if no
        // gate reads them.
        let mut centre_taps = Vec::new();
        if let Some(neighbours) = &stimulus.neighbours {
            let neighbourhood = &neighbours.neighbourhood;
            for channel in 0..network.outputs.len() {
                centre_taps.push(neighbourhood.input(channel, neighbourhood.centre()));
            }
        }
        let program = Program::new(network, &centre_taps);
        let neighbours = stimulus.neighbours.as_deref();
        let gather = neighbours.map(|neighbours| Gather::new(neighbours, &program.inputs, tiles));

        let state = |_| SoftPlanes::new(centre_taps.len(), tiles);
        let carried_inputs = if stimulus.ticks > 1 {
            program.inputs.len()
        } else {
            0
        };
        let groups = tiles.div_ceil(tiles.div_ceil(GROUPS));
        Self {
            states: (0..=stimulus.ticks).map(state).collect(),
            earlier_slopes: SoftPlanes::new(carried_inputs, tiles),
            later_slopes: SoftPlanes::new(carried_inputs, tiles),
            sums: vec![vec![Coefficients::default(); parameters.units()]; groups],
            program,
            gather,
            tiles,
            mixture: parameters.mixture(),
        }
    }

    /// The soft outputs after each tick, as `[tick][cell * outputs + output]`.
    pub fn outputs(&mut self, stimulus: &Stimulus) -> Vec<Vec<f32>> {
        let outputs = self.program.outputs.len();
        self.states[1..].fill_with(|| SoftPlanes::new(outputs, self.tiles));
        self.run_forward(stimulus, stimulus.ticks);
        let by_cell = |state: &SoftPlanes| state.by_cell(stimulus.cells);
        self.states[1..].iter().map(by_cell).collect()
    }

    /// Returns the loss, and keeps its gradient for [`GradientEngine::descend`] or
    /// [`GradientEngine::gradients`].
    pub fn differentiate(&mut self, stimulus: &Stimulus, objective: Objective) -> f32 {
        // The way back computes each tick again, so the last one can wait for that.
        self.run_forward(stimulus, stimulus.ticks - 1);
        let mut losses = vec![0.0; self.sums.len()];
        for index in (0..stimulus.ticks).rev() {
            std::mem::swap(&mut self.earlier_slopes, &mut self.later_slopes);
            self.run_backward(stimulus, index, objective, &mut losses);
        }
        losses.iter().sum()
    }

    /// For each plane of the target, how far each cell ends from it.
    pub fn errors(&mut self, stimulus: &Stimulus) -> Vec<Vec<f32>> {
        self.run_forward(stimulus, stimulus.ticks);
        let end = &self.states[stimulus.ticks];
        let of_channel = |(channel, target): (usize, &Vec<u64>)| {
            let of_tile = |tile: usize| {
                end.tile(channel, tile, 0)
                    .minus(&SoftTile::of_bits(target, tile))
                    .0
            };
            (0..self.tiles)
                .flat_map(of_tile)
                .map(f32::abs)
                .take(stimulus.cells)
                .collect()
        };
        stimulus.target.iter().enumerate().map(of_channel).collect()
    }

    /// Goes on from `parameters`, which another engine has moved.
    pub fn take_up(&mut self, parameters: &Parameters) {
        self.mixture = parameters.mixture();
    }

    /// Scales the kept gradient to length 1.
    pub fn normalise(&mut self, parameters: &Parameters) {
        const SHORTEST: f64 = 1e-12;
        let squares = self
            .gradients(parameters)
            .into_iter()
            .map(|slope| f64::from(slope).powi(2));
        let factor = 1.0 / (SHORTEST + squares.sum::<f64>().sqrt());
        for sum in self.sums.iter_mut().flatten().flatten() {
            *sum *= factor as f32;
        }
    }

    /// The gradient of each logit, and some padding.
    pub fn gradients(&self, parameters: &Parameters) -> Vec<f32> {
        let vectors = parameters.gradients(&self.mixture, &self.sums);
        vectors.into_flattened()
    }

    pub fn descend(&mut self, parameters: &mut Parameters, adam: Adam) {
        parameters.descend(adam, &self.sums, &mut self.mixture);
    }

    /// Fills in the start, and the states after the first `ticks` ticks.
    fn run_forward(&mut self, stimulus: &Stimulus, ticks: usize) {
        for (tile, column) in self.states[0].columns().into_iter().enumerate() {
            for (values, plane) in column.into_iter().zip(&stimulus.start) {
                *values = SoftTile::of_bits(plane, tile).0;
            }
        }
        let fewest_tiles = 2 * SMALLEST_JOB / (self.program.gates() + 1);
        for index in 0..ticks {
            let (before, after) = self.states.split_at_mut(index + 1);
            let tick = Tick {
                program: &self.program,
                coefficients: &self.mixture.coefficients,
                stimulus,
                gather: self.gather.as_ref(),
                state: &before[index],
                index,
            };
            let columns = after[0].columns().into_par_iter().enumerate();
            let jobs = columns.with_min_len(fewest_tiles);
            jobs.for_each(|(tile, column)| {
                WORKSPACE.with_borrow_mut(|work| {
                    dispatch!(simd => tick.advance(simd, tile, work, column));
                });
            });
        }
    }

    /// Goes back through tick number `index`, and adds its loss in each group to `losses`.
    fn run_backward(
        &mut self,
        stimulus: &Stimulus,
        index: usize,
        objective: Objective,
        losses: &mut [f32],
    ) {
        let tick = Tick {
            program: &self.program,
            coefficients: &self.mixture.coefficients,
            stimulus,
            gather: self.gather.as_ref(),
            state: &self.states[index],
            index,
        };
        let per_group = self.tiles.div_ceil(GROUPS);
        let fewest_groups = SMALLEST_JOB / (per_group * self.program.gates() + 1);
        let later = &self.later_slopes;
        let mut columns = self.earlier_slopes.columns();
        let groups = (columns.par_chunks_mut(per_group), &mut self.sums, losses).into_par_iter();
        let jobs = groups.enumerate().with_min_len(fewest_groups);
        jobs.for_each(|(group, (columns, sums, loss))| {
            if index + 1 == stimulus.ticks {
                sums.fill(Coefficients::default());
            }
            let mut back = Backflow {
                objective,
                later,
                sums,
                loss,
            };
            let first_tile = group * per_group;
            WORKSPACE.with_borrow_mut(|work| {
                dispatch!(simd => go_back(simd, &tick, first_tile, columns, work, &mut back));
            });
        });
    }
}

/// Goes back through `tick` on the tiles from `first_tile` on, whose inputs' gradients go to
/// `columns`.
#[inline(always)]
fn go_back<S: Simd>(
    simd: S,
    tick: &Tick,
    first_tile: usize,
    columns: &mut [TileColumn],
    work: &mut Workspace,
    back: &mut Backflow,
) {
    for (column, tile) in columns.iter_mut().zip(first_tile..) {
        tick.go_back(simd, tile, work, back, column);
    }
}
