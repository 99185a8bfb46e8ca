//! Losses on one tile.

use super::tile::{SoftTile, TILE};
use crate::lanes::word::one_word_at_a_time;
use crate::train::maths::LEAST_EXPONENT;
use crate::train::stimulus::Stimulus;
use serde::{Deserialize, Serialize};

/// What gradient descent makes small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    /// The sum of squared errors, as published.
    Squared,
    /// Reports the same sum, but an error `e` pulls with `e / (1.05 - |e|)`, so that confident
    /// mistakes move.
    Sharp,
    /// Cross-entropy of one sum of outputs for each class, divided by this temperature.
    Temperature(f32),
}

/// A confident mistake pulls twenty times as hard as its error, and no harder.
const SHARP_LIMIT: f32 = 1.05;
/// Keeps the logarithm of the true class's share finite.
const LEAST_SHARE: f32 = 1e-30;

impl Objective {
    /// Adds the loss's gradient to `slopes`, given the `outputs` on one tile, and returns the loss.
    #[inline(always)]
    pub(super) fn score(
        self,
        stimulus: &Stimulus,
        tile: usize,
        outputs: &[SoftTile],
        slopes: &mut [SoftTile],
    ) -> f32 {
        let losses = match self {
            Objective::Temperature(temperature) => {
                cross_entropy(temperature, stimulus, tile, outputs, slopes)
            }
            Objective::Squared | Objective::Sharp => {
                self.squared_errors(stimulus, tile, outputs, slopes)
            }
        };
        losses.0.iter().sum()
    }

    #[inline(always)]
    fn squared_errors(
        self,
        stimulus: &Stimulus,
        tile: usize,
        outputs: &[SoftTile],
        slopes: &mut [SoftTile],
    ) -> SoftTile {
        let real = SoftTile::of_bits(&stimulus.real, tile);
        let mut losses = SoftTile::default();
        let planes = outputs.iter().zip(&stimulus.target).zip(slopes);
        for (channel, ((output, target), slope)) in planes.enumerate() {
            let error = output.minus(&SoftTile::of_bits(target, tile)).times(&real);
            losses.add(&error.times(&error));
            let mut pull = match self {
                Objective::Sharp => error.map(|error| error / (SHARP_LIMIT - error.abs().min(1.0))),
                _ => error.map(|error| error * 2.0),
            };
            if let Some(emphasis) = stimulus.emphasis.get(channel) {
                for (pull, emphasis) in pull.0.iter_mut().zip(&emphasis[TILE * tile..]) {
                    *pull *= emphasis;
                }
            }
            slope.add(&pull);
        }
        losses
    }
}

/// Each class has a plane of the target, and an equal run of the outputs as its votes.
#[inline(always)]
fn cross_entropy(
    temperature: f32,
    stimulus: &Stimulus,
    tile: usize,
    outputs: &[SoftTile],
    slopes: &mut [SoftTile],
) -> SoftTile {
    let classes = stimulus.target.len();
    let votes = outputs.len() / classes;
    let mut shares = vec![SoftTile::default(); classes];
    for (score, outputs) in shares.iter_mut().zip(outputs.chunks(votes)) {
        for output in outputs {
            one_word_at_a_time();
            score.add(output);
        }
    }
    softmax(&mut shares, temperature);

    let real = SoftTile::of_bits(&stimulus.real, tile);
    let coldness = 1.0 / temperature;
    let mut losses = SoftTile::default();
    for (class, slopes) in slopes.chunks_mut(votes).enumerate() {
        let share = &shares[class];
        let is_true_class = SoftTile::of_bits(&stimulus.target[class], tile);
        for lane in (0..TILE).filter(|&lane| is_true_class.0[lane] > 0.0) {
            losses.0[lane] -= share.0[lane].max(LEAST_SHARE).ln();
        }
        let error = share.minus(&is_true_class).times(&real);
        let pull = error.map(|error| error * coldness);
        for slope in slopes {
            one_word_at_a_time();
            slope.add(&pull);
        }
    }
    losses
}

/// Turns each class's score into its share.
#[inline(always)]
fn softmax(scores: &mut [SoftTile], temperature: f32) {
    let mut top = SoftTile([f32::MIN; TILE]);
    for score in scores.iter() {
        top = SoftTile::from_fn(|lane| top.0[lane].max(score.0[lane]));
    }
    let mut total = SoftTile::default();
    for score in scores.iter_mut() {
        let weight = |lead: f32| (lead / temperature).max(LEAST_EXPONENT).exp();
        *score = score.minus(&top).map(weight);
        total.add(score);
    }
    for weight in scores {
        *weight = SoftTile::from_fn(|lane| weight.0[lane] / total.0[lane]);
    }
}
