//! Choosing a batch from the images that the network still gets wrong.
//!
//! Running a network takes a small part of the time that its gradient does, and most images soon have
//! almost no gradient. So a step runs several times the images that it needs. It draws its batch
//! from them in proportion to their gradients, and gives those all the same length, which leaves
//! their sum as it was (Katharopoulos and Fleuret, "Not all samples are created equal", 2018).

use super::tiled::PixelTile;
use crate::simd::dispatch;
use crate::train::engine::tables::{ByteLanes, FULL_GRADIENT, TILE_IMAGES};
use crate::train::maths::exp;
use fearless_simd::{f32x16, prelude::*};

/// A number for each image of a tile.
type PerImage = [f32; TILE_IMAGES];

/// A tile that the network has been run on.
pub struct ScreenedTile {
    pub tile: PixelTile,
    /// For each class, its share of the odds of all but each image's own class.
    rivals: Vec<PerImage>,
    /// The length of each image's gradient.
    weights: PerImage,
    /// The sum of the probabilities of wrong classes.
    pub error: f32,
    /// The images whose own class does not lead.
    pub wrong: usize,
}

/// One image of those that were screened.
#[derive(Clone, Copy)]
pub struct Pick {
    tile: usize,
    lane: usize,
}

impl ScreenedTile {
    pub fn blank(values: usize, classes: usize) -> Self {
        Self {
            tile: PixelTile::blank(values),
            rivals: vec![[0.0; TILE_IMAGES]; classes],
            weights: [0.0; TILE_IMAGES],
            error: 0.0,
            wrong: 0,
        }
    }

    /// Takes the gradient of the loss at these `scores`. An image counts by the weight of its class.
    pub fn judge(
        &mut self,
        scores: &[[u16; TILE_IMAGES]],
        temperature: f32,
        class_weights: &[f32],
    ) {
        let classes = &self.tile.classes;
        let own_scores: [u16; TILE_IMAGES] =
            std::array::from_fn(|lane| scores[classes[lane]][lane]);
        let mut rivals_reached = [0_u16; TILE_IMAGES];
        for scores in scores {
            for lane in 0..TILE_IMAGES {
                rivals_reached[lane] += u16::from(scores[lane] >= own_scores[lane]);
            }
        }
        // An image's own class always reaches its score.
        self.wrong = rivals_reached
            .iter()
            .filter(|&&classes| classes > 1)
            .count();

        // Odds are counted against the image's own class.
        let mut odds_against = [0.0; TILE_IMAGES];
        dispatch!(simd => for (odds, scores) in self.rivals.iter_mut().zip(scores) {
            for lane in 0..TILE_IMAGES {
                odds[lane] = (f32::from(scores[lane]) - f32::from(own_scores[lane])) / temperature;
            }
            for odds in odds.as_chunks_mut().0 {
                exp(simd, f32x16::load_array_ref(simd, odds)).store_array(odds);
            }
        });
        for (lane, &class) in classes.iter().enumerate() {
            self.rivals[class][lane] = 0.0;
        }
        for odds in &self.rivals {
            for (all, odds) in odds_against.iter_mut().zip(odds) {
                *all += odds;
            }
        }
        for odds in &mut self.rivals {
            for (odds, all) in odds.iter_mut().zip(odds_against) {
                *odds /= all;
            }
        }

        self.error = 0.0;
        for (lane, weight) in self.weights.iter_mut().enumerate() {
            let right = 1.0 / (1.0 + odds_against[lane]);
            let wrong = odds_against[lane] * right;
            // Plain cross-entropy would spend tables on hopeless images. The fourth root makes it the
            // generalised one (Zhang and Sabuncu, 2018).
            *weight = class_weights[classes[lane]] * wrong * right.sqrt().sqrt();
            self.error += wrong;
        }
    }
}

/// So many images of `screened`, at even steps along the sum of their weights. `phase` is from 0 to
/// 1.
pub fn pick(screened: &[ScreenedTile], count: usize, phase: f64) -> Vec<Pick> {
    let weights = screened.iter().flat_map(|tile| tile.weights.map(f64::from));
    let step = weights.clone().sum::<f64>() / count as f64;
    let mut picks = Vec::with_capacity(count);
    let mut sum = 0.0;
    for (index, weight) in weights.enumerate() {
        sum += weight;
        let is_last = index + 1 == screened.len() * TILE_IMAGES;
        while picks.len() < count && (is_last || (picks.len() as f64 + phase) * step < sum) {
            picks.push(Pick {
                tile: index / TILE_IMAGES,
                lane: index % TILE_IMAGES,
            });
        }
    }
    picks
}

/// Copies a tile's worth of `picks` into `pixels`, and writes the `gradients` of their scores.
pub fn gather(
    screened: &[ScreenedTile],
    picks: &[Pick],
    pixels: &mut [ByteLanes],
    gradients: &mut [ByteLanes],
) {
    // So many values of every screened tile stay in the cache.
    const STRETCH: usize = 16;
    for (stretch, pixels) in pixels.chunks_mut(STRETCH).enumerate() {
        for (lane, pick) in picks.iter().enumerate().take(TILE_IMAGES) {
            let source = &screened[pick.tile].tile.pixels[stretch * STRETCH..];
            for (target, source) in pixels.iter_mut().zip(source) {
                target.0[lane] = source.0[pick.lane % TILE_IMAGES];
            }
        }
    }
    for (lane, pick) in picks.iter().enumerate() {
        let source = &screened[pick.tile];
        for (gradient, shares) in gradients.iter_mut().zip(&source.rivals) {
            gradient.0[lane] = (shares[pick.lane] * f32::from(FULL_GRADIENT) + 0.5) as i8;
        }
        gradients[source.tile.classes[pick.lane]].0[lane] = -FULL_GRADIENT;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_images_fill_the_batch_and_pull_their_own_class_up() {
        let mut tile = ScreenedTile::blank(1, 3);
        let mut scores = [[20; TILE_IMAGES], [0; TILE_IMAGES], [0; TILE_IMAGES]];
        scores[2][5] = 22;
        tile.tile.pixels[0].0[5] = 9;
        tile.judge(&scores, 1.0, &[1.0; 3]);
        let screened = [tile];
        let picks = pick(&screened, TILE_IMAGES, 0.5);
        let mut pixels = [ByteLanes::ZERO];
        let mut gradients = [ByteLanes::ZERO; 3];
        gather(&screened, &picks, &mut pixels, &mut gradients);
        assert_eq!(pixels[0].0, [9; TILE_IMAGES]);
        assert_eq!(gradients.map(|class| class.0[0]), [-127, 0, 127]);
    }
}
