//! How a classifier's raw values become bits.

use super::column::Column;
use super::convolution::Convolution;
use super::field::Field;
use super::span::ValueSpan;
use crate::error::{Locate, Result, ensure, error};
use crate::lanes::convolve::{ConvolutionShape, MapSize};
use crate::limits::LUTS;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The columns of a raw row, in order. Their bits follow each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encoder {
    /// The columns.
    pub columns: Vec<Column>,
    /// The axes of a sample in training, if it was an array with several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Vec<usize>>,
    /// The places of the columns that training left out, counted from 0 among those that are not
    /// the label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<usize>,
    /// Whether the circuit reads the bits of each column's [`Field`], and not comparisons of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gives_fields: bool,
    /// What the bits of an image's fields pass through, in order, before the circuit reads them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub convolutions: Vec<Convolution>,
}

/// How many times larger or smaller than in training numbers are when they are on another scale.
const OTHER_SCALE: f64 = 40.0;
/// This many columns on one scale are taken for pixels.
const FEWEST_PIXELS: usize = 32;

impl Encoder {
    /// The number of bits that a row makes.
    pub fn bits(&self) -> usize {
        match self.convolution_shapes().last() {
            Some(last) => last.target.values(),
            None => self.column_bits(),
        }
    }

    /// The same before any convolution.
    fn column_bits(&self) -> usize {
        if self.gives_fields {
            self.fields().iter().map(|field| field.bits()).sum()
        } else {
            self.columns.iter().map(Column::bits).sum()
        }
    }

    /// How each column goes onto wires.
    pub fn fields(&self) -> Vec<Field> {
        self.columns.iter().map(Column::field).collect()
    }

    /// The field of every column, if they are the pixels of an image, of a byte each at most, and
    /// the circuit or its convolutions read their bits.
    pub fn pixel_field(&self) -> Option<Field> {
        let field = self.columns.first()?.field();
        let is_byte = field.bits() <= u8::BITS as usize && !field.marks_gaps();
        let is_plain = self.gives_fields && is_byte && !field.is_category;
        let are_alike = || self.columns.iter().all(|column| column.field() == field);
        (is_plain && self.image_size().is_some() && are_alike()).then_some(field)
    }

    /// The extent of a sample, if it has two or three axes. Its channels are colours.
    pub(crate) fn image_size(&self) -> Option<MapSize> {
        let axes = self.shape.as_deref()?;
        let values = crate::limits::product_within(axes.iter().copied(), usize::MAX)?;
        MapSize::of_axes(axes).filter(|_| values == self.columns.len())
    }

    /// A bit for each digit of a pixel that is read, if this takes images and the circuit after it
    /// has these `live_inputs`.
    pub(crate) fn digits_read(&self, live_inputs: &[usize]) -> u8 {
        let digits = self.columns[0].field().digits;
        let channels = match self.convolutions.first() {
            Some(first) => first.channels_read(),
            None => live_inputs.into(),
        };
        channels
            .into_iter()
            .fold(0, |read, channel| read | 1 << (channel % digits))
    }

    /// The map that the first convolution reads. Its channels are the bits of each colour.
    fn pixel_map(&self) -> Option<MapSize> {
        let size = self.image_size()?;
        Some(MapSize {
            channels: size.channels * self.pixel_field()?.bits(),
            ..size
        })
    }

    /// The sizes of each convolution.
    pub(crate) fn convolution_shapes(&self) -> Vec<ConvolutionShape> {
        let mut shapes: Vec<ConvolutionShape> = Vec::new();
        for convolution in &self.convolutions {
            let source = shapes.last().map(|last| last.target);
            let source = source.or_else(|| self.pixel_map());
            shapes.extend(source.map(|source| convolution.shape(source)));
        }
        shapes
    }

