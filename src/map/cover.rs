//! Covering gates with tables of a few inputs, by priority cuts.

use super::Goal;
use crate::circuit::{Logic, Table, Tables, Truth, WIDEST_TABLE};
use arrayvec::ArrayVec;

const CUTS: usize = 8;

/// A table that computes a node from nodes further down.
#[derive(Clone)]
struct Cut {
    table: Table,
    /// Its area, with that of each leaf divided among the leaf's readers.
    flow: f32,
    depth: u32,
}

struct Cover<'a> {
    logic: &'a Logic,
    /// For each node, the best first.
    cuts: Vec<Vec<Cut>>,
    /// How many chosen cuts and outputs read each node.
    uses: Vec<u32>,
}

/// `logic` as tables of up to `width` inputs.
pub fn cover(logic: &Logic, width: usize, goal: Goal) -> Tables {
    if width == 2 {
        return Tables::of_gates(logic).with_outputs(logic.outputs());
    }
    let mut cover = Cover {
        logic,
        cuts: Vec::new(),
        uses: logic.readers(),
    };
    let mut sharing: Vec<f32> = cover.uses.iter().map(|&uses| uses as f32).collect();
    let mut best: Option<Tables> = None;
    for _ in 0..3 {
        cover.enumerate(width, goal, &sharing);
        (0..2).for_each(|_| cover.recover_area(goal));
        sharing
            .iter_mut()
            .zip(&cover.uses)
            .for_each(|(sharing, &uses)| *sharing = (*sharing + 2.0 * uses as f32) / 3.0);
        let tables: Vec<Table> = cover.cuts[logic.first_gate()..]
            .iter()
            .map(|cuts| cuts[0].table.clone())
            .collect();
        let found = Tables::from_graph(logic.inputs(), &tables, logic.outputs());
        best = best
            .into_iter()
            .chain([found])
            .min_by_key(|tables| goal.cost(tables.tables.len(), tables.depth()));
    }
    best.unwrap_or_default()
}

