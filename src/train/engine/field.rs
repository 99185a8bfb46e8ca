//! Planes of real values, and fetching a tile's neighbours from them.

use super::tile::{TILE, Tile};
use crate::circuit::WINDOW;
use crate::train::stimulus::Neighbours;
use fearless_simd::prelude::*;

/// Planes of whole tiles, with a spare tile at each end for loads that reach past a masked edge.
pub struct SoftPlanes {
    values: Vec<f32>,
    tiles: usize,
}

/// The parts of every plane that one job writes: `[tile][plane]`.
pub type Columns<'a> = Vec<Vec<&'a mut [f32; TILE]>>;

impl SoftPlanes {
    pub fn new(planes: usize, tiles: usize) -> Self {
        Self {
            values: vec![0.0; (planes * tiles + 2) * TILE],
            tiles,
        }
    }

    #[inline(always)]
    pub fn tile(&self, plane: usize, tile: usize, offset: isize) -> Tile {
        let at = ((1 + plane * self.tiles + tile) * TILE).wrapping_add_signed(offset);
        let mut result = Tile::default();
        result.0.copy_from_slice(&self.values[at..at + TILE]);
        result
    }

    pub fn columns(&mut self) -> Columns<'_> {
        let all = self.values.as_chunks_mut().0;
        let inner = all.len() - 2;
        let mut columns: Columns = (0..self.tiles)
            .map(|_| Vec::with_capacity(inner / self.tiles))
            .collect();
        for plane in all[1..=inner].chunks_mut(self.tiles) {
            columns
                .iter_mut()
                .zip(plane)
                .for_each(|(column, tile)| column.push(tile));
        }
        columns
    }
}

/// For each tile and window position, the masked loads that fetch it.
pub struct Gather(Vec<[Vec<(isize, Tile)>; WINDOW]>);

impl Gather {
    pub fn new(neighbours: &Neighbours, tiles: usize) -> Self {
        let loads = |tile: usize, position: usize| {
            let loads = neighbours[position]
                .iter()
                .map(|shift| (shift.offset, Tile::of_bits(&shift.mask, tile)));
            loads.filter(|(_, mask)| mask.0.contains(&1.0)).collect()
        };
        Self(
            (0..tiles)
                .map(|tile| std::array::from_fn(|position| loads(tile, position)))
                .collect(),
        )
    }

    #[inline(always)]
    pub fn fetch<S: Simd>(
        &self,
        simd: S,
        field: &SoftPlanes,
        plane: usize,
        tile: usize,
        position: usize,
    ) -> Tile {
        let mut sum = Tile::default();
        for (offset, mask) in &self.0[tile][position] {
            let ([low, high], values, mask) = (
                sum.load(simd),
                field.tile(plane, tile, *offset).load(simd),
                mask.load(simd),
            );
            sum.store([
                values[0].mul_add(mask[0], low),
                values[1].mul_add(mask[1], high),
            ]);
        }
        sum
    }
}
