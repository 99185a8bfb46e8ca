//! One table on a vector of images, with a byte for each image.

use crate::circuit::WIDEST_TABLE;
use fearless_simd::{i8x16, i8x64, mask8x64, prelude::*, u8x64};

/// The entries of the widest table.
pub const ENTRIES: usize = 1 << WIDEST_TABLE;
/// Images in a vector, and vectors in a tile.
const VECTOR_IMAGES: usize = 64;
pub const VECTORS: usize = 2;
pub const TILE_IMAGES: usize = VECTORS * VECTOR_IMAGES;
/// The gradient 1, and the slope 1.
pub const FULL_GRADIENT: i8 = i8::MAX;
const FRACTION_BITS: u32 = 7;
/// Bytes that one shuffle chooses from.
const SHUFFLED: usize = 16;

/// A byte for each image of a tile. A signal is 0 or has all bits set; a gradient is signed.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct ByteLanes(pub [i8; TILE_IMAGES]);

impl ByteLanes {
    pub const ZERO: Self = Self([0; TILE_IMAGES]);

    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, vector: usize) -> i8x64<S> {
        i8x64::load_array_ref(simd, &self.0.as_chunks().0[vector])
    }

    #[inline(always)]
    pub fn set_vector<S: Simd>(&mut self, vector: usize, value: i8x64<S>) {
        value.store_array(&mut self.0.as_chunks_mut().0[vector]);
    }

    /// The same bytes as numbers from 0 to 255, which pixels are.
    #[inline(always)]
    pub fn unsigned(&self) -> &[u8; TILE_IMAGES] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn unsigned_mut(&mut self) -> &mut [u8; TILE_IMAGES] {
        bytemuck::cast_mut(&mut self.0)
    }
}

/// A table as it runs.
#[derive(Clone, Copy)]
pub struct HardTable {
    /// Where each pin reads, counted from the corner of the window.
    pub taps: [u32; WIDEST_TABLE],
    /// They repeat, so that pins which the table does not have do not matter.
    pub entries: u64,
    /// The highest number that its own pins can make.
    pub last_entry: i8,
}

/// Which entry each image addresses, as a byte of the entries and a bit of that.
#[derive(Clone, Copy)]
pub struct Address<S: Simd> {
    byte: i8x64<S>,
    bit: i8x64<S>,
}

impl HardTable {
    /// The signals on its pins.
    #[inline(always)]
    pub fn operands<'a>(&self, window: &'a [ByteLanes]) -> [&'a ByteLanes; WIDEST_TABLE] {
        let [a, b, c, d, e, f] = self.taps;
        let read = |tap: u32| &window[tap as usize];
        [read(a), read(b), read(c), read(d), read(e), read(f)]
    }

    /// Its signal at these addresses.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, address: Address<S>) -> i8x64<S> {
        const EACH_BIT: u64 = 0x8040_2010_0804_0201;
        let byte = byte_of(simd, self.entries, address.byte);
        let bit = byte_of(simd, EACH_BIT, address.bit);
        (byte & bit).simd_eq(bit).to_vector()
    }
}

/// For each of `places`, that byte of `word`.
#[inline(always)]
fn byte_of<S: Simd>(simd: S, word: u64, places: i8x64<S>) -> i8x64<S> {
    let bytes: [i8; SHUFFLED] = bytemuck::cast([word.to_le_bytes(); 2]);
    shuffled(simd, &bytes, places)
}

#[inline(always)]
fn shuffled<S: Simd>(simd: S, bytes: &[i8; SHUFFLED], places: i8x64<S>) -> i8x64<S> {
    let in_each_block = i8x64::block_splat(i8x16::load_array_ref(simd, bytes));
    in_each_block.swizzle_dyn_within_blocks(places.bitcast::<u8x64<S>>())
}

impl<S: Simd> Address<S> {
    #[inline(always)]
    pub fn of(simd: S, operands: [&ByteLanes; WIDEST_TABLE], vector: usize) -> Self {
        let [a, b, c, d, e, f] = operands;
        Self {
            bit: three_digits(simd, [a, b, c], vector),
            byte: three_digits(simd, [d, e, f], vector),
        }
    }

    /// The number of the entry.
    #[inline(always)]
    pub fn entry(self) -> i8x64<S> {
        (self.byte << 3) | self.bit
    }
}

#[inline(always)]
fn three_digits<S: Simd>(simd: S, signals: [&ByteLanes; 3], vector: usize) -> i8x64<S> {
    let [low, middle, high] = signals;
    let low = low.vector(simd, vector) & 1;
    let middle = middle.vector(simd, vector) & 2;
    let high = high.vector(simd, vector) & 4;
    low | middle | high
}

/// For each entry, how much a table's value rises with one of its pins.
#[derive(Clone, Copy)]
pub struct PinSlopes(pub [i8; ENTRIES]);

impl PinSlopes {
    /// The pin's gradient, where the table has this `gradient` at these `entries`.
    #[inline(always)]
    pub fn pass<S: Simd>(&self, simd: S, entries: i8x64<S>, gradient: i8x64<S>) -> i8x64<S> {
        const QUARTER: i8 = SHUFFLED as i8;
        let quarters = self.0.as_chunks().0;
        let within = entries & (QUARTER - 1);
        let is_odd_quarter: mask8x64<S> = (entries & QUARTER).simd_eq(QUARTER);
        let lower = is_odd_quarter.select(
            shuffled(simd, &quarters[1], within),
            shuffled(simd, &quarters[0], within),
        );
        let upper = is_odd_quarter.select(
            shuffled(simd, &quarters[3], within),
            shuffled(simd, &quarters[2], within),
        );
        let slope = entries.simd_gt(2 * QUARTER - 1).select(upper, lower);

        const HALF: i16 = 1 << (FRACTION_BITS - 1);
        let (first, second) = slope.widening_mul(gradient);
        ((first + HALF) >> FRACTION_BITS).saturating_narrow((second + HALF) >> FRACTION_BITS)
    }
}
