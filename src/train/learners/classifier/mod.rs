//! The learner of labelled rows: layers of soft gates, whose last layer votes.
//!
//! Each class has an equal group of the last layer's gates, and its score is how many of them
//! are 1. Training runs in stretches. Between them, weak operands are [rewired](rewire) at first,
//! and later the logits are sharpened, so that the hardened network is the one that was trained.

mod batches;
mod rewire;
mod shape;

use super::Learner;
use crate::cancel;
use crate::circuit::{Head, Network, Ports, winner};
use crate::error::{Result, ensure, error};
use crate::model::{Body, Design, Form, Loss, Method, Model, Record, Relaxed};
use crate::progress::{Progress, Update};
use crate::random::{self, Random};
use crate::task::Task;
use crate::train::engine::{GradientEngine, Objective, Parameters};
use crate::train::maths::AdamPlan;
use crate::train::options::Options;
use crate::train::recipe::{ClassifierRecipe, DescentPlan};
use crate::train::tasks::labelled::{Guesses, LabelledTask};
use batches::{Batches, ROWS_PER_TILE};
use serde::{Deserialize, Serialize};
use shape::VotingShape;
use std::ops::ControlFlow;

/// By default there is a step for each row, within these bounds.
const FEWEST_STEPS: usize = 4000;
const MOST_STEPS: usize = 40_000;
const DEFAULT_BATCH: usize = 128;
const LEAST_TEMPERATURE: f32 = 1e-3;
/// The default temperature is the root of a class's votes, divided by this.
const CONTRAST: f32 = 2.5;

/// Training is cut into this many stretches, within bounds on their steps.
const STRETCHES: usize = 200;
const SHORTEST_STRETCH: usize = 20;
const LONGEST_STRETCH: usize = 500;
/// The share of the gates that get a new operand before a stretch, at first.
const REWIRED_SHARE: f32 = 0.1;
/// The share of training after which the wiring is left alone and the gates harden.
const SETTLING: f32 = 0.7;
/// Over a whole training, sharpening would multiply the logits by e to this power.
const SHARPENING: f32 = 20.0;
const SHARPEST_LOGIT: f32 = 8.0;
/// The training rows on which the hardened network is watched.
const WATCHED_ROWS: usize = 256;

pub struct ClassifierLearner {
    task: LabelledTask,
    batches: Batches,
    widths: Vec<usize>,
    head: Head,
    first_network: Relaxed,
    descent: DescentPlan,
    objective: Objective,
    steps: usize,
    learns_wiring: bool,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ClassifierState {
    network: Relaxed,
    parameters: Parameters,
    record: Record,
}

impl ClassifierLearner {
    /// Refuses settings that cannot work, before any data is read.
    pub fn check(recipe: &ClassifierRecipe) -> Result<()> {
        let descent = recipe.descent.unwrap_or(DescentPlan::CLASSIFIER);
        descent.check()?;
        let temperature = recipe.temperature.unwrap_or(LEAST_TEMPERATURE);
        ensure!(
            temperature >= LEAST_TEMPERATURE,
            "the temperature must be at least {LEAST_TEMPERATURE}"
        );
        ensure!(
            recipe.fixed_wiring || descent.gate == Form::Rows,
            error!("learned wiring needs gate = \"rows\"").with_help("or set fixed_wiring = true")
        );
        Ok(())
    }

    pub fn new(task: LabelledTask, recipe: &ClassifierRecipe, options: &Options) -> Result<Self> {
        let shape = VotingShape::new(&task, &recipe.layers)?;
        let descent = recipe.descent.unwrap_or(DescentPlan::CLASSIFIER);
        let first_network = match &options.from {
            Some(model) => shape.network_of(model, descent.gate)?,
            None => shape.fresh_network(&descent, &mut random::stream(&[options.seed])),
        };
        let default_temperature = (shape.votes as f32).sqrt() / CONTRAST;
        let default_steps = task.training.count().clamp(FEWEST_STEPS, MOST_STEPS);
        Ok(Self {
            batches: Batches::new(&task.training, &task.encoder, task.class_names.len()),
            head: shape.head(&task.class_names),
            task,
            widths: shape.widths,
            first_network,
            descent,
            objective: Objective::Temperature(recipe.temperature.unwrap_or(default_temperature)),
            steps: options.iterations.or(recipe.steps).unwrap_or(default_steps),
            learns_wiring: !recipe.fixed_wiring,
            seed: options.seed,
        })
    }

    /// Rewires or sharpens the network before a stretch of `length` steps.
    fn prepare(&self, state: &mut ClassifierState, length: usize, random: &mut Random) {
        let share_of_training = |steps: usize| steps as f32 / self.steps.max(1) as f32;
        let done = share_of_training(state.record.steps);
        if self.learns_wiring && state.record.steps > 0 && done < SETTLING {
            let rewiring = rewire::Rewiring {
                widths: &self.widths,
                batches: &self.batches,
                share: REWIRED_SHARE * (1.0 - done),
            };
            rewiring.apply(&mut state.network, &mut state.parameters, random);
        }
        if done > SETTLING {
            let factor = (SHARPENING * share_of_training(length)).exp();
            for logit in state.parameters.logits.as_flattened_mut() {
                *logit = (*logit * factor).clamp(-SHARPEST_LOGIT, SHARPEST_LOGIT);
            }
        }
    }

