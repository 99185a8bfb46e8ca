//! What one site of a circuit should compute: the bits of its signature that matter, and the value
//! wanted in each.
//!
//! A bit that a right result depends on should stay. One that only wrong results depend on should
//! flip. All others are don't-cares, and they are most: that freedom is what lets a signal which is
//! already there take the site.

use crate::circuit::Lit;
use crate::train::stimulus::BLOCK;
use crate::train::trace::Trace;
use fearless_simd::{prelude::*, u64x8};
use std::cmp::Reverse;

/// In the order of blocks, a bit of the rarer wanted value counts for more than any number of other
/// bits.
const RARE_BIT_WEIGHT: u64 = 1024;

/// 512 bits of a signature, of which some matter.
pub struct CareBlock<S: Simd> {
    /// Where it starts in a row of the trace.
    pub word: usize,
    pub care: u64x8<S>,
    /// The bits of `care` that should change.
    pub flip: u64x8<S>,
    /// The value wanted in each bit of `care`.
    pub wanted: u64x8<S>,
    /// How well it tells signals apart.
    weight: u64,
}

pub struct CareSet<'a, S: Simd> {
    pub simd: S,
    trace: &'a Trace,
    /// The most telling first, so that a poor divisor is soon given up.
    pub blocks: Vec<CareBlock<S>>,
    /// How many bits should change.
    pub flips: u64,
}

impl<'a, S: Simd> CareSet<'a, S> {
    /// The marks in `marked_row` apply to the signal `present`, wherever `enable`, if given, is 1.
    #[inline(always)]
    pub fn new(
        simd: S,
        trace: &'a Trace,
        marked_row: usize,
        present: Lit,
        enable: Option<Lit>,
    ) -> Self {
        let mut set = Self {
            simd,
            trace,
            blocks: Vec::with_capacity(trace.length / BLOCK),
            flips: 0,
        };
        for word in (0..trace.length).step_by(BLOCK) {
            let keep = trace.keep.get(simd, marked_row, word);
            let mut care = keep | trace.mend.get(simd, marked_row, word);
            if let Some(enable) = enable {
                care &= set.value(enable, word);
            }
            let cared_bits = count(care);
            if cared_bits == 0 {
                continue;
            }
            let flip = care & !keep;
            let wanted = set.value(present, word) ^ flip;
            // Sparse signals agree on most bits, so it takes a block with both values to tell them
            // apart.
            let ones = count(wanted & care);
            let rare_bits = ones.min(cared_bits - ones);
            let weight = cared_bits + RARE_BIT_WEIGHT * rare_bits;
            set.flips += count(flip);
            set.blocks.push(CareBlock {
                word,
                care,
                flip,
                wanted,
                weight,
            });
        }
        set.blocks.sort_by_key(|block| Reverse(block.weight));
        set
    }

    /// The block of `lit`'s signature that starts at `word`.
    #[inline(always)]
    pub fn value(&self, lit: Lit, word: usize) -> u64x8<S> {
        self.trace
            .values
            .of_literal(self.simd, self.trace.rows, lit, word)
    }
}

#[inline(always)]
fn count<S: Simd>(bits: u64x8<S>) -> u64 {
    bits.count_ones().reduce_sum()
}

/// A count of bits, split by the value that some other signal has there.
#[derive(Clone, Copy, Default)]
pub struct SplitCount {
    pub where_zero: u64,
    pub where_one: u64,
}

/// A [`SplitCount`] that is still being added up. Its two parts are the halves of each word, so one
/// sum serves both.
#[derive(Clone, Copy)]
pub struct SplitCounter<S: Simd>(u64x8<S>);

impl<S: Simd> SplitCounter<S> {
    const HALF_WORD: u32 = 32;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(u64x8::splat(simd, 0))
    }

    #[inline(always)]
    pub fn add(&mut self, bits: u64x8<S>, split_by: u64x8<S>) {
        let where_zero = (bits & !split_by).count_ones();
        let where_one = (bits & split_by).count_ones();
        self.0 += where_zero + (where_one << Self::HALF_WORD);
    }

    #[inline(always)]
    pub fn total(self) -> SplitCount {
        let both = self.0.reduce_sum();
        SplitCount {
            where_zero: both & u64::from(u32::MAX),
            where_one: both >> Self::HALF_WORD,
        }
    }
}
