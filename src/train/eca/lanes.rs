//! Sixteen 41-parameter networks at once, one to a lane.

use super::Method;
use crate::random;
use crate::train::maths::{Adam, exp, sigmoid};
use fearless_simd::{f32x16, prelude::*};
use rand::RngExt;
use std::ops::ControlFlow;

pub const LANES: usize = 16;
/// Four for each detector, then the table's eight weights and its bias.
pub const PARAMETERS: usize = 41;
const TABLE: usize = 32;
const FILTER_STARTS: u64 = 32;
const FILTER_STEPS: usize = 32;
const FILTER_LOSS: f32 = 0.1;

/// Which rule and seed each lane has.
pub type Runs = [(u8, u64); LANES];

pub struct Networks<S: Simd> {
    simd: S,
    method: Method,
    pub weights: [f32x16<S>; PARAMETERS],
    targets: [f32x16<S>; 8],
}

/// He-normal weights as Keras draws them, cut at two deviations and widened to make up for it;
/// biases of 0.
fn first_weights((rule, seed): (u8, u64), start: u64) -> [f32; PARAMETERS] {
    let mut random = random::stream(&[seed, rule.into(), start]);
    let mut draw = |fan_in: f32| loop {
        let value: f32 = random.sample(rand_distr::StandardNormal);
        if value.abs() <= 2.0 {
            break value * (2.0 / fan_in).sqrt() / 0.879_625_7;
        }
    };
    std::array::from_fn(|index| match index {
        ..TABLE if index % 4 < 3 => draw(3.0),
        TABLE..40 => draw(8.0),
        _ => 0.0,
    })
}

impl<S: Simd> Networks<S> {
    /// Networks ready for their main training; with the filter, each is the start that it kept.
    #[inline(always)]
    pub fn new(simd: S, method: Method, runs: &Runs) -> Self {
        let mut kept = Self::fresh(simd, method, runs, 0);
        if method == Method::Filtered {
            let mut least = f32x16::splat(simd, f32::MAX);
            for start in 0..FILTER_STARTS {
                let mut trial = Self::fresh(simd, method, runs, start);
                // As in Keras, a trial's loss is the mean over its steps.
                let mut loss = f32x16::splat(simd, 0.0);
                trial.train(FILTER_STEPS, |_, errors| {
                    for &error in errors {
                        loss += error * error * (0.125 / FILTER_STEPS as f32);
                    }
                    ControlFlow::Continue(())
                });
                let better = least.simd_ge(FILTER_LOSS) & loss.simd_lt(least);
                least = better.select(loss, least);
                for (kept, trial) in kept.weights.iter_mut().zip(trial.weights) {
                    *kept = better.select(trial, *kept);
                }
                if least.reduce_max() < FILTER_LOSS {
                    break;
                }
            }
        }
        kept
    }

    #[inline(always)]
    fn fresh(simd: S, method: Method, runs: &Runs, start: u64) -> Self {
        let weights = runs.map(|run| first_weights(run, start));
        Self {
            simd,
            method,
            weights: std::array::from_fn(|index| {
                f32x16::from_fn(simd, |lane| weights[lane][index])
            }),
            targets: std::array::from_fn(|pattern| {
                f32x16::from_fn(simd, |lane| f32::from(runs[lane].0 >> pattern & 1))
            }),
        }
    }

    /// `watch` sees each step's number and errors, and may end the training.
    #[inline(always)]
    pub fn train(
        &mut self,
        steps: usize,
        mut watch: impl FnMut(usize, &[f32x16<S>; 8]) -> ControlFlow<()>,
    ) {
        // A short memory of squared gradients leaves plateaus sooner.
        let (rate, memory) = if self.method == Method::Reliable {
            (0.02, 0.99)
        } else {
            (0.005, 0.999)
        };
        let mut moments = [[f32x16::splat(self.simd, 0.0); 2]; PARAMETERS];
        for step in 0..steps {
            let ((slopes, errors), adam) =
                (self.gradient(), Adam::new(step, rate, [0.9, memory], 0.0));
            if watch(step, &errors).is_break() {
                return;
            }
            for index in 0..PARAMETERS {
                self.weights[index] =
                    adam.update(self.weights[index], slopes[index], &mut moments[index]);
            }
        }
    }

