//! How the signals of a layer are laid out.

use crate::lanes::convolve::MapSize;
use crate::task::Sliding;
use serde::{Deserialize, Serialize};

/// The signals that a layer reads, channel by channel, with a margin of zeros around each.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PaddedMap {
    #[serde(with = "StoredMapSize")]
    pub size: MapSize,
    pub margin: usize,
}

/// Kernels have a copy of [`MapSize`], so it cannot know serde itself.
#[derive(Serialize, Deserialize)]
#[serde(remote = "MapSize")]
struct StoredMapSize {
    height: usize,
    width: usize,
    channels: usize,
}

/// A signal of a map, counted from the corner of the margin; or of a window, from its corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub channel: usize,
    pub y: usize,
    pub x: usize,
}

impl PaddedMap {
    /// Signals from one row to the next.
    #[inline(always)]
    pub fn line(self) -> usize {
        self.size.width + 2 * self.margin
    }

    /// Signals from one channel to the next.
    #[inline(always)]
    pub fn plane(self) -> usize {
        self.line() * (self.size.height + 2 * self.margin)
    }

    pub fn signals(self) -> usize {
        self.plane() * self.size.channels
    }

    #[inline(always)]
    pub fn index(self, spot: Spot) -> usize {
        spot.channel * self.plane() + spot.y * self.line() + spot.x
    }

    #[inline(always)]
    pub fn spot(self, index: usize) -> Spot {
        let within = index % self.plane();
        Spot {
            channel: index / self.plane(),
            y: within / self.line(),
            x: within % self.line(),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LayerShape {
    pub source: PaddedMap,
    /// How a convolution's tables move over the source. Votes see all of it at once.
    pub sliding: Option<Sliding>,
    pub tables: usize,
}

impl LayerShape {
    /// The map that a convolution makes, with this `margin`.
    pub fn output(self, margin: usize) -> Option<PaddedMap> {
        let size = self.sliding?.output(self.source.size, self.tables);
        Some(PaddedMap { size, margin })
    }
}
