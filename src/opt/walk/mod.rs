//! Annealing hundreds or thousands of gates on the rows of a table.
//!
//! The step is that of [`anneal`](super::anneal): flip one gate's value in every row, see in which
//! rows an output changes, and express the gate anew so that it is right in those. There, each step
//! costs as much as running the whole network. Here it touches only what the gate can reach:
//!
//! - The [`network`] is edited in place, and counts the readers of each gate.
//! - The [`values`] are kept by node and also by row. So one row that a signal gets wrong rules out
//!   all other signals that get it wrong, and about ten rows leave only those that fit.
//! - A replacement is a [`chain`] of up to three gates on such signals.
//!
//! The rows need not be all that the inputs could show. What the gates do in others is left open.
//!
//! The search by counterexamples follows Lee, Riener, Mishchenko, Brayton and De Micheli, "A
//! simulation-guided paradigm for logic synthesis and verification" (2022).

mod chain;
mod network;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod values;

pub use table::RowTable;
pub use tree::decision_trees;

use crate::cancel;
use crate::circuit::Logic;
use crate::random::Random;
use crate::simd::dispatch;
use chain::{Chain, ChainFinder};
use network::LiveNetwork;
use rand::RngExt;
use values::NodeValues;

/// Chains that are tried in a step, unless one saves a gate sooner.
const TRIES: usize = 8;
/// Steps between two looks at the cancellation flag.
const STEPS_PER_CHECK: usize = 256;

/// How to walk.
#[derive(Clone, Copy)]
pub struct WalkPlan {
    pub steps: usize,
    /// In gates. A step may add one with the chance exp(-1 / temperature).
    pub temperature: f64,
    /// No step lengthens a path past so many gates. Left alone, a walk strings them into a line.
    pub depth: usize,
}

/// Where a walk from `start` ends. It gives the same outputs in each row of `table`.
pub fn walk(start: &Logic, table: &RowTable, plan: WalkPlan, random: &mut Random) -> Logic {
    let network = LiveNetwork::new(start);
    let mut walk = GateWalk {
        plan,
        values: NodeValues::new(&network, table),
        finder: ChainFinder::default(),
        network,
    };
    dispatch!(_ => walk.run(random));
    walk.network.to_logic()
}

struct GateWalk {
    plan: WalkPlan,
    network: LiveNetwork,
    values: NodeValues,
    finder: ChainFinder,
}

impl GateWalk {
    #[inline(always)]
    fn run(&mut self, random: &mut Random) {
        for step in 0..self.plan.steps {
            if step.is_multiple_of(STEPS_PER_CHECK) && cancel::is_requested() {
                break;
            }
            let Some(node) = self.network.any_gate(random) else {
                break;
            };
            self.step(node, random);
        }
    }

    #[inline(always)]
    fn step(&mut self, node: usize, random: &mut Random) {
        let height = self.network.mark_cone(node);
        let highest_level = self.plan.depth.saturating_sub(height);
        let highest_level = highest_level.max(self.network.level(node));
        self.finder.aim_at(node, &self.network, &mut self.values);

        let wire = self.finder.wire(&self.network, &self.values, random);
        if let Some(wire) = wire.filter(|wire| self.network.level(wire.node()) <= highest_level) {
            let readers = self.network.substitute(node, wire);
            self.values.refresh_cone(&mut self.network, &readers);
        } else if let Some(chain) = self.cheapest_chain(node, highest_level, random) {
            let Some(new_nodes) = self.network.replace(node, &chain) else {
                return;
            };
            for new in new_nodes {
                self.values.refresh(&mut self.network, new);
            }
            self.values.refresh_cone(&mut self.network, &[]);
        }
    }

    /// The cheapest of some chains that could replace `node`, if the walk can afford one.
    #[inline(always)]
    fn cheapest_chain(
        &mut self,
        node: usize,
        highest_level: usize,
        random: &mut Random,
    ) -> Option<Chain> {
        let operands = self.network.gate(node).fanins();
        let freed = 1 + self.network.let_go(operands);
        // Metropolis's rule, with the draw made first.
        let rise = -(1.0 - random.random::<f64>()).ln() * self.plan.temperature;
        let mut most_gates = freed + rise as usize;
        let mut cheapest = None;
        for _ in 0..TRIES {
            let found = self
                .finder
                .chain(&self.network, &self.values, most_gates, random);
            let Some(chain) = found.filter(|chain| chain.level(&self.network) <= highest_level)
            else {
                continue;
            };
            let gates = chain.links.len() + self.network.hold_on(chain.nodes());
            self.network.let_go(chain.nodes());
            if gates <= most_gates {
                cheapest = Some(chain);
                most_gates = gates - 1;
            }
            if most_gates == 0 || (cheapest.is_some() && most_gates + 1 < freed) {
                break;
            }
        }
        self.network.hold_on(operands);
        cheapest
    }
}
