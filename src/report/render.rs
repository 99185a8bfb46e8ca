//! States as pictures.

use crate::circuit::channels_for;
use crate::error::{Error, Result, bail, ensure};
use crate::formats::picture::Canvas;
use crate::grid::codec::Rgb;
use crate::grid::{Codec, Size};
use std::str::FromStr;

/// The colour between the channels of [`Show::All`].
const GAP: Rgb = [153, 204, 255];

/// Which channels a picture shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Show {
    /// One channel, with 1 as black.
    One(usize),
    /// Three channels as red, green and blue.
    Colour([usize; 3]),
    /// Every channel, side by side.
    All,
    /// The numbered state that all channels make, in its colour.
    States(Codec),
    /// The first channels as a number, which picks one of these colours and opacities.
    Inks(Vec<[u8; 4]>),
}

impl Show {
    /// What a task with `visible` channels shows.
    pub fn visible(visible: Option<usize>) -> Self {
        if visible == Some(Codec::rgb().channels()) {
            Show::Colour([0, 1, 2])
        } else {
            Show::One(0)
        }
    }

    /// Draws one grid, whose `values` lie between 0 and 1 and are ordered by cell, then channel.
    pub fn draw<T: Copy + Into<f32>>(
        &self,
        size: Size,
        channels: usize,
        values: &[T],
    ) -> Result<Canvas> {
        let highest = self.highest_channel();
        ensure!(
            highest < channels,
            "there is no channel {highest}: the channels are 0 to {}",
            channels - 1
        );
        let level = |y: usize, x: usize, channel: usize| -> f32 {
            values[(y * size.width + x) * channels + channel].into()
        };
        let number = |y: usize, x: usize| -> usize {
            let bits = (0..=highest).map(|bit| usize::from(level(y, x, bit) > 0.5) << bit);
            bits.sum()
        };
        let ink = Codec::ink();
        let grey = |y: usize, x: usize, channel: usize| colour_of(&ink, [level(y, x, channel)]);
        match self {
            Show::One(channel) => Canvas::paint(size, |y, x| grey(y, x, *channel)),
            Show::Colour(shown) => {
                let rgb = Codec::rgb();
                let levels = |y: usize, x: usize| shown.map(|channel| level(y, x, channel));
                Canvas::paint(size, |y, x| colour_of(&rgb, levels(y, x)))
            }
            Show::All => side_by_side(size, channels, grey),
            Show::States(codec) => Canvas::paint(size, |y, x| {
                codec.colour(number(y, x).min(codec.states() - 1) as u8)
            }),
            Show::Inks(inks) => Canvas::paint_with_opacity(size, |y, x| {
                inks.get(number(y, x)).copied().unwrap_or_default()
            }),
        }
    }

    fn highest_channel(&self) -> usize {
        match self {
            Show::One(channel) => *channel,
            Show::Colour(shown) => shown.iter().copied().max().unwrap_or(0),
            Show::All => 0,
            Show::States(codec) => codec.channels() - 1,
            Show::Inks(inks) => channels_for(inks.len()).saturating_sub(1),
        }
    }
}

/// The colour of a cell with these levels in the codec's channels. A hard state is looked up.
#[inline(always)]
fn colour_of<const CHANNELS: usize>(codec: &Codec, levels: [f32; CHANNELS]) -> Rgb {
    let bits = levels.map(|level| u8::from(level == 1.0));
    // Compared as a whole, since a branch on each value of a noisy grid is slow.
    let mut is_hard = true;
    for (level, bit) in levels.into_iter().zip(bits) {
        is_hard &= level == f32::from(bit);
    }
    match codec.decode(&bits) {
        Some(state) if is_hard => codec.colour(state),
        _ => soft_colour(codec, levels),
    }
}

#[cold]
fn soft_colour<const CHANNELS: usize>(codec: &Codec, levels: [f32; CHANNELS]) -> Rgb {
    if CHANNELS == 1 {
        return codec.blend(&levels);
    }
    // Each primary has its own channel. Blended alone, it owes no rounding error to the others.
    std::array::from_fn(|primary| {
        let mut alone = [0.0; CHANNELS];
        alone[primary] = levels[primary];
        codec.blend(&alone)[primary]
    })
}

/// A tile for each channel, in rows that make about a square. `colour` takes a cell's y and x, and
/// the channel.
fn side_by_side(
    size: Size,
    channels: usize,
    colour: impl Fn(usize, usize, usize) -> Rgb,
) -> Result<Canvas> {
    let across = (channels as f64).sqrt().ceil() as usize;
    let down = channels.div_ceil(across);
    // A gap of one pixel follows each tile but the last.
    let tile_width = size.width + 1;
    let tile_height = size.height + 1;
    let whole = Size::new(across * tile_width - 1, down * tile_height - 1)?;
    Canvas::paint(whole, |y, x| {
        let channel = y / tile_height * across + x / tile_width;
        let y = y % tile_height;
        let x = x % tile_width;
        if channel < channels && y < size.height && x < size.width {
            colour(y, x, channel)
        } else {
            GAP
        }
    })
}

impl FromStr for Show {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "all" {
            return Ok(Show::All);
        }
        let numbers = text.split(',').map(|part| part.trim().parse().ok());
        let channels: Option<Vec<usize>> = numbers.collect();
        match channels.as_deref() {
            Some(&[channel]) => Ok(Show::One(channel)),
            Some(&[red, green, blue]) => Ok(Show::Colour([red, green, blue])),
            _ => bail!("`{text}` is not one channel, three between commas, or `all`"),
        }
    }
}

/// The colours of a cell with this rule number when it is 0 and 1: a pale and a dark shade of one
/// hue.
pub(crate) fn rule_shades(rule: u8) -> [Rgb; 2] {
    // Hues are angles in radians. Steps of the golden angle keep any number of them apart.
    const FIRST_HUE: f32 = 3.9;
    const GOLDEN_ANGLE: f32 = 2.399_963;
    const PRIMARY_HUES: [f32; 3] = [0.0, 2.094, 4.189];
    let hue = FIRST_HUE + GOLDEN_ANGLE * f32::from(rule);
    let shade = |mean: f32, swing: f32| {
        PRIMARY_HUES.map(|primary| (mean + swing * (hue - primary).cos()) as u8)
    };
    let pale = shade(228.0, 27.0);
    let dark = shade(62.0, 62.0);
    [pale, dark]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_a_share_of_ink_or_of_its_primary() {
        let byte = |level: f32| (255.0 * level).round() as u8;
        for step in 0..=510 {
            let level = step as f32 / 510.0;
            assert_eq!(colour_of(&Codec::ink(), [level]), [255 - byte(level); 3]);
            for levels in [[level, 0.3, 0.7], [1.0, 0.0, level]] {
                assert_eq!(colour_of(&Codec::rgb(), levels), levels.map(byte));
            }
        }
    }
}
