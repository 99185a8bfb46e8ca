//! From logits to each gate's four coefficients, and from their gradients back to the logits.
//!
//! A *unit* is one set of logits, which several gates may share. A vector of 16 logits is one unit
//! of the softmax form, or four of the rows form.

use super::tile::totals;
use crate::model::{Form, Relaxed};
use crate::simd::dispatch;
use crate::train::maths::{Adam, Moments, VALUE_FLOOR, exp, flushed, sigmoid};
use fearless_simd::{f32x4, f32x16, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Logits in a vector.
const VECTOR: usize = 16;
/// The functions of two inputs.
const FUNCTIONS: usize = 16;
/// Units in one parallel job.
const UNITS_PER_JOB: usize = 512;
/// A logit's gradient is cut to this size.
const STEEPEST: f32 = 100.0;

/// `[c0, c1, c2, c3]` of the polynomial c0 + c1·a + c2·b + c3·ab, or their gradients.
pub type Coefficients = [f32; 4];
type Vector = [f32; VECTOR];

/// `POLYNOMIALS[k][f]` is coefficient `k` of function number `f`, whose top bit is its row 00.
const POLYNOMIALS: [[f32; FUNCTIONS]; 4] = {
    let mut table = [[0.0; FUNCTIONS]; 4];
    let mut function = 0;
    while function < FUNCTIONS {
        let coefficients = coefficients_of([
            ((function >> 3) & 1) as f32,
            ((function >> 2) & 1) as f32,
            ((function >> 1) & 1) as f32,
            (function & 1) as f32,
        ]);
        let mut k = 0;
        while k < coefficients.len() {
            table[k][function] = coefficients[k];
            k += 1;
        }
        function += 1;
    }
    table
};

/// The polynomial that has these values at ab = 00, 01, 10 and 11.
#[inline(always)]
const fn coefficients_of([r00, r01, r10, r11]: [f32; 4]) -> Coefficients {
    [r00, r10 - r00, r01 - r00, (r11 - r10) - (r01 - r00)]
}

/// What is learned, padded to whole vectors: enough to go on from where training stopped.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parameters {
    form: Form,
    pub logits: Vec<Vector>,
    moments: Vec<StoredMoments>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct StoredMoments {
    mean: Vector,
    square: Vector,
}

/// What the logits stand for.
pub struct Mixture {
    /// Their softmax, or their sigmoids.
    shares: Vec<Vector>,
    pub coefficients: Vec<Coefficients>,
}

/// The units that one job moves on.
struct UnitRun<'a> {
    form: Form,
    first_unit: usize,
    logits: &'a mut [Vector],
    moments: &'a mut [StoredMoments],
    shares: &'a mut [Vector],
    coefficients: &'a mut [Coefficients],
}

#[inline(always)]
fn units_per_vector(form: Form) -> usize {
    VECTOR / form.width()
}

impl Parameters {
    pub fn new(form: Form, logits: &[f32]) -> Self {
        let mut padded = vec![Vector::default(); logits.len().div_ceil(VECTOR)];
        padded.as_flattened_mut()[..logits.len()].copy_from_slice(logits);
        Self {
            form,
            moments: vec![StoredMoments::default(); padded.len()],
            logits: padded,
        }
    }

    pub fn copy_to(&self, network: &mut Relaxed) {
        let without_padding = &self.logits.as_flattened()[..network.logits.len()];
        network.logits.copy_from_slice(without_padding);
    }

    /// Gives `unit` other logits, and forgets its gradients.
    pub fn reset(&mut self, unit: usize, logits: &[f32]) {
        let first = unit * self.form.width();
        let lanes = first % VECTOR..first % VECTOR + logits.len();
        self.logits[first / VECTOR][lanes.clone()].copy_from_slice(logits);
        let moments = &mut self.moments[first / VECTOR];
        moments.mean[lanes.clone()].fill(0.0);
        moments.square[lanes].fill(0.0);
    }

