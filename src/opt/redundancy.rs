//! Operands that never matter, however far away the reason lies.

use crate::circuit::{Builder, Gate, Lit, Logic};
use crate::prove::never_true;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Gates after an edit through which its effect is followed.
const REACH: usize = 48;
/// Gates below those that the solver sees.
const CONE: usize = 400;

struct FanoutGraph {
    first: usize,
    gates: Vec<Gate>,
    fanouts: Vec<Vec<usize>>,
    is_output: Vec<bool>,
}

impl FanoutGraph {
    /// Whether the gate at `root` can be `edited` without a change to any output.
    fn allows(&self, root: usize, edited: Gate) -> bool {
        let (mut reached, mut waiting) = (Vec::new(), BTreeSet::from([root]));
        while let Some(node) = waiting.first().copied().filter(|_| reached.len() < REACH) {
            waiting.remove(&node);
            waiting.extend(&self.fanouts[node]);
            reached.push(node);
        }
        let (mut cone, mut leaves, mut next) = (reached.clone(), Vec::new(), 0);
        let mut old: FxHashMap<usize, Lit> = cone.iter().chain(&[0]).map(|&node| (node, Lit::FALSE)).collect();
        while let Some(&node) = cone.get(next) {
            next += 1;
            for fanin in self.gates[node - self.first].fanins() {
                old.entry(fanin).or_insert_with(|| {
                    if fanin >= self.first && cone.len() < CONE { &mut cone } else { &mut leaves }.push(fanin);
                    Lit::of(leaves.len())
                });
            }
        }
        cone.sort_unstable();
        let mut builder = Builder::new(leaves.len());
        let mut build = |map: &mut FxHashMap<usize, Lit>, node: usize, Gate { kind, a, b }: Gate| {
            let lit = builder.gate(kind, map[&a.node()] ^ a.inverted(), map[&b.node()] ^ b.inverted());
            map.insert(node, lit);
        };
        cone.iter().for_each(|&node| build(&mut old, node, self.gates[node - self.first]));
        let mut new = old.clone();
        reached
            .iter()
            .for_each(|&node| build(&mut new, node, if node == root { edited } else { self.gates[node - self.first] }));
        let is_seen = |node: &&usize| {
            self.is_output[**node] || self.fanouts[**node].iter().any(|reader| waiting.contains(reader))
        };
        let same: Vec<Lit> = reached.iter().filter(is_seen).map(|node| !builder.xor(old[node], new[node])).collect();
        let differs = !builder.all(same);
        never_true(builder, differs)
    }
}

/// Replaces each gate that could as well pass one of its operands on.
pub fn remove_redundancy(logic: &Logic) -> Logic {
    let (fanouts, is_output) = (vec![Vec::new(); logic.nodes()], vec![false; logic.nodes()]);
    let mut graph = FanoutGraph { first: logic.first_gate(), gates: logic.gates().into(), fanouts, is_output };
    logic
        .numbered_gates()
        .for_each(|(node, gate)| gate.fanins().into_iter().for_each(|fanin| graph.fanouts[fanin].push(node)));
    logic.outputs().iter().for_each(|output| graph.is_output[output.node()] = true);
    let edits: Vec<(usize, Gate)> =
        logic.numbered_gates().flat_map(|(node, gate)| [gate.a, gate.b].map(|kept| (node, Gate::wire(kept)))).collect();
    // Two edits that are each allowed may not be allowed together, so those that pass are checked again in turn.
    for (node, edited) in edits.into_par_iter().filter(|&(node, edited)| graph.allows(node, edited)).collect::<Vec<_>>()
    {
        if Some(graph.gates[node - graph.first]) == logic.gate(node) && graph.allows(node, edited) {
            graph.gates[node - graph.first] = edited;
        }
    }
    Logic::from_graph(logic.inputs(), &graph.gates, logic.outputs())
}
