//! The gradients of one table's entries and candidates, summed over a batch.

use super::bytes::{ByteLanes, ENTRIES, TILE_IMAGES, VECTORS};
use super::sites::{BatchSites, TableSite};
use super::soft_table::{SoftTable, TableGradient};
use super::tile::BATCH_TILES;
use super::wiring::CANDIDATES;
use crate::circuit::WIDEST_TABLE;
use fearless_simd::{i16x32, prelude::*};

/// Judging the candidates is most of the work, so it is done at one site in so many. A vote has one
/// site a step.
const SITES_A_JUDGEMENT: usize = 3;

/// The gradients of `table` at its `sites`, which read these `sources`. `turn` counts the steps in
/// which its wires may move, and is absent in the others.
#[inline(always)]
pub fn of_table<S: Simd>(
    simd: S,
    table: &SoftTable,
    sources: [&[ByteLanes]; BATCH_TILES],
    sites: &BatchSites,
    turn: Option<usize>,
) -> TableGradient {
    let mut candidates = None;
    if let Some(first) = turn.map(|turn| turn % SITES_A_JUDGEMENT)
        && first < sites[0].len()
    {
        candidates = Some(judge_candidates(simd, table, sources, sites, first));
    }
    TableGradient {
        entries: sum_by_entry(sites.iter().flatten()),
        candidates,
    }
}

/// For each candidate of each pin of `table`, the sum of the pin's gradient where that is 1, over
/// some of the `sites` from number `first` on.
#[inline(always)]
fn judge_candidates<S: Simd>(
    simd: S,
    table: &SoftTable,
    sources: [&[ByteLanes]; BATCH_TILES],
    sites: &BatchSites,
    first: usize,
) -> [[i32; CANDIDATES]; WIDEST_TABLE] {
    let slopes = table.slopes(simd);
    let mut candidates = [[0; CANDIDATES]; WIDEST_TABLE];
    for index in (first..sites[0].len()).step_by(SITES_A_JUDGEMENT) {
        let corner = sites[0][index].corner;
        for ((pin, slopes), losses) in table.pins.iter().zip(&slopes).zip(&mut candidates) {
            let mut passed = [ByteLanes::ZERO; BATCH_TILES];
            for (passed, sites) in passed.iter_mut().zip(sites) {
                for vector in 0..VECTORS {
                    passed.set_vector(vector, sites[index].pass(simd, slopes, vector));
                }
            }
            for (loss, &tap) in losses.iter_mut().zip(&pin.taps) {
                let mut sum = i16x32::splat(simd, 0);
                for (passed, source) in passed.iter().zip(sources) {
                    let signal = &source[corner + tap as usize];
                    for vector in 0..VECTORS {
                        let where_set = signal.vector(simd, vector) & passed.vector(simd, vector);
                        sum += where_set.pairwise_widening_add();
                    }
                }
                *loss += i32::from(sum.reduce_sum());
            }
        }
    }
    candidates
}

// The bytes of a batch add up in 16 bits.
const _: () = assert!(BATCH_TILES * TILE_IMAGES * i8::MAX as usize <= i16::MAX as usize);

/// For each entry, the sum of the gradients of the images that address it.
#[inline(always)]
fn sum_by_entry<'a>(sites: impl Iterator<Item = &'a TableSite>) -> [i32; ENTRIES] {
    // Many images address the same entry. With several sums they need not wait for each other.
    const APART: usize = 4;
    let mut sums = [[0; ENTRIES]; APART];
    for site in sites {
        let entries = site.entries.unsigned().as_chunks::<APART>().0;
        let gradients = site.gradient.0.as_chunks::<APART>().0;
        for (entries, gradients) in entries.iter().zip(gradients) {
            for (image, sums) in sums.iter_mut().enumerate() {
                sums[usize::from(entries[image]) % ENTRIES] += i32::from(gradients[image]);
            }
        }
    }
    let mut all = [0; ENTRIES];
    for sums in sums {
        for (all, sum) in all.iter_mut().zip(sums) {
            *all += sum;
        }
    }
    all
}
