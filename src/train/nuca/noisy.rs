//! Successive rows with flipped bits.
//!
//! A flip also fakes windows, and can outvote the few real sightings of a rare one. So each cell's
//! counts are explained as real windows of unknown frequencies seen through noise, under each of
//! the 256 rules.

use super::Fit;
use super::counts::WindowCounts;
use crate::circuit::winner;
use crate::grid::{Boundary, States};
use crate::simd::dispatch;
use rayon::prelude::*;

/// The log-likelihood that a further rule must add, and that tells two values of an entry apart.
const COST_OF_RULE: f32 = 9.0;
const DECISIVE: f32 = 5.0;

type ByRule = [f32; 256];

/// How noise explains the data.
pub struct Noise {
    /// The share of bits that were flipped.
    pub rate: f32,
    /// The log-likelihood by which the counts differ from the fit, beyond what chance gives.
    pub unexplained: f64,
}

pub fn fit(diagrams: &States, boundary: Boundary) -> (Fit, Noise) {
    // Early rows still show the windows that later die out, so they are kept apart.
    let edges = [0, 1, 2, 5, usize::MAX].map(|row| row.min(diagrams.size.height - 1));
    let eras: Vec<WindowCounts> = edges
        .windows(2)
        .filter(|era| era[0] < era[1])
        .map(|era| WindowCounts::new(diagrams, boundary, 1, era[0]..era[1]))
        .collect();
    let cells = diagrams.size.width;
    let likelihoods = |rate: f32, stride: usize| -> Vec<ByRule> {
        let cell = |cell: usize| {
            dispatch!(_ => {
                let mut total = [0.0; 256];
                for era in &eras {
                    add_likelihood(&era.0[cell], rate, &mut total);
                }
                total
            })
        };
        (0..cells)
            .into_par_iter()
            .step_by(stride)
            .map(cell)
            .collect()
    };
    let likeliest = |rates: &[f32]| {
        let total = |&rate: &f32| {
            likelihoods(rate, cells.div_ceil(24))
                .iter()
                .map(|cell| cell[winner(cell)])
                .sum()
        };
        rates[winner(&rates.iter().map(total).collect::<Vec<f32>>())]
    };
    let roughly = likeliest(&[1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1]);
    let rate = likeliest(&[0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8].map(|factor| factor * roughly));
    let likelihoods = likelihoods(rate, 1);
    let odds: Vec<ByRule> = likelihoods
        .iter()
        .map(|cell| cell.map(|value| (value - cell[winner(cell)]).max(-60.0).exp()))
        .collect();
    let mixture = mixture(&odds);
    let mut fit = Fit {
        rules: mixture.iter().map(|&(rule, _)| rule as u8).collect(),
        ..Fit::default()
    };
    let mut unexplained: f64 = eras
        .iter()
        .flat_map(|era| &era.0)
        .map(|counts| chance_likelihood(counts))
        .sum();
    let mut margins = vec![[0.0; 8]; mixture.len()];
    for (index, (odds, likelihoods)) in odds.iter().zip(&likelihoods).enumerate() {
        let chances: Vec<f32> = mixture
            .iter()
            .map(|&(rule, share)| share * odds[rule])
            .collect();
        let (best, rule) = (winner(&chances), mixture[winner(&chances)].0);
        fit.allocation.push(best as u8);
        unexplained -= f64::from(likelihoods[rule]);
        fit.ambiguous
            .extend((chances[best] < 0.95 * chances.iter().sum::<f32>()).then_some(index));
        (0..8).for_each(|entry| {
            margins[best][entry] += likelihoods[rule] - likelihoods[rule ^ 1 << entry]
        });
    }
    fit.undetermined = margins
        .iter()
        .map(|margins| {
            (0..8)
                .map(|entry| u8::from(margins[entry] < DECISIVE) << entry)
                .sum()
        })
        .collect();
    (fit, Noise { rate, unexplained })
}

/// What a true model should reach. The counts' own frequencies do better by a half for each of
/// eight more parameters.
fn chance_likelihood(counts: &[[u32; 2]]) -> f64 {
    let seen = counts
        .as_flattened()
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| f64::from(count));
    let all: f64 = seen.clone().sum();
    seen.map(|count| count * (count / all).ln()).sum::<f64>() - 4.0
}

