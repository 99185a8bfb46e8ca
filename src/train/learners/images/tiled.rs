//! Images in tiles, as the engine takes them.

use crate::train::engine::tables::{ByteLanes, TILE_IMAGES};
use crate::train::tasks::labelled::Images;
use rayon::prelude::*;

pub struct PixelTile {
    /// A byte for each image, for each value of an image.
    pub pixels: Vec<ByteLanes>,
    pub classes: [usize; TILE_IMAGES],
}

impl PixelTile {
    pub fn blank(values: usize) -> Self {
        Self {
            pixels: vec![ByteLanes::ZERO; values],
            classes: [0; TILE_IMAGES],
        }
    }
}

pub struct TiledImages {
    /// The first images come again to fill the last.
    pub tiles: Vec<PixelTile>,
    pub count: usize,
}

impl TiledImages {
    /// These `rows` of `images`.
    pub fn new(images: &Images, rows: &[usize]) -> Self {
        let tile = |number: usize| {
            let mut tile = PixelTile::blank(images.image(0).len());
            for lane in 0..TILE_IMAGES {
                let row = rows[(number * TILE_IMAGES + lane) % rows.len()];
                tile.classes[lane] = images.marks.class(row);
                for (lanes, &value) in tile.pixels.iter_mut().zip(images.image(row)) {
                    lanes.unsigned_mut()[lane] = value;
                }
            }
            tile
        };
        let numbers = 0..rows.len().div_ceil(TILE_IMAGES);
        Self {
            tiles: numbers.into_par_iter().map(tile).collect(),
            count: rows.len(),
        }
    }
}
