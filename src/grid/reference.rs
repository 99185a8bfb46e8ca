//! The plain, slow definition of a tick.

use super::{States, UpdateMasks, World};
use crate::circuit::{Automaton, WINDOW, offset_of};

/// Steps grids by gathering each cell's window and asking a rule, 64 cells at a time.
pub struct Reference<'a> {
    world: &'a World,
    parameter_bits: usize,
    masks: UpdateMasks,
    tick: usize,
    /// The present state.
    pub states: States,
}

impl<'a> Reference<'a> {
    /// Starts at `states`, after any damage to state 0.
    pub fn new(automaton: &Automaton, world: &'a World, states: States) -> Self {
        let masks = UpdateMasks::new(world.chance, world.seed, states.samples(), states.size);
        let mut reference = Self {
            world,
            parameter_bits: automaton.parameter_bits(),
            masks,
            tick: 0,
            states,
        };
        reference.apply_damage();
        reference
    }

    /// Takes `ticks` ticks. `rule` maps a circuit's input words to its output words.
    pub fn run(&mut self, ticks: usize, rule: impl Fn(&[u64]) -> Vec<u64>) -> &States {
        (0..ticks).for_each(|_| self.step(&rule));
        &self.states
    }

    fn step(&mut self, rule: impl Fn(&[u64]) -> Vec<u64>) {
        let States {
            size,
            channels,
            values: old,
        } = self.states.clone();
        let updates = self.masks.next_tick();
        let allocation = self
            .world
            .allocation
            .as_ref()
            .map(|allocation| allocation.at(self.tick));
        for (batch, next) in self.states.values.chunks_mut(64 * channels).enumerate() {
            let mut inputs = vec![0; channels * WINDOW + self.parameter_bits];
            for lane in 0..next.len() / channels {
                let (sample, cell) = (
                    (64 * batch + lane) / size.cells(),
                    (64 * batch + lane) % size.cells(),
                );
                for position in 0..WINDOW {
                    let Some(source) =
                        self.world
                            .boundary
                            .neighbour(size, cell, offset_of(position))
                    else {
                        continue;
                    };
                    let source = &old[(sample * size.cells() + source) * channels..][..channels];
                    for (channel, &value) in source.iter().enumerate() {
                        inputs[channel * WINDOW + position] |= u64::from(value) << lane;
                    }
                }
                let rule_number = allocation
                    .as_ref()
                    .map_or(0, |rules| rules[(64 * batch + lane) % rules.len()]);
                for (bit, word) in inputs[channels * WINDOW..].iter_mut().enumerate() {
                    *word |= u64::from(rule_number >> bit & 1) << lane;
                }
            }
            let outputs = rule(&inputs);
            for (lane, cell) in next
                .chunks_mut(channels)
                .enumerate()
                .filter(|(lane, _)| updates[64 * batch + lane])
            {
                cell.iter_mut()
                    .zip(&outputs)
                    .for_each(|(value, word)| *value = (word >> lane & 1) as u8);
            }
        }
        self.tick += 1;
        self.apply_damage();
    }

    fn apply_damage(&mut self) {
        for damage in &self.world.damage {
            for sample in 0..self.states.samples() {
                if let Some(block) =
                    damage.block(self.states.size, self.world.seed, sample, self.tick)
                {
                    self.states.clear(sample, &block);
                }
            }
        }
    }
}
