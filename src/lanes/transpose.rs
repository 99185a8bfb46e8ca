//! From rows of bytes to a word for each input, with a row in each lane.
//!
//! The rows are a matrix of bits, which is transposed in two steps, a *chunk* of 64 bytes of each
//! row at a time:
//!
//! 1. Each *octet* of eight rows becomes a word for each digit. Its byte `i` has that digit of byte
//!    `i` of the chunk, from all eight rows.
//! 2. The 64 octets of a digit are then a square of bytes, which is transposed where it lies.
//!
//! So the rows are read once and in order, and only whole words are written. Both steps are the
//! recursive transposition of Warren, "Hacker's Delight", section 7-3.

use super::word::{LANES, SLOTS, Word, one_word_at_a_time, prefetch};

/// Rows in a word.
pub const WORD_ROWS: usize = SLOTS * LANES;
/// Bytes in a word, and so in a chunk.
const CHUNK: usize = size_of::<Word>();
/// Bits in a byte, and rows in an octet.
const OCTET: usize = 8;
/// The most words by which [`RowForm::room`] passes the inputs.
pub const MOST_SCRAPS: usize = CHUNK * OCTET;
/// Bytes that every instruction set can shuffle among each other.
const QUARTER: usize = 16;
/// How many bytes ahead the rows are fetched.
const LOOKAHEAD: usize = 1 << 13;

/// A quarter of a word.
type Quarter = [u8; QUARTER];

/// How a row holds its inputs.
#[derive(Clone, Copy)]
pub struct RowForm {
    /// Bytes in a row.
    pub bytes: usize,
    /// The inputs in a byte, which are its lowest bits.
    pub digits: usize,
    /// A bit for each of those that is wanted. The words of the others are left as they are.
    pub digits_read: u8,
    /// What a byte is limited to first.
    pub highest: u8,
}

impl RowForm {
    /// The words that [`transpose`] needs. It leaves scraps in those past the last input.
    #[inline(always)]
    pub fn room(self) -> usize {
        self.bytes.next_multiple_of(CHUNK) * self.digits
    }

    #[inline(always)]
    fn reads(self, digit: usize) -> bool {
        (self.digits_read >> digit) & 1 == 1
    }
}

/// Moves a word's worth of `rows` into `words`. Lanes past the last row get any value.
#[inline(always)]
pub fn transpose(rows: &[u8], form: RowForm, words: &mut [Word]) {
    let words = &mut words[..form.room()];
    let octet_bytes = OCTET * form.bytes;
    let octets = rows.len().div_ceil(octet_bytes).min(WORD_ROWS / OCTET);
    for octet in 0..octets {
        let mut rows = &rows[octet * octet_bytes..];
        // A chunk runs past the end of its row, so the last rows are copied to where it may.
        let mut padded: Vec<u8>;
        if rows.len() < octet_bytes + CHUNK {
            padded = rows.to_vec();
            padded.resize(octet_bytes + CHUNK, 0);
            rows = &padded;
        }
        for (chunk, square) in words.chunks_exact_mut(CHUNK * form.digits).enumerate() {
            let digits = &mut square[octet * form.digits..][..form.digits];
            gather_digits(&rows[chunk * CHUNK..], form, digits);
            for line in 0..OCTET {
                let ahead = LOOKAHEAD + CHUNK * (OCTET * chunk + line);
                prefetch(rows.as_ptr().wrapping_add(ahead));
            }
        }
    }
    let mut copy = [[[0; QUARTER]; 4]; CHUNK];
    for square in words.chunks_exact_mut(CHUNK * form.digits) {
        for digit in 0..form.digits {
            if form.reads(digit) {
                transpose_square(&mut square[digit..], form.digits, &mut copy);
            }
        }
    }
}

