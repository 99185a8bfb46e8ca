//! A classifier's raw values as whole numbers on wires, and the comparators that encode them.

use crate::circuit::{Builder, Lit, Logic};
use crate::task::{Column, Encoder};

/// Bits given to a column whose values are not all whole.
const FRACTIONAL_BITS: i32 = 16;

/// One column's bits of `in_data`. The unsigned number `n` there stands for `offset + n * step`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its width.
    pub bits: usize,
    /// What 0 stands for.
    pub offset: f64,
    /// A power of two.
    pub step: f64,
}

impl Field {
    /// A field that covers the values seen in training.
    pub fn of(column: &Column) -> Self {
        let (low, high, whole) = match column {
            Column::Number { range, whole, .. } => (range.0, range.1, *whole),
            Column::Category { values, .. } => (0.0, values.len() as f64 - 1.0, true),
        };
        let finest = 2_f64
            .powi(low.abs().max(high.abs()).max(1e-30).log2().ceil() as i32 - if whole { 30 } else { FRACTIONAL_BITS });
        let step = if whole { finest.max(1.0) } else { finest };
        let offset = (low.min(0.0) / step).floor() * step;
        Self { bits: (((high - offset) / step).ceil() as u32).max(1).ilog2() as usize + 1, offset, step }
    }

    /// What `number` stands for.
    pub fn value(self, number: u32) -> f64 {
        self.offset + f64::from(number) * self.step
    }

    /// The greatest number that stands for no more than `value`; it may lie outside the field.
    pub fn number(self, value: f64) -> i64 {
        ((value - self.offset) / self.step).floor() as i64
    }
}

/// From the fields, first column lowest, to the network's input bits.
pub fn comparators(encoder: &Encoder) -> Logic {
    let fields: Vec<Field> = encoder.columns.iter().map(Field::of).collect();
    let mut builder = Builder::new(fields.iter().map(|field| field.bits).sum());
    let (mut outputs, mut first) = (Vec::new(), 0);
    for (column, field) in encoder.columns.iter().zip(fields) {
        let digits = || (0..field.bits).map(|place| (Lit::input(first + place), place));
        match column {
            Column::Number { thresholds, .. } => {
                outputs.extend(thresholds.iter().map(|&threshold| match field.number(threshold) {
                    ..0 => Lit::TRUE,
                    limit if limit >> field.bits > 0 => Lit::FALSE,
                    limit => digits().fold(Lit::FALSE, |above, (digit, place)| match limit >> place & 1 {
                        1 => builder.and(digit, above),
                        _ => builder.or(digit, above),
                    }),
                }))
            }
            Column::Category { values, .. } => {
                outputs.extend(
                    (0..values.len())
                        .map(|value| builder.all(digits().map(|(digit, place)| digit ^ (value >> place & 1 == 0)))),
                );
            }
        }
        first += field.bits;
    }
    builder.finish(outputs)
}
