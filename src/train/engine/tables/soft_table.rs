//! The real numbers behind one table, and a step of descent on them.

use super::bytes::{ENTRIES, FULL_GRADIENT, HardTable, PinSlopes};
use super::wiring::{CANDIDATES, LearnedPin, WireSources};
use crate::circuit::{Truth, WIDEST_TABLE};
use crate::random::Random;
use arrayvec::ArrayVec;
use fearless_simd::{f32x16, i8x64, i32x16, prelude::*, u8x64};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::array;

/// Entries in a vector, which differ only in the first four pins.
const VECTOR_ENTRIES: usize = 16;
const QUARTERS: usize = ENTRIES / VECTOR_ENTRIES;

/// A new table weighs each of its inputs by up to this much.
const FIRST_WEIGHT: f32 = 0.1;
/// The share of its highest sum from which a table that is seldom 1 is so.
const SELDOM_THRESHOLD: f32 = 0.8;
/// Slopes are taken of the entries times this, clamped to ±1.
const SHARPNESS: f32 = 2.0;
/// Adam's 1 − β₁ and 1 − β₂.
const MEAN_FORGETTING: f32 = 0.1;
const VARIANCE_FORGETTING: f32 = 0.005;
/// Added to a gradient, which keeps Adam's moments away from denormal numbers.
const GRADIENT_FLOOR: f32 = 1e-6;

/// A number for each entry.
type PerEntry = [[f32; VECTOR_ENTRIES]; QUARTERS];

/// What a table does before training.
#[derive(Clone, Copy)]
pub enum FirstFunction {
    /// It is 1 on half its entries.
    Balanced,
    /// It is 1 on a few. Otherwise a pool of such tables would be 1 in every image.
    Seldom,
    /// It passes its first pin on, so that the layers after it can learn from the start.
    Wire,
}

/// The settings of one step.
#[derive(Clone, Copy)]
pub struct StepRates {
    /// Steps before this one.
    pub step: usize,
    pub entries: f32,
    /// At 0 the wires stay.
    pub wiring: f32,
}

/// The gradients of one table on a batch.
pub struct TableGradient {
    pub entries: [i32; ENTRIES],
    /// Only some steps have these.
    pub candidates: Option<[[i32; CANDIDATES]; WIDEST_TABLE]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SoftTable {
    pub pins: ArrayVec<LearnedPin, WIDEST_TABLE>,
    /// From -1 to 1. A table of fewer pins uses only the first.
    entries: PerEntry,
    /// Adam's running means of their gradients and of the squares.
    means: PerEntry,
    variances: PerEntry,
}

impl SoftTable {
    /// A random threshold function of `width` signals that lie close together.
    pub fn new(
        width: usize,
        first: FirstFunction,
        sources: &dyn WireSources,
        random: &mut Random,
    ) -> Self {
        let centre = sources.draw(None, random);
        let mut pins = ArrayVec::new();
        for _ in 0..width {
            let taps = array::from_fn(|_| sources.draw(Some(centre), random));
            pins.push(LearnedPin::new(taps));
        }
        let mut weights = vec![0.0; width];
        weights.fill_with(|| random.random_range(-FIRST_WEIGHT..FIRST_WEIGHT));
        let reach: f32 = weights.iter().map(|weight| weight.abs()).sum();
        let mut threshold = 0.0;
        match first {
            FirstFunction::Balanced => {}
            FirstFunction::Seldom => threshold = SELDOM_THRESHOLD * reach,
            FirstFunction::Wire => weights[0] = reach,
        }

        let mut entries = PerEntry::default();
        for (entry, value) in entries.as_flattened_mut().iter_mut().enumerate() {
            *value = -threshold;
            for (pin, weight) in weights.iter().enumerate() {
                let is_set = (entry >> pin) & 1 == 1;
                *value += if is_set { *weight } else { -weight };
            }
        }
        Self {
            pins,
            entries,
            means: PerEntry::default(),
            variances: PerEntry::default(),
        }
    }

