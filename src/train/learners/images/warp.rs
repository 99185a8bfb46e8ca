//! Augmentation. All images of a tile get the same warp, so that a pixel is a few vector operations.

use crate::lanes::convolve::MapSize;
use crate::random::Random;
use crate::simd::dispatch;
use crate::train::engine::tables::ByteLanes;
use crate::train::recipe::{Augmentation, Augmentations};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::array;

/// At a strength of 1: the most that an image moves and that a part of it does, as shares of its
/// side; the radians that it turns; and the share by which it grows or shrinks.
const SHIFT: f32 = 0.02;
const DISTORTION: f32 = 0.018;
const ROTATION: f32 = 0.07;
const SCALE: f32 = 0.05;
/// In pixels. An image of one bit a pixel does not move by less than half of one.
const LEAST_SHIFT: f32 = 0.7;
/// Interpolation blurs, so this share of the tiles is only flipped.
const UNWARPED_SHARE: f64 = 0.25;
/// A distortion moves so many points along each side, and the rest follow smoothly.
const KNOTS: usize = 4;
/// Steps between two pixels that interpolation tells apart.
const STEPS: u16 = 16;

/// How training images are varied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variation {
    pub kinds: Augmentations,
    /// A factor on all amounts.
    pub strength: f32,
}

impl Variation {
    /// Whether its strength matters.
    pub fn has_amounts(&self) -> bool {
        self.kinds.0.iter().any(|kind| kind.has_amount())
    }
}

/// For each pixel of the result, where it comes from. Pairs are along x, and then along y.
pub struct Warp {
    size: MapSize,
    /// Applied to the way from the middle.
    matrix: [[f32; 2]; 2],
    /// What is then added, in pixels, at each knot.
    offsets: [[[f32; 2]; KNOTS]; KNOTS],
}

impl Warp {
    pub fn draw(variation: &Variation, size: MapSize, random: &mut Random) -> Self {
        let has = |kind| variation.kinds.0.contains(&kind);
        let flips = [Augmentation::HorizontalFlip, Augmentation::VerticalFlip];
        let signs = flips.map(|kind| {
            if has(kind) && random.random() {
                -1.0
            } else {
                1.0
            }
        });
        let is_warped = !random.random_bool(UNWARPED_SHARE);
        let mut amount = |kind, most: f32| match has(kind) && is_warped {
            true => variation.strength * most * random.random_range(-1.0..1.0),
            false => 0.0,
        };

        let sides = [size.width as f32, size.height as f32];
        let (sine, cosine) = amount(Augmentation::Rotation, ROTATION).sin_cos();
        let [across, down] = signs.map(|sign| sign * (1.0 + amount(Augmentation::Scale, SCALE)));
        let shift = sides.map(|side| amount(Augmentation::Shift, LEAST_SHIFT.max(SHIFT * side)));
        let mut offsets = [[shift; KNOTS]; KNOTS];
        for knot in offsets.as_flattened_mut() {
            for (offset, side) in knot.iter_mut().zip(sides) {
                *offset += side * amount(Augmentation::Distortion, DISTORTION);
            }
        }
        Self {
            size,
            matrix: [
                [across * cosine, -across * sine],
                [down * sine, down * cosine],
            ],
            offsets,
        }
    }

    /// Writes the warped `source` into `target`. Past its edge an image goes on as it ends.
    pub fn apply(&self, source: &[ByteLanes], target: &mut [ByteLanes]) {
        let MapSize {
            height,
            width,
            channels,
        } = self.size;
        let mut places = vec![[0.0; 2]; width];
        dispatch!(_ => for (y, row) in target.chunks_mut(width * channels).enumerate() {
            self.places_of_row(y, &mut places);
            for (pixel, &[from_x, from_y]) in row.chunks_mut(channels).zip(&places) {
                let (left, right_share) = between(from_x, width);
                let (top, lower_share) = between(from_y, height);
                let weights = [
                    (STEPS - right_share) * (STEPS - lower_share),
                    right_share * (STEPS - lower_share),
                    (STEPS - right_share) * lower_share,
                    right_share * lower_share,
                ];
                let upper = &source[(top * width + left) * channels..];
                let lower = &upper[width * channels..];
                for (colour, value) in pixel.iter_mut().enumerate() {
                    let beside = colour + channels;
                    let corners = [&upper[colour], &upper[beside], &lower[colour], &lower[beside]];
                    blend(corners, weights, value);
                }
            }
        });
    }

