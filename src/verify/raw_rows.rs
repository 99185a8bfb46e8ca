//! Raw rows that try a quantiser and the comparisons behind it.

use super::witness::{LANES, Witness};
use crate::random::{self, Random};
use crate::task::{Column, Encoder, Field};
use rand::RngExt;
use rand::seq::IndexedRandom;

const STREAM: u64 = 3;
/// Rows for code: one more than the widest batch.
const ROWS: usize = 513;
/// Images take turns to have all their pixels drawn, half of them, a quarter, and so on.
const SPARSITIES: usize = 6;

#[derive(Clone, Copy)]
enum RawTrial {
    /// Any number of the field.
    Anywhere,
    /// Next to a threshold, on either side.
    AtThreshold,
    /// Midway between two numbers, where rounding decides.
    Midway,
    /// Past either end.
    Beyond,
    Missing,
}

const TRIALS: [(RawTrial, u32); 5] = [
    (RawTrial::Anywhere, 14),
    (RawTrial::AtThreshold, 12),
    (RawTrial::Midway, 4),
    (RawTrial::Beyond, 1),
    (RawTrial::Missing, 1),
];

/// `count` rows, as the `f32` that emitted code takes.
pub fn raw_rows(encoder: &Encoder, count: usize) -> Vec<f32> {
    let mut random = random::stream(&[STREAM]);
    let mut rows = Vec::new();
    for row in 0..count {
        // In dense noise every pool is 1, and a convolution's mistakes would not show.
        let sparsity = if encoder.convolutions.is_empty() {
            0
        } else {
            row % SPARSITIES
        };
        for column in &encoder.columns {
            let is_drawn = sparsity == 0 || random.random_ratio(1, 1 << sparsity);
            let value = if is_drawn {
                value(column, &mut random)
            } else {
                column.field().offset
            };
            rows.push(value as f32);
        }
    }
    rows
}

fn value(column: &Column, random: &mut Random) -> f64 {
    let field = column.field();
    let anywhere = f64::from(random.random_range(0..=field.highest));
    let is_high: bool = random.random();
    let number = match random::weighted(random, &TRIALS) {
        RawTrial::Anywhere => anywhere,
        RawTrial::AtThreshold => match column.limits().unwrap_or_default().choose(random) {
            Some(&limit) => limit as f64 + f64::from(is_high),
            None => anywhere,
        },
        RawTrial::Midway => anywhere - 0.5,
        RawTrial::Beyond if is_high => f64::from(field.highest) + 1.0 + anywhere,
        RawTrial::Beyond => -1.0 - anywhere,
        RawTrial::Missing => f64::NAN,
    };
    field.offset + number * field.step
}

/// Raw rows, and the source's results for them.
pub struct RawExample {
    values: Vec<f32>,
    pub results: Vec<Vec<i32>>,
}

impl RawExample {
    /// Without an encoder, the values are bits.
    pub fn new(witness: &Witness, encoder: Option<&Encoder>) -> Self {
        let Some(encoder) = encoder else {
            let bits = witness.rows(ROWS.div_ceil(LANES));
            return Self {
                results: witness.predict(&bits),
                values: bits.into_iter().map(f32::from).collect(),
            };
        };
        let values = raw_rows(encoder, ROWS);
        let wide: Vec<f64> = values.iter().copied().map(f64::from).collect();
        Self {
            results: witness.predict(&encoder.encode(&wide)),
            values,
        }
    }

    /// Each value as its number in `field`, which must fit a byte.
    pub fn numbers(&self, field: Field) -> Vec<u8> {
        let numbers = self.values.iter().map(|&value| field.number(value.into()));
        numbers.map(|number| number as u8).collect()
    }

    /// The values as they lie in memory.
    pub fn given(&self) -> Vec<u8> {
        bytemuck::cast_slice(&self.values).into()
    }
}
