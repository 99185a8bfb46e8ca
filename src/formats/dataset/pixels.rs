//! An array of images, without a copy of it as floats.

use super::rows::{Cells, Rows};
use crate::error::{Result, bail, error};
use crate::lanes::convolve::MapSize;
use crate::task::{Field, ValueSpan};
use rayon::prelude::*;
use std::hash::BuildHasher;

/// Channels of an image, at most; and the most that are usual.
const MOST_CHANNELS: usize = 16;
const RGBA: usize = 4;
/// Values that one thread takes at a time.
const JOB_VALUES: usize = 1 << 16;

/// The values of an array of numbers, row after row.
pub struct PixelRows {
    values: PixelValues,
    width: usize,
}

enum PixelValues {
    Bytes(Vec<u8>),
    Numbers(Vec<f64>),
}

impl Rows {
    /// The extent of a row, if it is an image.
    pub(crate) fn image_size(&self) -> Result<MapSize> {
        let Some(size) = self.shape.as_deref().and_then(MapSize::of_axes) else {
            let error = error!("the rows are no images, as they have no height and width");
            let advice = "give an array shaped (S, H, W) or (S, H, W, C), or a folder of PNG \
                          files; the preset `classifier` learns from tables";
            return Err(error.with_help(advice));
        };
        let MapSize {
            height,
            width,
            channels,
        } = size;
        if channels > MOST_CHANNELS || (height <= RGBA && channels > RGBA && width > RGBA) {
            let error = error!(
                "an image has the shape ({height}, {width}, {channels}), but its last axis must \
                 hold the channels, which are {MOST_CHANNELS} at most"
            );
            return Err(error.with_help("move the channels last, as x.transpose(0, 2, 3, 1) does"));
        }
        Ok(size)
    }

    /// The same values as one row, if they are one image of this `shape` with no axis for the samples.
    pub(crate) fn or_one_image(self, shape: &[usize]) -> Self {
        let of_a_row = self.shape.clone().unwrap_or(vec![self.width]);
        if !self.holds_only_numbers() || [&[self.count], &of_a_row[..]].concat() != shape {
            return self;
        }
        Self::new(self.into_cells(), 1, shape)
    }

    /// Pixels from 0 to 255 as shares of that.
    pub(crate) fn into_shares(self) -> Result<Self> {
        let count = self.count;
        let axes = self.shape.clone().unwrap_or(vec![self.width]);
        let share = |level: f64| level / f64::from(u8::MAX);
        let shares = match self.into_pixels()?.values {
            PixelValues::Bytes(bytes) => bytes.into_iter().map(f64::from).map(share).collect(),
            PixelValues::Numbers(numbers) => numbers.into_iter().map(share).collect(),
        };
        Ok(Self::new(Cells::Numbers(shares), count, &axes))
    }

    /// Its values, if it came from an array of numbers.
    pub(crate) fn into_pixels(self) -> Result<PixelRows> {
        let width = self.width;
        let values = match self.into_cells() {
            Cells::Bytes(bytes) => PixelValues::Bytes(bytes),
            Cells::Numbers(numbers) => PixelValues::Numbers(numbers),
            _ => bail!("the images are not an array of numbers"),
        };
        Ok(PixelRows { values, width })
    }
}

impl PixelRows {
    /// For each row, a number that only rows of equal values share.
    pub fn keys(&self) -> Vec<u64> {
        match &self.values {
            PixelValues::Bytes(bytes) => keys_of(bytes, self.width),
            PixelValues::Numbers(numbers) => {
                keys_of(bytemuck::cast_slice(numbers), self.width * size_of::<f64>())
            }
        }
    }

    /// The span of some `rows`.
    pub fn span(&self, rows: impl IntoParallelIterator<Item = usize>) -> ValueSpan {
        let of_row = |row: usize| {
            let range = row * self.width..(row + 1) * self.width;
            match &self.values {
                PixelValues::Bytes(bytes) => ValueSpan::of_bytes(&bytes[range]),
                PixelValues::Numbers(numbers) => {
                    let each = numbers[range].iter().map(ValueSpan::of_number);
                    each.fold(ValueSpan::EMPTY, ValueSpan::joined)
                }
            }
        };
        let spans = rows.into_par_iter().map(of_row);
        spans.reduce(|| ValueSpan::EMPTY, ValueSpan::joined)
    }

    /// Each value as a number of `field`, which must fit a byte.
    pub fn into_numbers(self, field: Field) -> Vec<u8> {
        match self.values {
            PixelValues::Bytes(mut bytes) => {
                let jobs = bytes.par_chunks_mut(JOB_VALUES);
                jobs.for_each(|bytes| quantise_bytes(bytes, field));
                bytes
            }
            PixelValues::Numbers(numbers) => {
                let each = numbers.par_iter().with_min_len(JOB_VALUES);
                each.map(|&value| field.number(value) as u8).collect()
            }
        }
    }
}

/// Turns each of `bytes` into its number in `field`.
pub fn quantise_bytes(bytes: &mut [u8], field: Field) {
    let numbers: [u8; 256] = std::array::from_fn(|byte| field.number(byte as f64) as u8);
    if !numbers.into_iter().eq(0..=u8::MAX) {
        for byte in bytes {
            *byte = numbers[usize::from(*byte)];
        }
    }
}

/// A hash of each row of `width` bytes.
pub fn keys_of(bytes: &[u8], width: usize) -> Vec<u64> {
    let hash = |row: &[u8]| crate::random::hash(&[rustc_hash::FxBuildHasher.hash_one(row)]);
    bytes.par_chunks(width).map(hash).collect()
}
