//! Elementary and non-uniform automata as convolutional networks (Rollier, Daly, Bruno and Baetens,
//! 2024).

use crate::error::{Result, bail, ensure};
use crate::grid::Allocation;
use crate::task::Rule;
use serde::{Deserialize, Serialize};

/// The functions between the layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// Inputs of 0 and 1, ReLU detectors, and the table layer's plain sum.
    Exact,
    /// Inputs of 0 and 1, ReLU detectors, and tanh(ReLU(z)).
    Saturating,
    /// Inputs of -1 and 1, softplus detectors, and a sigmoid.
    Smooth,
}

/// The last layer of a non-uniform network, which picks each cell's rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// Weights indexed `[cell][rule]`.
    Local(Vec<Vec<f32>>),
    /// Weights indexed `[cell][source cell * rules + rule]`.
    Dense(Vec<Vec<f32>>),
}

impl Selection {
    /// The locally connected layer for `allocation`.
    pub fn local(rules: usize, allocation: &[u8]) -> Self {
        Selection::Local(
            allocation
                .iter()
                .map(|&rule| one_hot(rules, rule.into()))
                .collect(),
        )
    }

    /// The dense layer for `allocation`.
    pub fn dense(rules: usize, allocation: &[u8]) -> Self {
        let row = |(cell, &rule): (usize, &u8)| {
            one_hot(rules * allocation.len(), cell * rules + usize::from(rule))
        };
        Selection::Dense(allocation.iter().enumerate().map(row).collect())
    }

    /// One layer for a fixed allocation, else one for each tick; a shifting allocation gets
    /// `ticks`.
    pub fn layers(
        rules: usize,
        allocation: &Allocation,
        ticks: usize,
        dense: bool,
    ) -> Result<Vec<Self>> {
        let ticks = match allocation {
            Allocation::Fixed(_) => 1,
            Allocation::Shifting(_) => ticks.max(1),
            Allocation::PerTick(rows) => rows.len(),
            Allocation::PerSample(_) => bail!("a network has one allocation for all samples"),
        };
        let cells = allocation.at(0).len();
        let weights = crate::limits::product_within(
            [ticks, rules, cells, if dense { cells } else { 1 }],
            1 << 27,
        );
        ensure!(
            weights.is_some(),
            "the selection layers would pass the limit of 2^27 weights"
        );
        let layer = if dense { Self::dense } else { Self::local };
        Ok((0..ticks)
            .map(|tick| layer(rules, &allocation.at(tick)))
            .collect())
    }

    fn rows(&self) -> &[Vec<f32>] {
        let (Selection::Local(rows) | Selection::Dense(rows)) = self;
        rows
    }

    /// The rule of each cell. Refuses a layer that is not one-hot and local.
    pub fn allocation(&self, rules: usize) -> Result<Vec<u8>> {
        let rule_of = |(cell, row): (usize, &Vec<f32>)| {
            let dense = matches!(self, Selection::Dense(_));
            let (first, length) = if dense {
                (cell * rules, self.rows().len() * rules)
            } else {
                (0, rules)
            };
            match (0..rules).find(|rule| *row == one_hot(length, first + rule)) {
                Some(rule) => Ok(rule as u8),
                None => bail!(
                    "the selection layer is not one-hot and local at cell {cell}, so it is no automaton"
                ),
            }
        };
        self.rows().iter().enumerate().map(rule_of).collect()
    }
}

fn one_hot(length: usize, at: usize) -> Vec<f32> {
    (0..length).map(|index| f32::from(index == at)).collect()
}

/// Eight detectors, a table layer with one output for each rule, and a selection layer if there are
/// several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layers {
    /// The functions between the layers.
    pub activation: Activation,
    /// For each detector, the weights of left, self and right, then the bias.
    pub detectors: [[f32; 4]; 8],
    /// For each rule, the weight of each detector.
    pub tables: Vec<[f32; 8]>,
    /// The bias of the table layer, which only trained networks have.
    pub bias: Option<f32>,
    /// No layer, one for all ticks, or one for each tick.
    pub selection: Vec<Selection>,
}