impl Cover<'_> {
    fn depth(&self, table: &Table) -> u32 {
        1 + table
            .fanins()
            .map(|leaf| self.cuts[leaf].first().map_or(0, |cut| cut.depth))
            .max()
            .unwrap_or(0)
    }

    fn enumerate(&mut self, width: usize, goal: Goal, sharing: &[f32]) {
        self.cuts = vec![Vec::new(); self.logic.first_gate()];
        let mut found: Vec<Cut> = Vec::new();
        for gate in self.logic.gates() {
            let [alone_a, alone_b] = gate
                .fanins()
                .map(|fanin| Table::wire(crate::circuit::Lit::of(fanin)));
            let below = |node: usize| self.cuts[node].iter().map(|cut| &cut.table);
            for a in below(gate.a.node()).chain([&alone_a]) {
                for b in below(gate.b.node()).chain([&alone_b]) {
                    let Some(reads) = union(a, b, width)
                        .filter(|reads| found.iter().all(|cut| cut.table.reads != *reads))
                    else {
                        continue;
                    };
                    let table = Table {
                        truth: Truth(gate.apply(spread(a, &reads), spread(b, &reads))),
                        reads,
                    };
                    let flow = |leaf: usize| {
                        self.cuts[leaf]
                            .first()
                            .map_or(0.0, |cut| cut.flow / sharing[leaf].max(1.0))
                    };
                    found.push(Cut {
                        flow: 1.0 + table.fanins().map(flow).sum::<f32>(),
                        depth: self.depth(&table),
                        table,
                    });
                }
            }
            let first = |cut: &Cut| if goal == Goal::Depth { cut.depth } else { 0 };
            found.sort_by(|a, b| {
                first(a)
                    .cmp(&first(b))
                    .then(a.flow.total_cmp(&b.flow))
                    .then(a.table.reads.len().cmp(&b.table.reads.len()))
            });
            self.cuts.push(found.drain(..).take(CUTS).collect());
        }
        self.count_uses();
    }

    fn count_uses(&mut self) {
        self.uses.fill(0);
        self.logic
            .outputs()
            .iter()
            .for_each(|output| self.uses[output.node()] += 1);
        for node in (self.logic.first_gate()..self.logic.nodes()).rev() {
            if self.uses[node] > 0 {
                self.cuts[node][0]
                    .table
                    .fanins()
                    .for_each(|leaf| self.uses[leaf] += 1);
            }
        }
    }

    /// Adds or removes one use of each leaf of a cut, and returns the tables that come or go with
    /// it. Looking only a few levels down keeps long chains linear.
    fn reference(&mut self, node: usize, cut: usize, add: bool, levels: usize) -> usize {
        let mut area = 1;
        for index in 0..self.cuts[node][cut].table.reads.len() {
            let leaf = self.cuts[node][cut].table.reads[index] as usize;
            let before = self.uses[leaf];
            self.uses[leaf] = if add {
                before.wrapping_add(1)
            } else {
                before.wrapping_sub(1)
            };
            if (if add { before } else { self.uses[leaf] }) == 0 && leaf >= self.logic.first_gate()
            {
                area += if levels > 0 {
                    self.reference(leaf, 0, add, levels - 1)
                } else {
                    1
                };
            }
        }
        area
    }

    /// Gives each node the cut that adds fewest tables to the rest of the cover.
    fn recover_area(&mut self, goal: Goal) {
        const LEVELS: usize = 8;
        let depth = |node: usize| self.cuts[node].first().map_or(0, |cut| cut.depth);
        let deepest = self
            .logic
            .outputs()
            .iter()
            .map(|output| depth(output.node()))
            .max()
            .unwrap_or(0);
        let mut allowed = vec![
            if goal == Goal::Depth {
                deepest
            } else {
                u32::MAX
            };
            self.logic.nodes()
        ];
        for node in (self.logic.first_gate()..self.logic.nodes())
            .rev()
            .filter(|&node| self.uses[node] > 0)
        {
            self.cuts[node][0].table.fanins().for_each(|leaf| {
                allowed[leaf] = allowed[leaf].min(allowed[node].saturating_sub(1))
            });
        }
        for (node, &allowed) in allowed.iter().enumerate().skip(self.logic.first_gate()) {
            let (used, choices) = (self.uses[node] > 0, self.cuts[node].len());
            if used {
                self.reference(node, 0, false, LEVELS);
            }
            let cost = |cut: usize| {
                self.cuts[node][cut].depth = self.depth(&self.cuts[node][cut].table);
                let area = self.reference(node, cut, true, LEVELS);
                self.reference(node, cut, false, LEVELS);
                (
                    self.cuts[node][cut].depth.saturating_sub(allowed),
                    area,
                    cut,
                )
            };
            let best = (0..choices).map(cost).min().map_or(0, |best| best.2);
            self.cuts[node].swap(0, best);
            if used {
                self.reference(node, 0, true, LEVELS);
            }
        }
        self.count_uses();
    }
}

fn union(a: &Table, b: &Table, width: usize) -> Option<ArrayVec<u32, WIDEST_TABLE>> {
    let mut reads = a.reads.clone();
    for read in &b.reads {
        if let Err(place) = reads.binary_search(read) {
            (reads.len() < width).then(|| reads.insert(place, *read))?;
        }
    }
    Some(reads)
}

/// The truth table of `table` over `reads`, which include its own.
fn spread(table: &Table, reads: &[u32]) -> u64 {
    let own = reads
        .iter()
        .enumerate()
        .filter(|(_, read)| table.reads.contains(read));
    table.truth.apply(
        &own.map(|(variable, _)| Truth::variable(variable).0)
            .collect::<ArrayVec<_, WIDEST_TABLE>>(),
    )
}