    /// Takes steps until number `end`, and returns the mean loss of a row.
    fn descend(&self, state: &mut ClassifierState, end: usize, random: &mut Random) -> f32 {
        let adam = AdamPlan {
            rate: self.descent.rate,
            square_memory: AdamPlan::LONG_MEMORY,
            weight_decay: self.descent.weight_decay,
        };
        let rows = self.descent.batch.unwrap_or(DEFAULT_BATCH);
        let mut batch = self.batches.empty_stimulus(rows);
        let mut engine = GradientEngine::new(&state.network, &state.parameters, &batch);
        let steps = state.record.steps..end;
        let rows_seen = (rows * steps.len()) as f32;
        let mut loss = 0.0;
        for step in steps {
            self.batches.fill_at_random(&mut batch, random);
            loss += engine.differentiate(&batch, self.objective) / rows_seen;
            engine.descend(&mut state.parameters, adam.at_step(step));
            state.record.steps += 1;
            if cancel::is_requested() {
                break;
            }
        }
        state.parameters.copy_to(&mut state.network);
        loss
    }

    /// The share of the watched rows that the hardened network gets wrong.
    fn training_error(&self, network: &Relaxed) -> f32 {
        let rows = self.batches.rows().min(WATCHED_ROWS);
        let guesses = self.hard_classes(network, &self.batches, rows);
        let is_right = |&row: &usize| self.batches.has_class(row, guesses[row]);
        1.0 - (0..rows).filter(is_right).count() as f32 / rows as f32
    }

    /// The hardened network's class for each of the first `rows`.
    fn hard_classes(&self, network: &Relaxed, batches: &Batches, rows: usize) -> Vec<usize> {
        let hard = network.harden();
        let mut classes = Vec::new();
        for tile in 0..rows.div_ceil(ROWS_PER_TILE) {
            let outputs = hard.evaluate(&batches.inputs_of(tile));
            for lane in 0..ROWS_PER_TILE {
                classes.push(winner(&self.head.results(&outputs, lane)));
            }
        }
        classes.truncate(rows);
        classes
    }

    /// The relaxed network's class for each row of `batches`, and for some padding.
    fn soft_classes(&self, state: &ClassifierState, batches: &Batches) -> Vec<usize> {
        let outputs = state.network.outputs.len();
        let votes = outputs / self.task.class_names.len();
        let mut batch = batches.empty_stimulus(DEFAULT_BATCH);
        let mut engine = GradientEngine::new(&state.network, &state.parameters, &batch);
        let mut classes = Vec::new();
        for first_row in (0..batches.rows()).step_by(DEFAULT_BATCH) {
            batches.fill_in_order(&mut batch, first_row / ROWS_PER_TILE);
            for row in engine.outputs(&batch)[0].chunks(outputs) {
                let scores: Vec<f32> = row.chunks(votes).map(|own| own.iter().sum()).collect();
                classes.push(winner(&scores));
            }
        }
        classes
    }
}

impl Learner for ClassifierLearner {
    type State = ClassifierState;

    fn job(&self) -> String {
        let what = (self.batches.digest(), &self.first_network);
        let how = (self.descent, self.objective, self.steps, self.learns_wiring);
        format!("{what:?} {how:?} {}", self.seed)
    }

    fn start(&self) -> ClassifierState {
        let network = self.first_network.clone();
        ClassifierState {
            parameters: Parameters::new(network.form, &network.logits),
            network,
            record: Record {
                seed: self.seed,
                attempts: 1,
                method: Some(Method::Descent),
                ..Record::default()
            },
        }
    }

    /// Trains for one stretch.
    fn advance(&self, state: &mut ClassifierState, progress: Progress) -> ControlFlow<()> {
        let first = state.record.steps;
        let length = self.steps.div_ceil(STRETCHES);
        let length = length.clamp(SHORTEST_STRETCH, LONGEST_STRETCH);
        let mut random = random::stream(&[self.seed, first as u64]);
        self.prepare(state, length, &mut random);
        let soft = self.descend(state, self.steps.min(first + length), &mut random);

        let hard = self.training_error(&state.network);
        let step = state.record.steps;
        state.record.history.push(Loss { step, soft, hard });
        let percent = 100.0 * hard;
        progress(Update {
            stage: "descend",
            done: step,
            total: self.steps,
            detail: &format!("soft loss {soft:.3}, hard training error {percent:.1}%"),
        });
        if step == self.steps {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn finish(self, state: ClassifierState) -> Result<Design> {
        let task = &self.task;
        let held_out = Batches::new(&task.held_out, &task.encoder, task.class_names.len());
        let guesses = Guesses {
            hard: self.hard_classes(&state.network, &held_out, task.held_out.count()),
            soft: Some(self.soft_classes(&state, &held_out)),
        };
        let mut record = state.record;
        record.notes = task.notes.clone();
        record.accuracy = Some(task.exam().measure(&guesses, &mut record.notes));
        record.succeeded = record.steps == self.steps;

        let ports = Ports::Network(Network {
            inputs: task.encoder.bit_names(),
            head: self.head,
        });
        let model = Model {
            body: Body::Gates {
                ports,
                hard: state.network.harden(),
                relaxed: Some(state.network),
            },
            record: Some(record),
        };
        let setting = Task {
            encoder: Some(self.task.encoder),
            ..Task::default()
        };
        Design::of_model(model, setting)
    }
}
