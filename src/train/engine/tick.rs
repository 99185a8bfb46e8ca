//! One tick of one tile: fetching the inputs, running the gates, and the way back.

use super::Objective;
use super::field::{Gather, SoftPlanes};
use super::program::{Program, Signal, ThreadMemory};
use super::tile::{TILE, Tile};
use crate::circuit::{CENTRE, WINDOW};
use crate::train::stimulus::Stimulus;
use fearless_simd::Simd;

/// One thread's working memory.
#[derive(Default)]
pub struct Workspace {
    gates: ThreadMemory,
    /// The state after the tick.
    pub next: Vec<Tile>,
    slopes: Vec<Tile>,
}

pub struct Tick<'a> {
    pub program: &'a Program,
    pub coefficients: &'a [[f32; 4]],
    pub stimulus: &'a Stimulus,
    /// Absent for a table.
    pub gather: Option<&'a Gather>,
    pub state: &'a SoftPlanes,
    pub index: usize,
}

impl Tick<'_> {
    /// Leaves the next state in `work.next`. Only a `recorded` tick has a way back.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, tile: usize, work: &mut Workspace, recorded: bool) {
        let place = |signal: Signal| if recorded { signal.record } else { signal.slot };
        let values = self.program.values(&mut work.gates, recorded);
        for &(input, signal) in &self.program.inputs {
            values[place(signal)] = match self.gather {
                Some(gather) => {
                    gather.fetch(simd, self.state, input / WINDOW, tile, input % WINDOW)
                }
                None => Tile::of_bits(&self.stimulus.start[input], tile),
            };
        }
        self.program
            .forward(simd, self.coefficients, &mut work.gates, recorded);
        let values = self.program.values(&mut work.gates, recorded);
        work.next.clear();
        for &output in &self.program.outputs {
            work.next.push(values[place(output)]);
        }
        if let Some(updates) = &self.stimulus.updates[self.index] {
            let updates = Tile::of_bits(updates, tile);
            for (channel, next) in work.next.iter_mut().enumerate() {
                let old = self.state.tile(channel, tile, 0);
                *next = Tile::from_fn(|lane| {
                    if updates.0[lane] > 0.0 {
                        next.0[lane]
                    } else {
                        old.0[lane]
                    }
                });
            }
        }
        self.clear_damaged(tile, &mut work.next);
    }

    #[inline(always)]
    fn clear_damaged(&self, tile: usize, channels: &mut [Tile]) {
        if let Some(spared) = &self.stimulus.spared[self.index] {
            let spared = Tile::of_bits(spared, tile);
            for values in channels {
                *values = values.times(&spared);
            }
        }
    }

    /// Follows [`Tick::forward`]. Turns the gradients of the next tick's inputs, `later`, into
    /// those of this tick's, `earlier`; adds those of the coefficients to `sums`; and returns this
    /// tick's loss.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        (tile, work): (usize, &mut Workspace),
        objective: Objective,
        (later, earlier): (&SoftPlanes, &mut [&mut [f32; TILE]]),
        sums: &mut [[f32; 4]],
    ) -> f32 {
        let Workspace {
            gates,
            next,
            slopes,
        } = work;
        slopes.clear();
        slopes.resize(next.len(), Tile::default());
        if let Some(gather) = self.gather.filter(|_| self.index + 1 < self.stimulus.ticks) {
            for (plane, &(input, _)) in self.program.inputs.iter().enumerate() {
                // A cell is read at some position by the neighbour at the opposite one.
                slopes[input / WINDOW].add(&gather.fetch(
                    simd,
                    later,
                    plane,
                    tile,
                    WINDOW - 1 - input % WINDOW,
                ));
            }
        }
        let scored = self.index + 1 >= self.stimulus.scored_from;
        let loss = if scored {
            objective.score(self.stimulus, tile, next, slopes)
        } else {
            0.0
        };
        self.clear_damaged(tile, slopes);
        let updates = self.stimulus.updates[self.index]
            .as_ref()
            .map(|updates| Tile::of_bits(updates, tile));
        let gradients = self.program.gradients(gates);
        for (slope, output) in slopes.iter_mut().zip(&self.program.outputs) {
            let through_gates = if let Some(updates) = &updates {
                slope.times(updates)
            } else {
                *slope
            };
            gradients[output.slot].add(&through_gates);
            // What remains belongs to the cells that kept their state.
            *slope = slope.minus(&through_gates);
        }
        self.program.backward(simd, self.coefficients, gates, sums);
        for (plane, &(input, signal)) in self.program.inputs.iter().enumerate() {
            let mut slope = gates.slots[signal.slot];
            if updates.is_some() && input % WINDOW == CENTRE {
                slope.add(&slopes[input / WINDOW]);
            }
            if let Some(into) = earlier.get_mut(plane) {
                **into = slope.0;
            }
        }
        loss
    }
}