/// Step 1, for the chunk with which `rows` start.
#[inline(always)]
fn gather_digits(rows: &[u8], form: RowForm, digits: &mut [Word]) {
    const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;
    let mut words = [Word::default(); OCTET];
    for (row, word) in words.iter_mut().enumerate() {
        one_word_at_a_time();
        let bytes = quarters_of(word).as_flattened_mut();
        for (limited, &byte) in bytes.iter_mut().zip(&rows[row * form.bytes..][..CHUNK]) {
            *limited = byte.min(form.highest);
        }
    }
    if let [only] = digits {
        let mut gathered = Word::default();
        for &word in words.iter().rev() {
            gathered = gathered.map(|bytes| bytes << 1) | (word & Word::splat(LOWEST_BITS));
        }
        *only = gathered;
        return;
    }
    swap_corners::<1>(&mut words, 0x5555_5555_5555_5555);
    swap_corners::<2>(&mut words, 0x3333_3333_3333_3333);
    swap_corners::<4>(&mut words, 0x0f0f_0f0f_0f0f_0f0f);
    for (digit, &word) in words.iter().enumerate() {
        if form.reads(digit) {
            digits[digit] = word;
        }
    }
}

/// Eight words hold 64 squares of 8×8 bits. In each of their parts of twice the `SIDE`, this swaps
/// the upper right corner with the lower `left`.
#[inline(always)]
fn swap_corners<const SIDE: usize>(words: &mut [Word; OCTET], left: u64) {
    for pair in 0..OCTET / 2 {
        let upper = pair / SIDE * 2 * SIDE + pair % SIDE;
        let lower = upper + SIDE;
        let upper_right = words[upper].map(|bits| bits >> SIDE);
        let difference = (upper_right ^ words[lower]) & Word::splat(left);
        words[lower] = words[lower] ^ difference;
        words[upper] = words[upper] ^ difference.map(|bits| bits << SIDE);
    }
}

/// Step 2, for the square whose words lie `stride` apart. It has 4×4 parts of 16×16 bytes.
#[inline(always)]
fn transpose_square(square: &mut [Word], stride: usize, copy: &mut [[Quarter; 4]; CHUNK]) {
    for (row, quarters) in copy.iter_mut().enumerate() {
        one_word_at_a_time();
        *quarters = *quarters_of(&mut square[row * stride]);
    }
    for right in 0..4 {
        for (down, rows) in copy.as_chunks::<QUARTER>().0.iter().enumerate() {
            let mut part = [[0; QUARTER]; QUARTER];
            for (quarter, row) in part.iter_mut().zip(rows) {
                *quarter = row[right];
            }
            // Each shuffle moves one bit of a byte's row number into its column number.
            let part = shuffled(shuffled(shuffled(shuffled(part))));
            let inputs = &mut square[QUARTER * right * stride..][..=(QUARTER - 1) * stride];
            for (input, &quarter) in part.iter().enumerate() {
                quarters_of(&mut inputs[input * stride])[down] = quarter;
            }
        }
    }
    for row in 0..CHUNK {
        square[row * stride] = square[row * stride].map(u64::from_le);
    }
}

/// The perfect shuffle of the bytes of the upper rows with those of the lower.
#[inline(always)]
fn shuffled(rows: [Quarter; QUARTER]) -> [Quarter; QUARTER] {
    let mut shuffled = rows;
    for (row, pair) in shuffled.as_chunks_mut().0.iter_mut().enumerate() {
        *pair = interleave(rows[row], rows[row + QUARTER / 2]);
    }
    shuffled
}

/// A byte of each in turn.
#[inline(always)]
fn interleave(even: Quarter, odd: Quarter) -> [Quarter; 2] {
    // The compiler does not find these two instructions, and its code is ten times slower.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE2, and any 16 bytes make a vector.
    unsafe {
        use std::arch::x86_64::{__m128i, _mm_unpackhi_epi8, _mm_unpacklo_epi8};
        let [even, odd] = std::mem::transmute::<[Quarter; 2], [__m128i; 2]>([even, odd]);
        let halves = [_mm_unpacklo_epi8(even, odd), _mm_unpackhi_epi8(even, odd)];
        std::mem::transmute::<[__m128i; 2], [Quarter; 2]>(halves)
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        let mut halves = [[0; QUARTER]; 2];
        for (place, byte) in halves.as_flattened_mut().iter_mut().enumerate() {
            *byte = [even, odd][place % 2][place / 2];
        }
        halves
    }
}

/// The bytes of `word`, as they lie in memory.
#[inline(always)]
fn quarters_of(word: &mut Word) -> &mut [Quarter; 4] {
    // SAFETY: a word is 64 bytes with no padding, and any bytes make one.
    unsafe { &mut *std::ptr::from_mut(word).cast() }
}
