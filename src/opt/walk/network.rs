//! Gates that are edited in place, and know their readers.

use super::chain::{Chain, LONGEST_CHAIN};
use super::table::LANES;
use crate::circuit::{Builder, Gate, Lit, Logic};
use crate::random::Random;
use arrayvec::ArrayVec;
use rand::RngExt;

/// There is a spare place for every so many nodes, and a few more.
const NODES_A_SPARE: usize = 8;
const FEWEST_SPARES: usize = 16;

/// A bit for each node.
#[derive(Clone, Default)]
pub struct NodeSet(pub Vec<u64>);

impl NodeSet {
    #[inline(always)]
    pub fn has(&self, node: usize) -> bool {
        (self.0[node / LANES] >> (node % LANES)) & 1 == 1
    }

    #[inline(always)]
    fn toggle(&mut self, node: usize) {
        self.0[node / LANES] ^= 1 << (node % LANES);
    }
}

#[derive(Clone)]
struct WalkNode {
    gate: Gate,
    /// Whether its value is the inverse of the gate's. So a new gate leaves its readers as they are.
    is_inverted: bool,
    level: usize,
    /// The gates on the longest path from it to an output, as last marked.
    height: usize,
    /// Its readers and the outputs that it is. An input has one more, and so never goes.
    uses: usize,
    readers: Vec<usize>,
}

pub struct LiveNetwork {
    pub first_gate: usize,
    pub outputs: Vec<Lit>,
    /// The gates that the last marked node reaches, each before those that it reads.
    pub cone: Vec<usize>,
    /// The live nodes but that one and its cone: those that it may read.
    pub divisors: NodeSet,
    nodes: Vec<WalkNode>,
    live: NodeSet,
    live_gates: usize,
    spares: Vec<usize>,
}

impl LiveNetwork {
    pub fn new(logic: &Logic) -> Self {
        let used = logic.nodes();
        let places = (used + used / NODES_A_SPARE + FEWEST_SPARES).next_multiple_of(LANES);
        let blank = WalkNode {
            gate: Gate::wire(Lit::FALSE),
            is_inverted: false,
            level: 0,
            height: 0,
            uses: 0,
            readers: Vec::new(),
        };
        let mut network = Self {
            first_gate: logic.first_gate(),
            outputs: logic.outputs().into(),
            cone: Vec::new(),
            divisors: NodeSet::default(),
            nodes: vec![blank; places],
            live: NodeSet(vec![0; places / LANES]),
            live_gates: 0,
            spares: (used..places).rev().collect(),
        };
        for input in 0..network.first_gate {
            network.nodes[input].uses = 1;
            network.live.toggle(input);
        }
        for (node, gate) in logic.numbered_gates() {
            network.nodes[node].gate = gate;
            network.update_level(node);
        }
        for output in logic.outputs() {
            network.add_use(output.node());
        }
        network
    }

    pub fn to_logic(&self) -> Logic {
        let mut builder = Builder::new(self.first_gate - 1);
        let mut copies = vec![None; self.places()];
        let copy = |&output: &Lit| self.copy(output, &mut builder, &mut copies);
        let outputs = self.outputs.iter().map(copy).collect();
        builder.finish(outputs)
    }

    fn copy(&self, lit: Lit, builder: &mut Builder, copies: &mut [Option<Lit>]) -> Lit {
        let node = lit.node();
        if node < self.first_gate {
            return lit;
        }
        let plain = copies[node].unwrap_or_else(|| {
            let gate = self.gate(node);
            let a = self.copy(gate.a, builder, copies);
            let b = self.copy(gate.b, builder, copies);
            builder.gate(gate.kind, a, b) ^ self.is_inverted(node)
        });
        copies[node] = Some(plain);
        plain ^ lit.inverted()
    }