impl Layers {
    /// The hand-set network for `rules`, in which a detector weighs a cell that should be 0 by
    /// `-omega`.
    pub fn construct(rules: &[u8], omega: f32, selection: Vec<Selection>) -> Result<Self> {
        ensure!(
            omega >= 1.0 && omega.is_finite(),
            "ω must be finite and at least 1, not {omega}"
        );
        let detector = |pattern: usize| {
            let weight = |bit: usize| if pattern >> bit & 1 == 1 { 1.0 } else { -omega };
            [
                weight(2),
                weight(1),
                weight(0),
                1.0 - pattern.count_ones() as f32,
            ]
        };
        let tables = rules
            .iter()
            .map(|rule| std::array::from_fn(|pattern| f32::from(rule >> pattern & 1)))
            .collect();
        let layers = Self {
            activation: Activation::Exact,
            detectors: std::array::from_fn(detector),
            tables,
            bias: None,
            selection,
        };
        layers.allocation()?;
        Ok(layers)
    }

    /// The number of weights and biases in one tick's network.
    pub fn parameters(&self) -> usize {
        let selection = self
            .selection
            .first()
            .map_or(0, |layer| layer.rows().iter().map(Vec::len).sum());
        32 + 8 * self.tables.len() + usize::from(self.bias.is_some()) + selection
    }

    /// The first layer's outputs on left, self and right.
    pub fn detect(&self, window: [f32; 3]) -> [f32; 8] {
        let smooth = self.activation == Activation::Smooth;
        let [left, centre, right] =
            window.map(|value| if smooth { 2.0 * value - 1.0 } else { value });
        self.detectors.map(|[a, b, c, bias]| {
            let sum = a * left + b * centre + c * right + bias;
            sum.max(0.0)
                + if smooth {
                    (-sum.abs()).exp().ln_1p()
                } else {
                    0.0
                }
        })
    }

    /// The second layer's output for each rule.
    pub fn look_up(&self, detected: &[f32; 8]) -> Vec<f32> {
        let output = |table: &[f32; 8]| {
            let sum = dot(table, detected) + self.bias.unwrap_or(0.0);
            match self.activation {
                Activation::Exact => sum,
                Activation::Saturating => sum.max(0.0).tanh(),
                Activation::Smooth => 1.0 / (1.0 + (-sum).exp()),
            }
        };
        self.tables.iter().map(output).collect()
    }

    /// One tick of a ring, through every layer.
    pub fn forward(&self, ring: &[f32], tick: usize) -> Vec<f32> {
        let at = |cell: usize| ring[cell % ring.len()];
        let candidates = (0..ring.len())
            .map(|cell| self.look_up(&self.detect([ring.len() - 1, 0, 1].map(|by| at(cell + by)))));
        match self.selection.get(tick).or(self.selection.last()) {
            None => candidates.map(|outputs| outputs[0]).collect(),
            Some(Selection::Local(rows)) => candidates
                .zip(rows)
                .map(|(outputs, row)| dot(row, &outputs))
                .collect(),
            Some(Selection::Dense(rows)) => {
                let all: Vec<f32> = candidates.flatten().collect();
                rows.iter().map(|row| dot(row, &all)).collect()
            }
        }
    }

    /// Whether each rule's output is above one half on `pattern`, which is
    /// `4 * left + 2 * self + right`.
    pub fn decide(&self, pattern: usize) -> Vec<bool> {
        let window = [2, 1, 0].map(|bit| (pattern >> bit & 1) as f32);
        self.look_up(&self.detect(window))
            .into_iter()
            .map(|output| output > 0.5)
            .collect()
    }

    /// The elementary rules that the network computes.
    pub fn harden(&self) -> Vec<Rule> {
        let decisions: Vec<Vec<bool>> = (0..8).map(|pattern| self.decide(pattern)).collect();
        let number = |rule: usize| {
            (0..8)
                .map(|pattern| u8::from(decisions[pattern][rule]) << pattern)
                .sum()
        };
        (0..self.tables.len())
            .map(|rule| Rule::Elementary(number(rule)))
            .collect()
    }

    /// The allocation that the selection layers hold, if there are any.
    pub fn allocation(&self) -> Result<Option<Allocation>> {
        let ticks = self
            .selection
            .iter()
            .map(|layer| layer.allocation(self.tables.len()));
        let mut ticks = ticks.collect::<Result<Vec<_>>>()?;
        Ok(if ticks.len() > 1 {
            Some(Allocation::PerTick(ticks))
        } else {
            ticks.pop().map(Allocation::Fixed)
        })
    }
}

fn dot(weights: &[f32], values: &[f32]) -> f32 {
    weights
        .iter()
        .zip(values)
        .map(|(weight, value)| weight * value)
        .sum()
}