    pub fn units(&self) -> usize {
        self.logits.len() * units_per_vector(self.form)
    }

    pub fn mixture(&self) -> Mixture {
        let mut shares = self.logits.clone();
        let mut coefficients = vec![Coefficients::default(); self.units()];
        dispatch!(simd => mix(simd, self.form, &self.logits, &mut shares, &mut coefficients));
        Mixture {
            shares,
            coefficients,
        }
    }

    /// The gradient of every logit, from the partial `sums` of the coefficients' gradients.
    pub fn gradients(&self, mixture: &Mixture, sums: &[Vec<Coefficients>]) -> Vec<Vector> {
        let mut vectors = mixture.shares.clone();
        dispatch!(simd => shares_to_gradients(simd, self.form, &mut vectors, sums, 0));
        vectors
    }

    /// Takes one optimiser step, and brings `mixture` up to date.
    pub fn descend(&mut self, adam: Adam, sums: &[Vec<Coefficients>], mixture: &mut Mixture) {
        let form = self.form;
        let vectors = UNITS_PER_JOB / units_per_vector(form);
        let chunks = (
            self.logits.par_chunks_mut(vectors),
            self.moments.par_chunks_mut(vectors),
            mixture.shares.par_chunks_mut(vectors),
            mixture.coefficients.par_chunks_mut(UNITS_PER_JOB),
        );
        let jobs = chunks.into_par_iter().enumerate();
        jobs.for_each(|(job, (logits, moments, shares, coefficients))| {
            let run = UnitRun {
                form,
                first_unit: job * UNITS_PER_JOB,
                logits,
                moments,
                shares,
                coefficients,
            };
            dispatch!(simd => run.descend(simd, adam, sums));
        });
    }
}

impl UnitRun<'_> {
    /// Separate loops keep each chain of dependent operations short enough to overlap with the
    /// next.
    #[inline(always)]
    fn descend<S: Simd>(self, simd: S, adam: Adam, sums: &[Vec<Coefficients>]) {
        shares_to_gradients(simd, self.form, self.shares, sums, self.first_unit);
        let gradients = self.shares.iter();
        for ((logits, stored), gradient) in self.logits.iter_mut().zip(self.moments).zip(gradients)
        {
            let gradient = f32x16::from_slice(simd, gradient);
            let gradient = gradient.max(-STEEPEST).min(STEEPEST);
            let mut moments = Moments {
                mean: f32x16::from_slice(simd, &stored.mean),
                square: f32x16::from_slice(simd, &stored.square),
            };
            let moved = adam.update(f32x16::from_slice(simd, logits), gradient, &mut moments);
            moved.store_slice(logits);
            moments.mean.store_slice(&mut stored.mean);
            moments.square.store_slice(&mut stored.square);
        }
        mix(simd, self.form, self.logits, self.shares, self.coefficients);
    }
}

/// Replaces the shares of the units from `first_unit` on by the gradients of their logits.
#[inline(always)]
fn shares_to_gradients<S: Simd>(
    simd: S,
    form: Form,
    vectors: &mut [Vector],
    sums: &[Vec<Coefficients>],
    first_unit: usize,
) {
    for (index, vector) in vectors.iter_mut().enumerate() {
        let unit = first_unit + index * units_per_vector(form);
        let shares = f32x16::from_slice(simd, vector);
        let gradient = match form {
            Form::Softmax => softmax_gradient(simd, shares, sums, unit),
            Form::Rows => rows_gradient(simd, shares, sums, unit),
        };
        gradient.store_slice(vector);
    }
}

/// Coefficient number `coefficient` of each function.
#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficient: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &POLYNOMIALS[coefficient])
}

