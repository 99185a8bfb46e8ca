//! The images that are learned when none are given: outlines of shapes, in noise.

use super::labels::Unsettled;
use crate::error::Result;
use crate::formats::dataset::Rows;
use crate::random::{self, Random};
use rand::RngExt;

const IMAGES: usize = 1500;
const SIDE: usize = 16;
const SHAPES: [&str; 3] = ["cross", "ring", "square"];
/// How far a shape's middle lies from the image's, and its outline from its middle.
const MOST_OFFSET: f64 = 1.5;
const RADII: std::ops::Range<f64> = 3.5..6.0;
/// The levels of an outline, and those added to every pixel.
const INK: f64 = 200.0;
const NOISE: f64 = 55.0;

pub fn draw() -> Result<Unsettled> {
    let mut random = random::stream(&[]);
    let labels: Vec<&str> = SHAPES.into_iter().cycle().take(IMAGES).collect();
    let mut pixels = Vec::new();
    for shape in &labels {
        pixels.extend(draw_one(shape, &mut random));
    }
    let rows = Rows::from_samples(&[SIDE, SIDE], pixels)?;
    Ok(Unsettled {
        note: Some("no data was given, so these are drawn shapes".into()),
        ..Unsettled::new(rows, Some(Rows::from_labels(labels)?))
    })
}

fn draw_one(shape: &str, random: &mut Random) -> Vec<f64> {
    let middle = (SIDE - 1) as f64 / 2.0;
    let centre_x = middle + random.random_range(-MOST_OFFSET..MOST_OFFSET);
    let centre_y = middle + random.random_range(-MOST_OFFSET..MOST_OFFSET);
    let radius = random.random_range(RADII);
    let pixel = |index: usize| {
        let across = ((index % SIDE) as f64 - centre_x).abs();
        let down = ((index / SIDE) as f64 - centre_y).abs();
        let from_outline = match shape {
            "cross" => across.min(down).max(across.max(down) - radius),
            "ring" => (across.hypot(down) - radius).abs(),
            _ => (across.max(down) - radius).abs(),
        };
        let ink = INK * (1.25 - from_outline).clamp(0.0, 1.0);
        (ink + random.random_range(0.0..NOISE)).round()
    };
    (0..SIDE * SIDE).map(pixel).collect()
}
