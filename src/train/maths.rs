//! Elementary functions and the optimiser, on vectors.
//!
//! Saturated gates multiply small numbers again and again, and some CPUs are a hundred times slower
//! on the denormal ones below 1e-38. Rust allows no change of the floating-point mode. So each
//! quantity has a floor, too low to matter and so high that the products which are taken of it stay
//! normal.

use fearless_simd::{f32x16, prelude::*, u32x16};

/// The least exponent, which keeps the share of each function or row above 1e-13.
pub const LEAST_EXPONENT: f32 = -30.0;
/// Added to every gate's value.
pub const VALUE_FLOOR: f32 = 1e-9;
/// Added to every signal's gradient, which is then multiplied by two values.
pub const SLOPE_FLOOR: f32 = 1e-19;
/// A smaller gradient of a parameter counts as 0. Adam's ε is 1e-8.
const NEGLIGIBLE: f32 = 1e-15;
/// Added to Adam's moments, which otherwise decay without end.
const MOMENT_FLOOR: f32 = 1e-30;

/// `gradient`, with 0 for what is too small to move a parameter.
#[inline(always)]
pub fn flushed<S: Simd>(gradient: f32x16<S>) -> f32x16<S> {
    gradient
        .abs()
        .simd_lt(NEGLIGIBLE)
        .select(f32x16::splat(gradient.simd, 0.0), gradient)
}

/// eˣ to a relative error of about 2e-7, with `x` clamped to ±30.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // Adding 1.5·2²³ leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = x.max(LEAST_EXPONENT).min(-LEAST_EXPONENT);
    let shifted = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let rest = power.mul_add(2.121_944_4e-4, power.mul_add(-0.693_359_4, x));
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, term);
    }
    let exponent: u32x16<S> = shifted.to_bits() << 23;
    f32x16::from_bits(series.to_bits() + exponent)
}

#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(simd, 1.0) / (exp(simd, -x) + 1.0)
}

/// The constants of one AdamW step.
#[derive(Clone, Copy)]
pub struct Adam {
    betas: [f32; 2],
    /// The rate and ε, scaled to undo the bias of moments that start at 0.
    rate: f32,
    epsilon: f32,
    /// What weight decay leaves of a parameter.
    kept: f32,
}

impl Adam {
    /// For the step with number `step`, counted from 0.
    pub fn new(step: usize, rate: f32, betas: [f32; 2], decay: f32) -> Self {
        let [mean, square] = betas.map(|beta| 1.0 - beta.powi(step.min(1 << 20) as i32 + 1));
        Self {
            betas,
            rate: rate * square.sqrt() / mean,
            epsilon: 1e-8 * square.sqrt(),
            kept: 1.0 - rate * decay,
        }
    }

    /// Moves the moments on, and returns the new parameter.
    #[inline(always)]
    pub fn update<S: Simd>(
        &self,
        parameter: f32x16<S>,
        gradient: f32x16<S>,
        [mean, square]: &mut [f32x16<S>; 2],
    ) -> f32x16<S> {
        let gradient = flushed(gradient);
        *mean = mean.mul_add(
            self.betas[0],
            gradient.mul_add(1.0 - self.betas[0], MOMENT_FLOOR),
        );
        *square = square.mul_add(
            self.betas[1],
            (gradient * gradient).mul_add(1.0 - self.betas[1], MOMENT_FLOOR),
        );
        (*mean / (square.sqrt() + self.epsilon)).mul_add(-self.rate, parameter * self.kept)
    }
}