/// Fills in the shares and the coefficients that `logits` stand for.
#[inline(always)]
fn mix<S: Simd>(
    simd: S,
    form: Form,
    logits: &[Vector],
    shares: &mut [Vector],
    coefficients: &mut [Coefficients],
) {
    match form {
        Form::Softmax => mix_softmax(simd, logits, shares, coefficients),
        Form::Rows => mix_rows(simd, logits, shares, coefficients),
    }
}

#[inline(always)]
fn mix_softmax<S: Simd>(
    simd: S,
    logits: &[Vector],
    shares: &mut [Vector],
    coefficients: &mut [Coefficients],
) {
    for (logits, shares) in logits.iter().zip(shares.iter_mut()) {
        let logits = f32x16::from_slice(simd, logits);
        (logits - logits.reduce_max()).store_slice(shares);
    }
    for shares in shares.iter_mut() {
        exp(simd, f32x16::from_slice(simd, shares)).store_slice(shares);
    }
    for shares in shares.iter_mut() {
        let weights = f32x16::from_slice(simd, shares);
        (weights * (1.0 / weights.reduce_sum())).store_slice(shares);
    }
    let floor = f32x4::from_slice(simd, &[VALUE_FLOOR, 0.0, 0.0, 0.0]);
    for (shares, into) in shares.iter().zip(coefficients) {
        let shares = f32x16::from_slice(simd, shares);
        let terms = [
            shares * polynomial(simd, 0),
            shares * polynomial(simd, 1),
            shares * polynomial(simd, 2),
            shares * polynomial(simd, 3),
        ];
        (totals(terms) + floor).store_slice(into);
    }
}

#[inline(always)]
fn mix_rows<S: Simd>(
    simd: S,
    logits: &[Vector],
    shares: &mut [Vector],
    coefficients: &mut [Coefficients],
) {
    for (logits, shares) in logits.iter().zip(shares.iter_mut()) {
        sigmoid(simd, f32x16::from_slice(simd, logits)).store_slice(shares);
    }
    let (by_unit, _) = shares.as_flattened().as_chunks();
    for (into, rows) in coefficients.iter_mut().zip(by_unit) {
        let [c0, c1, c2, c3] = coefficients_of(*rows);
        *into = [c0 + VALUE_FLOOR, c1, c2, c3];
    }
}

/// The gradient of the logits of `unit`.
#[inline(always)]
fn softmax_gradient<S: Simd>(
    simd: S,
    shares: f32x16<S>,
    sums: &[Vec<Coefficients>],
    unit: usize,
) -> f32x16<S> {
    let mut by_coefficient = f32x4::splat(simd, 0.0);
    for group in sums {
        by_coefficient += f32x4::from_slice(simd, &group[unit]);
    }
    let mut by_function = f32x16::splat(simd, 0.0);
    for (coefficient, slope) in by_coefficient.to_array().into_iter().enumerate() {
        by_function = polynomial(simd, coefficient).mul_add(slope, by_function);
    }
    let by_function = flushed(by_function);
    let mean = (shares * by_function).reduce_sum();
    shares * flushed(by_function - mean)
}

/// The gradient of the logits of the four units from `first_unit` on.
#[inline(always)]
fn rows_gradient<S: Simd>(
    simd: S,
    shares: f32x16<S>,
    sums: &[Vec<Coefficients>],
    first_unit: usize,
) -> f32x16<S> {
    let units = first_unit..first_unit + units_per_vector(Form::Rows);
    let mut by_coefficient = f32x16::splat(simd, 0.0);
    for group in sums {
        by_coefficient += f32x16::from_slice(simd, group[units.clone()].as_flattened());
    }
    // The transpose of `coefficients_of`.
    let mut by_row = by_coefficient.to_array();
    for unit in by_row.as_chunks_mut().0 {
        let [g0, g1, g2, g3] = *unit;
        *unit = [(g0 - g1) - (g2 - g3), g2 - g3, g1 - g3, g3];
    }
    flushed(f32x16::from_slice(simd, &by_row)) * shares * (-shares + 1.0)
}
