//! States as pictures.

use crate::error::{Result, ensure};
use crate::formats::picture::Canvas;
use crate::grid::Size;

const GAP: [u8; 3] = [153, 204, 255];

/// Which channels a picture shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Show {
    /// One channel, with 1 as black.
    One(usize),
    /// Three channels as red, green and blue.
    Colour([usize; 3]),
    /// Every channel, side by side.
    All,
}

impl Show {
    /// What a task with `visible` channels shows.
    pub fn visible(visible: Option<usize>) -> Self {
        if visible == Some(3) {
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
        let level = |y: usize, x: usize, channel: usize| {
            (255.0 * values[(y * size.width + x) * channels + channel].into()).round() as u8
        };
        let highest = match self {
            Show::One(channel) => *channel,
            Show::Colour(shown) => shown.iter().copied().max().unwrap_or(0),
            Show::All => 0,
        };
        ensure!(
            highest < channels,
            "there is no channel {highest}: the channels are 0 to {}",
            channels - 1
        );
        match self {
            Show::One(channel) => Canvas::paint(size, |y, x| [255 - level(y, x, *channel); 3]),
            Show::Colour(shown) => {
                Canvas::paint(size, |y, x| shown.map(|channel| level(y, x, channel)))
            }
            Show::All => {
                let (across, width, height) = (
                    (channels as f64).sqrt().ceil() as usize,
                    size.width + 1,
                    size.height + 1,
                );
                Canvas::paint(
                    Size::new(across * width - 1, channels.div_ceil(across) * height - 1)?,
                    |y, x| {
                        let (channel, y, x) =
                            (y / height * across + x / width, y % height, x % width);
                        if channel < channels && y < size.height && x < size.width {
                            [255 - level(y, x, channel); 3]
                        } else {
                            GAP
                        }
                    },
                )
            }
        }
    }
}

impl std::str::FromStr for Show {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text
            .split(',')
            .map(|part| part.trim().parse().ok())
            .collect::<Option<Vec<usize>>>()
            .as_deref()
        {
            _ if text == "all" => Ok(Show::All),
            Some(&[channel]) => Ok(Show::One(channel)),
            Some(&[red, green, blue]) => Ok(Show::Colour([red, green, blue])),
            _ => crate::error::bail!("`{text}` is not one channel, three between commas, or `all`"),
        }
    }
}

/// The colours of a cell with this rule number when it is 0 and 1: a pale and a dark shade of one
/// hue.
pub fn rule_shades(rule: u8) -> [[u8; 3]; 2] {
    // Steps of the golden angle keep any number of hues apart.
    let hue = 3.9 + 2.399_963 * f32::from(rule);
    let wave = [0.0, 2.094, 4.189].map(|phase: f32| (hue - phase).cos());
    [
        wave.map(|wave| (228.0 + 27.0 * wave) as u8),
        wave.map(|wave| (62.0 + 62.0 * wave) as u8),
    ]
}
