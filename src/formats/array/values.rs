//! The values of an array, whatever its file's format.

use super::element::Element;
use crate::error::{Error, Result, bail, ensure, error};
use crate::formats::files;
use crate::{cancel, limits};
use npyz::TypeChar;
use std::io::{Cursor, Read};

/// Values in an array that is streamed.
const MOST_VALUES: usize = 1 << 46;
/// Values that are read at a time, as bytes and as floats.
const SMALL_BATCH: usize = 1 << 16;
const FLOAT_BATCH: usize = 1 << 14;

/// An array whose values come in row-major order, whatever the file's.
pub struct Array {
    /// The length of each axis.
    pub(crate) shape: Vec<usize>,
    element: Element,
    source: Box<dyn Read + Send>,
    /// How many values [`Array::read_small`] has read.
    position: usize,
}

impl Array {
    /// An array whose values are still in `source`, which has `available` bytes if that is known.
    pub(super) fn new(
        shape: Vec<usize>,
        element: Element,
        source: Box<dyn Read + Send>,
        available: Option<usize>,
    ) -> Result<Self> {
        let array = Self {
            shape,
            element,
            source,
            position: 0,
        };
        let lengths = array.shape.iter().map(|&length| length.max(1));
        if limits::product_within(lengths, MOST_VALUES).is_none() {
            bail!(Limit, "the shape {} is too large", array.shape_text());
        }
        let needed = array.count() * element.size;
        if let Some(available) = available
            && available < needed
        {
            let shape = array.shape_text();
            bail!("the file is cut short: shape {shape} needs {needed} bytes, but has {available}");
        }
        Ok(array)
    }

    /// The array whose values these are in column-major order.
    pub(super) fn transposed(mut self) -> Result<Self> {
        let size = self.element.size;
        let stored = files::read_all(&mut self.source)?;
        ensure!(stored.len() >= self.count() * size, "the file is cut short");
        let strides: Vec<usize> = (0..self.shape.len())
            .map(|axis| self.shape[..axis].iter().product())
            .collect();
        let mut bytes = Vec::with_capacity(self.count() * size);
        // `index` counts like an odometer, and `stored_at` follows it.
        let mut index = vec![0; self.shape.len()];
        let mut stored_at = 0;
        for _ in 0..self.count() {
            bytes.extend_from_slice(&stored[stored_at * size..][..size]);
            for axis in (0..index.len()).rev() {
                index[axis] += 1;
                stored_at += strides[axis];
                if index[axis] < self.shape[axis] {
                    break;
                }
                index[axis] = 0;
                stored_at -= strides[axis] * self.shape[axis];
            }
        }
        self.source = Box::new(Cursor::new(bytes));
        Ok(self)
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether the values are strings.
    pub(crate) fn holds_text(&self) -> bool {
        self.element.is_text()
    }

    /// Whether each value is one byte without a sign.
    pub(crate) fn holds_bytes(&self) -> bool {
        self.element.size == 1 && self.element.kind == TypeChar::Uint
    }

    /// The shape as numpy prints it.
    pub(crate) fn shape_text(&self) -> String {
        let lengths: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        format!("({})", lengths.join(", "))
    }

    /// Names the value with row-major number `flat`.
    pub fn entry(&self, flat: usize) -> String {
        let along = |axis: usize| {
            let stride: usize = self.shape[axis + 1..].iter().product();
            flat / stride % self.shape[axis]
        };
        let index: Vec<usize> = (0..self.shape.len()).map(along).collect();
        format!("entry {index:?}")
    }

    /// Reads the next values, each of which must be a whole number from 0 to `most`.
    pub(crate) fn read_small(&mut self, into: &mut [u8], most: u8) -> Result<()> {
        if self.element.size == 1 {
            self.read_bytes(into, most)?;
        } else {
            self.read_narrowed(into, most)?;
        }
        self.position += into.len();
        Ok(())
    }

    fn read_bytes(&mut self, into: &mut [u8], most: u8) -> Result<()> {
        self.source.read_exact(into)?;
        let highest_byte = match self.element.kind {
            // Higher bytes are negative numbers.
            TypeChar::Int => most.min(i8::MAX as u8),
            _ => most,
        };
        // Unlike a search, this pass runs on whole vectors.
        if into.iter().fold(0, |top, &byte| top.max(byte)) <= highest_byte {
            return Ok(());
        }
        let index = into
            .iter()
            .take_while(|&&byte| byte <= highest_byte)
            .count();
        let value = self.element.value(&into[index..=index]);
        Err(self.not_small(index, value, most))
    }

    fn read_narrowed(&mut self, into: &mut [u8], most: u8) -> Result<()> {
        let values = self.next_values(into.len())?;
        for (small, &value) in into.iter_mut().zip(&values) {
            *small = value as u8;
        }
        let is_wrong = |(&small, &value): (&u8, &f64)| f64::from(small) != value || small > most;
        match into.iter().zip(&values).position(is_wrong) {
            Some(index) => Err(self.not_small(index, values[index], most)),
            None => Ok(()),
        }
    }

    /// The error for the `value` that stands at `index` among those being read.
    fn not_small(&self, index: usize, value: f64, most: u8) -> Error {
        let entry = self.entry(self.position + index);
        match most {
            1 => error!("{entry} is {value}, but only 0 and 1 are allowed"),
            _ => error!("{entry} is {value}, but only whole numbers from 0 to {most} are allowed"),
        }
    }

    fn next_values(&mut self, count: usize) -> Result<Vec<f64>> {
        ensure!(!self.holds_text(), "the array holds strings, not numbers");
        let mut bytes = vec![0; count * self.element.size];
        self.source.read_exact(&mut bytes)?;
        let stored = bytes.chunks(self.element.size);
        Ok(stored.map(|bytes| self.element.value(bytes)).collect())
    }

    /// Refuses an array that would fill too much memory, at `bytes` a value.
    fn check_fits_memory(&self, bytes: usize) -> Result<()> {
        let most = limits::BYTES / bytes;
        if self.count() > most {
            let shape = self.shape_text();
            let power = most.ilog2();
            bail!(Limit, "shape {shape} passes the limit of 2^{power} values");
        }
        Ok(())
    }

    /// All values, each of which must be a whole number from 0 to `most`.
    pub fn into_small(mut self, most: u8) -> Result<Vec<u8>> {
        self.check_fits_memory(size_of::<u8>())?;
        let mut values = vec![0; self.count()];
        for batch in values.chunks_mut(SMALL_BATCH) {
            cancel::check()?;
            self.read_small(batch, most)?;
        }
        Ok(values)
    }

    /// All values of an array of strings.
    pub(crate) fn into_words(self) -> Result<Vec<String>> {
        let count = self.count();
        let bytes = files::read_all(self.source)?;
        let stored = bytes.chunks_exact(self.element.size).take(count);
        ensure!(stored.len() == count, "the file is cut short");
        Ok(stored.map(|bytes| self.element.word(bytes)).collect())
    }

    /// All values, each of which must be finite.
    pub fn into_floats(mut self) -> Result<Vec<f64>> {
        self.check_fits_memory(size_of::<f64>())?;
        let count = self.count();
        let mut values = Vec::with_capacity(count);
        while values.len() < count {
            cancel::check()?;
            let batch = FLOAT_BATCH.min(count - values.len());
            values.extend(self.next_values(batch)?);
        }
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            let entry = self.entry(index);
            bail!("{entry} is {}, not a finite number", values[index]);
        }
        Ok(values)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }
}
