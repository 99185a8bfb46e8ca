//! One attempt at gradient descent.

use super::engine::{GradientEngine, Parameters};
use super::maths::Adam;
use super::recipe::Training;
use super::specification::Specification;
use super::stimulus::Stimulus;
use super::trace::{Candidate, Trace};
use crate::circuit::Logic;
use crate::model::Relaxed;
use crate::random::hash;
use serde::{Deserialize, Serialize};

/// Steps between two looks at the hardened network.
const STRIDE: usize = 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Descent {
    key: u64,
    pub network: Relaxed,
    parameters: Parameters,
    pub step: usize,
    /// The hardened network with the fewest wrong bits so far, and their number.
    pub closest: Option<(Logic, usize)>,
    #[serde(skip)]
    running: Option<(GradientEngine, Stimulus)>,
}

impl Descent {
    pub fn new(network: Relaxed, key: u64) -> Self {
        let parameters = Parameters::new(network.form, &network.logits);
        Self {
            key,
            network,
            parameters,
            step: 0,
            closest: None,
            running: None,
        }
    }

    /// Takes a few steps, and returns the soft loss and the hardened network's wrong bits.
    pub fn advance(&mut self, spec: &Specification, training: &Training) -> (f32, usize) {
        let (mut engine, mut stimulus) = self.running.take().unwrap_or_else(|| {
            let stimulus = spec.batch(training.batch, None, 0);
            (
                GradientEngine::new(&self.network, &self.parameters, &stimulus),
                stimulus,
            )
        });
        let mut soft = 0.0;
        for step in self.step..training.steps.min(self.step + STRIDE) {
            stimulus = spec.batch(
                training.batch,
                Some(stimulus),
                hash(&[self.key, step as u64]),
            );
            soft = engine.differentiate(&stimulus, training.loss);
            engine.descend(
                &mut self.parameters,
                Adam::new(step, training.rate, [0.9, 0.99], training.weight_decay),
            );
            self.step += 1;
        }
        self.parameters.copy_to(&mut self.network);
        let candidate = Candidate::new(self.network.harden().lower(), spec.visible());
        let judge = spec.stimulus(spec.first_working_set(self.key)[0]);
        let wrong = Trace::default()
            .count_wrong(&candidate, &[judge], usize::MAX)
            .unwrap_or(usize::MAX);
        if self
            .closest
            .as_ref()
            .is_none_or(|(_, fewest)| wrong <= *fewest)
        {
            self.closest = Some((candidate.logic, wrong));
        }
        self.running = Some((engine, stimulus));
        (soft, wrong)
    }
}