    /// The gradient of the mean loss, and the output less the target on each neighbourhood.
    #[inline(always)]
    pub fn gradient(&self) -> ([f32x16<S>; PARAMETERS], [f32x16<S>; 8]) {
        if self.method == Method::Reliable {
            self.gradient_of::<true>()
        } else {
            self.gradient_of::<false>()
        }
    }

    #[inline(always)]
    fn gradient_of<const SMOOTH: bool>(&self) -> ([f32x16<S>; PARAMETERS], [f32x16<S>; 8]) {
        let (simd, weights) = (self.simd, &self.weights);
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let input = |pattern: usize, bit: usize| {
            if pattern >> (2 - bit) & 1 == 1 {
                1.0
            } else {
                -f32::from(SMOOTH)
            }
        };
        // By detector, then neighbourhood: each output, and its derivative.
        let (mut detected, mut sums) = ([[(zero, zero); 8]; 8], [weights[40]; 8]);
        for (detector, detected) in detected.iter_mut().enumerate() {
            let own = &weights[4 * detector..][..4];
            for (pattern, detected) in detected.iter_mut().enumerate() {
                let z = own[0].mul_add(
                    input(pattern, 0),
                    own[1].mul_add(input(pattern, 1), own[2].mul_add(input(pattern, 2), own[3])),
                );
                *detected = if SMOOTH {
                    softplus(simd, z)
                } else {
                    (z.max(0.0), z.simd_gt(0.0).select(one, zero))
                };
                sums[pattern] = detected.0.mul_add(weights[TABLE + detector], sums[pattern]);
            }
        }
        let (mut slopes, mut errors, mut pulls) = ([zero; PARAMETERS], [zero; 8], [zero; 8]);
        for (pattern, &sum) in sums.iter().enumerate() {
            let output = if SMOOTH {
                sigmoid(simd, sum)
            } else {
                sigmoid(simd, sum.max(0.0) * 2.0) * 2.0 - 1.0
            };
            let error = output - self.targets[pattern];
            pulls[pattern] = if SMOOTH {
                error * 0.125
            } else {
                sum.simd_gt(0.0)
                    .select(error * (one - output * output) * 0.25, zero)
            };
            (errors[pattern], slopes[40]) = (error, slopes[40] + pulls[pattern]);
        }
        for (detector, detected) in detected.iter().enumerate() {
            let (mut own, mut table) = ([zero; 4], zero);
            for (pattern, &(output, open)) in detected.iter().enumerate() {
                let through = pulls[pattern] * open;
                table = output.mul_add(pulls[pattern], table);
                own = [
                    through.mul_add(input(pattern, 0), own[0]),
                    through.mul_add(input(pattern, 1), own[1]),
                    through.mul_add(input(pattern, 2), own[2]),
                    own[3] + through,
                ];
            }
            slopes[TABLE + detector] = table;
            for (into, own) in slopes[4 * detector..].iter_mut().zip(own) {
                *into = own * weights[TABLE + detector];
            }
        }
        (slopes, errors)
    }
}

/// ln(1 + eᶻ) and its derivative, from one exponential and one division.
#[inline(always)]
fn softplus<S: Simd>(simd: S, z: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let small = exp(simd, -z.abs());
    let above = f32x16::splat(simd, 1.0) / (small + 1.0);
    // A least-squares fit of ln(1 + x) / x on [0, 1], good to about 1e-6.
    let mut series = f32x16::splat(simd, 0.014_202_8);
    for term in [
        -0.066_589_2,
        0.149_438,
        -0.235_151,
        0.331_122,
        -0.499_872,
        0.999_999,
    ] {
        series = series.mul_add(small, term);
    }
    (
        small.mul_add(series, z.max(0.0)),
        z.simd_ge(0.0).select(above, small * above),
    )
}
