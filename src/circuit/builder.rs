//! The only way to make gates: it folds constants, orders operands and shares duplicates.

use super::{Gate, Kind, Lit, Logic, Truth};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Logic under construction.
///
/// ```
/// use gatefold::circuit::{Builder, Lit};
///
/// let mut builder = Builder::new(2);
/// let (a, b) = (Lit::input(0), Lit::input(1));
/// let either = builder.or(a, b);
/// assert_eq!(builder.and(!b, !a), !either);
/// assert_eq!(builder.finish(vec![either]).gates().len(), 1);
/// ```
#[derive(Clone)]
pub struct Builder {
    inputs: usize,
    gates: Vec<Gate>,
    known: FxHashMap<Gate, Lit>,
}

impl Builder {
    /// Starts a function of `inputs` inputs.
    pub fn new(inputs: usize) -> Self {
        Self::with_capacity(inputs, 0)
    }

    /// As [`Builder::new`], with room for `gates` gates.
    pub fn with_capacity(inputs: usize, gates: usize) -> Self {
        let known = FxHashMap::with_capacity_and_hasher(gates, Default::default());
        Self {
            inputs,
            gates: Vec::with_capacity(gates),
            known,
        }
    }

    /// The number of nodes so far.
    pub fn nodes(&self) -> usize {
        1 + self.inputs + self.gates.len()
    }

    /// The gate at `node`, unless that is an input or the constant.
    pub fn gate_at(&self, node: usize) -> Option<Gate> {
        self.gates.get(node.checked_sub(self.inputs + 1)?).copied()
    }

    /// A gate of either kind.
    pub fn gate(&mut self, kind: Kind, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        match kind {
            Kind::And if a == Lit::FALSE || a == !b => Lit::FALSE,
            Kind::And if a == Lit::TRUE || a == b => b,
            Kind::And => self.shared(Gate { kind, a, b }),
            Kind::Xor if a.node() == 0 => b ^ a.inverted(),
            Kind::Xor if a.node() == b.node() => Lit::FALSE ^ (a != b),
            Kind::Xor => {
                self.shared(Gate {
                    kind,
                    a: Lit::of(a.node()),
                    b: Lit::of(b.node()),
                }) ^ (a.inverted() != b.inverted())
            }
        }
    }

    fn shared(&mut self, gate: Gate) -> Lit {
        let fresh = Lit::of(self.nodes());
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            fresh
        })
    }

    /// `a & b`
    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.gate(Kind::And, a, b)
    }

    /// `a | b`
    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    /// `a ^ b`
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.gate(Kind::Xor, a, b)
    }

    /// `if select { one } else { zero }`
    pub fn mux(&mut self, select: Lit, one: Lit, zero: Lit) -> Lit {
        if one == zero {
            return one;
        }
        if one == !zero {
            return self.xor(select, zero);
        }
        if one == Lit::TRUE || zero == Lit::TRUE {
            return !self.mux(select, !one, !zero);
        }
        let (high, low) = (self.and(select, one), self.and(!select, zero));
        self.or(high, low)
    }

    /// `choices[n]`, where `select` holds the bits of `n`, lowest first. Numbers past the last
    /// choice give the last.
    pub fn choose(&mut self, select: &[Lit], choices: &[Lit]) -> Lit {
        let mut level = choices.to_vec();
        level.resize(1 << select.len(), choices[choices.len() - 1]);
        for &bit in select {
            level = level
                .chunks(2)
                .map(|pair| self.mux(bit, pair[1], pair[0]))
                .collect();
        }
        level[0]
    }

    /// The AND of all `terms`, as a balanced tree.
    pub fn all(&mut self, terms: impl IntoIterator<Item = Lit>) -> Lit {
        let mut terms: VecDeque<Lit> = terms.into_iter().collect();
        loop {
            match (terms.pop_front(), terms.pop_front()) {
                (Some(a), Some(b)) => terms.push_back(self.and(a, b)),
                (last, _) => return last.unwrap_or(Lit::TRUE),
            }
        }
    }

    /// The sum and carry of three bits.
    pub fn full_adder(&mut self, a: Lit, b: Lit, c: Lit) -> (Lit, Lit) {
        let (odd, both) = (self.xor(a, b), self.and(a, b));
        let carried = self.and(odd, c);
        (self.xor(odd, c), self.or(both, carried))
    }

    /// How many of `bits` are 1, in binary, lowest bit first.
    pub fn count(&mut self, bits: &[Lit]) -> Vec<Lit> {
        let mut digits = Vec::new();
        let mut column: VecDeque<Lit> = bits.iter().copied().collect();
        while !column.is_empty() {
            let mut carries = VecDeque::new();
            while column.len() > 1 {
                let [a, b, c] = [(); 3].map(|()| column.pop_front().unwrap_or(Lit::FALSE));
                let (sum, carry) = self.full_adder(a, b, c);
                column.push_back(sum);
                carries.push_back(carry);
            }
            digits.push(column[0]);
            column = carries;
        }
        digits
    }

    /// The function `truth` of up to six `inputs`.
    pub fn table(&mut self, inputs: &[Lit], truth: Truth) -> Lit {
        let support: Vec<usize> = (0..inputs.len())
            .filter(|&variable| truth.reads(variable))
            .collect();
        let Some(&last) = support.last() else {
            return Lit::FALSE ^ truth.bit(0);
        };
        // A variable that splits off through one gate is cheaper than a multiplexer.
        let splits_off = |&variable: &usize| {
            let [low, high] = truth.cofactors(variable);
            low == !high || low.is_constant() || high.is_constant()
        };
        let variable = support.into_iter().rev().find(splits_off).unwrap_or(last);
        let [low, high] = truth.cofactors(variable);
        let zero = self.table(inputs, low);
        let one = if high == !low {
            !zero
        } else {
            self.table(inputs, high)
        };
        self.mux(inputs[variable], one, zero)
    }

    /// Copies `logic` in, reading `inputs`, and returns its outputs.
    pub fn insert(&mut self, logic: &Logic, inputs: &[Lit]) -> Vec<Lit> {
        assert_eq!(inputs.len(), logic.inputs);
        let mut map = Vec::with_capacity(logic.nodes());
        map.push(Lit::FALSE);
        map.extend_from_slice(inputs);
        for gate in &logic.gates {
            map.push(self.gate(gate.kind, gate.a.through(&map), gate.b.through(&map)));
        }
        logic
            .outputs
            .iter()
            .map(|output| output.through(&map))
            .collect()
    }

    /// The finished function, less the gates that no output needs.
    pub fn finish(self, mut outputs: Vec<Lit>) -> Logic {
        let first = self.inputs + 1;
        let mut needed = vec![false; self.nodes()];
        outputs
            .iter()
            .for_each(|output| needed[output.node()] = true);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if needed[first + index] {
                gate.fanins()
                    .into_iter()
                    .for_each(|fanin| needed[fanin] = true);
            }
        }
        let mut map: Vec<Lit> = (0..first).map(Lit::of).collect();
        let mut gates = Vec::with_capacity(self.gates.len());
        for (gate, &needed) in self.gates.iter().zip(&needed[first..]) {
            map.push(Lit::of(first + gates.len()));
            if needed {
                gates.push(Gate {
                    kind: gate.kind,
                    a: gate.a.through(&map),
                    b: gate.b.through(&map),
                });
            }
        }
        outputs
            .iter_mut()
            .for_each(|output| *output = output.through(&map));
        Logic {
            inputs: self.inputs,
            gates,
            outputs,
        }
    }
}
