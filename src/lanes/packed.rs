//! Packed grids, and moving bytes into and out of them.

use super::chance;
use super::layout::{Layout, RowPlace};
use super::margin::Margin;
use super::seam::Seam;
use super::sweep::MOST_TICKS;
use super::word::{Word, stride_for};
use std::ops::Range;

/// Words of the rows that a sweep keeps: about what a second-level cache holds.
const RING_WORDS: usize = 12_288;
/// Words of a state that is likely to come from main memory.
const FAR_WORDS: usize = 1 << 18;

/// Values in all the grids: more than any memory holds.
const MOST_VALUES: usize = usize::MAX >> (usize::BITS / 4);

/// The words of one row of a panel, its slot and its first lane.
type Place = (Range<usize>, usize, usize);

/// Bit planes of every cell, with spare rows above and below each group's blocks.
#[derive(Clone)]
pub struct Planes {
    pub(super) words: Vec<Word>,
    layout: Layout,
    count: usize,
    stride: usize,
    /// Spare columns on each side.
    halo: usize,
    /// Spare rows on each side.
    margin: usize,
}

impl Planes {
    fn new(layout: Layout, count: usize, stride: usize, halo: usize, margin: usize) -> Self {
        let mut planes = Self {
            words: Vec::new(),
            layout,
            count,
            stride,
            halo,
            margin,
        };
        planes.words = vec![
            Word::default();
            layout.groups() * (layout.rows + 2 * margin) * planes.row_length()
        ];
        planes
    }

    pub(super) fn row_length(&self) -> usize {
        (self.layout.columns + 2 * self.halo) * self.stride
    }

    pub(super) fn row_start(&self, group: usize, row: usize) -> usize {
        (group * (self.layout.rows + 2 * self.margin) + self.margin + row) * self.row_length()
    }

    fn find(&self, sample: usize, panel: usize, y: usize) -> Place {
        assert!(
            sample < self.layout.samples && y < self.layout.height,
            "no such row"
        );
        let RowPlace {
            group,
            row,
            slot,
            first_lane: lane,
        } = self.layout.locate(sample * self.layout.panels + panel, y);
        let start = self.row_start(group, row) + self.halo * self.stride;
        (start..start + self.layout.columns * self.stride, slot, lane)
    }

    fn set_row(&mut self, sample: usize, y: usize, values: &[u8], scratch: &mut Vec<u8>) {
        for (panel, values) in values.chunks(self.panel_length(values)).enumerate() {
            self.set_panel(self.find(sample, panel, y), values, scratch);
        }
    }

    fn get_row(&self, sample: usize, y: usize, values: &mut [u8], scratch: &mut Vec<u8>) {
        for (panel, values) in values.chunks_mut(self.panel_length(values)).enumerate() {
            self.get_panel(self.find(sample, panel, y), values, scratch);
        }
    }

    fn panel_length(&self, row: &[u8]) -> usize {
        assert_eq!(
            row.len(),
            self.layout.grid_width() * self.count,
            "a row is width × channels bytes"
        );
        self.layout.width * self.count
    }

    fn set_panel(&mut self, (words, slot, lane): Place, values: &[u8], scratch: &mut Vec<u8>) {
        let (length, mask) = (
            self.layout.columns * self.count,
            u64::MAX >> (64 - self.layout.across),
        );
        // Eight blocks at a time become the bits of a byte, which vectorises.
        scratch.clear();
        scratch.resize(8 * length, 0);
        for (block, values) in values.chunks(length).enumerate() {
            for (byte, value) in scratch[block / 8 * length..].iter_mut().zip(values) {
                *byte |= (value & 1) << (block % 8);
            }
        }
        let count = self.count;
        let words = self.words[words]
            .chunks_mut(self.stride)
            .flat_map(|column| &mut column[..count]);
        for (index, word) in words.enumerate() {
            let lanes =
                u64::from_le_bytes(std::array::from_fn(|byte| scratch[byte * length + index]));
            word.0[slot] = (word.0[slot] & !(mask << lane)) | (lanes << lane);
        }
    }

