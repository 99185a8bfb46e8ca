//! Feed-forward circuits on rows of bytes, 512 rows to a word.
//!
//! A caller's row has a byte for each input, but gates want a word for each input, with a row in
//! each lane. So the rows are [transposed](super::transpose), the rule runs on whole words, and the
//! bits of its outputs are added up into numbers again. An image has several inputs in each byte, and
//! may pass through convolutions first.

use super::convolve::{ConvolutionJob, ConvolutionShape};
use super::transpose::{MOST_SCRAPS, RowForm, WORD_ROWS, transpose};
use super::word::{LANES, MOST_ROWS, RowRule, SLOTS, Word, stride_for};

/// One call. The circuit's outputs are numbers in binary, lowest bit first: the results, then
/// perhaps a class.
pub struct Batch<'a> {
    /// Input bits in a row.
    pub inputs: usize,
    /// Results in a row.
    pub results: usize,
    /// Bits in a result.
    pub digits: usize,
    /// What is added to each result.
    pub bias: i32,
    /// Bits in the class.
    pub class_digits: usize,
    /// How the rows hold the inputs, if they are images.
    pub pixels: Option<PixelInputs<'a>>,
    /// The rows. Unless they are images, the lowest bit of each byte is an input.
    pub rows: &'a [u8],
    /// Room for each row's results, or empty.
    pub into_results: &'a mut [i32],
    /// Room for each row's class, or empty.
    pub into_classes: &'a mut [i32],
}

/// Rows that have a byte for each value of an image.
pub struct PixelInputs<'a> {
    /// Bytes in a row.
    pub values: usize,
    /// The bits of each. A byte that is too large for them counts as the largest that is not.
    pub digits: usize,
    /// A bit for each of those that anything reads.
    pub digits_read: u8,
    /// What lies between those bits and the circuit.
    pub convolutions: &'a [ConvolutionShape],
    /// Does a job with the rule of the convolution that has this number.
    pub convolve: &'a mut dyn FnMut(usize, ConvolutionJob),
}

impl PixelInputs<'_> {
    #[inline(always)]
    fn form(&self) -> RowForm {
        RowForm {
            bytes: self.values,
            digits: self.digits,
            digits_read: self.digits_read,
            highest: u8::MAX >> (u8::BITS as usize - self.digits),
        }
    }

    /// Room for the map that each convolution reads.
    fn maps(&self) -> Vec<Vec<Word>> {
        let mut maps = Vec::new();
        for shape in self.convolutions {
            let words = if maps.is_empty() {
                self.form().room()
            } else {
                shape.source.values()
            };
            maps.push(vec![Word::default(); words]);
        }
        maps
    }

    /// Moves a word's worth of `rows` into `inputs`, by way of `maps`.
    #[inline(always)]
    fn load(&mut self, rows: &[u8], maps: &mut [Vec<Word>], inputs: &mut [Word]) {
        transpose(
            rows,
            self.form(),
            maps.first_mut().map_or(&mut *inputs, |map| map),
        );
        for (number, &shape) in self.convolutions.iter().enumerate() {
            let (sources, later) = maps.split_at_mut(number + 1);
            let target = later.first_mut().map_or(&mut *inputs, |map| map);
            let job = ConvolutionJob {
                shape,
                source: &sources[number][..shape.source.values()],
                target: &mut target[..shape.target.values()],
            };
            (self.convolve)(number, job);
        }
    }
}

