//! A layer of tables: the way back through it, and a step for each.

use super::bytes::{ByteLanes, HardTable, VECTORS};
use super::gradient;
use super::shape::LayerShape;
use super::sites::BatchSites;
use super::soft_table::{FirstFunction, SoftTable, StepRates};
use super::tile::{BATCH_TILES, ImageTile};
use super::wiring::WireSources;
use crate::circuit::Table;
use crate::random;
use crate::simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Steps between two draws of a table's new candidates.
const REDRAW_STEPS: usize = 30;
/// Votes that one thread takes at a time.
const VOTES_A_JOB: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct TableLayer {
    pub shape: LayerShape,
    soft: Vec<SoftTable>,
}

impl TableLayer {
    /// Random tables of `width` pins.
    pub fn new(shape: LayerShape, width: usize, sources: &dyn WireSources, seed: u64) -> Self {
        let first = match shape.sliding {
            Some(sliding) if sliding.pool > 1 => FirstFunction::Seldom,
            Some(_) => FirstFunction::Wire,
            None => FirstFunction::Balanced,
        };
        let mut random = random::stream(&[seed]);
        let table = |_| SoftTable::new(width, first, sources, &mut random);
        Self {
            shape,
            soft: (0..shape.tables).map(table).collect(),
        }
    }

    pub(super) fn hard(&self) -> Vec<HardTable> {
        let mut hard = Vec::with_capacity(self.soft.len());
        dispatch!(simd => for table in &self.soft {
            hard.push(table.hard(simd));
        });
        hard
    }

    /// Its tables. They read signals of the source, and not nodes.
    pub fn tables(&self) -> impl Iterator<Item = Table> {
        self.soft.iter().map(|table| Table {
            reads: table.pins.iter().map(|pin| pin.tap()).collect(),
            truth: table.truth(),
        })
    }

    /// For each signal of the source, how much the pins that read it matter.
    pub fn importance(&self) -> Vec<f32> {
        let mut importance = vec![0.0; self.shape.source.signals()];
        for pin in self.soft.iter().flat_map(|table| &table.pins) {
            importance[pin.tap() as usize] += pin.importance();
        }
        importance
    }

    /// Takes every pin off the signals for which `substitute` has another.
    pub fn give_up(&mut self, substitute: impl Fn(u32) -> Option<u32>) {
        for pin in self.soft.iter_mut().flat_map(|table| &mut table.pins) {
            pin.give_up(&substitute);
        }
    }

    /// Adds the gradient of this layer, which is number `layer`, to that of its source in `tile`.
    pub(super) fn pass_back(&self, layer: usize, tile: &mut ImageTile) {
        let mut of_source = std::mem::take(&mut tile.gradients[layer]);
        of_source.clear();
        of_source.resize(self.shape.source.signals(), ByteLanes::ZERO);
        let mut sites = Vec::new();
        dispatch!(simd => for (number, table) in self.soft.iter().enumerate() {
            let hard = table.hard(simd);
            let slopes = table.slopes(simd);
            sites.clear();
            self.shape.add_sites(simd, &hard, (layer, number), tile, &mut sites);
            for site in &sites {
                for (pin, slopes) in table.pins.iter().zip(&slopes) {
                    let sum = &mut of_source[site.corner + pin.tap() as usize];
                    for vector in 0..VECTORS {
                        let passed = site.pass(simd, slopes, vector);
                        sum.set_vector(vector, sum.vector(simd, vector).saturating_add(passed));
                    }
                }
            }
        });
        tile.gradients[layer] = of_source;
    }

    /// A step for each table of this layer, which is number `layer`. The tiles have their signals
    /// and gradients.
    pub fn learn(
        &mut self,
        layer: usize,
        batch: &[ImageTile; BATCH_TILES],
        rates: StepRates,
        sources: &dyn WireSources,
        seed: u64,
    ) {
        let shape = self.shape;
        let job_tables = match shape.sliding {
            Some(_) => 1,
            None => VOTES_A_JOB,
        };
        let jobs = self.soft.par_chunks_mut(job_tables).enumerate();
        let sources_of_tiles = batch.each_ref().map(|tile| &tile.signals[layer][..]);
        jobs.for_each_init(BatchSites::default, |sites, (job, tables)| {
            let mut random = random::stream(&[seed, layer as u64, rates.step as u64, job as u64]);
            for (number, table) in (job * job_tables..).zip(tables) {
                let turn = rates.step + number;
                dispatch!(simd => {
                    let hard = table.hard(simd);
                    for (tile, sites) in batch.iter().zip(sites.iter_mut()) {
                        sites.clear();
                        shape.add_sites(simd, &hard, (layer, number), tile, sites);
                    }
                    let wiring_turn = (rates.wiring > 0.0).then_some(turn);
                    let gradient = gradient::of_table(simd, table, sources_of_tiles, sites, wiring_turn);
                    table.learn(simd, &gradient, rates);
                });
                if turn.is_multiple_of(REDRAW_STEPS) {
                    table.redraw(sources, &mut random);
                }
            }
        });
    }
}
