//! Encoded rows, 32 to a word, from which batches are put together.

use super::samples::Samples;
use crate::task::Encoder;
use crate::train::stimulus::{Stimulus, plane};
use rayon::prelude::*;

const TILE: usize = 32;

pub struct Batches {
    /// For each 32 rows: a word for each input, then one for each class. The last tile starts again
    /// at row 0.
    pub tiles: Vec<Vec<u32>>,
    pub inputs: usize,
    classes: usize,
}

impl Batches {
    pub fn new(samples: &Samples, encoder: &Encoder, classes: usize) -> Self {
        let (inputs, width, count) = (encoder.bits(), encoder.columns.len(), samples.classes.len());
        let tile = |tile: usize| {
            let mut words = vec![0; inputs + classes];
            for (lane, row) in (tile * TILE..)
                .take(TILE)
                .map(|row| row % count)
                .enumerate()
            {
                let bits = encoder.encode(&samples.values[row * width..][..width]);
                words
                    .iter_mut()
                    .zip(bits)
                    .for_each(|(word, bit)| *word |= u32::from(bit) << lane);
                words[inputs + samples.classes[row]] |= 1 << lane;
            }
            words
        };
        Self {
            tiles: (0..count.div_ceil(TILE))
                .into_par_iter()
                .map(tile)
                .collect(),
            inputs,
            classes,
        }
    }

    pub fn empty_stimulus(&self, rows: usize) -> Stimulus {
        let planes = |count: usize| vec![plane(rows, |_| false); count];
        Stimulus::table(rows, planes(self.inputs), planes(self.classes))
    }

    /// Fills `stimulus` with as many of `tiles` as it holds, each turned by its number of lanes.
    pub fn fill(&self, stimulus: &mut Stimulus, tiles: impl Iterator<Item = (usize, u32)>) {
        for (place, (tile, turn)) in tiles.take(stimulus.cells.div_ceil(TILE)).enumerate() {
            for (plane, word) in stimulus
                .start
                .iter_mut()
                .chain(&mut stimulus.target)
                .zip(&self.tiles[tile % self.tiles.len()])
            {
                let (into, word) = (&mut plane[place / 2], u64::from(word.rotate_right(turn)));
                *into = if place % 2 == 0 {
                    word
                } else {
                    *into | word << TILE
                };
            }
        }
    }

    /// How far two inputs are from independent, on some rows.
    pub fn correlation(&self, a: usize, b: usize) -> f32 {
        let tiles = &self.tiles[..self.tiles.len().min(16)];
        let share = |bits: &dyn Fn(&[u32]) -> u32| {
            tiles
                .iter()
                .map(|words| bits(words).count_ones())
                .sum::<u32>() as f32
                / (TILE * tiles.len()) as f32
        };
        let (first, second, both) = (
            share(&|words| words[a]),
            share(&|words| words[b]),
            share(&|words| words[a] & words[b]),
        );
        (both - first * second).abs()
            / (first * (1.0 - first) * second * (1.0 - second))
                .sqrt()
                .max(0.05)
    }
}