    fn get_panel(&self, (words, slot, lane): Place, values: &mut [u8], scratch: &mut Vec<u8>) {
        let length = self.layout.columns * self.count;
        scratch.resize(8 * length, 0);
        for (index, word) in self.words[words]
            .chunks(self.stride)
            .flat_map(|column| &column[..self.count])
            .enumerate()
        {
            for (byte, &lanes) in (word.0[slot] >> lane).to_le_bytes().iter().enumerate() {
                scratch[byte * length + index] = lanes;
            }
        }
        for (block, values) in values.chunks_mut(length).enumerate() {
            for (value, byte) in values.iter_mut().zip(&scratch[block / 8 * length..]) {
                *value = (byte >> (block % 8)) & 1;
            }
        }
    }

    /// Sets every row from `fill(sample, y, bytes)`, with bit `b` of each byte in plane `b`.
    fn set_bytes(&mut self, mut fill: impl FnMut(usize, usize, &mut [u8])) {
        let (mut bytes, mut scratch) = (vec![0; self.layout.grid_width()], Vec::new());
        let mut bits = vec![0; bytes.len() * self.count];
        let Layout {
            samples, height, ..
        } = self.layout;
        for (sample, y) in (0..samples).flat_map(|sample| (0..height).map(move |y| (sample, y))) {
            fill(sample, y, &mut bytes);
            for (cell, byte) in bits.chunks_mut(self.count).zip(&bytes) {
                cell.iter_mut()
                    .enumerate()
                    .for_each(|(bit, value)| *value = byte >> bit);
            }
            self.set_row(sample, y, &bits, &mut scratch);
        }
    }
}

/// What asynchronous ticks need.
#[derive(Clone)]
pub(super) struct AsynchronousTicks {
    pub level: u32,
    pub noise: Planes,
    pub registers: Registers,
}

/// The registers of the update generator, laid out as the cells are.
#[derive(Clone)]
pub(super) struct Registers {
    /// For each column, the lanes of each bit.
    pub columns: Vec<[Word; 31]>,
    /// For each row, spare ones too, the register of each slot.
    pub rows: Vec<[u32; 8]>,
}

impl Registers {
    /// As [`chance::advance`].
    pub fn advance(&mut self) {
        for bits in &mut self.columns {
            let fresh: [Word; 8] = std::array::from_fn(|bit| bits[bit + 23] ^ bits[bit + 20]);
            bits.copy_within(..23, 8);
            bits[..8].copy_from_slice(&fresh);
        }
        self.rows
            .iter_mut()
            .flatten()
            .for_each(|register| *register = chance::advance(*register));
    }
}

/// Grids with one bit a value.
#[derive(Clone)]
pub struct Packed {
    pub(super) layout: Layout,
    pub(super) seam: Seam,
    /// Ticks in a sweep, and spare rows.
    pub(super) depth: usize,
    pub(super) state: Planes,
    pub(super) spare: Vec<Word>,
    pub(super) parameters: Planes,
    pub(super) parameter_bits: usize,
    pub(super) updates: Option<AsynchronousTicks>,
    /// Whether cells were set since the rows were last joined up.
    pub(super) edited: bool,
    scratch: Vec<u8>,
}

impl Packed {
    /// `samples` grids of zeros, in which every cell follows rule 0.
    pub fn new(
        width: usize,
        height: usize,
        samples: usize,
        channels: usize,
        parameter_bits: usize,
        wrap: bool,
    ) -> Self {
        assert!(
            width > 0 && height > 0 && channels > 0,
            "a grid needs at least one cell"
        );
        // Past this, the lengths below could wrap round, and leave less memory than a sweep
        // touches.
        let values = [height, samples.max(1), channels]
            .iter()
            .try_fold(width, |all, &more| all.checked_mul(more));
        assert!(
            values.is_some_and(|values| values <= MOST_VALUES),
            "the grid is too large"
        );
        let stride = stride_for(channels);
        let layout = Layout::new(width, height, samples, stride);

        // Each further tick in a sweep costs two more rows of work and two of cache. Any cache
        // beats main memory.
        let length = (layout.columns + 2) * stride;
        let least = if layout.rows * length > FAR_WORDS {
            (layout.rows / 16).clamp(1, 8)
        } else {
            1
        };
        let depth = (layout.rows / 32)
            .min(1 + RING_WORDS / (2 * length))
            .clamp(least, MOST_TICKS);
        let state = Planes::new(layout, channels, stride, 1, depth);
        Self {
            layout,
            seam: Seam::new(&layout, wrap),
            depth,
            spare: state.words.clone(),
            state,
            parameters: Planes::new(layout, parameter_bits, parameter_bits, 0, depth),
            parameter_bits,
            updates: None,
            edited: true,
            scratch: Vec::new(),
        }
    }

