//! Sixteen 41-parameter networks at once, one to a lane.

use super::Method;
use crate::random;
use crate::train::maths::{Adam, exp, sigmoid};
use fearless_simd::{f32x16, prelude::*};
use rand::RngExt;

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

/// He-normal weights as Keras draws them, cut at two deviations and widened to make up for it; biases of 0.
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
            weights: std::array::from_fn(|index| f32x16::from_fn(simd, |lane| weights[lane][index])),
            targets: std::array::from_fn(|pattern| {
                f32x16::from_fn(simd, |lane| f32::from(runs[lane].0 >> pattern & 1))
            }),
        }
    }

    /// `watch` sees each step's number and errors.
    #[inline(always)]
    pub fn train(&mut self, steps: usize, mut watch: impl FnMut(usize, &[f32x16<S>; 8])) {
        let rate = if self.method == Method::Reliable { 0.02 } else { 0.005 };
        let mut moments = [[f32x16::splat(self.simd, 0.0); 2]; PARAMETERS];
        for step in 0..steps {
            let ((slopes, errors), adam) = (self.gradient(), Adam::new(step, rate, [0.9, 0.999], 0.0));
            watch(step, &errors);
            for index in 0..PARAMETERS {
                self.weights[index] = adam.update(self.weights[index], slopes[index], &mut moments[index]);
            }
        }
    }

    /// The gradient of the mean loss, and the output less the target on each neighbourhood.
    #[inline(always)]
    pub fn gradient(&self) -> ([f32x16<S>; PARAMETERS], [f32x16<S>; 8]) {
        let (simd, weights, smooth) = (self.simd, &self.weights, self.method == Method::Reliable);
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut slopes, mut errors) = ([zero; PARAMETERS], [zero; 8]);
        for (pattern, error) in errors.iter_mut().enumerate() {
            let input = |bit: usize| if pattern >> bit & 1 == 1 { 1.0 } else { -f32::from(smooth) };
            let inputs = [input(2), input(1), input(0)];
            let (mut detected, mut open, mut sum) = ([zero; 8], [zero; 8], weights[40]);
            for detector in 0..8 {
                let own = &weights[4 * detector..][..4];
                let z = own[0].mul_add(inputs[0], own[1].mul_add(inputs[1], own[2].mul_add(inputs[2], own[3])));
                (detected[detector], open[detector]) =
                    if smooth { softplus(simd, z) } else { (z.max(0.0), z.simd_gt(0.0).select(one, zero)) };
                sum = detected[detector].mul_add(weights[TABLE + detector], sum);
            }
            let output = if smooth { sigmoid(simd, sum) } else { sigmoid(simd, sum.max(0.0) * 2.0) * 2.0 - 1.0 };
            *error = output - self.targets[pattern];
            let slope = if smooth {
                *error * 0.125
            } else {
                sum.simd_gt(0.0).select(*error * (one - output * output) * 0.25, zero)
            };
            slopes[40] += slope;
            for detector in 0..8 {
                slopes[TABLE + detector] = detected[detector].mul_add(slope, slopes[TABLE + detector]);
                let through = slope * weights[TABLE + detector] * open[detector];
                for (into, input) in slopes[4 * detector..][..3].iter_mut().zip(inputs) {
                    *into = through.mul_add(input, *into);
                }
                slopes[4 * detector + 3] += through;
            }
        }
        (slopes, errors)
    }
}

/// ln(1 + eᶻ) and its derivative, from one exponential and one division.
#[inline(always)]
fn softplus<S: Simd>(simd: S, z: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let small = exp(simd, -z.abs());
    let shared = f32x16::splat(simd, 1.0) / ((small + 1.0) * (small + 2.0));
    // ln(1 + x) is 2·atanh(x / (x + 2)).
    let ratio = small * (small + 1.0) * shared;
    let square = ratio * ratio;
    let series =
        square.mul_add(square.mul_add(square.mul_add(square.mul_add(2.0 / 9.0, 2.0 / 7.0), 0.4), 2.0 / 3.0), 2.0);
    let above = (small + 2.0) * shared;
    (ratio.mul_add(series, z.max(0.0)), z.simd_ge(0.0).select(above, small * above))
}