    #[inline(always)]
    pub fn hard<S: Simd>(&self, simd: S) -> HardTable {
        let mut hard = HardTable {
            taps: [self.pins[0].tap(); WIDEST_TABLE],
            entries: 0,
            last_entry: (1 << self.pins.len()) - 1,
        };
        for (tap, pin) in hard.taps.iter_mut().zip(&self.pins) {
            *tap = pin.tap();
        }
        for (quarter, entries) in self.entries.iter().enumerate() {
            let is_one = f32x16::load_array_ref(simd, entries).simd_gt(0.0);
            hard.entries |= is_one.to_bitmask() << (quarter * VECTOR_ENTRIES);
        }
        for absent in self.pins.len()..WIDEST_TABLE {
            let [at_zero, _] = Truth(hard.entries).cofactors(absent);
            hard.entries = at_zero.word();
        }
        hard
    }

    /// Its function of its pins.
    pub fn truth(&self) -> Truth {
        let entries = self.entries.as_flattened();
        Truth::from_rows(self.pins.len(), |entry| entries[entry] > 0.0)
    }

    #[inline(always)]
    pub fn slopes<S: Simd>(&self, simd: S) -> [PinSlopes; WIDEST_TABLE] {
        let half = f32::from(FULL_GRADIENT / 2);
        let mut whole = [i32x16::splat(simd, 0); QUARTERS];
        for (whole, entries) in whole.iter_mut().zip(&self.entries) {
            let scaled = f32x16::load_array_ref(simd, entries) * (SHARPNESS * half);
            *whole = scaled.max(-half).min(half).to_int();
        }
        let [first, second, third, fourth] = whole;
        let lower = first.saturating_narrow(second);
        let values: i8x64<S> = lower.saturating_narrow(third.saturating_narrow(fourth));

        let each_entry = u8x64::from_fn(simd, |entry| entry as u8);
        let mut slopes = [PinSlopes([0; ENTRIES]); WIDEST_TABLE];
        for (pin, slopes) in slopes.iter_mut().enumerate() {
            let with_pin = values.swizzle_dyn(each_entry | (1 << pin));
            let without_pin = values.swizzle_dyn(each_entry & !(1 << pin));
            (with_pin - without_pin).store_array(&mut slopes.0);
        }
        slopes
    }

    /// A step of Adam on the entries, and one on the wiring.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, gradient: &TableGradient, rates: StepRates) {
        // At first a running mean is the plain mean.
        let least_forgetting = 1.0 / (rates.step + 1) as f32;
        for (pin, losses) in self
            .pins
            .iter_mut()
            .zip(gradient.candidates.iter().flatten())
        {
            pin.learn(losses, rates.wiring, least_forgetting);
        }

        let forgetting = VARIANCE_FORGETTING.max(least_forgetting);
        let mut all_variances = f32x16::splat(simd, 0.0);
        for (quarter, gradient) in gradient.entries.as_chunks().0.iter().enumerate() {
            let gradient: f32x16<S> = i32x16::load_array_ref(simd, gradient).to_float();
            let gradient = gradient + GRADIENT_FLOOR;
            let mut mean = f32x16::load_array_ref(simd, &self.means[quarter]);
            let mut variance = f32x16::load_array_ref(simd, &self.variances[quarter]);
            mean += (gradient - mean) * MEAN_FORGETTING;
            variance += (gradient * gradient - variance) * forgetting;
            mean.store_array(&mut self.means[quarter]);
            variance.store_array(&mut self.variances[quarter]);
            all_variances += variance;
        }

        // An entry's own variance would give one that is seldom addressed the longest steps.
        let usual_variance = all_variances.reduce_sum() / (1 << self.pins.len()) as f32;
        for (quarter, entries) in self.entries.iter_mut().enumerate() {
            let mean = f32x16::load_array_ref(simd, &self.means[quarter]);
            let variance = f32x16::load_array_ref(simd, &self.variances[quarter]);
            let deviation = ((variance + usual_variance) * 0.5 + 1.0).sqrt();
            let moved = f32x16::load_array_ref(simd, entries) - mean * rates.entries / deviation;
            moved.max(-1.0).min(1.0).store_array(entries);
        }
    }

    /// Gives each pin some new candidates, which lie near its own signal or near another pin's.
    pub fn redraw(&mut self, sources: &dyn WireSources, random: &mut Random) {
        let wired: ArrayVec<u32, WIDEST_TABLE> = self.pins.iter().map(LearnedPin::tap).collect();
        for (pin, &own) in self.pins.iter_mut().zip(&wired) {
            pin.redraw(|| {
                let any = wired[random.random_range(0..wired.len())];
                let near = if random.random() { own } else { any };
                Some(sources.draw(Some(near), random)).filter(|tap| !wired.contains(tap))
            });
        }
    }
}