/// Finds the windows' real frequencies by expectation-maximisation, for all rules at once.
#[inline(always)]
fn add_likelihood(counts: &[[u32; 2]], rate: f32, total: &mut ByRule) {
    let seen_as: [f32; 8] = std::array::from_fn(|flips| {
        rate.powi(flips.count_ones() as i32) * (1.0 - rate).powi(3 - flips.count_ones() as i32)
    });
    let gives_one: [ByRule; 8] = std::array::from_fn(|window| {
        std::array::from_fn(|rule| {
            if rule >> window & 1 == 1 {
                1.0 - rate
            } else {
                rate
            }
        })
    });
    let observations = counts.as_flattened().iter().sum::<u32>() as f32;
    let mut frequencies: [ByRule; 8] = std::array::from_fn(|window| {
        [((counts[window][0] + counts[window][1]) as f32 + 0.1) / observations; 256]
    });
    const ROUNDS: usize = 24;
    for round in 0..=ROUNDS {
        let mut pull = [[0.0; 256]; 8];
        for (seen, &[zeros, ones]) in counts
            .iter()
            .enumerate()
            .filter(|(_, counts)| **counts != [0, 0])
        {
            let (mut zero, mut one) = ([1e-12; 256], [1e-12; 256]);
            for window in 0..8 {
                for rule in 0..256 {
                    let chance = frequencies[window][rule] * seen_as[window ^ seen];
                    one[rule] += chance * gives_one[window][rule];
                    zero[rule] += chance * (1.0 - gives_one[window][rule]);
                }
            }
            if round == ROUNDS {
                (0..256).for_each(|rule| {
                    total[rule] += zeros as f32 * zero[rule].ln() + ones as f32 * one[rule].ln()
                });
            }
            for rule in 0..256 {
                (zero[rule], one[rule]) = (zeros as f32 / zero[rule], ones as f32 / one[rule]);
            }
            for window in 0..8 {
                for rule in 0..256 {
                    pull[window][rule] += seen_as[window ^ seen]
                        * (zero[rule] + gives_one[window][rule] * (one[rule] - zero[rule]));
                }
            }
        }
        for (frequency, pull) in frequencies
            .as_flattened_mut()
            .iter_mut()
            .zip(pull.as_flattened())
        {
            *frequency = (*frequency * pull / observations).max(1e-9);
        }
    }
}

/// The rules that earn their cost, each with its share of the cells.
fn mixture(odds: &[ByRule]) -> Vec<(usize, f32)> {
    let settle = |mixture: &mut Vec<(usize, f32)>, rounds: usize| {
        let mut likelihood = 0.0;
        for _ in 0..rounds {
            let totals: Vec<f32> = odds
                .iter()
                .map(|cell| {
                    mixture
                        .iter()
                        .map(|&(rule, share)| share * cell[rule])
                        .sum::<f32>()
                        .max(1e-35)
                })
                .collect();
            for (rule, share) in mixture.iter_mut() {
                *share = (odds
                    .iter()
                    .zip(&totals)
                    .map(|(cell, total)| *share * cell[*rule] / total)
                    .sum::<f32>()
                    / odds.len() as f32)
                    .max(1e-9);
            }
            likelihood = totals.iter().map(|total| total.ln()).sum();
        }
        likelihood
    };
    let mut mixture: Vec<(usize, f32)> = (0..256).map(|rule| (rule, 1.0 / 256.0)).collect();
    settle(&mut mixture, 60);
    mixture.sort_by(|a, b| b.1.total_cmp(&a.1));
    mixture.truncate(
        mixture
            .iter()
            .filter(|(_, share)| share * odds.len() as f32 > 0.2)
            .count()
            .max(1),
    );
    let mut likelihood = settle(&mut mixture, 4);
    for index in (1..mixture.len()).rev() {
        let mut fewer = [&mixture[..index], &mixture[index + 1..]].concat();
        let without = settle(&mut fewer, 4);
        if likelihood - without < COST_OF_RULE {
            (mixture, likelihood) = (fewer, without);
        }
    }
    mixture
}
