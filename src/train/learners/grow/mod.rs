//! The learner of pictures that grow from a seed, stay, and heal, however cells take their ticks.
//!
//! 1. Cells agree on where they are. Each holds a code for its column and one for its row, and ORs
//!    into them what three neighbours' codes imply ([axis]). A dead cell implies nothing, so a code
//!    is only ever 0 or right, and one living cell is enough for all.
//! 2. A cell that has both codes looks its colour up. The [lookup] also reads the colours of four
//!    neighbours that come before it in some reading order, which mostly give the answer away. So
//!    the first cell becomes right, then the next, and no wrong colour can keep itself alive.
//!
//! The lookup starts as the smallest of many decision trees, for several reading orders and [codes]
//! of the colours. Then it is annealed, and most of the time goes to that.
//!
//! The task is that of Mordvintsev, Randazzo, Niklasson and Levin, "Growing neural cellular
//! automata" (2020).

mod axis;
mod codes;
mod lookup;
mod verdict;

use super::Learner;
use crate::circuit::{Automaton, Builder, Lit, Logic, Offset, Space};
use crate::error::Result;
use crate::model::Design;
use crate::opt::{WalkPlan, walk};
use crate::progress::{Progress, Update};
use crate::random;
use crate::train::tasks::grow::GrowthTask;
use axis::{Axis, AxisCode};
use lookup::Lookup;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;

/// Rounds of annealing. Each takes so many walks from the same circuit, and goes on from the best.
const ROUNDS: usize = 100;
const WALKS: u64 = 2;
/// Steps in a round for each cell, up to a bound. Past that a step takes longer in proportion.
const STEPS_A_CELL: usize = 12;
const MOST_STEPS: usize = 20_000;
const FIRST_TEMPERATURE: f64 = 0.8;
const LAST_TEMPERATURE: f64 = 0.25;
/// A path may have two gates for each bit of a cell's number, and so many more.
const SPARE_DEPTH: usize = 4;

pub struct GrowthLearner {
    task: GrowthTask,
    /// Of the columns, and of the rows.
    axes: [AxisCode; 2],
    lookup: Lookup,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct GrowthState {
    round: usize,
    current: Logic,
    smallest: Logic,
}

impl GrowthLearner {
    pub fn new(task: GrowthTask, seed: u64) -> Self {
        let axes = Axis::BOTH.map(|axis| AxisCode::new(axis.length(task.picture.size), seed));
        let lookup = Lookup::choose(&task.picture, &axes, seed);
        Self {
            task,
            axes,
            lookup,
            seed,
        }
    }

    /// The channel that holds the lowest bit of each axis's code. Those of the colour come first.
    fn first_channel(&self, axis: Axis) -> usize {
        let before = &self.axes[..axis as usize];
        self.lookup.colour_bits + before.iter().map(|code| code.bits).sum::<usize>()
    }

    fn automaton(&self) -> Automaton {
        let channels = self.first_channel(Axis::Rows) + self.axes[Axis::Rows as usize].bits;
        Automaton::new(Space::Plane, channels)
    }

    /// The whole rule, with `colours` as its lookup.
    fn rule(&self, colours: &Logic) -> Logic {
        let automaton = self.automaton();
        let window = &automaton.neighbourhood;
        let tap = |channel: usize, offset: Offset| {
            let position = window.position(offset).expect("the rule reads 3×3 cells");
            Lit::input(window.input(channel, position))
        };
        let mut builder = Builder::new(automaton.taps());
        let mut coordinates: Vec<Lit> = Vec::new();
        let mut is_placed = Lit::TRUE;
        for (axis, code) in Axis::BOTH.into_iter().zip(&self.axes) {
            let channels = self.first_channel(axis)..self.first_channel(axis) + code.bits;
            let of_source = |offset| channels.clone().map(move |channel| tap(channel, offset));
            let sources = Vec::from_iter(axis.sources().into_iter().flat_map(of_source));
            let outputs = builder.insert(&code.logic, &sources);
            coordinates.extend(&outputs[..code.bits]);
            is_placed = builder.and(is_placed, outputs[code.bits]);
        }
        let input = |seen: &lookup::SeenBit| {
            let first = seen.axis.map_or(0, |axis| self.first_channel(axis));
            tap(first + seen.bit, seen.offset)
        };
        let inputs = Vec::from_iter(self.lookup.inputs.iter().map(input));
        let mut outputs = builder.insert(colours, &inputs);
        for bit in &mut outputs {
            *bit = builder.and(*bit, is_placed);
        }
        outputs.extend(coordinates);
        builder.finish(outputs)
    }
}

impl Learner for GrowthLearner {
    type State = GrowthState;

    fn job(&self) -> String {
        format!("{:?} {}", self.task.picture, self.seed)
    }

    fn start(&self) -> GrowthState {
        GrowthState {
            round: 0,
            current: self.lookup.trees.clone(),
            smallest: self.lookup.trees.clone(),
        }
    }

    fn advance(&self, state: &mut GrowthState, progress: Progress) -> ControlFlow<()> {
        let cells = self.task.picture.size.cells();
        let cooled = state.round as f64 / (ROUNDS - 1) as f64;
        let plan = WalkPlan {
            steps: (STEPS_A_CELL * cells).min(MOST_STEPS),
            temperature: FIRST_TEMPERATURE + cooled * (LAST_TEMPERATURE - FIRST_TEMPERATURE),
            depth: 2 * cells.ilog2() as usize + SPARE_DEPTH,
        };
        let take_walk = |number: u64| {
            let mut random = random::stream(&[self.seed, state.round as u64, number]);
            walk(&state.current, &self.lookup.table, plan, &mut random)
        };
        let ends: Vec<Logic> = (0..WALKS).into_par_iter().map(take_walk).collect();
        let best = ends.into_iter().min_by_key(|end| end.gates().len());
        state.current = best.expect("a round has walks");
        if state.current.gates().len() <= state.smallest.gates().len() {
            state.smallest = state.current.clone();
        }
        state.round += 1;
        progress(Update {
            stage: "anneal",
            done: state.round,
            total: ROUNDS,
            detail: &format!("{} gates", self.rule(&state.smallest).gates().len()),
        });
        if state.round < ROUNDS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    fn finish(self, state: GrowthState) -> Result<Design> {
        // A model is exact from the first round on, so one that was stopped is still measured.
        crate::cancel::despite_request(|| self.model(&state))
    }
}
