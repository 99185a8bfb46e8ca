//! Finding signals, and short chains of gates on them, that are right where a node matters.
//!
//! A chain is `p₁ ∘ (p₂ ∘ … last)`. Each *link* takes a partner and leaves a new demand for the rest.
//! If the partner is 1 wherever the node must be, an AND with it is right wherever it is 0, and
//! those rows drop out. An XOR takes any partner, and changes what is wanted. The chain ends when
//! one signal meets what is left.

use super::network::LiveNetwork;
use super::table::LANES;
use super::values::{CareWord, NodeValues};
use crate::circuit::{Kind, Lit};
use crate::lanes::word::in_all_lanes;
use crate::random::Random;
use arrayvec::ArrayVec;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

pub const LONGEST_CHAIN: usize = 3;
/// The share of partners that are operands of the node, or of those. Others may be any divisor.
const NEAR_SHARE: f64 = 0.7;
/// How often a chain that does not end gets another link.
const LONGER_SHARE: f64 = 0.5;

/// The gate `partner ∘ rest`, or its inverse.
#[derive(Clone, Copy)]
pub struct ChainLink {
    pub kind: Kind,
    pub partner: Lit,
    pub is_inverted: bool,
}

pub struct Chain {
    /// The first gives the chain's value.
    pub links: ArrayVec<ChainLink, LONGEST_CHAIN>,
    pub last: Lit,
}

impl Chain {
    /// The nodes that it reads.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        let partners = self.links.iter().map(|link| link.partner.node());
        partners.chain([self.last.node()])
    }

    pub fn level(&self, network: &LiveNetwork) -> usize {
        let mut level = network.level(self.last.node());
        for link in self.links.iter().rev() {
            level = 1 + level.max(network.level(link.partner.node()));
        }
        level
    }
}

/// The signals that no row has ruled out yet: for each word of nodes, the plain and the inverted.
#[derive(Default)]
struct Candidates(Vec<[u64; 2]>);

impl Candidates {
    #[inline(always)]
    fn reset(&mut self, network: &LiveNetwork) {
        self.0.clear();
        self.0
            .extend(network.divisors.0.iter().map(|&nodes| [nodes; 2]));
    }

    #[inline(always)]
    fn rule_out(&mut self, node: usize) {
        for nodes in &mut self.0[node / LANES] {
            *nodes &= !(1 << (node % LANES));
        }
    }

    /// A random one that meets `care`. Each that fails shows a row that rules out many more.
    #[inline(always)]
    fn find(&mut self, care: &[CareWord], values: &NodeValues, random: &mut Random) -> Option<Lit> {
        let words = self.0.len();
        let first = random.random_range(0..words);
        let [node_turn, row_turn, side, ..] = random.next_u64().to_le_bytes().map(u32::from);
        for word in (first..words).chain(0..first) {
            while self.0[word] != [0; 2] {
                let [plain, inverted] = self.0[word];
                let bit = some_bit(plain | inverted, node_turn);
                let takes_inverse =
                    (plain >> bit) & 1 == 0 || (inverted >> bit) & u64::from(side) & 1 == 1;
                let lit = Lit::of(LANES * word + bit) ^ takes_inverse;
                let value = values.of_node(lit.node());
                let misses =
                    |care: &CareWord| (value[care.word] ^ lit.flip() ^ care.wanted) & care.rows;
                let Some(missed) = care.iter().find(|care| misses(care) != 0) else {
                    return Some(lit);
                };
                let lane = some_bit(misses(missed), row_turn);
                let unwanted = !in_all_lanes(missed.wanted >> lane);
                let row = values.of_row(LANES * missed.word + lane);
                for ([plain, inverted], ones) in self.0.iter_mut().zip(row) {
                    *plain &= ones ^ unwanted;
                    *inverted &= !(ones ^ unwanted);
                }
            }
        }
        None
    }
}

/// The first of `bits` from place `turn` on, around the end.
#[inline(always)]
fn some_bit(bits: u64, turn: u32) -> usize {
    (bits.rotate_right(turn).trailing_zeros() + turn) as usize % LANES
}

#[derive(Default)]
pub struct ChainFinder {
    /// What the node must be; and what the rest of a chain must be, before and after a link.
    care: Vec<CareWord>,
    before: Vec<CareWord>,
    after: Vec<CareWord>,
    /// The partners that a first AND could have, and then a first OR. They serve all tries.
    first_partners: [Candidates; 2],
    candidates: Candidates,
    operands: [usize; 2],
    /// Those count twice, and their own operands once.
    near: Vec<usize>,
}

impl ChainFinder {
    /// Turns to `node`, whose cone is marked.
    #[inline(always)]
    pub fn aim_at(&mut self, node: usize, network: &LiveNetwork, values: &mut NodeValues) {
        values.find_care(network, node, &mut self.care);
        for partners in &mut self.first_partners {
            partners.reset(network);
            partners.rule_out(Lit::FALSE.node());
        }
        self.operands = network.gate(node).fanins();
        self.near.clear();
        for operand in self.operands {
            self.near.extend([operand; 2]);
            if operand >= network.first_gate {
                self.near.extend(network.gate(operand).fanins());
            }
        }
    }

