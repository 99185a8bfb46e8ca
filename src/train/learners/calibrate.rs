//! Probabilities from scores.
//!
//! A softmax of the scores is fitted to the teacher's probabilities. That is too sure of itself, as
//! the teacher has seen the rows. So a like design that has not seen the validation rows shows by
//! what factor, and the logits are scaled by it (Guo, Pleiss, Sun and Weinberger, "On calibration
//! of modern neural networks", 2017).

use crate::task::Odds;

const ROUNDS: usize = 60;
/// The most that one round changes the slope.
const LONGEST_STEP: f64 = 0.5;
/// The factors that are tried: `TRIED_FACTORS` of them, from `LEAST_FACTOR` up in even ratios.
const LEAST_FACTOR: f64 = 0.25;
const FACTOR_RATIO: f64 = 1.05;
const TRIED_FACTORS: i32 = 38;
/// The penalty on a factor's squared logarithm, so that a few rows cannot move it far from 1.
const DOUBT: f64 = 4.0;
/// Keeps logarithms and quotients finite.
const TINY: f64 = 1e-9;

/// The odds that bring `scores` nearest to the probabilities in `targets`, in cross-entropy.
pub fn fit(scores: &[Vec<i32>], targets: &[f32]) -> Odds {
    let classes = scores[0].len();
    let mut odds = Odds {
        slope: 0.0,
        biases: vec![0.0; classes],
    };
    for _ in 0..ROUNDS {
        let mut wanted = vec![TINY; classes];
        let mut given = vec![TINY; classes];
        let mut gradient = 0.0;
        let mut curvature = TINY;
        for (scores, targets) in scores.iter().zip(targets.chunks(classes)) {
            let probabilities = odds.probabilities(scores);
            let mean: f64 = probabilities
                .iter()
                .zip(scores)
                .map(|(share, &score)| share * f64::from(score))
                .sum();
            for class in 0..classes {
                let above_mean = f64::from(scores[class]) - mean;
                gradient += f64::from(targets[class]) * above_mean;
                curvature += probabilities[class] * above_mean.powi(2);
                wanted[class] += f64::from(targets[class]);
                given[class] += probabilities[class];
            }
        }
        // Half steps, as the slope and the biases move together.
        odds.slope += (gradient / curvature / 2.0).clamp(-LONGEST_STEP, LONGEST_STEP);
        for (class, bias) in odds.biases.iter_mut().enumerate() {
            *bias += (wanted[class] / given[class]).ln() / 2.0;
        }
    }
    odds
}

/// `odds` with their logits times `factor`, and without the pull of the classes' `weights`.
pub fn corrected(odds: &Odds, factor: f64, weights: &[f32]) -> Odds {
    let bias = |(bias, &weight): (&f64, &f32)| factor * bias - f64::from(weight).ln();
    Odds {
        slope: factor * odds.slope,
        biases: odds.biases.iter().zip(weights).map(bias).collect(),
    }
}

/// The cross-entropy, over all rows, of these `classes` for these `scores`.
pub fn surprise(odds: &Odds, scores: &[Vec<i32>], classes: &[usize]) -> f64 {
    let of_row =
        |(scores, &class): (&Vec<i32>, &usize)| -(odds.probabilities(scores)[class] + TINY).ln();
    scores.iter().zip(classes).map(of_row).sum()
}

/// The factor under which rows with these `scores` most likely have these `classes`.
pub fn best_factor(odds: &Odds, weights: &[f32], scores: &[Vec<i32>], classes: &[usize]) -> f64 {
    let penalised = |factor: f64| {
        let odds = corrected(odds, factor, weights);
        surprise(&odds, scores, classes) + DOUBT * factor.ln().powi(2)
    };
    let factors = (0..TRIED_FACTORS).map(|step| LEAST_FACTOR * FACTOR_RATIO.powi(step));
    let rated = factors.map(|factor| (penalised(factor), factor));
    rated
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(1.0, |(_, factor)| factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odds_behind_some_probabilities_are_found_again() {
        let truth = Odds {
            slope: 0.8,
            biases: vec![0.0, -1.0, 0.5],
        };
        let scores: Vec<Vec<i32>> = (0..64)
            .map(|row| vec![row % 4, row / 4 % 4, row / 16])
            .collect();
        let targets = scores.iter().flat_map(|scores| truth.probabilities(scores));
        let found = fit(&scores, &Vec::from_iter(targets.map(|share| share as f32)));
        for scores in &scores {
            assert!((found.probabilities(scores)[1] - truth.probabilities(scores)[1]).abs() < 1e-3);
        }
    }

    #[test]
    fn odds_that_are_twice_too_sure_are_halved() {
        let sure = Odds {
            slope: 2.0 * 3_f64.ln(),
            biases: vec![0.0; 2],
        };
        let classes = [1, 1, 1, 0].repeat(500);
        let factor = best_factor(&sure, &[1.0; 2], &vec![vec![0, 1]; classes.len()], &classes);
        assert!((factor - 0.5).abs() < 0.03, "{factor}");
    }
}
