//! One attempt at gradient descent.
//!
//! Where repair follows, it need only come near. Where it must end exact by itself, three things
//! are added. It learns the task's conditions too, in turn. Cells that stay wrong count for more,
//! as in boosting. And each gradient is scaled to length 1, as in Mordvintsev and others, "Growing
//! neural cellular automata" (2020), since many ticks make it vanish or explode.

use super::plan::LogicLearner;
use super::trees::rewire;
use crate::cancel;
use crate::circuit::Logic;
use crate::model::Relaxed;
use crate::random::hash;
use crate::train::engine::{GradientEngine, Parameters};
use crate::train::maths::AdamPlan;
use crate::train::stimulus::Stimulus;
use crate::train::trace::Trace;
use serde::{Deserialize, Serialize};

/// Steps between two looks at the hardened network.
const STRIDE: usize = 20;
/// A value that has long been wholly wrong counts this many times more.
const MOST_EMPHASIS: f32 = 10.0;
/// The share of a value's running error that each stride renews.
const FORGETTING: f32 = 0.18;

/// Adam's β₂ where gates keep getting new operands, to which old gradients do not apply.
const MEMORY_WHILE_REWIRING: f32 = 0.9;

#[derive(Serialize, Deserialize)]
pub struct Descent {
    /// Seeds its batches.
    key: u64,
    pub network: Relaxed,
    parameters: Parameters,
    pub step: usize,
    /// The hardened network with the fewest wrong bits so far.
    pub closest: Option<Hardened>,
    /// For each lesson, the running error of each visible value, by channel and then by cell.
    #[serde(default)]
    errors: Vec<Vec<Vec<f32>>>,
    /// One for each lesson.
    #[serde(skip)]
    workbenches: Vec<Workbench>,
}

#[derive(Serialize, Deserialize)]
pub struct Hardened {
    pub logic: Logic,
    pub wrong: usize,
}

/// Memory that one stride passes to the next, and that a checkpoint can do without.
struct Workbench {
    engine: GradientEngine,
    batch: Stimulus,
    /// At its last step.
    loss: f32,
}

/// Where a stride ended.
pub struct StrideLosses {
    /// The relaxed network's loss.
    pub soft: f32,
    /// The hardened network's wrong bits.
    pub wrong: usize,
}

impl Descent {
    pub fn new(network: Relaxed, key: u64) -> Self {
        Self {
            key,
            parameters: Parameters::new(network.form, &network.logits),
            network,
            step: 0,
            closest: None,
            errors: Vec::new(),
            workbenches: Vec::new(),
        }
    }

    /// Takes a few steps, and looks at the hardened network.
    pub fn advance(&mut self, learner: &LogicLearner) -> StrideLosses {
        let spec = &learner.task.spec;
        if self.step > 0
            && let Some(fresh) = learner.fresh_leaves(hash(&[self.key, self.step as u64]))
        {
            rewire(&mut self.network, &mut self.parameters, &fresh);
            self.workbenches.clear();
        }
        if self.workbenches.is_empty() {
            self.set_up(learner);
        }
        if learner.is_descent_alone() && !spec.is_noisy() {
            self.emphasise_errors();
        }
        self.take_steps(learner);
        self.parameters.copy_to(&mut self.network);

        let candidate = spec.candidate(self.network.harden().lower());
        let judged = spec
            .first_working_set(self.key)
            .into_iter()
            .take(self.workbenches.len());
        let stimuli = Vec::from_iter(judged.map(|id| spec.stimulus(id)));
        let wrong = Trace::default().count_wrong(&candidate, &stimuli, usize::MAX);
        let wrong = wrong.unwrap_or(usize::MAX);
        let fewest = self.closest.as_ref().map(|closest| closest.wrong);
        if fewest.is_none_or(|fewest| wrong <= fewest) {
            self.closest = Some(Hardened {
                logic: candidate.logic,
                wrong,
            });
        }
        let soft = self.workbenches.iter().map(|bench| bench.loss).sum();
        StrideLosses { soft, wrong }
    }

    fn set_up(&mut self, learner: &LogicLearner) {
        let size = learner.training.descent.batch;
        for lesson in &learner.lessons {
            let batch = learner.task.spec.batch(lesson.as_ref(), size);
            let engine = GradientEngine::new(&self.network, &self.parameters, &batch);
            self.workbenches.push(Workbench {
                engine,
                batch,
                loss: 0.0,
            });
        }
    }

    fn emphasise_errors(&mut self) {
        self.errors.resize(self.workbenches.len(), Vec::new());
        for (Workbench { engine, batch, .. }, running) in
            self.workbenches.iter_mut().zip(&mut self.errors)
        {
            engine.take_up(&self.parameters);
            let errors = engine.errors(batch);
            running.resize(errors.len(), vec![0.0; batch.cells]);
            batch.emphasis.clear();
            for (running, errors) in running.iter_mut().zip(errors) {
                for (running, error) in running.iter_mut().zip(errors) {
                    *running += FORGETTING * (error - *running);
                }
                batch.emphasis.push(
                    running
                        .iter()
                        .map(|error| 1.0 + MOST_EMPHASIS * error)
                        .collect(),
                );
            }
        }
    }

    fn take_steps(&mut self, learner: &LogicLearner) {
        let training = &learner.training;
        let plan = &training.descent;
        let adam = AdamPlan {
            rate: plan.rate,
            square_memory: if learner.rewires() {
                MEMORY_WHILE_REWIRING
            } else {
                AdamPlan::SHORT_MEMORY
            },
            weight_decay: plan.weight_decay,
        };
        let end = training.steps.min(self.step + STRIDE);
        while self.step < end {
            let turn = self.step % learner.lessons.len();
            let Workbench {
                engine,
                batch,
                loss,
            } = &mut self.workbenches[turn];
            let seed = hash(&[self.key, self.step as u64]);
            let lesson = learner.lessons[turn].as_ref();
            learner.task.spec.redraw(lesson, plan.batch, batch, seed);
            if learner.lessons.len() > 1 {
                engine.take_up(&self.parameters);
            }
            *loss = engine.differentiate(batch, training.loss);
            if learner.is_descent_alone() {
                engine.normalise(&self.parameters);
            }
            engine.descend(&mut self.parameters, adam.at_step(self.step));
            self.step += 1;
            if cancel::is_requested() {
                break;
            }
        }
    }
}
