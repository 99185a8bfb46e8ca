//! AND and XOR gates with inversion on the edges, in topological order.

use super::Builder;
use std::ops::{BitXor, Not};

/// A node, possibly inverted. Node 0 is false; then come the inputs, then the gates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    /// The constant 0.
    pub const FALSE: Self = Self(0);
    /// The constant 1.
    pub const TRUE: Self = Self(1);

    /// The plain value of `node`.
    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    /// The plain value of input `index`.
    pub fn input(index: usize) -> Self {
        Self::of(index + 1)
    }

    /// The literal numbered as in AIGER: twice the node, plus one if inverted.
    pub fn from_code(code: u32) -> Self {
        Self(code)
    }

    /// The inverse of [`Lit::from_code`].
    pub fn code(self) -> u32 {
        self.0
    }

    /// The node that this reads.
    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether the node's value is inverted.
    pub fn inverted(self) -> bool {
        self.0 & 1 == 1
    }

    /// All ones if inverted: what to XOR with the node's value.
    pub fn flip(self) -> u64 {
        u64::from(self.0 & 1).wrapping_neg()
    }

    /// This literal after each node became `map[node]`.
    pub fn through(self, map: &[Lit]) -> Lit {
        map[self.node()] ^ self.inverted()
    }
}

impl Not for Lit {
    type Output = Self;
    fn not(self) -> Self {
        self ^ true
    }
}

impl BitXor<bool> for Lit {
    type Output = Self;
    fn bitxor(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }
}

/// What a gate computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// 1 where both operands are.
    And,
    /// 1 where the operands differ.
    Xor,
}

/// A two-input gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    /// Its function.
    pub kind: Kind,
    /// Its first operand.
    pub a: Lit,
    /// Its second operand.
    pub b: Lit,
}

impl Gate {
    /// A gate that only passes `value` on, and that the builder folds away.
    pub fn wire(value: Lit) -> Self {
        Self {
            kind: Kind::And,
            a: value,
            b: Lit::TRUE,
        }
    }

    /// The nodes that it reads.
    pub fn fanins(self) -> [usize; 2] {
        [self.a.node(), self.b.node()]
    }

    /// Its value, given those of the two nodes that it reads.
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        let (a, b) = (a ^ self.a.flip(), b ^ self.b.flip());
        match self.kind {
            Kind::And => a & b,
            Kind::Xor => a ^ b,
        }
    }
}

/// A combinational function. Only a [`Builder`] makes one, so it has no constant, repeated or dead
/// gate.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(
    try_from = "super::stored::StoredLogic",
    into = "super::stored::StoredLogic"
)]
pub struct Logic {
    pub(super) inputs: usize,
    pub(super) gates: Vec<Gate>,
    pub(super) outputs: Vec<Lit>,
}

impl Logic {
    /// Builds from gates in any order, which must form no cycle. Gate `i` is node `1 + inputs + i`.
    pub fn from_graph(inputs: usize, gates: &[Gate], outputs: &[Lit]) -> Self {
        let unseen = Lit(u32::MAX);
        let mut builder = Builder::with_capacity(inputs, gates.len());
        let mut map: Vec<Lit> = (0..=inputs).map(Lit::of).collect();
        map.resize(1 + inputs + gates.len(), unseen);
        let mut pending: Vec<usize> = outputs.iter().rev().map(|output| output.node()).collect();
        while let Some(&node) = pending.last() {
            if map[node] != unseen {
                pending.pop();
                continue;
            }
            let gate = gates[node - inputs - 1];
            match gate
                .fanins()
                .into_iter()
                .find(|&fanin| map[fanin] == unseen)
            {
                Some(fanin) => pending.push(fanin),
                None => {
                    map[node] = builder.gate(gate.kind, gate.a.through(&map), gate.b.through(&map))
                }
            }
            assert!(
                pending.len() <= gates.len() + outputs.len(),
                "the gates form a cycle"
            );
        }
        builder.finish(outputs.iter().map(|output| output.through(&map)).collect())
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The gates, each after those that it reads.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The outputs.
    pub fn outputs(&self) -> &[Lit] {
        &self.outputs
    }

    /// The node of the first gate.
    pub fn first_gate(&self) -> usize {
        self.inputs + 1
    }

    /// The number of nodes: the constant, the inputs and the gates.
    pub fn nodes(&self) -> usize {
        self.first_gate() + self.gates.len()
    }

    /// The gate at `node`, unless that is an input or the constant.
    pub fn gate(&self, node: usize) -> Option<Gate> {
        self.gates
            .get(node.checked_sub(self.first_gate())?)
            .copied()
    }

    /// Each gate with its node.
    pub fn numbered_gates(&self) -> impl DoubleEndedIterator<Item = (usize, Gate)> + '_ {
        self.gates
            .iter()
            .enumerate()
            .map(|(index, &gate)| (self.first_gate() + index, gate))
    }

    /// The value of every node on 64 input patterns at once.
    pub fn simulate(&self, inputs: &[u64]) -> Vec<u64> {
        assert_eq!(inputs.len(), self.inputs);
        let mut values = Vec::with_capacity(self.nodes());
        values.push(0);
        values.extend_from_slice(inputs);
        for gate in &self.gates {
            values.push(gate.apply(values[gate.a.node()], values[gate.b.node()]));
        }
        values
    }

    /// The outputs on 64 input patterns at once.
    pub fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        let values = self.simulate(inputs);
        self.outputs
            .iter()
            .map(|output| values[output.node()] ^ output.flip())
            .collect()
    }

    /// For each node, the gates on the longest path to it.
    pub fn levels(&self) -> Vec<usize> {
        let mut levels = vec![0; self.first_gate()];
        for gate in &self.gates {
            levels.push(1 + levels[gate.a.node()].max(levels[gate.b.node()]));
        }
        levels
    }

    /// The gates on the longest path.
    pub fn depth(&self) -> usize {
        self.levels().into_iter().max().unwrap_or(0)
    }

    /// For each node, how many gates and outputs read it.
    pub fn readers(&self) -> Vec<u32> {
        let mut readers = vec![0; self.nodes()];
        let reads = self.gates.iter().flat_map(|gate| gate.fanins());
        for node in reads.chain(self.outputs.iter().map(|output| output.node())) {
            readers[node] += 1;
        }
        readers
    }

    /// The inputs that some gate or output reads.
    pub fn live_inputs(&self) -> Vec<usize> {
        let readers = self.readers();
        (0..self.inputs)
            .filter(|&input| readers[input + 1] > 0)
            .collect()
    }

    /// The same gates with other outputs, less those that then serve none.
    pub fn with_outputs(&self, outputs: &[Lit]) -> Self {
        Self::from_graph(self.inputs, &self.gates, outputs)
    }

    /// This function inside one of `inputs` inputs, with its input `i` tied to `sources[i]`.
    pub fn with_inputs(&self, inputs: usize, sources: &[Lit]) -> Self {
        let mut builder = Builder::with_capacity(inputs, self.gates.len());
        let outputs = builder.insert(self, sources);
        builder.finish(outputs)
    }
}

/// The values of `variable` on patterns `64 * word` onwards, when pattern `n` sets the variables to
/// the bits of `n`.
pub fn counting_word(variable: usize, word: usize) -> u64 {
    match variable {
        0..6 => !(u64::MAX / ((1 << (1 << variable)) + 1)),
        _ => (word.checked_shr(variable as u32 - 6).unwrap_or(0) as u64 & 1).wrapping_neg(),
    }
}
