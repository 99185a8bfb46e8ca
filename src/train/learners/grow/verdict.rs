//! From the annealed lookup to a model: the ticks that it needs, and whether it is exact.

use super::axis::Axis;
use super::{GrowthLearner, GrowthState, ROUNDS};
use crate::circuit::{Circuit, Ports};
use crate::error::{Result, bail};
use crate::grid::{Boundary, Size, States, World};
use crate::model::{Body, Design, GateList, Method, Model, Record};
use crate::sim::{Engine, Settings, Simulation};
use crate::task::{Condition, Start, Task};
use crate::train::specification::wrong_in_trial;

/// Runs from the seed that are timed, and as many from the cell in each corner.
const SAMPLES: usize = 8;
/// They are looked at after every so many ticks.
const TICKS_A_LOOK: usize = 10;
/// A model gets this many times the ticks of the slowest.
const TICK_MARGIN: f64 = 1.2;
/// Codes and then colours cross the grid in far fewer updates for each cell along its sides.
const MOST_UPDATES_A_CELL: usize = 20;

impl GrowthLearner {
    pub(super) fn model(&self, state: &GrowthState) -> Result<Design> {
        let automaton = self.automaton();
        let ports = Ports::Automaton(automaton.clone());
        let circuit = Circuit::new(self.rule(&state.smallest), ports.clone())?;
        let task = self.setting(self.ticks(&circuit)?)?;
        let hard = GateList::raise(circuit.logic());
        let trial = task.trial(&Condition::default())?;
        let wrong = wrong_in_trial(&hard, &automaton, &trial, self.seed)?;

        let lookup_gates = state.smallest.gates().len();
        let other_gates = circuit.gate_count().saturating_sub(lookup_gates);
        let mut notes = self.task.notes.clone();
        notes.push(format!(
            "cells first agree on where they are ({other_gates} gates), and then work their colour \
             out from that and their neighbours' colours ({lookup_gates} gates)"
        ));
        notes.push(format!("it grows, or regrows from any one cell: {trial}"));
        let record = Record {
            seed: self.seed,
            method: Some(Method::Coordinates),
            gates_before_pruning: self.rule(&self.lookup.trees).gates().len(),
            succeeded: wrong == 0 && state.round == ROUNDS,
            wrong,
            notes,
            ..Record::default()
        };
        let model = Model {
            body: Body::Gates {
                ports,
                hard,
                relaxed: None,
            },
            record: Some(record),
        };
        Design::of_model(model, task)
    }

    fn setting(&self, ticks: usize) -> Result<Task> {
        let picture = &self.task.picture;
        let colour_bits = self.lookup.colour_bits;
        // A code that no colour has can show for a moment, as background.
        let mut inks = vec![picture.colours[0]; 1 << colour_bits];
        for (&code, &colour) in self.lookup.codes.iter().zip(&picture.colours) {
            inks[code] = colour;
        }
        let grown = self.grown()?;
        let cells = grown.values.chunks(grown.channels);
        let colours = cells
            .flat_map(|cell| &cell[..colour_bits])
            .copied()
            .collect();
        Ok(Task {
            size: Some(picture.size),
            boundary: Boundary::Zero,
            start: Start::Seed,
            ticks: Some(ticks),
            update_probability: self.task.chance,
            target: Some(States::new(picture.size, colour_bits, colours)?),
            inks: Some(inks),
            hold: true,
            ..Task::default()
        })
    }

    /// The state in which the picture stands.
    fn grown(&self) -> Result<States> {
        let picture = &self.task.picture;
        let mut grown = States::zeros(1, picture.size, self.automaton().channels.len())?;
        let channels = grown.channels;
        let [columns, rows] = &self.axes;
        for (_, y, row) in grown.rows_mut() {
            for (cell, x) in row.chunks_mut(channels).zip(0..) {
                let mut bits = self.lookup.codes[picture.at(y as isize, x)];
                bits |= columns.at(x) << self.first_channel(Axis::Columns);
                bits |= rows.at(y as isize) << self.first_channel(Axis::Rows);
                for (channel, value) in cell.iter_mut().enumerate() {
                    *value = (bits >> channel) as u8 & 1;
                }
            }
        }
        Ok(grown)
    }

    /// The ticks that `circuit` gets to grow or to heal.
    fn ticks(&self, circuit: &Circuit) -> Result<usize> {
        let grown = self.grown()?;
        let Size { width, height } = grown.size;
        let mut starts = Start::Seed.states(&self.automaton(), SAMPLES, grown.size, 0)?;
        for corner in [0, width - 1, (height - 1) * width, height * width - 1] {
            let cell = corner * grown.channels..(corner + 1) * grown.channels;
            let mut remnant = vec![0; grown.values.len()];
            remnant[cell.clone()].copy_from_slice(&grown.values[cell]);
            starts.values.extend(remnant.repeat(SAMPLES));
        }

        let chance = self.task.chance;
        let world = World {
            boundary: Boundary::Zero,
            chance,
            seed: self.seed,
            ..World::default()
        };
        let settings = Settings {
            engine: Engine::Interpreter,
            ..Settings::default()
        };
        let most = ((MOST_UPDATES_A_CELL * (width + height)) as f64 / f64::from(chance)) as usize;
        let mut simulation =
            Simulation::new(circuit, world, grown.size, starts.samples(), most, settings)?;
        simulation.set_states(&starts);
        for ticks in (TICKS_A_LOOK..=most).step_by(TICKS_A_LOOK) {
            simulation.advance(TICKS_A_LOOK)?;
            if simulation.count_wrong(&grown) == 0 {
                let with_margin = (TICK_MARGIN * ticks as f64) as usize;
                return Ok(with_margin.next_multiple_of(TICKS_A_LOOK));
            }
        }
        bail!(Miss, "the picture has not formed after {most} ticks")
    }
}
