//! Networks of small look-up tables: logic as one target sees it.

use super::{Builder, Lit, Logic, Truth};
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

/// The most inputs that a table can have.
pub const WIDEST_TABLE: usize = 6;

/// A function of a few nodes; variable `i` of `truth` is `reads[i]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Table {
    /// The nodes that it reads.
    pub reads: ArrayVec<u32, WIDEST_TABLE>,
    /// Its function.
    pub truth: Truth,
}

impl Table {
    /// A table that only passes `value` on.
    pub fn wire(value: Lit) -> Self {
        Self {
            reads: [value.node() as u32].into_iter().collect(),
            truth: Truth(Truth::variable(0).0 ^ value.flip()),
        }
    }

    /// The nodes that it reads.
    pub fn fanins(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.reads.iter().map(|&read| read as usize)
    }

    /// The same function of `map[read]`, with constant, repeated and unread operands gone and the
    /// rest in order.
    pub fn through(&self, map: impl Fn(usize) -> Lit) -> Self {
        let lits: ArrayVec<Lit, WIDEST_TABLE> = self.fanins().map(map).collect();
        let mut reads = ArrayVec::<u32, WIDEST_TABLE>::new();
        for node in lits
            .iter()
            .map(|lit| lit.node() as u32)
            .filter(|&node| node != 0)
        {
            if let Err(place) = reads.binary_search(&node) {
                reads.insert(place, node);
            }
        }
        let word = |lit: &Lit| {
            reads
                .binary_search(&(lit.node() as u32))
                .map_or(0, |at| Truth::variable(at).0)
                ^ lit.flip()
        };
        let truth = Truth(
            self.truth
                .apply(&lits.iter().map(word).collect::<ArrayVec<_, WIDEST_TABLE>>()),
        );
        let table = Self { reads, truth };
        match (0..table.reads.len()).find(|&variable| !truth.reads(variable)) {
            Some(unread) => table.without(table.reads[unread] as usize),
            None => table,
        }
    }

    fn without(&self, unread: usize) -> Self {
        self.through(|node| {
            if node == unread {
                Lit::FALSE
            } else {
                Lit::of(node)
            }
        })
    }
}

/// Nodes are numbered as in [`Logic`]: false, the inputs, then the tables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tables {
    /// The number of inputs.
    pub inputs: usize,
    /// Each reads only earlier nodes.
    pub tables: Vec<Table>,
    /// The outputs.
    pub outputs: Vec<Lit>,
}

impl Tables {
    /// Builds from tables in any order, which must form no cycle. Trivial, repeated and dead tables
    /// go, and the rest are ordered depth first, which keeps few values alive at a time. Every
    /// table gives 0 on zeros.
    pub fn from_graph(inputs: usize, tables: &[Table], outputs: &[Lit]) -> Self {
        let mut result = Self {
            inputs,
            ..Self::default()
        };
        let mut known: FxHashMap<Table, Lit> = FxHashMap::default();
        let mut map: Vec<Option<Lit>> = (0..=inputs).map(|node| Some(Lit::of(node))).collect();
        map.resize(1 + inputs + tables.len(), None);
        let mut pending: Vec<usize> = outputs.iter().rev().map(|output| output.node()).collect();
        while let Some(&node) = pending.last() {
            if map[node].is_some() {
                pending.pop();
            } else if let Some(fanin) = tables[node - inputs - 1]
                .fanins()
                .find(|&fanin| map[fanin].is_none())
            {
                pending.push(fanin);
                assert!(
                    pending.len() <= tables.len() + outputs.len(),
                    "the tables form a cycle"
                );
            } else {
                let mut table =
                    tables[node - inputs - 1].through(|read| map[read].unwrap_or_default());
                let inverted = table.truth.bit(0);
                table.truth = if inverted { !table.truth } else { table.truth };
                let plain = match table.reads[..] {
                    [] => Lit::FALSE,
                    [read] => Lit::of(read as usize),
                    _ => *known.entry(table).or_insert_with_key(|table| {
                        result.tables.push(table.clone());
                        Lit::of(result.nodes() - 1)
                    }),
                };
                map[node] = Some(plain ^ inverted);
            }
        }
        result.outputs = outputs
            .iter()
            .map(|output| map[output.node()].unwrap_or_default() ^ output.inverted())
            .collect();
        // Folding can leave a table that was already made without a reader.
        if result.readers()[result.first_table()..].contains(&0) {
            result.with_outputs(&result.outputs)
        } else {
            result
        }
    }