    /// A name for each bit, such as `age>40`, `colour=red` or `age.3`; or after convolutions
    /// `y1.x2.3`, for a channel of a cell.
    pub fn bit_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        if let Some(ConvolutionShape { target, .. }) = self.convolution_shapes().pop() {
            for cell in 0..target.height * target.width {
                let y = cell / target.width;
                let x = cell % target.width;
                names.extend((0..target.channels).map(|channel| format!("y{y}.x{x}.{channel}")));
            }
            return names;
        }
        for column in &self.columns {
            let name = column.name();
            let field = column.field();
            match column {
                _ if self.gives_fields => {
                    names.extend((0..field.digits).map(|place| format!("{name}.{place}")));
                }
                Column::Number { thresholds, .. } => {
                    names.extend(thresholds.iter().map(|at| format!("{name}>{at}")));
                }
                Column::Category { values, .. } => {
                    names.extend(values.iter().map(|value| format!("{name}={value}")));
                }
            }
            if field.marks_gaps() {
                names.push(format!("{name}.missing"));
            }
        }
        names
    }

    /// Refuses an encoder whose thresholds are too close for its fields, so that no hardware has
    /// it.
    pub(crate) fn check_fields(&self) -> Result<()> {
        self.columns.iter().try_for_each(Column::check_field)
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(!self.columns.is_empty(), "the encoder has no columns");
        for column in &self.columns {
            column
                .validate()
                .at(format!("the column `{}`", column.name()))?;
        }
        self.validate_convolutions()
    }

    fn validate_convolutions(&self) -> Result<()> {
        if self.convolutions.is_empty() {
            return Ok(());
        }
        let no_image = || error!("convolutions need an image whose pixels have the same field");
        let mut source = self.pixel_map().ok_or_else(no_image)?;
        for (number, convolution) in self.convolutions.iter().enumerate() {
            let place = format!("convolution {}", number + 1);
            convolution.validate(source).at(place)?;
            source = convolution.shape(source).target;
            ensure!(
                source.values() <= LUTS,
                Limit,
                "a convolution gives more than {LUTS} bits"
            );
        }
        Ok(())
    }

    /// Whether the columns are pixels or the like: all on one scale, which a few rows are enough to
    /// show.
    pub(crate) fn is_image(&self) -> bool {
        let reaches = self.spans().map(ValueSpan::reach);
        let widest = reaches.clone().fold(0.0, f64::max);
        let on_one_scale = reaches.filter(|&reach| 2.0 * reach >= widest).count();
        self.shape.is_some() || on_one_scale >= FEWEST_PIXELS
    }

    /// Whether all its numbers lay between 0 and 1 in training.
    pub(crate) fn takes_shares(&self) -> bool {
        self.spans()
            .all(|span| span.least >= 0.0 && span.greatest <= 1.0)
    }

    /// Says so if the numbers among `values` are on another scale than those of training, as 0 to 1
    /// is for 0 to 255.
    pub(crate) fn other_scale(&self, values: &[f64]) -> Option<String> {
        let trained = self.spans().fold(ValueSpan::EMPTY, ValueSpan::joined);
        let mut given = ValueSpan::EMPTY;
        for (&value, column) in values.iter().zip(self.columns.iter().cycle()) {
            if column.categories().is_none() && !value.is_nan() {
                given = given.joined(ValueSpan::of_number(&value));
            }
        }
        let ratio = given.reach() / trained.reach();
        let is_alike = (1.0 / OTHER_SCALE..=OTHER_SCALE).contains(&ratio);
        let varies = given.least < given.greatest;
        (varies && !is_alike).then(|| {
            format!(
                "the values lie in the range {} to {}, but the model was trained on {} to {}",
                given.least, given.greatest, trained.least, trained.greatest
            )
        })
    }

    /// Says so if some of these `rows`, which hold `values`, have gaps.
    pub(crate) fn describe_gaps(&self, values: &[f64], rows: &str) -> Option<String> {
        let width = self.columns.len();
        let first = values.iter().position(|value| value.is_nan())?;
        let name = self.columns[first % width].name();
        let has_gap = |row: &&[f64]| row.iter().any(|value| value.is_nan());
        let count = values.chunks(width).filter(has_gap).count();
        Some(format!(
            "{count} {rows} lack a value or hold a category that training never saw, the first in \
             the column `{name}`"
        ))
    }

    /// The bits of the rows in `values`, one byte each. A category is its position, and a value
    /// that is missing is NaN.
    pub fn encode(&self, values: &[f64]) -> Vec<u8> {
        if self.convolutions.is_empty() {
            return self.encode_columns(values);
        }
        let batches = values.par_chunks(u64::BITS as usize * self.columns.len());
        let shapes = self.convolution_shapes();
        let encoded = batches.map(|batch| self.convolve(&self.encode_columns(batch), &shapes));
        encoded.collect::<Vec<_>>().concat()
    }

    /// What the convolutions make of up to 64 `rows` of bits.
    fn convolve(&self, rows: &[u8], shapes: &[ConvolutionShape]) -> Vec<u8> {
        let mut map = vec![0; self.column_bits()];
        let count = rows.len() / map.len();
        for (lane, row) in rows.chunks(map.len()).enumerate() {
            for (word, &bit) in map.iter_mut().zip(row) {
                *word |= u64::from(bit) << lane;
            }
        }
        for (convolution, shape) in self.convolutions.iter().zip(shapes) {
            map = convolution.evaluate(shape.source, &map);
        }
        let row = |lane: usize| map.iter().map(move |word| (word >> lane) as u8 & 1);
        (0..count).flat_map(row).collect()
    }

    fn encode_columns(&self, values: &[f64]) -> Vec<u8> {
        let fields = self.fields();
        let limits: Vec<Option<Vec<i64>>> = self.columns.iter().map(Column::limits).collect();
        let mut bits = Vec::with_capacity(values.len() / fields.len() * self.column_bits());
        for (&value, index) in values.iter().zip((0..fields.len()).cycle()) {
            let field = fields[index];
            let number = field.number(value);
            let digits = i64::from(number) % (1 << field.digits);
            match (&self.columns[index], &limits[index]) {
                _ if self.gives_fields => {
                    bits.extend((0..field.digits).map(|place| (number >> place) as u8 & 1));
                }
                (Column::Category { values, .. }, _) => {
                    bits.extend((0..values.len() as i64).map(|code| u8::from(digits == code)));
                }
                (_, Some(limits)) => bits.extend(limits.iter().map(|&at| u8::from(digits > at))),
                // No hardware has such a column, so there is no field to agree with.
                (Column::Number { thresholds, .. }, None) => {
                    bits.extend(thresholds.iter().map(|&at| u8::from(value > at)));
                }
            }
            if field.marks_gaps() {
                bits.push((number >> field.digits) as u8);
            }
        }
        bits
    }

    /// The fields of one `row`, side by side, lowest bit first: the hardware's `in_data`.
    pub fn packed(fields: &[Field], row: &[f64]) -> Vec<bool> {
        let mut bits = Vec::new();
        for (field, &value) in fields.iter().zip(row) {
            let number = field.number(value);
            bits.extend((0..field.bits()).map(|place| (number >> place) & 1 == 1));
        }
        bits
    }

    fn spans(&self) -> impl Iterator<Item = ValueSpan> + Clone {
        self.columns.iter().filter_map(|column| match *column {
            Column::Number {
                range: (least, greatest),
                whole,
                ..
            } => Some(ValueSpan {
                least,
                greatest,
                are_whole: whole,
            }),
            Column::Category { .. } => None,
        })
    }
}
