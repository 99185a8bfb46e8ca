//! What the first tables read of a pixel: its highest digit for nothing, or a comparison that takes
//! one table.

use crate::circuit::{Lit, Table, Truth};
use crate::lanes::convolve::MapSize;
use crate::simd::dispatch;
use crate::train::engine::tables::{ByteLanes, PaddedMap, Spot};
use crate::train::tasks::labelled::ImageTask;

/// Thresholds that are fitted to the pixels.
const THRESHOLDS: usize = 4;
/// The pixels that they are fitted to, at most.
const COUNTED_PIXELS: usize = 1 << 22;
/// The neighbours that a pixel is compared with, as rows down and columns to the right.
const NEIGHBOURS: [(isize, isize); 4] = [(0, 1), (0, -1), (1, 0), (-1, 0)];

/// A bit that says something of one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Level {
    /// Its highest digit.
    HighestDigit,
    /// Whether it is at least this. Only as many digits count as a table has inputs.
    AtLeast(u8),
    /// Whether it is above this neighbour. Half as many digits of each count.
    Above(isize, isize),
}

/// The levels of every pixel, as the channels of a map: those of the first colour, and so on.
#[derive(Debug)]
pub struct Levels {
    /// The highest digit comes first.
    list: Vec<Level>,
    image: MapSize,
    digits: usize,
    /// The inputs of a table.
    width: usize,
}

/// Where a signal's value comes from in a tile of pixels.
#[derive(Clone, Copy)]
pub struct LevelSource {
    pub signal: usize,
    level: Level,
    pixel: usize,
    /// The neighbour that it is compared with, unless that is outside.
    neighbour: Option<usize>,
}

impl Levels {
    /// Those for the images of `task`, and tables of `width` inputs.
    pub fn new(task: &ImageTask, width: usize) -> Self {
        let digits = task.field.digits;
        let mut list = vec![Level::HighestDigit];
        if digits > 1 {
            let pixels = &task.training.pixels;
            let counted = &pixels[..pixels.len().min(COUNTED_PIXELS)];
            list.extend(thresholds(counted, digits, width).map(Level::AtLeast));
            list.extend(NEIGHBOURS.map(|(dy, dx)| Level::Above(dy, dx)));
        }
        Self {
            list,
            image: task.size,
            digits,
            width,
        }
    }

    /// The size of their map.
    pub fn size(&self) -> MapSize {
        MapSize {
            channels: self.image.channels * self.list.len(),
            ..self.image
        }
    }

    /// The bits of a pixel, over all its colours.
    pub fn pixel_bits(&self) -> usize {
        self.image.channels * self.digits
    }

    /// Those of them that some level reads.
    pub fn bits_read(&self) -> usize {
        self.image.channels * self.digits.min(self.width)
    }

    fn level(&self, channel: usize) -> Level {
        self.list[channel % self.list.len()]
    }

    /// Whether a signal of `channel` takes a table.
    pub fn is_costly(&self, channel: usize) -> bool {
        self.level(channel) != Level::HighestDigit
    }

    /// The channel of the same colour's highest digit.
    pub fn free_channel(&self, channel: usize) -> usize {
        channel - channel % self.list.len()
    }

    /// Whether all that `spot` depends on lies within so many rows and columns.
    pub fn fits(&self, spot: Spot, height: usize, width: usize) -> bool {
        let is_within = |other: Spot| other.y < height && other.x < width;
        match self.level(spot.channel) {
            Level::Above(dy, dx) => is_within(moved(spot, dy, dx)),
            _ => true,
        }
    }

    /// The source of each of the `wanted` signals of `map` that lies in the image. Those in the
    /// margin are 0.
    pub fn sources(&self, map: PaddedMap, wanted: impl Iterator<Item = usize>) -> Vec<LevelSource> {
        let image = self.image;
        let pixel_at = |spot: Spot| {
            let y = spot
                .y
                .checked_sub(map.margin)
                .filter(|&y| y < image.height)?;
            let x = spot
                .x
                .checked_sub(map.margin)
                .filter(|&x| x < image.width)?;
            Some((y * image.width + x) * image.channels + spot.channel / self.list.len())
        };
        let source = |signal: usize| {
            let spot = map.spot(signal);
            let level = self.level(spot.channel);
            let neighbour = match level {
                Level::Above(dy, dx) => pixel_at(moved(spot, dy, dx)),
                _ => None,
            };
            Some(LevelSource {
                signal,
                level,
                pixel: pixel_at(spot)?,
                neighbour,
            })
        };
        wanted.filter_map(source).collect()
    }