    #[inline(always)]
    fn places_of_row(&self, y: usize, places: &mut [[f32; 2]]) {
        let last = [self.size.width, self.size.height].map(|side| (side - 1) as f32);
        let to_knots = last.map(|last| (KNOTS - 1) as f32 / last);
        let at_knots: [[f32; 2]; KNOTS] = array::from_fn(|column| {
            interpolated(&self.offsets.map(|row| row[column]), y as f32 * to_knots[1])
        });
        for (x, place) in places.iter_mut().enumerate() {
            let from_middle = [x as f32 - last[0] / 2.0, y as f32 - last[1] / 2.0];
            let offset = interpolated(&at_knots, x as f32 * to_knots[0]);
            for (axis, place) in place.iter_mut().enumerate() {
                let [by_x, by_y] = self.matrix[axis];
                let turned = by_x * from_middle[0] + by_y * from_middle[1];
                *place = last[axis] / 2.0 + turned + offset[axis];
            }
        }
    }
}

/// The value at `place` on the lines through `knots`.
#[inline(always)]
fn interpolated(knots: &[[f32; 2]; KNOTS], place: f32) -> [f32; 2] {
    let before = (place as u32).min(KNOTS as u32 - 2);
    let share = place - before as f32;
    let [first, second] = [knots[before as usize], knots[before as usize + 1]];
    [0, 1].map(|axis| first[axis] + share * (second[axis] - first[axis]))
}

/// The pixel before `place` along a `side`, and the steps from that to `place`.
#[inline(always)]
fn between(place: f32, side: usize) -> (usize, u16) {
    let each = usize::from(STEPS);
    let steps = ((place * f32::from(STEPS) + 0.5) as u32 as usize).min((side - 1) * each);
    let before = (steps / each).min(side - 2);
    (before, (steps - before * each) as u16)
}

#[inline(always)]
fn blend(corners: [&ByteLanes; 4], weights: [u16; 4], result: &mut ByteLanes) {
    const WHOLE: u16 = STEPS * STEPS;
    if weights[0] == WHOLE {
        *result = *corners[0];
        return;
    }
    for (image, value) in result.unsigned_mut().iter_mut().enumerate() {
        let mut sum = WHOLE / 2;
        for (corner, weight) in corners.iter().zip(weights) {
            // The weights add up to 256, so nothing wraps; a check would keep this from vectorising.
            sum = sum.wrapping_add(u16::from(corner.unsigned()[image]).wrapping_mul(weight));
        }
        *value = (sum / WHOLE) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;
    use std::collections::BTreeSet;

    const SIZE: MapSize = MapSize {
        height: 5,
        width: 7,
        channels: 2,
    };

    /// What warps of these `kinds` make of an image whose values count up in threes.
    fn results(kinds: &str) -> BTreeSet<Vec<u8>> {
        let mut source = vec![ByteLanes::ZERO; SIZE.values()];
        for (value, lanes) in source.iter_mut().enumerate() {
            lanes.unsigned_mut().fill(3 * value as u8);
        }
        let variation = Variation {
            kinds: kinds.parse().unwrap(),
            strength: 4.0,
        };
        let mut random = random::stream(&[]);
        let mut target = source.clone();
        let result = |_| {
            Warp::draw(&variation, SIZE, &mut random).apply(&source, &mut target);
            target
                .iter()
                .map(|lanes| lanes.unsigned()[77] / 3)
                .collect()
        };
        (0..30).map(result).collect()
    }

    #[test]
    fn each_kind_is_off_unless_it_is_named_and_flips_are_exact() {
        let plain = Vec::from_iter(0..SIZE.values() as u8);
        assert_eq!(results("none"), BTreeSet::from([plain.clone()]));
        let rows = plain.chunks(SIZE.width * SIZE.channels);
        let upside_down = Vec::from_iter(rows.clone().rev()).concat();
        assert_eq!(
            results("vflip"),
            BTreeSet::from([plain.clone(), upside_down])
        );
        let mirrored =
            Vec::from_iter(rows.flat_map(|row| row.chunks(SIZE.channels).rev())).concat();
        assert_eq!(results("hflip"), BTreeSet::from([plain.clone(), mirrored]));
        for kind in ["shift", "rotation", "scale", "distortion"] {
            assert!(results(kind).len() > 10, "{kind}");
        }
    }
}
