//! Drawing wires that know which pixels are near each other.

use super::levels::Levels;
use crate::random::Random;
use crate::train::engine::tables::{LayerShape, Spot, WireSources};
use rand::RngExt;

/// The share of candidates that lie near a pin, and of those the share in its own channel.
const NEAR_SHARE: f64 = 0.85;
const SAME_CHANNEL_SHARE: f64 = 0.3;
/// How far they lie: a share of the map's side, and some cells more.
const SPREAD_SHARE: f32 = 0.07;
const LEAST_SPREAD: f32 = 0.3;
/// Draws of a signal that may be read, before a free one stands in.
const TRIES: usize = 4;

/// The source of one layer.
pub struct Nearby<'a> {
    pub shape: LayerShape,
    /// What the signals are, if they are the first layer's; and which of them may still be read.
    pub levels: Option<(&'a Levels, &'a [bool])>,
}

/// The rows and columns that a table of this `shape` sees.
fn extent(shape: LayerShape) -> (usize, usize) {
    let size = shape.source.size;
    match shape.sliding {
        Some(sliding) => (sliding.window, sliding.window),
        None => (size.height, size.width),
    }
}

/// Every signal that such a table could read.
pub fn taps(shape: LayerShape) -> impl Iterator<Item = usize> {
    let (height, width) = extent(shape);
    (0..shape.source.signals()).filter(move |&signal| {
        let spot = shape.source.spot(signal);
        spot.y < height && spot.x < width
    })
}

impl Nearby<'_> {
    fn any(&self, near: Option<u32>, random: &mut Random) -> Spot {
        let map = self.shape.source;
        let (height, width) = extent(self.shape);
        let mut spot = Spot {
            channel: random.random_range(0..map.size.channels),
            y: random.random_range(0..height),
            x: random.random_range(0..width),
        };
        // All of a window is near.
        if let Some(near) = near
            && self.shape.sliding.is_none()
            && random.random_bool(NEAR_SHARE)
        {
            let near = map.spot(near as usize);
            spot.y = close_to(near.y, height, random);
            spot.x = close_to(near.x, width, random);
            if random.random_bool(SAME_CHANNEL_SHARE) {
                spot.channel = near.channel;
            }
        }
        spot
    }
}

/// A place along a `side`, in a bell curve around `middle`.
fn close_to(middle: usize, side: usize, random: &mut Random) -> usize {
    let spread = SPREAD_SHARE * side as f32 + LEAST_SPREAD;
    let bell: f32 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
    ((middle as f32 + spread * bell + 0.5) as usize).min(side - 1)
}

impl WireSources for Nearby<'_> {
    fn draw(&self, near: Option<u32>, random: &mut Random) -> u32 {
        let map = self.shape.source;
        let mut spot = self.any(near, random);
        let Some((levels, is_allowed)) = self.levels else {
            return map.index(spot) as u32;
        };
        let (height, width) = extent(self.shape);
        for _ in 0..TRIES {
            if is_allowed[map.index(spot)] && levels.fits(spot, height, width) {
                return map.index(spot) as u32;
            }
            spot = self.any(near, random);
        }
        spot.channel = levels.free_channel(spot.channel);
        map.index(spot) as u32
    }
}
