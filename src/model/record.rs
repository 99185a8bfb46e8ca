//! What a model remembers of its training.

use serde::{Deserialize, Serialize};

/// The losses at one gradient step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    /// Steps taken before it, over all attempts.
    pub step: usize,
    /// The relaxed network's loss.
    pub soft: f32,
    /// The hardened network's: wrong bits, or the share of wrong samples for a classifier.
    pub hard: f32,
}

/// How well a classifier does on data that training never saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The share that the relaxed network gets right.
    pub soft: f64,
    /// The share that the hardened network gets right.
    pub hard: f64,
    /// Samples counted by `[true class][predicted class]`.
    pub confusion: Vec<Vec<usize>>,
}

/// The course of training. It holds no times, so equal seeds give equal files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The seed.
    pub seed: u64,
    /// Starts from fresh logits.
    pub attempts: usize,
    /// Gradient steps over all attempts.
    pub steps: usize,
    /// Wrong bits when the last attempt's network was hardened.
    pub wrong_before_repair: usize,
    /// Edits that discrete repair made on the way to the saved model.
    pub repair_edits: usize,
    /// Gates when pruning began.
    pub gates_before_pruning: usize,
    /// Wrong bits of the saved model.
    pub wrong: usize,
    /// Whether training reached its goal.
    pub succeeded: bool,
    /// The losses along the way.
    pub history: Vec<Loss>,
    /// For an elementary rule, the error on each neighbourhood at each entry of the history.
    pub neighbourhood_errors: Vec<[f32; 8]>,
    /// Conditions that were checked, entries that the data left open, and the like.
    pub notes: Vec<String>,
    /// For each rule learned from diagrams, the bits of its table that the data never determined.
    pub undetermined: Vec<u8>,
    /// Cells that the diagrams do not tie to one rule.
    pub ambiguous_cells: Vec<usize>,
    /// A classifier's result on held-out data.
    pub accuracy: Option<Accuracy>,
}
