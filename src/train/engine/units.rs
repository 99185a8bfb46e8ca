//! From logits to each gate's four coefficients, and from their gradients back to the logits.

use super::tile::totals;
use crate::model::{Form, Relaxed};
use crate::simd::dispatch;
use crate::train::maths::{Adam, VALUE_FLOOR, exp, flushed, sigmoid};
use fearless_simd::{f32x4, f32x16, prelude::*};
use rayon::prelude::*;

/// Units in one parallel job.
const CHUNK: usize = 512;
const CLIP: f32 = 100.0;

/// `POLYNOMIALS[k][g]` is coefficient `k` of function `g`.
const POLYNOMIALS: [[f32; 16]; 4] = {
    let mut table = [[0.0; 16]; 4];
    let mut g = 0;
    while g < 16 {
        let c = coefficients_of([
            (g >> 3) as f32,
            (g >> 2 & 1) as f32,
            (g >> 1 & 1) as f32,
            (g & 1) as f32,
        ]);
        (table[0][g], table[1][g], table[2][g], table[3][g]) = (c[0], c[1], c[2], c[3]);
        g += 1;
    }
    table
};

#[inline(always)]
const fn coefficients_of([r00, r01, r10, r11]: [f32; 4]) -> [f32; 4] {
    [r00, r10 - r00, r01 - r00, (r11 - r10) - (r01 - r00)]
}

/// What is learned, padded to whole vectors: enough to go on from where training stopped.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Parameters {
    pub form: Form,
    pub logits: Vec<[f32; 16]>,
    pub moments: Vec<[[f32; 16]; 2]>,
}

/// What the logits stand for.
pub struct Mixture {
    /// Their softmax, or their sigmoids.
    shares: Vec<[f32; 16]>,
    pub coefficients: Vec<[f32; 4]>,
}

impl Parameters {
    pub fn new(form: Form, logits: &[f32]) -> Self {
        let mut padded = vec![[0.0; 16]; logits.len().div_ceil(16)];
        padded.as_flattened_mut()[..logits.len()].copy_from_slice(logits);
        Self {
            form,
            moments: vec![[[0.0; 16]; 2]; padded.len()],
            logits: padded,
        }
    }

    pub fn copy_to(&self, network: &mut Relaxed) {
        let length = network.logits.len();
        network
            .logits
            .copy_from_slice(&self.logits.as_flattened()[..length]);
    }

    pub fn units(&self) -> usize {
        self.logits.len() * 16 / self.form.width()
    }

    pub fn mixture(&self) -> Mixture {
        let mut mixture = Mixture {
            shares: self.logits.clone(),
            coefficients: vec![[0.0; 4]; self.units()],
        };
        dispatch!(simd => mix(simd, self.form, &self.logits, &mut mixture.shares, &mut mixture.coefficients));
        mixture
    }

    /// The gradient of every logit, from the partial `sums` of the coefficients' gradients.
    pub fn gradients(&self, mixture: &Mixture, sums: &[Vec<[f32; 4]>]) -> Vec<[f32; 16]> {
        let per_vector = 16 / self.form.width();
        dispatch!(simd => {
            let vectors = mixture.shares.iter().enumerate();
            vectors.map(|(index, shares)| gradient(simd, self.form, shares, sums, index * per_vector).to_array()).collect()
        })
    }