    /// Nodes, whether they are in use or not.
    pub fn places(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn gate(&self, node: usize) -> Gate {
        self.nodes[node].gate
    }

    #[inline(always)]
    pub fn is_inverted(&self, node: usize) -> bool {
        self.nodes[node].is_inverted
    }

    #[inline(always)]
    pub fn is_live(&self, node: usize) -> bool {
        self.live.has(node)
    }

    #[inline(always)]
    pub fn level(&self, node: usize) -> usize {
        self.nodes[node].level
    }

    #[inline(always)]
    pub fn update_level(&mut self, node: usize) {
        let [a, b] = self.gate(node).fanins();
        self.nodes[node].level = 1 + self.level(a).max(self.level(b));
    }

    pub fn any_gate(&self, random: &mut Random) -> Option<usize> {
        if self.live_gates == 0 {
            return None;
        }
        let mut draws =
            std::iter::repeat_with(|| random.random_range(self.first_gate..self.places()));
        draws.find(|&node| self.is_live(node))
    }

    /// Finds the cone and the divisors of `node`, and returns its height.
    pub fn mark_cone(&mut self, node: usize) -> usize {
        self.divisors.0.clone_from(&self.live.0);
        self.cone.clear();
        self.mark(node);
        self.cone.pop();
        self.nodes[node].height
    }

    fn mark(&mut self, node: usize) {
        self.divisors.toggle(node);
        let mut height = 0;
        for index in 0..self.nodes[node].readers.len() {
            let reader = self.nodes[node].readers[index];
            if self.divisors.has(reader) {
                self.mark(reader);
            }
            height = height.max(1 + self.nodes[reader].height);
        }
        self.nodes[node].height = height;
        self.cone.push(node);
    }

    /// Counts a use less of each of `nodes`, and returns how many gates that would free. It changes
    /// nothing else, so [`hold_on`](Self::hold_on) undoes it.
    pub fn let_go(&mut self, nodes: impl IntoIterator<Item = usize>) -> usize {
        let mut freed = 0;
        for node in nodes {
            self.nodes[node].uses -= 1;
            if self.nodes[node].uses == 0 {
                freed += 1 + self.let_go(self.gate(node).fanins());
            }
        }
        freed
    }

    /// Counts a use more of each, and returns how many gates that keeps from being freed.
    pub fn hold_on(&mut self, nodes: impl IntoIterator<Item = usize>) -> usize {
        let mut kept = 0;
        for node in nodes {
            self.nodes[node].uses += 1;
            if self.nodes[node].uses == 1 {
                kept += 1 + self.hold_on(self.gate(node).fanins());
            }
        }
        kept
    }

    /// Puts `wire` wherever `node` is read, and returns the gates that read it.
    pub fn substitute(&mut self, node: usize, wire: Lit) -> Vec<usize> {
        let redirect = |lit: &mut Lit| {
            if lit.node() == node {
                *lit = wire ^ lit.inverted();
            }
        };
        let readers = std::mem::take(&mut self.nodes[node].readers);
        for &reader in &readers {
            let gate = &mut self.nodes[reader].gate;
            redirect(&mut gate.a);
            redirect(&mut gate.b);
        }
        self.outputs.iter_mut().for_each(redirect);
        let uses = std::mem::replace(&mut self.nodes[node].uses, 1);
        self.nodes[wire.node()].uses += uses;
        self.nodes[wire.node()].readers.extend(&readers);
        self.drop_use(node);
        readers
    }

    /// Puts `chain` at `node`, unless there is no room. Returns its nodes, each after those that it reads.
    pub fn replace(
        &mut self,
        node: usize,
        chain: &Chain,
    ) -> Option<ArrayVec<usize, LONGEST_CHAIN>> {
        let first_spare = self.spares.len().checked_sub(chain.links.len() - 1)?;
        let places: ArrayVec<_, _> = self.spares.drain(first_spare..).chain([node]).collect();
        let former = self.gate(node);
        let mut rest = chain.last;
        for (link, &place) in chain.links.iter().rev().zip(&places) {
            self.nodes[place].gate = Gate {
                kind: link.kind,
                a: link.partner,
                b: rest,
            };
            self.nodes[place].is_inverted = link.is_inverted;
            rest = Lit::of(place);
        }
        self.connect(node);
        self.disconnect(node, former);
        Some(places)
    }

    fn connect(&mut self, node: usize) {
        for fanin in self.gate(node).fanins() {
            self.nodes[fanin].readers.push(node);
            self.add_use(fanin);
        }
    }

    fn disconnect(&mut self, node: usize, gate: Gate) {
        for fanin in gate.fanins() {
            let readers = &mut self.nodes[fanin].readers;
            let place = readers.iter().position(|&reader| reader == node);
            readers.swap_remove(place.expect("a gate is among the readers of its operands"));
            self.drop_use(fanin);
        }
    }

    fn add_use(&mut self, node: usize) {
        self.nodes[node].uses += 1;
        if self.nodes[node].uses == 1 {
            self.live.toggle(node);
            self.live_gates += 1;
            self.connect(node);
        }
    }

    fn drop_use(&mut self, node: usize) {
        self.nodes[node].uses -= 1;
        if self.nodes[node].uses == 0 {
            self.live.toggle(node);
            self.live_gates -= 1;
            self.spares.push(node);
            self.disconnect(node, self.gate(node));
        }
    }
}
