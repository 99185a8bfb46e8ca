//! Applying a table at each of its places, with pooling, and sharing out the gradient among those.

use super::bytes::{Address, ByteLanes, HardTable, PinSlopes, VECTORS};
use super::shape::{LayerShape, PaddedMap};
use super::tile::{BATCH_TILES, ImageTile};
use crate::simd::dispatch;
use fearless_simd::{i8x64, prelude::*};

/// Where several sites of a pool are 1, no single one decides. Each gets the gradient less so many
/// bits.
const CROWDED_SHIFT: u32 = 2;

/// One place where a table was applied, on a tile.
pub struct TableSite {
    /// Where its window starts in the source.
    pub corner: usize,
    pub entries: ByteLanes,
    signal: ByteLanes,
    pub gradient: ByteLanes,
}

/// The sites of one table, on each tile of a batch.
pub type BatchSites = [Vec<TableSite>; BATCH_TILES];

impl TableSite {
    /// The gradient of the pin that has these `slopes`.
    #[inline(always)]
    pub fn pass<S: Simd>(&self, simd: S, slopes: &PinSlopes, vector: usize) -> i8x64<S> {
        let entries = self.entries.vector(simd, vector);
        slopes.pass(simd, entries, self.gradient.vector(simd, vector))
    }
    /// The site of `table` at `corner`.
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        table: &HardTable,
        source: &[ByteLanes],
        corner: usize,
        gradient: ByteLanes,
    ) -> Self {
        let operands = table.operands(&source[corner..]);
        let mut entries = ByteLanes::ZERO;
        let mut signal = ByteLanes::ZERO;
        for vector in 0..VECTORS {
            let address = Address::of(simd, operands, vector);
            entries.set_vector(vector, address.entry() & table.last_entry);
            signal.set_vector(vector, table.look_up(simd, address));
        }
        Self {
            corner,
            entries,
            signal,
            gradient,
        }
    }
}

impl LayerShape {
    /// Writes the signals of a convolution into `target`, which is laid out as `output`.
    pub(super) fn convolve(
        self,
        tables: &[HardTable],
        source: &[ByteLanes],
        output: PaddedMap,
        target: &mut [ByteLanes],
    ) {
        let pools = Pools::new(self, output);
        dispatch!(simd => for (table, plane) in tables.iter().zip(target.chunks_mut(output.plane())) {
            for pool in &pools.all {
                let mut any = [i8x64::splat(simd, 0); VECTORS];
                for offset in &pools.sites {
                    let operands = table.operands(&source[pool.corner + offset..]);
                    for (vector, any) in any.iter_mut().enumerate() {
                        *any |= table.look_up(simd, Address::of(simd, operands, vector));
                    }
                }
                for (vector, any) in any.into_iter().enumerate() {
                    plane[pool.output].set_vector(vector, any);
                }
            }
        });
    }

    /// Appends the sites of `table`, which has this place among the layers and in its own.
    #[inline(always)]
    pub(super) fn add_sites<S: Simd>(
        self,
        simd: S,
        table: &HardTable,
        (layer, number): (usize, usize),
        tile: &ImageTile,
        sites: &mut Vec<TableSite>,
    ) {
        let source = &tile.signals[layer];
        let above = &tile.gradients[layer + 1];
        if self.sliding.is_none() {
            let class = number / (self.tables / above.len());
            sites.push(TableSite::new(simd, table, source, 0, above[class]));
            return;
        }
        let output = tile.maps[layer + 1];
        let above = &above[number * output.plane()..];
        let pools = Pools::new(self, output);
        for pool in &pools.all {
            let first = sites.len();
            let mut ones = [i8x64::splat(simd, 0); VECTORS];
            for offset in &pools.sites {
                let corner = pool.corner + offset;
                let site = TableSite::new(simd, table, source, corner, ByteLanes::ZERO);
                for (vector, ones) in ones.iter_mut().enumerate() {
                    *ones = ones.saturating_sub(site.signal.vector(simd, vector));
                }
                sites.push(site);
            }
            for site in &mut sites[first..] {
                for (vector, &ones) in ones.iter().enumerate() {
                    let signal = site.signal.vector(simd, vector);
                    let gradient = above[pool.output].vector(simd, vector);
                    let decides = (ones + signal).simd_eq(0);
                    let rounded = gradient.saturating_add(1 << (CROWDED_SHIFT - 1));
                    let crowded = signal & (rounded >> CROWDED_SHIFT);
                    site.gradient
                        .set_vector(vector, decides.select(gradient, crowded));
                }
            }
        }
    }
}

/// Where a convolution reads and writes, for one of its tables.
struct Pools {
    all: Vec<PoolPlace>,
    /// The windows of a pool, counted from its first.
    sites: Vec<usize>,
}

struct PoolPlace {
    /// Where its first window starts in the source.
    corner: usize,
    /// Its signal in a plane of the output.
    output: usize,
}

impl Pools {
    fn new(shape: LayerShape, output: PaddedMap) -> Self {
        let sliding = shape.sliding.expect("votes have no pools");
        let line = shape.source.line();
        let mut sites = Vec::new();
        for y in sliding.sites() {
            sites.extend(sliding.sites().map(|x| y * line + x));
        }
        let mut all = Vec::with_capacity(output.plane());
        for y in 0..output.size.height {
            for x in 0..output.size.width {
                all.push(PoolPlace {
                    corner: sliding.block() * (y * line + x),
                    output: (y + output.margin) * output.line() + x + output.margin,
                });
            }
        }
        Self { all, sites }
    }
}