impl Batch<'_> {
    #[inline(always)]
    fn row_bytes(&self) -> usize {
        self.pixels
            .as_ref()
            .map_or(self.inputs, |pixels| pixels.values)
    }

    /// The number of rows, on which all the lengths must agree.
    #[inline(always)]
    fn checked_count(&self) -> usize {
        let count = self.rows.len() / self.row_bytes();
        let is_whole = self.rows.len() == count * self.row_bytes();
        assert!(is_whole, "the input is not whole rows");
        assert!(
            self.into_results.is_empty() || self.into_results.len() == count * self.results,
            "the results do not match the rows"
        );
        assert!(
            self.into_classes.is_empty() || self.into_classes.len() == count,
            "the classes do not match the rows"
        );
        count
    }

    /// Writes the answers of the rows from `first_row` on, which one slot of `outputs` holds.
    #[inline(always)]
    fn write_answers(&mut self, first_row: usize, outputs: &[Word], slot: usize) {
        let Self {
            results, digits, ..
        } = *self;
        if !self.into_results.is_empty() {
            for result in 0..results {
                let values = numbers(&outputs[result * digits..][..digits], slot, self.bias);
                let places = self.into_results[first_row * results + result..].iter_mut();
                for (place, value) in places.step_by(results).zip(&values) {
                    *place = *value;
                }
            }
        }
        if !self.into_classes.is_empty() {
            let classes = numbers(&outputs[results * digits..][..self.class_digits], slot, 0);
            let places = &mut self.into_classes[first_row..];
            let count = places.len().min(LANES);
            places[..count].copy_from_slice(&classes[..count]);
        }
    }
}

/// Does `batch`, giving the rule up to `columns` words of each input at a time.
///
/// # Safety
/// `rule` must have the batch's inputs and outputs, and the CPU must have the instructions that it
/// uses.
#[inline(always)]
pub unsafe fn predict(mut batch: Batch, rule: &mut impl RowRule, columns: usize) {
    let count = batch.checked_count();
    let columns = columns.min(count.div_ceil(WORD_ROWS)).max(1);
    let in_stride = stride_for(batch.inputs);
    let out_stride = rule.stride();
    // The scraps of a column lie in the next, which is filled later.
    let mut inputs = vec![Word::default(); columns * in_stride + MOST_SCRAPS];
    let mut outputs = vec![Word::default(); columns * out_stride];
    let mut maps = batch.pixels.as_ref().map_or(Vec::new(), PixelInputs::maps);
    let bits = RowForm {
        bytes: batch.inputs,
        digits: 1,
        digits_read: 1,
        highest: u8::MAX,
    };
    for first_row in (0..count).step_by(columns * WORD_ROWS) {
        // Slots are counted through all the columns.
        let slots = (count - first_row).div_ceil(LANES).min(columns * SLOTS);
        let filled = slots.div_ceil(SLOTS);
        for column in 0..filled {
            let rows = &batch.rows[(first_row + WORD_ROWS * column) * batch.row_bytes()..];
            let words = &mut inputs[column * in_stride..];
            match &mut batch.pixels {
                None => transpose(rows, bits, words),
                Some(pixels) => pixels.load(rows, &mut maps, words),
            }
        }
        let unread = [inputs.as_ptr(); MOST_ROWS];
        // SAFETY: both buffers have `columns` columns, and a feed-forward rule reads no rows.
        unsafe { rule.row(&unread, inputs.as_ptr(), outputs.as_mut_ptr(), filled) };
        for slot in 0..slots {
            let column = &outputs[slot / SLOTS * out_stride..];
            batch.write_answers(first_row + LANES * slot, column, slot % SLOTS);
        }
    }
}

/// `bias` plus the number in each lane of one slot.
#[inline(always)]
fn numbers(digits: &[Word], slot: usize, bias: i32) -> [i32; LANES] {
    // Bits that are as wide as the values vectorise well.
    const HALF: usize = LANES / 2;
    let mut values = [bias; LANES];
    for (place, digit) in digits.iter().enumerate() {
        for (half, values) in values.as_chunks_mut::<HALF>().0.iter_mut().enumerate() {
            let bits = (digit.slots[slot] >> (HALF * half)) as u32;
            for (lane, value) in values.iter_mut().enumerate() {
                let is_clear = bits & (1 << lane) == 0;
                *value += if is_clear { 0 } else { 1 << place };
            }
        }
    }
    values
}
