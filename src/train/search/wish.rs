//! What one place in a circuit should compute, and the signals that come closest.

use super::trace::Trace;
use crate::circuit::{Kind, Lit};
use crate::random::Random;
use crate::train::board::BLOCK;
use fearless_simd::{prelude::*, u64x8};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// A place whose value can be replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// A tap or gate, for all its readers.
    Node(usize),
    /// One operand of a gate: the first if `true`.
    Operand(usize, bool),
    /// A channel's next value.
    Output(usize),
}

/// `kind(a, b)`, inverted if the flag is set.
pub type Formula = (Kind, Lit, Lit, bool);

struct Block<S: Simd> {
    at: usize,
    care: u64x8<S>,
    /// The cared-for bits that should change.
    flip: u64x8<S>,
    desired: u64x8<S>,
    weight: u64,
}

/// The blocks of a trace in which a site's value matters, fullest first.
pub struct Wish<'a, S: Simd> {
    simd: S,
    trace: &'a Trace,
    blocks: Vec<Block<S>>,
    /// How many bits should change.
    pub flips: u64,
}

/// Counts where a partner signal is 0 and where it is 1.
type Halves = [u64; 2];

impl<'a, S: Simd> Wish<'a, S> {
    /// The marks in `row` apply to `present` wherever `open`, if given, is 1.
    #[inline(always)]
    pub fn new(simd: S, trace: &'a Trace, row: usize, present: Lit, open: Option<Lit>) -> Self {
        let mut wish = Self { simd, trace, blocks: Vec::with_capacity(trace.length / BLOCK), flips: 0 };
        for at in (0..trace.length).step_by(BLOCK) {
            let (keep, want) = (trace.keep.get(simd, row, at), trace.want.get(simd, row, at));
            let care = if let Some(open) = open { (keep | want) & wish.value(open, at) } else { keep | want };
            let weight = care.count_ones().reduce_sum();
            if weight > 0 {
                let flip = care & !keep;
                wish.flips += flip.count_ones().reduce_sum();
                wish.blocks.push(Block { at, care, flip, desired: wish.value(present, at) ^ flip, weight });
            }
        }
        // Sparse signals agree on most bits, so the blocks that hold both values tell candidates apart soonest.
        for block in &mut wish.blocks {
            let ones = (block.desired & block.care).count_ones().reduce_sum();
            block.weight += 1024 * ones.min(block.weight - ones);
        }
        wish.blocks.sort_by_key(|block| std::cmp::Reverse(block.weight));
        wish
    }

    #[inline(always)]
    fn value(&self, lit: Lit, at: usize) -> u64x8<S> {
        self.trace.values.get(self.simd, self.trace.node_row(lit.node()), at) ^ lit.flip()
    }