    /// A signal that can take the node's place.
    #[inline(always)]
    pub fn wire(
        &mut self,
        network: &LiveNetwork,
        values: &NodeValues,
        random: &mut Random,
    ) -> Option<Lit> {
        self.candidates.reset(network);
        self.candidates.find(&self.care, values, random)
    }

    /// A chain of at most so many gates that can, if this try finds one.
    #[inline(always)]
    pub fn chain(
        &mut self,
        network: &LiveNetwork,
        values: &NodeValues,
        most_gates: usize,
        random: &mut Random,
    ) -> Option<Chain> {
        let mut links = ArrayVec::new();
        self.before.clone_from(&self.care);
        loop {
            let is_first = links.is_empty();
            let link = match random.random_bool(NEAR_SHARE) {
                true => self.near_link(values, random)?,
                false => self.far_link(network, values, is_first, random)?,
            };
            self.pass(link, values)?;
            links.push(link);

            if is_first && link.kind == Kind::And {
                let partners = &self.first_partners[usize::from(link.is_inverted)];
                self.candidates.0.clone_from(&partners.0);
            } else {
                self.candidates.reset(network);
            }
            // The node's two operands would only give the same gate again.
            let kept = self
                .operands
                .iter()
                .position(|&node| node == link.partner.node());
            if let Some(kept) = kept.filter(|_| is_first) {
                self.candidates.rule_out(self.operands[1 - kept]);
            }
            if let Some(last) = self.candidates.find(&self.after, values, random) {
                return Some(Chain { links, last });
            }
            if links.len() >= most_gates.min(LONGEST_CHAIN) || !random.random_bool(LONGER_SHARE) {
                return None;
            }
            std::mem::swap(&mut self.before, &mut self.after);
        }
    }

    /// A link with a signal near the node: an AND or OR if that can be, and otherwise an XOR.
    #[inline(always)]
    fn near_link(&self, values: &NodeValues, random: &mut Random) -> Option<ChainLink> {
        let node = *self.near.choose(random)?;
        let value = values.of_node(node);
        // For the rows that want 1 and then 0, those in which the signal is 0 and then 1.
        let mut seen = [0; 4];
        for care in &self.before {
            let ones = care.rows & care.wanted;
            let zeros = care.rows & !care.wanted;
            let value = value[care.word];
            seen[0] |= ones & !value;
            seen[1] |= ones & value;
            seen[2] |= zeros & !value;
            seen[3] |= zeros & value;
        }
        Some(match seen.iter().position(|&rows| rows == 0) {
            Some(unseen) => ChainLink {
                kind: Kind::And,
                partner: Lit::of(node) ^ (unseen % 2 == 1),
                is_inverted: unseen / 2 == 1,
            },
            None => ChainLink {
                kind: Kind::Xor,
                partner: Lit::of(node),
                is_inverted: false,
            },
        })
    }

    /// An AND or an OR with any signal that allows one.
    #[inline(always)]
    fn far_link(
        &mut self,
        network: &LiveNetwork,
        values: &NodeValues,
        is_first: bool,
        random: &mut Random,
    ) -> Option<ChainLink> {
        let is_inverted: bool = random.random();
        let flip = in_all_lanes(is_inverted.into());
        self.after.clear();
        for care in &self.before {
            let rows = care.rows & (care.wanted ^ flip);
            if rows != 0 {
                self.after.push(CareWord {
                    word: care.word,
                    rows,
                    wanted: u64::MAX,
                });
            }
        }
        let candidates = if is_first {
            &mut self.first_partners[usize::from(is_inverted)]
        } else {
            self.candidates.reset(network);
            self.candidates.rule_out(Lit::FALSE.node());
            &mut self.candidates
        };
        Some(ChainLink {
            kind: Kind::And,
            partner: candidates.find(&self.after, values, random)?,
            is_inverted,
        })
    }

    /// Works out what `link` leaves for the rest, unless it would do nothing.
    #[inline(always)]
    fn pass(&mut self, link: ChainLink, values: &NodeValues) -> Option<()> {
        let value = values.of_node(link.partner.node());
        let flip = in_all_lanes(link.is_inverted.into());
        let mut changed = 0;
        self.after.clear();
        for &care in &self.before {
            let partner = value[care.word] ^ link.partner.flip();
            let mut left = care;
            match link.kind {
                Kind::And => left.rows &= partner,
                Kind::Xor => left.wanted ^= partner,
            }
            changed |= (left.rows ^ care.rows) | (left.wanted ^ care.wanted);
            left.wanted ^= flip;
            if left.rows != 0 {
                self.after.push(left);
            }
        }
        (changed != 0).then_some(())
    }
}
