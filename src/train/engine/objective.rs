//! Losses on one tile.

use super::tile::{TILE, Tile};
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

impl Objective {
    /// Adds the loss's gradient to `slopes`, given the `outputs` on one tile, and returns the loss.
    #[inline(always)]
    pub(super) fn score(
        self,
        stimulus: &Stimulus,
        tile: usize,
        outputs: &[Tile],
        slopes: &mut [Tile],
    ) -> f32 {
        let real = Tile::of_bits(&stimulus.real, tile);
        let mut loss = Tile::default();
        if let Objective::Temperature(temperature) = self {
            let group = outputs.len() / stimulus.target.len();
            let mut scores = vec![Tile::default(); stimulus.target.len()];
            for (score, outputs) in scores.iter_mut().zip(outputs.chunks(group)) {
                for output in outputs {
                    one_word_at_a_time();
                    score.add(output);
                }
            }
            let top = Tile::from_fn(|lane| {
                scores
                    .iter()
                    .fold(f32::MIN, |top, score| top.max(score.0[lane]))
            });
            let mut total = Tile::default();
            for score in &mut scores {
                *score = Tile::from_fn(|lane| {
                    ((score.0[lane] - top.0[lane]) / temperature)
                        .max(LEAST_EXPONENT)
                        .exp()
                });
                total.add(score);
            }
            for ((weight, target), slopes) in scores
                .iter()
                .zip(&stimulus.target)
                .zip(slopes.chunks_mut(group))
            {
                let (share, target) = (
                    Tile::from_fn(|lane| weight.0[lane] / total.0[lane]),
                    Tile::of_bits(target, tile),
                );
                loss.add(&Tile::from_fn(|lane| {
                    if target.0[lane] > 0.0 {
                        -share.0[lane].max(1e-30).ln()
                    } else {
                        0.0
                    }
                }));
                let slope = share
                    .minus(&target)
                    .times(&real)
                    .times(&Tile([1.0 / temperature; TILE]));
                for into in slopes {
                    one_word_at_a_time();
                    into.add(&slope);
                }
            }
        } else {
            for ((output, target), slope) in outputs.iter().zip(&stimulus.target).zip(slopes) {
                let error = output.minus(&Tile::of_bits(target, tile)).times(&real);
                loss.add(&error.times(&error));
                slope.add(&match self {
                    Objective::Sharp => {
                        Tile::from_fn(|lane| error.0[lane] / (1.05 - error.0[lane].abs().min(1.0)))
                    }
                    _ => error.times(&Tile([2.0; TILE])),
                });
            }
        }
        loss.0.iter().sum()
    }
}