    /// Writes the `signals` that have these `sources`, for a tile of `pixels`.
    pub fn fill(&self, sources: &[LevelSource], pixels: &[ByteLanes], signals: &mut [ByteLanes]) {
        let compared = u8::MAX << self.unread_digits(self.width / 2);
        let half = 1 << (self.digits - 1);
        dispatch!(_ => for source in sources {
            let own = pixels[source.pixel].unsigned();
            let lanes = signals[source.signal].0.iter_mut().zip(own);
            match source.level {
                Level::HighestDigit => for (signal, &pixel) in lanes {
                    *signal = -i8::from(pixel >= half);
                },
                Level::AtLeast(threshold) => for (signal, &pixel) in lanes {
                    *signal = -i8::from(pixel >= threshold);
                },
                Level::Above(..) => {
                    let other = source.neighbour.map_or(&ByteLanes::ZERO, |at| &pixels[at]);
                    for ((signal, &pixel), &other) in lanes.zip(other.unsigned()) {
                        *signal = -i8::from(pixel & compared > other & compared);
                    }
                }
            }
        });
    }

    /// The low digits that are left out if a table reads so many of a pixel.
    fn unread_digits(&self, read: usize) -> usize {
        self.digits.saturating_sub(read)
    }

    /// The table for the signal at `spot`. `input` gives a bit of a pixel, whose channels are the
    /// digits of each colour.
    pub fn table(&self, spot: Spot, input: impl Fn(Spot) -> Lit) -> Table {
        let colour = spot.channel / self.list.len();
        let digits_of = |pixel: Spot, places: std::ops::Range<usize>| {
            let channels = places.map(|place| colour * self.digits + place);
            Vec::from_iter(channels.map(|channel| input(Spot { channel, ..pixel }).node() as u32))
        };
        let (reads, truth) = match self.level(spot.channel) {
            Level::HighestDigit => (
                digits_of(spot, self.digits - 1..self.digits),
                Truth::variable(0),
            ),
            Level::AtLeast(threshold) => {
                let unread = self.unread_digits(self.width);
                let reads = digits_of(spot, unread..self.digits);
                let truth = Truth::from_rows(reads.len(), |row| row << unread >= threshold.into());
                (reads, truth)
            }
            Level::Above(dy, dx) => {
                let places = self.unread_digits(self.width / 2)..self.digits;
                let each = places.len();
                let mut reads = digits_of(spot, places.clone());
                reads.extend(digits_of(moved(spot, dy, dx), places));
                (
                    reads,
                    Truth::from_rows(2 * each, |row| row % (1 << each) > row >> each),
                )
            }
        };
        Table {
            reads: reads.into_iter().collect(),
            truth,
        }
    }
}

/// A place before the first row or column wraps round, to far past the last.
fn moved(spot: Spot, dy: isize, dx: isize) -> Spot {
    Spot {
        y: spot.y.wrapping_add_signed(dy),
        x: spot.x.wrapping_add_signed(dx),
        ..spot
    }
}

/// Quantiles of `pixels`, on their highest `width` digits. A value counts by the root of how often it
/// occurs, so that a background does not take them all.
fn thresholds(pixels: &[u8], digits: usize, width: usize) -> impl Iterator<Item = u8> {
    let unread = digits.saturating_sub(width);
    let mut counts = vec![0_u32; 1 << (digits - unread)];
    for &pixel in pixels {
        counts[usize::from(pixel >> unread)] += 1;
    }
    let mut sums = Vec::new();
    let mut sum = 0.0;
    for &count in &counts {
        sum += f64::from(count).sqrt();
        sums.push(sum);
    }
    let quantile = |index: usize| {
        let wanted = sum * index as f64 / (THRESHOLDS + 1) as f64;
        (sums.partition_point(|&below| below < wanted) + 1).min(counts.len() - 1)
    };
    let mut steps: Vec<usize> = (1..=THRESHOLDS).map(quantile).collect();
    steps.dedup();
    // That is the highest digit.
    steps.retain(|&step| step != counts.len() / 2);
    steps.into_iter().map(move |step| (step << unread) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_background_takes_one_threshold_at_most_and_each_fits_a_table() {
        let ink = (0..=255).cycle().take(2560);
        let pixels: Vec<u8> = ink.chain([0; 10_000]).collect();
        let found: Vec<u8> = thresholds(&pixels, 8, 6).collect();
        assert_eq!(found.len(), THRESHOLDS);
        assert!(found[0] < 16 && found[1] > 48, "{found:?}");
        assert!(thresholds(&pixels, 8, 4).all(|threshold| threshold % 16 == 0));
    }
}