    /// Takes one optimiser step, and brings `mixture` up to date.
    pub fn descend(&mut self, adam: Adam, sums: &[Vec<[f32; 4]>], mixture: &mut Mixture) {
        let (form, per_vector) = (self.form, 16 / self.form.width());
        let chunks = (
            self.logits.par_chunks_mut(CHUNK / per_vector),
            self.moments.par_chunks_mut(CHUNK / per_vector),
            mixture.shares.par_chunks_mut(CHUNK / per_vector),
            mixture.coefficients.par_chunks_mut(CHUNK),
        );
        chunks.into_par_iter().enumerate().for_each(|(chunk, (logits, moments, shares, coefficients))| {
            dispatch!(simd => {
                // Separate loops keep each chain of dependent operations short enough to overlap
                // with the next.
                for (index, shares) in shares.iter_mut().enumerate() {
                    gradient(simd, form, shares, sums, chunk * CHUNK + index * per_vector).store_slice(shares);
                }
                for ((logits, [mean, square]), slope) in logits.iter_mut().zip(moments).zip(&*shares) {
                    let slope = f32x16::from_slice(simd, slope).max(-CLIP).min(CLIP);
                    let mut moments = [f32x16::from_slice(simd, mean), f32x16::from_slice(simd, square)];
                    adam.update(f32x16::from_slice(simd, logits), slope, &mut moments).store_slice(logits);
                    moments[0].store_slice(mean);
                    moments[1].store_slice(square);
                }
                mix(simd, form, logits, shares, coefficients);
            });
        });
    }
}

#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficient: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &POLYNOMIALS[coefficient])
}

#[inline(always)]
fn mix<S: Simd>(
    simd: S,
    form: Form,
    logits: &[[f32; 16]],
    shares: &mut [[f32; 16]],
    coefficients: &mut [[f32; 4]],
) {
    match form {
        Form::Softmax => {
            for (logits, shares) in logits.iter().zip(&mut *shares) {
                let logits = f32x16::from_slice(simd, logits);
                (logits - logits.reduce_max()).store_slice(shares);
            }
            for shares in &mut *shares {
                exp(simd, f32x16::from_slice(simd, shares)).store_slice(shares);
            }
            for shares in &mut *shares {
                let weights = f32x16::from_slice(simd, shares);
                (weights * (1.0 / weights.reduce_sum())).store_slice(shares);
            }
            for (shares, into) in shares.iter().zip(coefficients) {
                let p = f32x16::from_slice(simd, shares);
                let terms = [
                    p * polynomial(simd, 0),
                    p * polynomial(simd, 1),
                    p * polynomial(simd, 2),
                    p * polynomial(simd, 3),
                ];
                (totals(terms) + f32x4::from_slice(simd, &[VALUE_FLOOR, 0.0, 0.0, 0.0]))
                    .store_slice(into);
            }
        }
        Form::Rows => {
            for (logits, shares) in logits.iter().zip(&mut *shares) {
                sigmoid(simd, f32x16::from_slice(simd, logits)).store_slice(shares);
            }
            for (into, rows) in coefficients
                .iter_mut()
                .zip(shares.as_flattened().as_chunks().0)
            {
                let [c0, c1, c2, c3] = coefficients_of(*rows);
                *into = [c0 + VALUE_FLOOR, c1, c2, c3];
            }
        }
    }
}

#[inline(always)]
fn gradient<S: Simd>(
    simd: S,
    form: Form,
    shares: &[f32; 16],
    sums: &[Vec<[f32; 4]>],
    unit: usize,
) -> f32x16<S> {
    let p = f32x16::from_slice(simd, shares);
    match form {
        Form::Softmax => {
            let mut total = f32x4::splat(simd, 0.0);
            for sums in sums {
                total += f32x4::from_slice(simd, &sums[unit]);
            }
            let mut by_function = f32x16::splat(simd, 0.0);
            for (coefficient, slope) in total.to_array().into_iter().enumerate() {
                by_function = polynomial(simd, coefficient).mul_add(slope, by_function);
            }
            let by_function = flushed(by_function);
            p * flushed(by_function - (p * by_function).reduce_sum())
        }
        Form::Rows => {
            let mut total = f32x16::splat(simd, 0.0);
            for sums in sums {
                total += f32x16::from_slice(simd, sums[unit..unit + 4].as_flattened());
            }
            let mut by_row = total.to_array();
            for unit in by_row.as_chunks_mut().0 {
                let [g0, g1, g2, g3] = *unit;
                *unit = [(g0 - g1) - (g2 - g3), g2 - g3, g1 - g3, g3];
            }
            flushed(f32x16::from_slice(simd, &by_row)) * p * (-p + 1.0)
        }
    }
}
