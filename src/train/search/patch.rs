//! A cube that covers some bits that should flip, and none that should stay.
//!
//! It grows as a rule does in FOIL (Quinlan, 1990). One bit that should flip is the *seed*, and
//! each divisor is offered in the polarity that is 1 there, so the seed always stays covered. The
//! literal with the most information gain joins the cube, until the cube covers no bit that should
//! stay.
//!
//! A patch costs a gate a literal, but it makes progress where no single gate does. Pruning wins
//! most of them back.

use super::care_set::{CareBlock, CareSet, SplitCounter};
use crate::circuit::Lit;
use crate::random::Random;
use crate::train::stimulus::BLOCK;
use fearless_simd::{prelude::*, u64x8};
use rand::RngExt;
use rand::seq::IndexedRandom;

const LONGEST_CUBE: usize = 16;
/// The gain of a literal that has none but excludes some bit that should stay, which makes it a
/// last resort.
const LEAST_GAIN: f32 = 1e-9;

/// One bit of a signature.
#[derive(Clone, Copy)]
struct SeedBit {
    block_start: usize,
    word_in_block: usize,
    bit: u32,
}

/// The bits of one block that the cube covers so far.
struct Covered<'a, S: Simd> {
    block: &'a CareBlock<S>,
    bits: u64x8<S>,
}

/// What flipping the covered bits would do.
#[derive(Clone, Copy)]
struct Effect {
    mended: u64,
    spoilt: u64,
}

impl Effect {
    /// The logarithm of the share that is mended.
    fn purity(self) -> f32 {
        (self.mended as f32 / (self.mended + self.spoilt) as f32).ln()
    }
}

/// The literals of such a cube, if `divisors` allow a short one.
#[inline(always)]
pub fn find_cube<S: Simd>(
    care_set: &CareSet<S>,
    divisors: &[usize],
    random: &mut Random,
) -> Option<Vec<Lit>> {
    let seed = choose_seed(care_set, random)?;
    let mut cover: Vec<Covered<S>> = care_set
        .blocks
        .iter()
        .map(|block| Covered {
            block,
            bits: block.care,
        })
        .collect();
    let mut cube = Vec::new();
    let mut purity_to_beat = f32::MIN;
    while cube.len() < LONGEST_CUBE {
        let before = effect_with(care_set, &cover, Lit::TRUE);
        if before.spoilt == 0 {
            return Some(cube);
        }
        purity_to_beat = purity_to_beat.max(before.purity());

        let mut best = None;
        let mut best_gain = 0.0;
        for &divisor in divisors {
            let literal = true_at(care_set, divisor, seed);
            let after = effect_with(care_set, &cover, literal);
            let gain = (after.mended as f32 * (after.purity() - purity_to_beat)).max(LEAST_GAIN);
            if after.spoilt < before.spoilt && gain > best_gain {
                best = Some(literal);
                best_gain = gain;
            }
        }

        let literal = best?;
        cube.push(literal);
        for covered in &mut cover {
            covered.bits &= care_set.value(literal, covered.block.word);
        }
        cover.retain(|covered| covered.bits.reduce_max() != 0);
    }
    None
}

/// A random bit that should flip.
#[inline(always)]
fn choose_seed<S: Simd>(care_set: &CareSet<S>, random: &mut Random) -> Option<SeedBit> {
    let mut words_with_flips = Vec::new();
    for block in &care_set.blocks {
        for word_in_block in 0..BLOCK {
            if block.flip.as_slice()[word_in_block] != 0 {
                words_with_flips.push((block, word_in_block));
            }
        }
    }
    let &(block, word_in_block) = words_with_flips.choose(random)?;
    // The first flip at or after a random place in the word.
    let place = random.random_range(0..u64::BITS);
    let distance = block.flip.as_slice()[word_in_block]
        .rotate_right(place)
        .trailing_zeros();
    Some(SeedBit {
        block_start: block.word,
        word_in_block,
        bit: (place + distance) % u64::BITS,
    })
}

/// `node` or its inverse, whichever is 1 at `seed`.
#[inline(always)]
fn true_at<S: Simd>(care_set: &CareSet<S>, node: usize, seed: SeedBit) -> Lit {
    let block = care_set.value(Lit::of(node), seed.block_start);
    let is_zero = (block.as_slice()[seed.word_in_block] >> seed.bit) & 1 == 0;
    Lit::of(node) ^ is_zero
}

/// The effect of the cube once `literal` has joined it.
#[inline(always)]
fn effect_with<S: Simd>(care_set: &CareSet<S>, cover: &[Covered<S>], literal: Lit) -> Effect {
    let mut counter = SplitCounter::new(care_set.simd);
    for Covered { block, bits } in cover {
        counter.add(*bits & care_set.value(literal, block.word), block.flip);
    }
    let count = counter.total();
    Effect {
        mended: count.where_one,
        spoilt: count.where_zero,
    }
}
