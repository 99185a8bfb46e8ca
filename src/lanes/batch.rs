//! Feed-forward circuits on rows of bytes, 512 rows to a word.

use super::word::{Rule, Word, prefetch, stride_for};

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
    /// The rows; the lowest bit of each byte counts.
    pub rows: &'a [u8],
    /// Room for each row's results, or empty.
    pub into_results: &'a mut [i32],
    /// Room for each row's class, or empty.
    pub into_classes: &'a mut [i32],
}

/// Does `batch`, `words` words at a time.
///
/// # Safety
/// `rule` must have the batch's inputs and outputs, and the CPU must have the instructions that it
/// uses.
#[inline(always)]
pub unsafe fn predict(batch: Batch, rule: &mut impl Rule, words: usize) {
    let Batch {
        inputs,
        results,
        digits,
        bias,
        class_digits,
        rows,
        into_results,
        into_classes,
    } = batch;
    let count = rows.len() / inputs;
    assert_eq!(rows.len(), count * inputs, "the input is not whole rows");
    assert!(
        into_results.is_empty() || into_results.len() == count * results,
        "the results do not match the rows"
    );
    assert!(
        into_classes.is_empty() || into_classes.len() == count,
        "the classes do not match the rows"
    );
    let (words, in_stride, out_stride) = (
        words.min(count.div_ceil(512)).max(1),
        stride_for(inputs),
        rule.stride(),
    );
    let (mut planes, mut outputs) = (
        vec![Word::default(); words * in_stride],
        vec![Word::default(); words * out_stride],
    );
    for first in (0..count).step_by(512 * words) {
        let slots = (count - first).div_ceil(64).min(8 * words);
        for slot in 0..slots {
            transpose(
                &rows[(first + 64 * slot) * inputs..],
                &mut planes[slot / 8 * in_stride..][..inputs],
                slot % 8,
            );
        }
        // SAFETY: both buffers have `words` columns, and a feed-forward rule reads no rows.
        unsafe {
            rule.row(
                [planes.as_ptr(); 3],
                planes.as_ptr(),
                outputs.as_mut_ptr(),
                slots.div_ceil(8),
            )
        };
        for slot in 0..slots {
            let (row, outputs) = (first + 64 * slot, &outputs[slot / 8 * out_stride..]);
            if !into_results.is_empty() {
                for result in 0..results {
                    let values = numbers(&outputs[result * digits..][..digits], slot % 8, bias);
                    for (into, value) in into_results[row * results + result..]
                        .iter_mut()
                        .step_by(results)
                        .zip(&values)
                    {
                        *into = *value;
                    }
                }
            }
            if !into_classes.is_empty() {
                let values = numbers(&outputs[results * digits..][..class_digits], slot % 8, 0);
                let length = (count - row).min(64);
                into_classes[row..row + length].copy_from_slice(&values[..length]);
            }
        }
    }
}

/// Moves the first 64 of `rows` into one slot of each of `planes`.
#[inline(always)]
fn transpose(rows: &[u8], planes: &mut [Word], slot: usize) {
    let inputs = planes.len();
    // Loads run up to 63 bytes past a row, so the last rows are copied to where that is allowed.
    let padded: Vec<u8>;
    let rows = if rows.len() >= 64 * inputs + 64 {
        rows
    } else {
        padded = [rows, &vec![0; 64 * inputs + 64 - rows.len()]].concat();
        &padded
    };
    for (chunk, planes) in planes.chunks_mut(64).enumerate() {
        // Byte `i` of `octets[k]` is input `i` of rows `8k` to `8k + 7`.
        let mut octets = [Word::default(); 8];
        for (octet, word) in octets.iter_mut().enumerate() {
            for bit in (0..8).rev() {
                let (bytes, mut loaded) = (
                    &rows[(8 * octet + bit) * inputs + 64 * chunk..][..64],
                    Word::default(),
                );
                prefetch(bytes.as_ptr().wrapping_add(64 * inputs));
                // SAFETY: both sides have 64 bytes, and any bytes make a word.
                unsafe {
                    std::ptr::copy_nonoverlapping(bytes.as_ptr(), loaded.0.as_mut_ptr().cast(), 64)
                };
                *word = word.map(|lanes| lanes << 1)
                    | (loaded.map(u64::from_le) & Word::splat(0x0101_0101_0101_0101));
            }
        }
        for (step, mask) in [
            (1, 0x00ff_00ff_00ff_00ff),
            (2, 0x0000_ffff_0000_ffff),
            (4, 0x0000_0000_ffff_ffff),
        ] {
            for low in 0..8 {
                if low & step == 0 {
                    let swapped = (octets[low].map(|bytes| bytes >> (8 * step))
                        ^ octets[low + step])
                        & Word::splat(mask);
                    octets[low + step] = octets[low + step] ^ swapped;
                    octets[low] = octets[low] ^ swapped.map(|bytes| bytes << (8 * step));
                }
            }
        }
        for (input, plane) in planes.iter_mut().enumerate() {
            plane.0[slot] = octets[input % 8].0[input / 8];
        }
    }
}

/// The number in each lane of one slot.
#[inline(always)]
fn numbers(digits: &[Word], slot: usize, bias: i32) -> [i32; 64] {
    let mut values = [bias; 64];
    for (place, digit) in digits.iter().enumerate() {
        for (half, values) in values.chunks_exact_mut(32).enumerate() {
            let bits = (digit.0[slot] >> (32 * half)) as u32;
            for (lane, value) in values.iter_mut().enumerate() {
                *value += if bits & (1 << lane) == 0 {
                    0
                } else {
                    1 << place
                };
            }
        }
    }
    values
}
