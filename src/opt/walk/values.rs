//! The value of every node in every row, kept both by node and by row.

use super::network::LiveNetwork;
use super::table::{BLOCK, LANES, RowTable};
use crate::circuit::{Gate, Kind, Lit};
use crate::lanes::word::{in_all_lanes, one_word_at_a_time};

/// What a signal must be in some of the rows of one word.
#[derive(Clone, Copy)]
pub struct CareWord {
    pub word: usize,
    pub rows: u64,
    pub wanted: u64,
}

pub struct NodeValues {
    by_node: Vec<Box<[u64]>>,
    /// For each row, a bit for each node.
    by_row: Vec<u64>,
    /// The words of one row of those.
    row_words: usize,
    /// By node, the values that follow if one is flipped.
    flipped: Vec<Box<[u64]>>,
    /// For each node, whether its value has changed in this step.
    has_changed: Vec<bool>,
    scratch: Box<[u64]>,
}

impl NodeValues {
    pub fn new(network: &LiveNetwork, table: &RowTable) -> Self {
        let zeros: Box<[u64]> = vec![0; table.words].into();
        let places = network.places();
        let mut values = Self {
            by_node: vec![zeros.clone(); places],
            by_row: vec![0; table.words * places],
            row_words: places / LANES,
            flipped: vec![zeros.clone(); places],
            has_changed: vec![false; places],
            scratch: zeros,
        };
        for (input, column) in table.columns.iter().enumerate() {
            values.scratch.copy_from_slice(column);
            values.store_scratch(Lit::input(input).node());
        }
        for node in (network.first_gate..places).filter(|&node| network.is_live(node)) {
            values.compute(network, node);
        }
        values
    }

    #[inline(always)]
    pub fn of_node(&self, node: usize) -> &[u64] {
        &self.by_node[node]
    }

    #[inline(always)]
    pub fn of_row(&self, row: usize) -> &[u64] {
        &self.by_row[row * self.row_words..][..self.row_words]
    }

    /// Leaves in `care` what `node` must be. Its cone must be marked.
    #[inline(always)]
    pub fn find_care(&mut self, network: &LiveNetwork, node: usize, care: &mut Vec<CareWord>) {
        self.has_changed.fill(false);
        for (flipped, value) in self.flipped[node].iter_mut().zip(&self.by_node[node]) {
            *flipped = !value;
        }
        for &reader in network.cone.iter().rev() {
            let gate = network.gate(reader);
            let value_of = |node: usize| match network.divisors.has(node) {
                true => &*self.by_node[node],
                false => &*self.flipped[node],
            };
            let operands = [value_of(gate.a.node()), value_of(gate.b.node())];
            apply(
                gate,
                network.is_inverted(reader),
                operands,
                &mut self.scratch,
            );
            std::mem::swap(&mut self.flipped[reader], &mut self.scratch);
        }

        let observed = &mut self.scratch;
        observed.fill(0);
        for output in network.outputs.iter().map(|output| output.node()) {
            if !network.divisors.has(output) {
                let pairs = self.flipped[output].iter().zip(&self.by_node[output]);
                for (rows, (flipped, value)) in observed.iter_mut().zip(pairs) {
                    *rows |= flipped ^ value;
                }
            }
        }
        care.clear();
        for (word, (&rows, &wanted)) in observed.iter().zip(&self.by_node[node]).enumerate() {
            if rows != 0 {
                care.push(CareWord { word, rows, wanted });
            }
        }
    }

    /// Brings `node` up to date.
    #[inline(always)]
    pub fn refresh(&mut self, network: &mut LiveNetwork, node: usize) {
        network.update_level(node);
        self.compute(network, node);
    }

    /// Brings the marked cone up to date, in which the `edited` gates have other operands.
    #[inline(always)]
    pub fn refresh_cone(&mut self, network: &mut LiveNetwork, edited: &[usize]) {
        for index in (0..network.cone.len()).rev() {
            let node = network.cone[index];
            let [a, b] = network.gate(node).fanins();
            network.update_level(node);
            if self.has_changed[a] || self.has_changed[b] || edited.contains(&node) {
                self.compute(network, node);
            }
        }
    }

    #[inline(always)]
    fn compute(&mut self, network: &LiveNetwork, node: usize) {
        let gate = network.gate(node);
        let operands = [&*self.by_node[gate.a.node()], &*self.by_node[gate.b.node()]];
        apply(gate, network.is_inverted(node), operands, &mut self.scratch);
        self.store_scratch(node);
    }

    #[inline(always)]
    fn store_scratch(&mut self, node: usize) {
        let mut any_change = 0;
        for (word, (new, old)) in self.scratch.iter().zip(&self.by_node[node]).enumerate() {
            let mut changed = new ^ old;
            any_change |= changed;
            while changed != 0 {
                let row = LANES * word + changed.trailing_zeros() as usize;
                self.by_row[row * self.row_words + node / LANES] ^= 1 << (node % LANES);
                changed &= changed - 1;
            }
        }
        self.has_changed[node] = any_change != 0;
        std::mem::swap(&mut self.by_node[node], &mut self.scratch);
    }
}

/// Computes `gate`, or its inverse, on the values of its two nodes.
#[inline(always)]
fn apply(gate: Gate, is_inverted: bool, operands: [&[u64]; 2], into: &mut [u64]) {
    let flip = in_all_lanes(is_inverted.into());
    let [flip_a, flip_b] = [gate.a.flip(), gate.b.flip()];
    match gate.kind {
        Kind::And => in_blocks(operands, into, |a, b| ((a ^ flip_a) & (b ^ flip_b)) ^ flip),
        Kind::Xor => in_blocks(operands, into, |a, b| a ^ b ^ (flip_a ^ flip_b ^ flip)),
    }
}

#[inline(always)]
fn in_blocks([a, b]: [&[u64]; 2], into: &mut [u64], operation: impl Fn(u64, u64) -> u64) {
    let pairs = a
        .as_chunks::<BLOCK>()
        .0
        .iter()
        .zip(b.as_chunks::<BLOCK>().0);
    for (block, (&a, &b)) in into.as_chunks_mut::<BLOCK>().0.iter_mut().zip(pairs) {
        one_word_at_a_time();
        *block = std::array::from_fn(|word| operation(a[word], b[word]));
    }
}
