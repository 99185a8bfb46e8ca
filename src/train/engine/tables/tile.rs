//! The signals and gradients of some images, through all layers.

use super::bytes::{Address, ByteLanes, HardTable, TILE_IMAGES, VECTORS};
use super::layer::TableLayer;
use super::shape::{LayerShape, PaddedMap};
use crate::simd::dispatch;
use fearless_simd::{i8x64, prelude::*};

/// Tiles in the batch of one step.
pub const BATCH_TILES: usize = 2;

/// The layers as they run.
pub struct HardLayers {
    layers: Vec<(LayerShape, Vec<HardTable>)>,
}

impl HardLayers {
    pub fn of(layers: &[TableLayer]) -> Self {
        let hardened = layers.iter().map(|layer| (layer.shape, layer.hard()));
        Self {
            layers: hardened.collect(),
        }
    }

    /// The taps of the first layer's pins.
    pub fn first_taps(&self) -> impl Iterator<Item = u32> {
        let (_, tables) = &self.layers[0];
        tables.iter().flat_map(|table| table.taps)
    }
}

pub struct ImageTile {
    /// How the source of each layer is laid out.
    pub(super) maps: Vec<PaddedMap>,
    /// The source of each layer.
    pub(super) signals: Vec<Vec<ByteLanes>>,
    /// The same for their gradients, but for the first; and last those of the scores.
    pub(super) gradients: Vec<Vec<ByteLanes>>,
    /// The votes that each class has in each image.
    scores: Vec<[u16; TILE_IMAGES]>,
}

impl ImageTile {
    pub fn new(shapes: &[LayerShape], classes: usize) -> Self {
        let maps: Vec<PaddedMap> = shapes.iter().map(|shape| shape.source).collect();
        let zeros = |map: &PaddedMap| vec![ByteLanes::ZERO; map.signals()];
        let mut gradients = vec![Vec::new(); shapes.len()];
        gradients.push(vec![ByteLanes::ZERO; classes]);
        Self {
            signals: maps.iter().map(zeros).collect(),
            maps,
            gradients,
            scores: vec![[0; TILE_IMAGES]; classes],
        }
    }

    /// The source of the first layer, for the caller to fill.
    pub fn inputs(&mut self) -> &mut [ByteLanes] {
        &mut self.signals[0]
    }

    /// Computes every layer's signals, and the scores.
    pub fn run(&mut self, network: &HardLayers) {
        self.run_convolutions(network);
        let last = self.signals.len() - 1;
        let (_, votes) = &network.layers[last];
        count_votes(votes, &self.signals[last], &mut self.scores);
    }

    /// Computes the signals that the votes read.
    pub fn run_convolutions(&mut self, network: &HardLayers) {
        for (layer, &output) in self.maps[1..].iter().enumerate() {
            let (shape, tables) = &network.layers[layer];
            let (sources, targets) = self.signals.split_at_mut(layer + 1);
            shape.convolve(tables, &sources[layer], output, &mut targets[0]);
        }
    }

    /// For each class, its votes in each image.
    pub fn scores(&self) -> &[[u16; TILE_IMAGES]] {
        &self.scores
    }

    /// For each class, the gradient of its score, for the caller to fill.
    pub fn score_gradients(&mut self) -> &mut [ByteLanes] {
        let layers = self.maps.len();
        &mut self.gradients[layers]
    }

    /// Computes every layer's gradients from those of the scores.
    pub fn pass_back(&mut self, layers: &[TableLayer]) {
        for (number, layer) in layers.iter().enumerate().skip(1).rev() {
            layer.pass_back(number, self);
        }
    }
}

/// Each class has an equal run of the `votes`.
fn count_votes(votes: &[HardTable], source: &[ByteLanes], scores: &mut [[u16; TILE_IMAGES]]) {
    let of_each_class = votes.chunks(votes.len() / scores.len());
    dispatch!(simd => for (votes, score) in of_each_class.zip(scores) {
        score.fill(0);
        // So many add up in a byte.
        for votes in votes.chunks(u8::MAX.into()) {
            let mut counts = [i8x64::splat(simd, 0); VECTORS];
            for vote in votes {
                let operands = vote.operands(source);
                for (vector, count) in counts.iter_mut().enumerate() {
                    *count -= vote.look_up(simd, Address::of(simd, operands, vector));
                }
            }
            let mut bytes = ByteLanes::ZERO;
            for (vector, count) in counts.into_iter().enumerate() {
                bytes.set_vector(vector, count);
            }
            for (score, &count) in score.iter_mut().zip(bytes.unsigned()) {
                *score += u16::from(count);
            }
        }
    });
}
