//! Feed-forward circuits on rows of bytes, 512 rows to a word.
//!
//! A caller's row has a byte for each input, but gates want a word for each input, with a row in
//! each lane. So each 64 rows are transposed into one slot, the rule runs on whole words, and the
//! bits of its outputs are added up into numbers again. An image has several inputs in each byte, and
//! may pass through convolutions first.

use super::convolve::{ConvolutionJob, ConvolutionShape};
use super::word::{LANES, MOST_ROWS, RowRule, SLOTS, Word, prefetch, stride_for};

/// Bytes in a word, and so the inputs that are transposed at once.
const WORD_BYTES: usize = size_of::<Word>();
/// Bits in a byte, and bytes in a slot.
const OCTET: usize = 8;
/// The lowest bit of each byte of a slot.
const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;

/// The one input in a byte that is no pixel.
const LOWEST_BIT: Digit = Digit {
    place: 0,
    digits: 1,
    highest: u8::MAX,
};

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

/// Which bit of each byte is moved.
#[derive(Clone, Copy)]
struct Digit {
    place: usize,
    /// The words for each byte, of which it goes to number `place`.
    digits: usize,
    /// What a byte is limited to first.
    highest: u8,
}

impl PixelInputs<'_> {
    /// Room for the map that each convolution reads.
    fn maps(&self) -> Vec<Vec<Word>> {
        let zeros = |shape: &ConvolutionShape| vec![Word::default(); shape.source.values()];
        self.convolutions.iter().map(zeros).collect()
    }

    /// Moves a word's worth of `rows` into `inputs`, by way of `maps`.
    #[inline(always)]
    fn load(&mut self, rows: &[u8], maps: &mut [Vec<Word>], inputs: &mut [Word]) {
        let bits = match maps.first_mut() {
            Some(map) => map,
            None => &mut *inputs,
        };
        for slot in 0..SLOTS.min(rows.len().div_ceil(LANES * self.values)) {
            for place in 0..self.digits {
                let digit = Digit {
                    place,
                    digits: self.digits,
                    highest: u8::MAX >> (OCTET - self.digits),
                };
                if (self.digits_read >> place) & 1 == 1 {
                    transpose(&rows[LANES * slot * self.values..], digit, bits, slot);
                }
            }
        }
        for (number, &shape) in self.convolutions.iter().enumerate() {
            let (sources, later) = maps.split_at_mut(number + 1);
            let job = ConvolutionJob {
                shape,
                source: &sources[number],
                target: later.first_mut().map_or(&mut *inputs, |map| map),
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
    let columns = columns.min(count.div_ceil(SLOTS * LANES)).max(1);
    let in_stride = stride_for(batch.inputs);
    let out_stride = rule.stride();
    let mut inputs = vec![Word::default(); columns * in_stride];
    let mut outputs = vec![Word::default(); columns * out_stride];
    let mut maps = batch.pixels.as_ref().map_or(Vec::new(), PixelInputs::maps);
    for first_row in (0..count).step_by(columns * SLOTS * LANES) {
        // Slots are counted through all the columns.
        let slots = (count - first_row).div_ceil(LANES).min(columns * SLOTS);
        for slot in 0..slots {
            let rows = &batch.rows[(first_row + LANES * slot) * batch.row_bytes()..];
            let column = &mut inputs[slot / SLOTS * in_stride..][..batch.inputs];
            match &mut batch.pixels {
                None => transpose(rows, LOWEST_BIT, column, slot % SLOTS),
                Some(pixels) if slot % SLOTS == 0 => pixels.load(rows, &mut maps, column),
                Some(_) => {}
            }
        }
        let unread = [inputs.as_ptr(); MOST_ROWS];
        let filled = slots.div_ceil(SLOTS);
        // SAFETY: both buffers have `columns` columns, and a feed-forward rule reads no rows.
        unsafe { rule.row(&unread, inputs.as_ptr(), outputs.as_mut_ptr(), filled) };
        for slot in 0..slots {
            let column = &outputs[slot / SLOTS * out_stride..];
            batch.write_answers(first_row + LANES * slot, column, slot % SLOTS);
        }
    }
}

/// Moves one `digit` of the first 64 of `rows` into one slot of `column`, which has a word for each
/// digit of each byte of a row.
///
/// It takes 64 inputs at a time. Each eight rows become the bits of one word's bytes, which leaves
/// eight bytes for each input, one in each of eight words. Transposing those as bytes brings them
/// together in a slot.
#[inline(always)]
fn transpose(rows: &[u8], digit: Digit, column: &mut [Word], slot: usize) {
    let inputs = column.len() / digit.digits;
    // Loads run up to 63 bytes past a row, so the last rows are copied to where that is allowed.
    let needed = LANES * inputs + WORD_BYTES;
    let padded: Vec<u8>;
    let rows = if rows.len() >= needed {
        rows
    } else {
        padded = [rows, &vec![0; needed - rows.len()]].concat();
        &padded
    };
    for (chunk, words) in column.chunks_mut(WORD_BYTES * digit.digits).enumerate() {
        // Byte `i` of `octets[k]` is input `i` of rows `8k` to `8k + 7`.
        let mut octets = [Word::default(); OCTET];
        for (index, octet) in octets.iter_mut().enumerate() {
            for bit in (0..OCTET).rev() {
                let row = OCTET * index + bit;
                let bytes = &rows[row * inputs + WORD_BYTES * chunk..][..WORD_BYTES];
                prefetch(bytes.as_ptr().wrapping_add(LANES * inputs));
                let word = word_of(bytes, digit.highest);
                let bits = word.map(|bytes| bytes >> digit.place) & Word::splat(LOWEST_BITS);
                *octet = octet.map(|lanes| lanes << 1) | bits;
            }
        }
        transpose_bytes(&mut octets);
        for (input, words) in words.chunks_exact_mut(digit.digits).enumerate() {
            words[digit.place].slots[slot] = octets[input % OCTET].slots[input / OCTET];
        }
    }
}

/// The first 64 of `bytes`, each limited to `highest`. They lie eight to a slot, with the first in the
/// lowest lanes.
#[inline(always)]
fn word_of(bytes: &[u8], highest: u8) -> Word {
    let mut limited = [0; WORD_BYTES];
    for (limited, &byte) in limited.iter_mut().zip(&bytes[..WORD_BYTES]) {
        *limited = byte.min(highest);
    }
    let mut word = Word::default();
    let into = word.slots.as_mut_ptr().cast();
    // SAFETY: both sides have 64 bytes, and any bytes make a word.
    unsafe { std::ptr::copy_nonoverlapping(limited.as_ptr(), into, WORD_BYTES) };
    word.map(u64::from_le)
}

/// In each slot, swaps byte `i` of word `k` with byte `k` of word `i`. It swaps the corners of
/// squares of 2×2 bytes, then of 4×4, and then of the whole.
#[inline(always)]
fn transpose_bytes(words: &mut [Word; OCTET]) {
    for (corner, left_corners) in [
        (1, 0x00ff_00ff_00ff_00ff),
        (2, 0x0000_ffff_0000_ffff),
        (4, 0x0000_0000_ffff_ffff),
    ] {
        let shift = OCTET * corner;
        for upper in 0..OCTET {
            if upper & corner == 0 {
                let lower = upper + corner;
                let upper_right = words[upper].map(|bytes| bytes >> shift);
                let difference = (upper_right ^ words[lower]) & Word::splat(left_corners);
                words[lower] = words[lower] ^ difference;
                words[upper] = words[upper] ^ difference.map(|bytes| bytes << shift);
            }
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
