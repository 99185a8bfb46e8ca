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

mod field;
mod objective;
mod program;
mod tick;
mod tile;
mod units;

pub use objective::Objective;
pub(crate) use units::Parameters;

use super::maths::Adam;
use super::stimulus::Stimulus;
use crate::circuit::{CENTRE, WINDOW};
use crate::model::Relaxed;
use crate::simd::dispatch;
use field::{Gather, SoftPlanes};
use program::Program;
use rayon::prelude::*;
use std::cell::RefCell;
use tick::{Tick, Workspace};
use tile::{TILE, Tile};
use units::Mixture;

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
    gather: Option<Gather>,
    tiles: usize,
    mixture: Mixture,
    /// The state before each tick, and after the last.
    states: Vec<SoftPlanes>,
    /// The gradients of the inputs of this tick and of the next.
    slopes: [SoftPlanes; 2],
    sums: Vec<Vec<[f32; 4]>>,
}

impl GradientEngine {
    pub fn new(network: &Relaxed, parameters: &Parameters, stimulus: &Stimulus) -> Self {
        let tiles = stimulus.cells.div_ceil(TILE);
        let gather = stimulus
            .neighbours
            .as_ref()
            .map(|neighbours| Gather::new(neighbours, tiles));
        let channels = if gather.is_some() {
            network.outputs.len()
        } else {
            0
        };
        let program = Program::new(
            network,
            (0..channels).map(|channel| channel * WINDOW + CENTRE),
        );

        let carried = if stimulus.ticks > 1 {
            program.inputs.len()
        } else {
            0
        };
        Self {
            states: (0..=stimulus.ticks)
                .map(|_| SoftPlanes::new(channels, tiles))
                .collect(),
            slopes: [(); 2].map(|()| SoftPlanes::new(carried, tiles)),
            sums: vec![vec![[0.0; 4]; parameters.units()]; tiles.div_ceil(tiles.div_ceil(GROUPS))],
            program,
            gather,
            tiles,
            mixture: parameters.mixture(),
        }
    }

    fn run_forward(&mut self, stimulus: &Stimulus, ticks: usize) {
        for (tile, column) in self.states[0].columns().into_iter().enumerate() {
            column
                .into_iter()
                .zip(&stimulus.start)
                .for_each(|(into, plane)| *into = Tile::of_bits(plane, tile).0);
        }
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
            forward(&tick, &mut after[0]);
        }
    }

    /// The soft outputs after each tick, as `[tick][cell * outputs + output]`.
    pub fn outputs(&mut self, stimulus: &Stimulus) -> Vec<Vec<f32>> {
        let outputs = self.program.outputs.len();
        self.states[1..].fill_with(|| SoftPlanes::new(outputs, self.tiles));
        self.run_forward(stimulus, stimulus.ticks);
        let values = |state: &SoftPlanes| {
            let mut values = vec![0.0; self.tiles * TILE * outputs];
            for (tile, cells) in values.chunks_mut(TILE * outputs).enumerate() {
                for output in 0..outputs {
                    let lanes = state.tile(output, tile, 0).0;
                    cells
                        .chunks_mut(outputs)
                        .zip(lanes)
                        .for_each(|(cell, value)| cell[output] = value);
                }
            }
            values.truncate(stimulus.cells * outputs);
            values
        };
        self.states[1..].iter().map(values).collect()
    }

    /// Returns the loss, and keeps its gradient for [`GradientEngine::descend`] or
    /// [`GradientEngine::gradients`].
    pub fn differentiate(&mut self, stimulus: &Stimulus, objective: Objective) -> f32 {
        self.run_forward(stimulus, stimulus.ticks - 1);
        let per_group = self.tiles.div_ceil(GROUPS);
        let mut losses = vec![0.0; self.sums.len()];
        for index in (0..stimulus.ticks).rev() {
            self.slopes.swap(0, 1);
            let [earlier, later] = &mut self.slopes;
            let tick = Tick {
                program: &self.program,
                coefficients: &self.mixture.coefficients,
                stimulus,
                gather: self.gather.as_ref(),
                state: &self.states[index],
                index,
            };
            let mut columns = earlier.columns();
            let groups = columns
                .par_chunks_mut(per_group)
                .zip(&mut self.sums)
                .zip(&mut losses)
                .enumerate();
            let fewest_groups = SMALLEST_JOB / (per_group * self.program.gates() + 1);
            groups.with_min_len(fewest_groups).for_each(
                |(group, ((columns, sums), loss))| {
                    if index + 1 == stimulus.ticks {
                        sums.fill([0.0; 4]);
                    }
                    WORKSPACE.with_borrow_mut(|work| {
                        dispatch!(simd => for (column, tile) in columns.iter_mut().zip(group * per_group..) {
                            tick.forward(simd, tile, work, true);
                            *loss += tick.backward(simd, (tile, work), objective, (later, column), sums);
                        })
                    });
                },
            );
        }
        losses.iter().sum()
    }

    pub fn gradients(&self, parameters: &Parameters) -> Vec<f32> {
        parameters
            .gradients(&self.mixture, &self.sums)
            .into_flattened()
    }

    pub fn descend(&mut self, parameters: &mut Parameters, adam: Adam) {
        parameters.descend(adam, &self.sums, &mut self.mixture);
    }
}

fn forward(tick: &Tick, next: &mut SoftPlanes) {
    let columns = next.columns().into_par_iter().enumerate();
    columns
        .with_min_len(2 * SMALLEST_JOB / (tick.program.gates() + 1))
        .for_each(|(tile, column)| {
            WORKSPACE.with_borrow_mut(|work| {
                dispatch!(simd => {
                    tick.forward(simd, tile, work, false);
                    for (into, value) in column.into_iter().zip(&work.next) {
                        *into = value.0;
                    }
                })
            });
        });
}