    /// The gate on `partner` and one of `divisors` that misses fewest bits, if that is below `bound`.
    /// With a constant partner, the best lone divisor.
    #[inline(always)]
    pub fn best_gate(&self, partner: Lit, divisors: &[usize], mut bound: u64) -> Option<Formula> {
        let zero = u64x8::splat(self.simd, 0);
        let mut partners = Vec::with_capacity(self.blocks.len());
        // After 1, 2, 4, … blocks: how many there were, the cared-for bits and the desired ones.
        let mut stages: Vec<(usize, Halves, Halves)> = Vec::new();
        let (mut cared, mut ones) = (zero, zero);
        for (index, block) in self.blocks.iter().enumerate() {
            partners.push(self.value(partner, block.at));
            cared += count_halves(block.care, partners[index]);
            ones += count_halves(block.care & block.desired, partners[index]);
            if (index + 1).is_power_of_two() || index + 1 == self.blocks.len() {
                stages.push((index + 1, halves(cared), halves(ones)));
            }
        }
        let mut best = None;
        'divisors: for &divisor in divisors {
            let (mut differing, mut done, mut last) = (zero, 0, None);
            for &(end, cared, ones) in &stages {
                for (block, &partner) in self.blocks[done..end].iter().zip(&partners[done..end]) {
                    differing +=
                        count_halves((self.value(Lit::of(divisor), block.at) ^ block.desired) & block.care, partner);
                }
                let fit = Fit { cared, ones, differing: halves(differing) };
                if fit.misses(partner.node() == 0).into_iter().all(|misses| misses >= bound) {
                    continue 'divisors;
                }
                (done, last) = (end, Some(fit));
            }
            let (misses, formula) = last.unwrap_or_default().formula(partner, Lit::of(divisor));
            (bound, best) = (misses, Some(formula));
            if bound == 0 {
                break;
            }
        }
        best
    }

    /// Literals whose AND is 1 on some bit that should change, and on none that should not.
    #[inline(always)]
    pub fn cube(&self, divisors: &[usize], longest: usize, random: &mut Random) -> Option<Vec<Lit>> {
        let mut cover: Vec<&Block<S>> = self.blocks.iter().collect();
        let mut inside: Vec<u64x8<S>> = cover.iter().map(|block| block.care).collect();
        let words = cover.iter().flat_map(|block| (0..BLOCK).map(|word| (block.at, word, block.flip.as_slice()[word])));
        let &(at, word, bits) = words.filter(|&(_, _, bits)| bits != 0).collect::<Vec<_>>().choose(random)?;
        let turn = random.random_range(0..64);
        let bit = (bits.rotate_right(turn).trailing_zeros() + turn) % 64;
        let (mut cube, mut purity) = (Vec::new(), f32::MIN);
        while cube.len() < longest {
            let mut best = None;
            let mut all = u64x8::splat(self.simd, 0);
            for (block, &inside) in cover.iter().zip(&inside) {
                all += count_halves(inside, block.flip);
            }
            let [all_spoilt, all_mended] = halves(all);
            if all_spoilt == 0 {
                return Some(cube);
            }
            purity = purity.max((all_mended as f32 / (all_mended + all_spoilt) as f32).ln());
            let mut best_gain = 0.0;
            for &divisor in divisors {
                let lit = Lit::of(divisor) ^ (self.value(Lit::of(divisor), at).as_slice()[word] >> bit & 1 == 0);
                let mut counts = u64x8::splat(self.simd, 0);
                for (block, &inside) in cover.iter().zip(&inside) {
                    counts += count_halves(inside & self.value(lit, block.at), block.flip);
                }
                let [spoilt, mended] = halves(counts);
                // Information gain, as rule learners use it; any literal that excludes something is a last resort.
                let gain = mended as f32 * ((mended as f32 / (mended + spoilt) as f32).ln() - purity);
                if spoilt < all_spoilt && gain.max(1e-9) > best_gain {
                    (best_gain, best) = (gain.max(1e-9), Some(lit));
                }
            }
            cube.push(best?);
            let mut kept = 0;
            for index in 0..cover.len() {
                (cover[kept], inside[kept]) = (cover[index], inside[index] & self.value(best?, cover[index].at));
                kept += usize::from(inside[kept].reduce_max() != 0);
            }
            cover.truncate(kept);
            inside.truncate(kept);
        }
        None
    }
}

/// Both counts share a word, so that one reduction serves them.
#[inline(always)]
fn count_halves<S: Simd>(bits: u64x8<S>, partner: u64x8<S>) -> u64x8<S> {
    (bits & !partner).count_ones() + ((bits & partner).count_ones() << 32)
}

#[inline(always)]
fn halves<S: Simd>(counts: u64x8<S>) -> Halves {
    let total = counts.reduce_sum();
    [total & 0xffff_ffff, total >> 32]
}

/// How a divisor compares with the desired values.
#[derive(Clone, Copy, Default)]
struct Fit {
    cared: Halves,
    ones: Halves,
    differing: Halves,
}

impl Fit {
    /// The misses of: the divisor where the partner is 0, else a constant; the reverse; their XOR.
    #[inline(always)]
    fn misses(self, alone: bool) -> [u64; 3] {
        let Self { cared, ones, differing } = self;
        let least = |counts: Halves, half: usize| counts[half].min(cared[half] - counts[half]);
        let opposite = differing[0] + cared[1] - differing[1];
        match alone {
            true => [least(differing, 0), u64::MAX, u64::MAX],
            false => [
                least(differing, 0) + least(ones, 1),
                least(differing, 1) + least(ones, 0),
                opposite.min(cared[0] + cared[1] - opposite),
            ],
        }
    }

    fn formula(self, partner: Lit, divisor: Lit) -> (u64, Formula) {
        let Self { cared, ones, differing } = self;
        let misses = self.misses(partner.node() == 0);
        let half = (0..3).min_by_key(|&shape| misses[shape]).unwrap_or(0);
        if half == 2 {
            return (misses[2], (Kind::Xor, partner, divisor, differing[0] + cared[1] - differing[1] != misses[2]));
        }
        let (inverted, otherwise) = (2 * differing[half] > cared[half], 2 * ones[1 - half] > cared[1 - half]);
        (misses[half], (Kind::And, partner ^ (half == 0), divisor ^ (inverted != otherwise), otherwise))
    }
}
