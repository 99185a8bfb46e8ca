//! The table from what a cell sees, once the picture stands, to its colour.

use super::axis::{Axis, AxisCode};
use super::codes::colour_codes;
use crate::circuit::{Logic, Offset, channels_for};
use crate::formats::picture::IndexedPicture;
use crate::opt::{RowTable, decision_trees};
use crate::random;
use rayon::prelude::*;

/// The neighbours that come before a cell, as steps along its line and across.
const EARLIER: [(isize, isize); 4] = [(0, -1), (-1, -1), (1, -1), (-1, 0)];
/// Lines are rows or columns, and each of the two directions can be reversed.
const READING_ORDERS: u64 = 8;
/// Sets of codes that are tried with each.
const CODINGS: u64 = 8;

/// An input of the lookup.
pub struct SeenBit {
    /// The axis whose code it is a bit of. Without one it is of the colour.
    pub axis: Option<Axis>,
    pub bit: usize,
    pub offset: Offset,
}

pub struct Lookup {
    pub colour_bits: usize,
    /// The code of each colour.
    pub codes: Vec<usize>,
    pub inputs: Vec<SeenBit>,
    /// Their values in each cell.
    pub table: RowTable,
    pub trees: Logic,
}

impl Lookup {
    /// The one with the smallest trees.
    pub fn choose(picture: &IndexedPicture, axes: &[AxisCode; 2], seed: u64) -> Self {
        let attempt = |number: u64| {
            let codes = colour_codes(picture, &mut random::stream(&[seed, number]));
            Self::new(picture, axes, codes, number % READING_ORDERS)
        };
        let attempts = (0..READING_ORDERS * CODINGS).into_par_iter().map(attempt);
        let smallest = attempts.min_by_key(|lookup| lookup.trees.gates().len());
        smallest.expect("there are attempts")
    }

    fn new(picture: &IndexedPicture, axes: &[AxisCode; 2], codes: Vec<usize>, order: u64) -> Self {
        let colour_bits = channels_for(codes.len());
        let inputs = inputs(axes, colour_bits, order);
        let size = picture.size;
        let value = |cell: usize, seen: &SeenBit| {
            let y = (cell / size.width) as isize + seen.offset.dy;
            let x = (cell % size.width) as isize + seen.offset.dx;
            let code = match seen.axis {
                Some(axis @ Axis::Columns) => axes[axis as usize].at(x),
                Some(axis @ Axis::Rows) => axes[axis as usize].at(y),
                None => codes[picture.at(y, x)],
            };
            (code >> seen.bit) & 1 == 1
        };
        let own_colour = |bit: usize| SeenBit {
            axis: None,
            bit,
            offset: Offset::default(),
        };
        let table = RowTable::from_fn(size.cells(), inputs.len(), |cell, input| {
            value(cell, &inputs[input])
        });
        let wanted = RowTable::from_fn(size.cells(), colour_bits, |cell, bit| {
            value(cell, &own_colour(bit))
        });
        Self {
            trees: decision_trees(&table, &wanted),
            colour_bits,
            codes,
            inputs,
            table,
        }
    }
}

/// What the lookup reads in the reading order with this number.
fn inputs(axes: &[AxisCode; 2], colour_bits: usize, order: u64) -> Vec<SeenBit> {
    let mut inputs = Vec::new();
    let mut read = |axis: Option<Axis>, bits: std::ops::Range<usize>, offset: Offset| {
        inputs.extend(bits.map(|bit| SeenBit { axis, bit, offset }));
    };
    for (axis, code) in Axis::BOTH.into_iter().zip(axes) {
        read(Some(axis), 0..code.bits, Offset::default());
        // The codes on either side are shifted copies, with one new bit each.
        read(Some(axis), code.bits - 1..code.bits, axis.offset(-1, 0));
        read(Some(axis), 0..1, axis.offset(1, 0));
    }
    let lines = Axis::BOTH[order as usize / 4];
    let sign = |bit: u32| if (order >> bit) & 1 == 1 { -1 } else { 1 };
    for (along, across) in EARLIER {
        read(
            None,
            0..colour_bits,
            lines.offset(along * sign(0), across * sign(1)),
        );
    }
    inputs
}