    /// One table for each gate.
    pub fn of_gates(logic: &Logic) -> Self {
        let table = |gate: &super::Gate| Table {
            reads: gate
                .fanins()
                .map(|fanin| fanin as u32)
                .into_iter()
                .collect(),
            truth: Truth(gate.apply(Truth::variable(0).0, Truth::variable(1).0)),
        };
        Self {
            inputs: logic.inputs(),
            tables: logic.gates().iter().map(table).collect(),
            outputs: logic.outputs().into(),
        }
    }

    /// The same function as gates.
    pub fn to_logic(&self) -> Logic {
        let mut builder = Builder::with_capacity(self.inputs, self.tables.len());
        let mut map: Vec<Lit> = (0..=self.inputs).map(Lit::of).collect();
        for table in &self.tables {
            let reads: ArrayVec<Lit, WIDEST_TABLE> =
                table.fanins().map(|fanin| map[fanin]).collect();
            map.push(builder.table(&reads, table.truth));
        }
        builder.finish(
            self.outputs
                .iter()
                .map(|output| output.through(&map))
                .collect(),
        )
    }

    /// The same tables with other outputs, less those that then serve none.
    pub fn with_outputs(&self, outputs: &[Lit]) -> Self {
        Self::from_graph(self.inputs, &self.tables, outputs)
    }

    /// This function inside one of `inputs` inputs, with its input `i` tied to `source(i)`.
    pub fn with_inputs(&self, inputs: usize, source: impl Fn(usize) -> Lit) -> Self {
        let moved = |node: usize| match node.checked_sub(self.first_table()) {
            Some(table) => Lit::of(1 + inputs + table),
            None if node == 0 => Lit::FALSE,
            None => source(node - 1),
        };
        let tables: Vec<Table> = self
            .tables
            .iter()
            .map(|table| table.through(moved))
            .collect();
        Self::from_graph(
            inputs,
            &tables,
            &self
                .outputs
                .iter()
                .map(|lit| moved(lit.node()) ^ lit.inverted())
                .collect::<Vec<_>>(),
        )
    }

    /// The node of the first table.
    pub fn first_table(&self) -> usize {
        self.inputs + 1
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.first_table() + self.tables.len()
    }

    /// The table at `node`, unless that is an input or the constant.
    pub fn table(&self, node: usize) -> Option<&Table> {
        self.tables.get(node.checked_sub(self.first_table())?)
    }

    /// Each table with its node.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Table)> + Clone {
        (self.first_table()..).zip(&self.tables)
    }

    /// For each node, how many tables and outputs read it.
    pub fn readers(&self) -> Vec<u32> {
        let mut readers = vec![0; self.nodes()];
        let reads = self.tables.iter().flat_map(Table::fanins);
        reads
            .chain(self.outputs.iter().map(|output| output.node()))
            .for_each(|node| readers[node] += 1);
        readers
    }

    /// The inputs that some table or output reads.
    pub fn live_inputs(&self) -> Vec<usize> {
        self.readers()[1..self.first_table()]
            .iter()
            .zip(0..)
            .filter(|(readers, _)| **readers > 0)
            .map(|pair| pair.1)
            .collect()
    }

    /// The tables on the longest path.
    pub fn depth(&self) -> usize {
        let mut levels = vec![0; self.first_table()];
        for table in &self.tables {
            levels.push(1 + table.fanins().map(|fanin| levels[fanin]).max().unwrap_or(0));
        }
        levels.into_iter().max().unwrap_or(0)
    }

    /// The same function with no inverted output but the constant 1: a table absorbs the inversion
    /// where it can.
    pub fn with_plain_outputs(&self) -> Self {
        let mut uses = vec![[false; 2]; self.nodes()];
        self.outputs
            .iter()
            .for_each(|output| uses[output.node()][usize::from(output.inverted())] = true);
        let flipped = |node: usize| node >= self.first_table() && uses[node] == [false, true];
        let rewritten = self.numbered().map(|(node, table)| {
            let Table { reads, truth } = table.through(|read| Lit::of(read) ^ flipped(read));
            Table {
                reads,
                truth: if flipped(node) { !truth } else { truth },
            }
        });
        let mut tables: Vec<Table> = rewritten.collect();
        let mut inverters = FxHashMap::default();
        let outputs = self
            .outputs
            .iter()
            .map(|&output| match output ^ flipped(output.node()) {
                output if output.inverted() && output != Lit::TRUE => {
                    *inverters.entry(output).or_insert_with(|| {
                        tables.push(Table::wire(output));
                        Lit::of(self.inputs + tables.len())
                    })
                }
                output => output,
            });
        Self {
            inputs: self.inputs,
            outputs: outputs.collect(),
            tables,
        }
    }
}
