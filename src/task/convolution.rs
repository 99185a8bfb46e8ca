//! Tables that slide over an image, before a classifier's circuit reads the result.

use crate::circuit::{Automaton, Circuit, Lit, LutNetwork, Neighbourhood, Ports, Space, Tables};
use crate::error::{Result, ensure};
use crate::lanes::convolve::{ConvolutionShape, MapSize};
use crate::limits::{CHANNELS, RADIUS};
use serde::{Deserialize, Serialize};

/// The side of a block, at most.
const WIDEST_BLOCK: usize = 256;

/// How a window moves over a map. Zeros lie past the map's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sliding {
    /// The side of the window, which is odd.
    pub window: usize,
    /// Cells from one window to the next.
    pub stride: usize,
    /// So many windows, along each side, give one result: their OR.
    pub pool: usize,
}

impl Sliding {
    /// Cells from the window's middle to its edge.
    pub fn radius(self) -> usize {
        self.window / 2
    }

    /// The side of the square of cells that gives one result.
    pub fn block(self) -> usize {
        self.stride * self.pool
    }

    /// Along each side of a block, the cells on which a window is centred.
    pub(crate) fn sites(self) -> impl Iterator<Item = usize> {
        (self.stride / 2..self.block()).step_by(self.stride)
    }

    /// What so many `tables` make of `source`. Cells that fill no block give no result.
    pub(crate) fn output(self, source: MapSize, tables: usize) -> MapSize {
        MapSize {
            height: source.height / self.block(),
            width: source.width / self.block(),
            channels: tables,
        }
    }

    /// Refuses what so many `tables` cannot do on `source`.
    pub(crate) fn check(self, source: MapSize, tables: usize) -> Result<()> {
        let widest = 2 * RADIUS + 1;
        ensure!(
            self.window % 2 == 1 && (3..=widest).contains(&self.window),
            "a window is odd, from 3 to {widest}, and not {}",
            self.window
        );
        ensure!(
            (1..=WIDEST_BLOCK).contains(&self.stride.saturating_mul(self.pool)),
            "the stride times the pool is 1 to {WIDEST_BLOCK}"
        );
        ensure!(
            (1..=CHANNELS).contains(&tables),
            "a convolution has 1 to {CHANNELS} tables"
        );
        let MapSize { height, width, .. } = source;
        let least = self.block().max(2);
        ensure!(
            height.min(width) >= least,
            "it needs {least}×{least} cells, but only {width}×{height} are left"
        );
        Ok(())
    }
}

/// The same tables at every place of a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Convolution {
    /// Where they are applied.
    pub sliding: Sliding,
    /// From the window to the channels of one cell. The inputs are numbered as the taps of a
    /// [`Neighbourhood`].
    pub tables: LutNetwork,
}

impl Convolution {
    /// Its sizes, when it reads `source`.
    pub(crate) fn shape(&self, source: MapSize) -> ConvolutionShape {
        let channels = self.tables.tables().outputs.len();
        ConvolutionShape {
            source,
            target: self.sliding.output(source, channels),
            block: self.sliding.block(),
            stride: self.sliding.stride,
        }
    }

    /// The channels of which it reads some tap.
    pub(crate) fn channels_read(&self) -> Vec<usize> {
        let taps = self.tables.tables().live_inputs().into_iter();
        let mut channels = Vec::from_iter(taps.map(|tap| tap / self.sliding.window.pow(2)));
        channels.dedup();
        channels
    }

    pub(super) fn validate(&self, source: MapSize) -> Result<()> {
        let tables = self.tables.tables();
        self.sliding.check(source, tables.outputs.len())?;
        ensure!(
            source.channels <= CHANNELS,
            Limit,
            "it reads more than {CHANNELS} channels"
        );
        let taps = source.channels * self.sliding.window.pow(2);
        ensure!(
            tables.inputs == taps,
            "its window has {taps} bits, but its tables have {} inputs",
            tables.inputs
        );
        Ok(())
    }

    /// The automaton of which it is one tick, and that automaton's tables. Its cells have room for
    /// the channels that go in, and for those that come out.
    pub(crate) fn rule(&self) -> (Circuit, Tables) {
        const VALID: &str = "a design's convolutions have been validated";
        let neighbourhood = Neighbourhood::square(self.sliding.radius()).expect(VALID);
        let own = self.tables.tables();
        let channels = own.outputs.len().max(own.inputs / neighbourhood.cells());
        let mut tables = own.with_inputs(neighbourhood.taps(channels), Lit::input);
        tables.outputs.resize(channels, Lit::FALSE);
        let automaton = Automaton {
            neighbourhood,
            ..Automaton::new(Space::Plane, channels)
        };
        let circuit = Circuit::new(tables.to_logic(), Ports::Automaton(automaton));
        (circuit.expect(VALID), tables)
    }

    /// Its result on 64 maps of this `size` at once, without going through a circuit.
    pub(super) fn evaluate(&self, size: MapSize, source: &[u64]) -> Vec<u64> {
        let target = self.shape(size).target;
        let block = self.sliding.block();
        let mut result = vec![0; target.values()];
        for (index, cell) in result.chunks_mut(target.channels).enumerate() {
            let top = index / target.width * block;
            let left = index % target.width * block;
            for dy in self.sliding.sites() {
                for dx in self.sliding.sites() {
                    let window = self.window_at(size, source, top + dy, left + dx);
                    for (any, value) in cell.iter_mut().zip(self.tables.evaluate(&window)) {
                        *any |= value;
                    }
                }
            }
        }
        result
    }

    /// The taps of the window whose middle is in row `y` and column `x`.
    fn window_at(&self, size: MapSize, source: &[u64], y: usize, x: usize) -> Vec<u64> {
        let Sliding { window, .. } = self.sliding;
        let radius = self.sliding.radius();
        let inside = |place: usize, side: usize| place.checked_sub(radius).filter(|&at| at < side);
        let mut taps = Vec::new();
        for channel in 0..size.channels {
            for position in 0..window * window {
                let row = inside(y + position / window, size.height);
                let column = inside(x + position % window, size.width);
                let cell = row.zip(column).map(|(row, at)| row * size.width + at);
                taps.push(cell.map_or(0, |cell| source[cell * size.channels + channel]));
            }
        }
        taps
    }
}
