//! A table network that is edited in place, with the value of every node in every row.

use super::care::CareRows;
use crate::circuit::{Lit, Table, Tables};
use crate::opt::rows::RowSet;

/// Places for the tables that a walk adds.
const SPARE_NODES: usize = 16;

/// After an edit, [`measure`](Self::measure) gives its cost, and [`commit`](Self::commit) makes it
/// the present state.
pub struct WorkingNetwork<const W: usize> {
    first_table: usize,
    /// By node; those of the constant and the inputs are empty. A table may read a later one.
    pub tables: Vec<Table>,
    pub values: Vec<RowSet<W>>,
    outputs: Vec<Lit>,
    /// The live tables, each after those that it reads.
    pub order: Vec<usize>,
    /// The same, as last measured.
    measured_order: Vec<usize>,
    // Working memory, by node, kept to save allocations.
    marked: Vec<bool>,
    levels: Vec<usize>,
    flipped: Vec<RowSet<W>>,
}

/// A state of a walk to come back to.
#[derive(Default)]
pub struct Snapshot {
    first_table: usize,
    tables: Vec<Table>,
    outputs: Vec<Lit>,
}

impl Snapshot {
    pub fn into_tables(self) -> Tables {
        let inputs = self.first_table - 1;
        Tables::from_graph(inputs, &self.tables[self.first_table..], &self.outputs)
    }
}

impl<const W: usize> WorkingNetwork<W> {
    #[inline(always)]
    pub fn new(start: &Tables, leaves: &[Vec<u64>]) -> Self {
        let nodes = start.nodes() + SPARE_NODES;
        let mut tables = vec![Table::default(); start.first_table()];
        tables.extend_from_slice(&start.tables);
        tables.resize(nodes, Table::default());
        let mut values = vec![RowSet::NONE; nodes];
        for (input, words) in leaves.iter().enumerate() {
            values[Lit::input(input).node()] = RowSet::repeating(words);
        }
        let mut network = Self {
            first_table: start.first_table(),
            tables,
            values,
            outputs: start.outputs.clone(),
            order: (start.first_table()..start.nodes()).collect(),
            measured_order: Vec::new(),
            marked: vec![false; nodes],
            levels: vec![0; nodes],
            flipped: vec![RowSet::NONE; nodes],
        };
        network.simulate();
        network
    }

    pub fn copy_to(&self, snapshot: &mut Snapshot) {
        snapshot.first_table = self.first_table;
        snapshot.tables.clone_from(&self.tables);
        snapshot.outputs.clone_from(&self.outputs);
    }

    /// What `order[place]` must give. Leaves in `divisors` the signals that do not depend on it.
    #[inline(always)]
    pub fn care_of(&mut self, place: usize, divisors: &mut Vec<u32>) -> CareRows<W> {
        let node = self.order[place];
        divisors.clear();
        divisors.extend(1..self.first_table as u32);
        divisors.extend(self.order[..place].iter().map(|&earlier| earlier as u32));

        // The marked nodes are those that the flip reaches.
        self.marked.fill(false);
        self.marked[node] = true;
        self.flipped[node] = !self.values[node];
        for &later in &self.order[place + 1..] {
            let table = &self.tables[later];
            if table.fanins().any(|read| self.marked[read]) {
                let value = |read: usize| {
                    if self.marked[read] {
                        self.flipped[read]
                    } else {
                        self.values[read]
                    }
                };
                self.flipped[later] = RowSet::apply(table, value);
                self.marked[later] = true;
            } else {
                divisors.push(later as u32);
            }
        }

        let mut observed = RowSet::NONE;
        for output in self.outputs.iter().map(|output| output.node()) {
            if self.marked[output] {
                observed = observed | (self.flipped[output] ^ self.values[output]);
            }
        }
        CareRows {
            ones: self.values[node],
            zeros: !self.values[node],
        }
        .within(observed)
    }

    /// A place that holds no live table.
    pub fn spare_node(&self) -> Option<usize> {
        (self.first_table..self.tables.len()).find(|node| !self.order.contains(node))
    }

    /// Puts `table` in a spare place. It becomes live when another table reads it.
    #[inline(always)]
    pub fn fill_spare(&mut self, node: usize, table: Table) {
        self.values[node] = RowSet::apply(&table, |read| self.values[read]);
        self.tables[node] = table;
    }

    /// Gives every reader of `node` the `replacement` instead.
    #[inline(always)]
    pub fn substitute(&mut self, node: usize, replacement: Lit) {
        let redirect = |read: usize| {
            if read == node {
                replacement
            } else {
                Lit::of(read)
            }
        };
        for &reader in &self.order {
            if self.tables[reader].reads.contains(&(node as u32)) {
                self.tables[reader] = self.tables[reader].through(redirect);
            }
        }
        for output in &mut self.outputs {
            *output = redirect(output.node()) ^ output.inverted();
        }
    }

    /// The number of live tables, plus `level_cost` for each level of the longest path.
    pub fn measure(&mut self, level_cost: usize) -> usize {
        self.marked.fill(false);
        self.marked[..self.first_table].fill(true);
        self.measured_order.clear();
        for output in 0..self.outputs.len() {
            self.visit(self.outputs[output].node());
        }
        let depth = if level_cost > 0 {
            self.measured_depth()
        } else {
            0
        };
        self.measured_order.len() + level_cost * depth
    }

    /// Lists `node` after all that it reads.
    fn visit(&mut self, node: usize) {
        if self.marked[node] {
            return;
        }
        self.marked[node] = true;
        for index in 0..self.tables[node].reads.len() {
            self.visit(self.tables[node].reads[index] as usize);
        }
        self.measured_order.push(node);
    }

    fn measured_depth(&mut self) -> usize {
        let mut depth = 0;
        for &node in &self.measured_order {
            let deepest_read = self.tables[node]
                .fanins()
                .map(|read| self.levels[read])
                .max();
            self.levels[node] = 1 + deepest_read.unwrap_or(0);
            depth = depth.max(self.levels[node]);
        }
        depth
    }

    /// Takes on the order that was last measured, and brings the values up to date.
    #[inline(always)]
    pub fn commit(&mut self) {
        std::mem::swap(&mut self.order, &mut self.measured_order);
        self.simulate();
    }

    #[inline(always)]
    fn simulate(&mut self) {
        for &node in &self.order {
            self.values[node] = RowSet::apply(&self.tables[node], |read| self.values[read]);
        }
    }
}
