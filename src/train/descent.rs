//! One attempt at gradient descent.

use super::board::Board;
use super::engine::{Engine, Parameters};
use super::lesson::Lesson;
use super::maths::Adam;
use super::recipe::Training;
use super::search::{Draft, Trace};
use crate::circuit::Logic;
use crate::lanes::chance::hash;
use crate::model::Relaxed;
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
    running: Option<(Engine, Board)>,
}

impl Descent {
    pub fn new(network: Relaxed, key: u64) -> Self {
        let parameters = Parameters::new(network.form, &network.logits);
        Self { key, network, parameters, step: 0, closest: None, running: None }
    }

    /// Takes a few steps, and returns the soft loss and the hardened network's wrong bits.
    pub fn advance(&mut self, lesson: &Lesson, training: &Training) -> (f32, usize) {
        let (mut engine, mut board) = self.running.take().unwrap_or_else(|| {
            let board = lesson.batch(training.batch, None, 0);
            (Engine::new(&self.network, &self.parameters, &board), board)
        });
        let mut soft = 0.0;
        for step in self.step..training.steps.min(self.step + STRIDE) {
            board = lesson.batch(training.batch, Some(board), hash(&[self.key, step as u64]));
            soft = engine.differentiate(&board, training.loss);
            engine.descend(&mut self.parameters, Adam::new(step, training.rate, [0.9, 0.99], training.weight_decay));
            self.step += 1;
        }
        self.parameters.copy_to(&mut self.network);
        let draft = Draft::new(self.network.harden().lower(), lesson.visible());
        let judge = lesson.board(lesson.first_guides(self.key)[0]);
        let wrong = Trace::default().count_wrong(&draft, &[judge], usize::MAX).unwrap_or(usize::MAX);
        if self.closest.as_ref().is_none_or(|(_, fewest)| wrong <= *fewest) {
            self.closest = Some((draft.logic, wrong));
        }
        self.running = Some((engine, board));
        (soft, wrong)
    }
}