    /// Sets row `y` of one sample from the lowest bit of each byte, ordered by column, then
    /// channel.
    pub fn set_row(&mut self, sample: usize, y: usize, values: &[u8]) {
        self.state.set_row(sample, y, values, &mut self.scratch);
        self.edited = true;
    }

    /// Reads row `y` of one sample as 0 and 1, ordered by column, then channel.
    pub fn get_row(&mut self, sample: usize, y: usize, values: &mut [u8]) {
        self.state.get_row(sample, y, values, &mut self.scratch);
    }

    /// Sets every channel to 0 in some `columns` of row `y` of one sample.
    pub fn clear(&mut self, sample: usize, y: usize, columns: Range<usize>) {
        assert!(columns.end <= self.layout.grid_width(), "no such column");
        let (layout, stride) = (self.layout, self.state.stride);
        for x in columns {
            let (words, slot, lane) = self.state.find(sample, x / layout.width, y);
            let (block, column) = (
                x % layout.width / layout.columns,
                x % layout.width % layout.columns,
            );
            let cell = &mut self.state.words[words.start + column * stride..][..stride];
            cell.iter_mut()
                .for_each(|word| word.0[slot] &= !(1 << (lane + block)));
        }
        self.edited = true;
    }

    /// Gives each cell its rule number, in row-major order: for one grid, which all samples share,
    /// or for each in turn.
    pub fn set_rules(&mut self, rules: &[u8]) {
        let (width, height) = (self.layout.grid_width(), self.layout.height);
        let is_whole =
            rules.len() == width * height || rules.len() == self.layout.samples * width * height;
        assert!(is_whole, "an allocation is width × height bytes");
        if self.parameter_bits > 0 {
            self.parameters.set_bytes(|sample, y, row| {
                row.copy_from_slice(&rules[(sample * height + y) * width % rules.len()..][..width]);
            });
            fill_margins(&mut self.parameters, &self.layout, self.depth);
        }
    }

    /// From now on each cell takes a tick with probability `level / 256`.
    pub fn set_updates(&mut self, level: u32, seed: u64) {
        let (layout, depth) = (self.layout, self.depth as isize);
        self.updates = (level < 256).then(|| {
            let mut noise = Planes::new(layout, 8, 8, 0, self.depth);
            noise.set_bytes(|sample, y, row| chance::fill_noise(seed, sample, y, row));
            fill_margins(&mut noise, &layout, self.depth);
            let column = |x: usize| {
                let mut bits = [Word::default(); 31];
                for (slot, lane) in (0..512).map(|index| (index / 64, index % 64)) {
                    let register = chance::column_register(seed, layout.grid_column(slot, lane, x));
                    bits.iter_mut().enumerate().for_each(|(bit, word)| {
                        word.0[slot] |= u64::from((register >> bit) & 1) << lane
                    });
                }
                bits
            };
            let row = |row| {
                std::array::from_fn(|slot| {
                    chance::row_register(seed, layout.grid_row(slot, row, true).unwrap_or(0))
                })
            };
            let rows = (-depth..layout.rows as isize + depth).map(row).collect();
            AsynchronousTicks {
                level,
                noise,
                registers: Registers {
                    columns: (0..layout.columns).map(column).collect(),
                    rows,
                },
            }
        });
    }
}

/// Fills the margins of planes that do not change.
fn fill_margins(planes: &mut Planes, layout: &Layout, depth: usize) {
    for margin in Margin::both(layout, depth, true, planes.row_length()) {
        for origin in (0..layout.groups())
            .map(|group| planes.row_start(group, 0))
            .collect::<Vec<_>>()
        {
            // SAFETY: the planes were made with this layout and depth, and are borrowed
            // exclusively.
            unsafe { margin.fill(planes.words.as_mut_ptr().add(origin)) };
        }
    }
}
