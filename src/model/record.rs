//! What a model remembers of its training.

use serde::{Deserialize, Serialize};
use std::fmt;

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

/// Where the search for a picture's gates stood before one of its rounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchRound {
    /// Wrong bits on the search's own trials.
    pub wrong: usize,
    /// Live gates.
    pub gates: usize,
}

/// How well a classifier does on the rows that it was measured on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The share that the relaxed network gets right, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soft: Option<f64>,
    /// The share that the circuit gets right.
    pub hard: f64,
    /// Samples counted by `[true class][predicted class]`.
    pub confusion: Vec<Vec<usize>>,
    /// How many of the rows are also training rows.
    #[serde(default)]
    pub repeated_rows: usize,
    /// The share that is right if the answer is always the commonest class in training.
    #[serde(default)]
    pub baseline: Option<f64>,
    /// The lowest share of a class's rows that the hardened network gets right.
    #[serde(default)]
    pub worst_recall: Option<f64>,
    /// That share for each class that has rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recall: Vec<Option<f64>>,
}

/// How far a regression misses on the rows that it was measured on, in the label's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AmountError {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean size of an error.
    pub mae: f64,
    /// The same root for a linear model, fitted by least squares to the same training rows.
    pub linear_rmse: f64,
    /// The same if the answer is always the mean in training.
    pub baseline_rmse: f64,
}

/// How well a computation does on some pairs of grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairScore {
    /// How many there are.
    pub pairs: usize,
    /// Those that end with no wrong cell.
    pub exact_pairs: usize,
    /// Those on which the grid does not settle.
    pub unsettled_pairs: usize,
    /// Their cells that count.
    pub cells: usize,
    /// How many of those are wrong.
    pub wrong_cells: usize,
    /// And how many would be if the answer were the input.
    pub wrong_if_copied: usize,
}

impl PairScore {
    /// Its wrong cells, and its grids that do not settle.
    pub(crate) fn mistakes(&self) -> usize {
        self.wrong_cells + self.unsettled_pairs
    }
}

impl fmt::Display for PairScore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |cells: usize| 100.0 * cells as f64 / self.cells.max(1) as f64;
        write!(out, "{} of {} exact, ", self.exact_pairs, self.pairs)?;
        if self.unsettled_pairs > 0 {
            write!(out, "{} never settle, ", self.unsettled_pairs)?;
        }
        match self.wrong_cells {
            0 => write!(out, "no wrong cell")?,
            wrong => write!(out, "{wrong} wrong cells ({:.2}%)", percent(wrong))?,
        }
        write!(
            out,
            ", where copying the input has {:.2}%",
            percent(self.wrong_if_copied)
        )
    }
}

/// An error in four significant digits.
pub(crate) fn significant(error: f64) -> String {
    let rounded = format!("{error:.3e}").parse::<f64>();
    rounded.unwrap_or(error).to_string()
}

/// How a model is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Look-up tables, annealed to a budget on rows that boosted trees label.
    Anneal,
    /// Layers of two-input gates, by gradient descent.
    Descent,
    /// Look-up tables and their wiring, by gradient descent. Images are learned so.
    Tables,
    /// Two-input gates, by a search that repairs and prunes them. Pictures are learned so.
    Search,
    /// Gates by which cells agree on their coordinates, and an annealed lookup of their colour.
    Coordinates,
}

/// One design on the curve of quality against size. Quality is the accuracy, or for a regression
/// the root of the mean squared error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// Its look-up tables, from the raw columns to the answer.
    pub luts: usize,
    /// Its quality on training rows that were kept from it. The saved model saw all, and has none.
    pub validation: Option<f64>,
    /// Its quality on the test or held-out rows, which took part in no choice.
    pub test: f64,
}

/// What was found in observed frames, beside the rules themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identification {
    /// What a cell's next state depends on, in words.
    pub reads: String,
    /// Ticks from one frame to the next.
    pub gap: usize,
    /// Transitions that the rules get wrong, and that are taken for noise.
    pub contradictions: usize,
    /// The share of cells that seem wrong, where that was estimated.
    pub noise: Option<f64>,
    /// For each rule, the cases that the data never showed, such as `B8`.
    pub unseen: Vec<Vec<String>>,
}

impl Accuracy {
    /// What the rows were, as in "held-out accuracy".
    pub fn basis(&self) -> &'static str {
        let rows: usize = self.confusion.iter().flatten().sum();
        match self.repeated_rows {
            0 => "held-out",
            repeated if repeated == rows => "training",
            _ => "test",
        }
    }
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
    /// Wrong bits when the saved attempt's network was hardened; for a model that is not exact, on
    /// the trials of `wrong`.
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
    /// A picture's rounds of repair and of pruning, over all attempts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<SearchRound>,
    /// For an elementary rule, the error on each neighbourhood at each entry of the history.
    pub neighbourhood_errors: Vec<[f32; 8]>,
    /// Conditions that were checked, entries that the data left open, and the like.
    pub notes: Vec<String>,
    /// For each rule learned from diagrams, the bits of its table that the data never determined.
    pub undetermined: Vec<u8>,
    /// Cells that the diagrams do not tie to their rule, even in the bits that they did determine.
    pub ambiguous_cells: Vec<usize>,
    /// For rules that were read off frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identification: Option<Identification>,
    /// A computation's result on the pairs that it learned from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training_pairs: Option<PairScore>,
    /// And on those that took part in no choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out_pairs: Option<PairScore>,
    /// A classifier's result on held-out data.
    pub accuracy: Option<Accuracy>,
    /// A regression's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<AmountError>,
    /// How labelled rows or a picture were learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The look-up tables of the whole design, if it was learned as such.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub luts: Option<usize>,
    /// Clocks from one image to the next, if the design has convolutions and takes a pixel a clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clocks: Option<usize>,
    /// Quick designs of several sizes, and last the saved one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
}
