//! Simulated annealing of a small table network on whole truth tables.
//!
//! A step picks a table, finds the rows in which it matters, and expresses it anew in other signals: with no table,
//! one, or two. The function never changes, so every state is a result.

use super::rows::RowSet;
use crate::circuit::{Lit, Table, Tables, Truth, WIDEST_TABLE};
use crate::random::Random;
use crate::simd::dispatch;
use arrayvec::ArrayVec;
use rand::{Rng, RngExt};

/// The most rows that a problem can have.
pub const MOST_ROWS: usize = 1024;
/// Sets of partners that are tried for one table before the step is given up.
const TRIES: usize = 6;

type Reads = ArrayVec<u32, WIDEST_TABLE>;

/// How to search.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// Inputs of a table, at most.
    pub width: usize,
    pub steps: usize,
    /// The chance to take a step that adds a table.
    pub heat: f64,
    /// How many tables one level less on the longest path is worth.
    pub level_cost: usize,
}

/// A network that agrees with `network` wherever its inputs are as in `leaves`, and is no larger.
/// `leaves[i]` holds the values of input `i` in each row.
pub fn anneal(network: &Tables, leaves: &[Vec<u64>], schedule: Schedule, random: &mut Random) -> Tables {
    dispatch!(_ => match leaves.first().map_or(1, Vec::len) {
        1 => Annealer::<1>::new(network, leaves, schedule).run(random),
        2..=4 => Annealer::<4>::new(network, leaves, schedule).run(random),
        5..=8 => Annealer::<8>::new(network, leaves, schedule).run(random),
        _ => Annealer::<{ MOST_ROWS / 64 }>::new(network, leaves, schedule).run(random),
    })
}

/// What a table must give, in the rows where that matters.
#[derive(Clone, Copy)]
struct CareRows<const W: usize> {
    ones: RowSet<W>,
    zeros: RowSet<W>,
}

impl<const W: usize> CareRows<W> {
    #[inline(always)]
    fn within(&self, rows: RowSet<W>) -> Self {
        Self { ones: self.ones & rows, zeros: self.zeros & rows }
    }

    #[inline(always)]
    fn is_mixed(&self) -> bool {
        self.ones.any() && self.zeros.any()
    }

    /// Whether `value` or its inverse meets the goal.
    #[inline(always)]
    fn is_split_by(&self, value: RowSet<W>) -> bool {
        let differing = (value ^ self.ones) & (self.ones | self.zeros);
        !differing.any() || differing == self.ones | self.zeros
    }
}

struct Annealer<const W: usize> {
    schedule: Schedule,
    first: usize,
    /// By node; those of the constant and the inputs are empty.
    tables: Vec<Table>,
    values: Vec<RowSet<W>>,
    outputs: Vec<Lit>,
    /// The live tables, each after those that it reads.
    order: Vec<usize>,
    cost: usize,
    // Working memory, kept to save allocations.
    trial_order: Vec<usize>,
    marked: Vec<bool>,
    levels: Vec<usize>,
    flipped: Vec<RowSet<W>>,
    divisors: Vec<u32>,
    cells: Vec<CareRows<W>>,
}

impl<const W: usize> Annealer<W> {
    #[inline(always)]
    fn new(network: &Tables, leaves: &[Vec<u64>], schedule: Schedule) -> Self {
        let nodes = network.nodes() + 16;
        let mut tables = [vec![Table::default(); network.first_table()], network.tables.clone()].concat();
        tables.resize(nodes, Table::default());
        let mut values = vec![RowSet::NONE; nodes];
        values[1..].iter_mut().zip(leaves).for_each(|(value, words)| *value = RowSet::repeating(words));
        let mut annealer = Self {
            schedule,
            first: network.first_table(),
            tables,
            flipped: values.clone(),
            values,
            outputs: network.outputs.clone(),
            order: (network.first_table()..network.nodes()).collect(),
            cost: 0,
            trial_order: Vec::new(),
            levels: vec![0; nodes],
            marked: vec![false; nodes],
            divisors: Vec::new(),
            cells: Vec::new(),
        };
        annealer.cost = annealer.find_order();
        annealer.simulate();
        annealer
    }

    #[inline(always)]
    fn run(mut self, random: &mut Random) -> Tables {
        let mut best = (self.cost, self.tables.clone(), self.outputs.clone());
        for _ in 0..self.schedule.steps {
            if self.order.is_empty() {
                break;
            }
            let before = self.cost;
            self.step(best.0, random);
            // Of equals the last is kept, so that repeated passes wander.
            if self.cost < best.0 || (self.cost == best.0 && before > best.0) {
                best.0 = self.cost;
                best.1.clone_from(&self.tables);
                best.2.clone_from(&self.outputs);
            }
        }
        let (tables, outputs) = if self.cost == best.0 { (self.tables, self.outputs) } else { (best.1, best.2) };
        Tables::from_graph(self.first - 1, &tables[self.first..], &outputs)
    }

    #[inline(always)]
    fn simulate(&mut self) {
        for &node in &self.order {
            self.values[node] = RowSet::apply(&self.tables[node], |read| self.values[read]);
        }
    }

    /// What `order[place]` must give. Leaves in `divisors` the signals that do not depend on it.
    #[inline(always)]
    fn goal(&mut self, place: usize) -> CareRows<W> {
        let node = self.order[place];
        self.marked.fill(false);
        self.divisors.clear();
        self.divisors.extend((1..self.first).chain(self.order[..place].iter().copied()).map(|node| node as u32));
        (self.marked[node], self.flipped[node]) = (true, !self.values[node]);
        for &later in &self.order[place + 1..] {
            if self.tables[later].fanins().any(|read| self.marked[read]) {
                let value = |read: usize| if self.marked[read] { self.flipped[read] } else { self.values[read] };
                (self.flipped[later], self.marked[later]) = (RowSet::apply(&self.tables[later], value), true);
            } else {
                self.divisors.push(later as u32);
            }
        }
        let mut care = RowSet::NONE;
        for output in self.outputs.iter().map(|output| output.node()).filter(|&output| self.marked[output]) {
            care = care | (self.flipped[output] ^ self.values[output]);
        }
        CareRows { ones: self.values[node], zeros: !self.values[node] }.within(care)
    }

    /// Leaves in `cells` the parts of `goal` that `partners` do not tell apart.
    #[inline(always)]
    fn split(&mut self, goal: &CareRows<W>, partners: &[u32]) {
        self.cells.clear();
        self.cells.extend(goal.is_mixed().then_some(*goal));
        for &partner in partners {
            let value = self.values[partner as usize];
            for index in (0..self.cells.len()).rev() {
                let cell = self.cells.swap_remove(index);
                for half in [cell.within(value), cell.within(!value)] {
                    if half.is_mixed() {
                        self.cells.push(half);
                    }
                }
            }
        }
    }

    /// `reads` and at most one more divisor, other than `except`, that together decide `goal`.
    #[inline(always)]
    fn complete(&mut self, goal: &CareRows<W>, mut reads: Reads, except: &[u32], random: &mut Random) -> Option<Reads> {
        self.split(goal, &reads);
        if self.cells.is_empty() {
            return Some(reads);
        }
        let (back, front) = self.divisors.split_at(random.random_range(0..self.divisors.len()));
        for part in [front, back] {
            'divisors: for divisor in part {
                for cell in &self.cells {
                    if !cell.is_split_by(self.values[*divisor as usize]) {
                        continue 'divisors;
                    }
                }
                if !except.contains(divisor) {
                    reads.push(*divisor);
                    return Some(reads);
                }
            }
        }
        None
    }

    /// All but one operand for a new table at `node`: mostly signals near it.
    #[inline(always)]
    fn partners(&self, node: usize, random: &mut Random) -> Reads {
        let mut reads = Reads::new();
        for _ in 0..4 * self.schedule.width {
            let bits = random.next_u64();
            let pick =
                |list: &[u32], shift: u32| list.get(((bits >> shift & 0xffff) as usize * list.len()) >> 16).copied();
            let near = pick(&self.tables[node].reads, 0);
            let read = match bits >> 60 {
                0..8 => near,
                8..12 => near.and_then(|near| pick(&self.tables[near as usize].reads, 16)),
                _ => pick(&self.divisors, 32),
            };
            reads.extend(read.filter(|read| !reads.contains(read)));
            if reads.len() + 1 == self.schedule.width {
                break;
            }
        }
        reads
    }

    /// The table on as few of `reads` as decide `goal`, with random values in rows that never matter.
    #[inline(always)]
    fn table(&mut self, goal: &CareRows<W>, mut reads: Reads, random: &mut Random) -> Table {
        for index in (0..reads.len()).rev() {
            let mut fewer = reads.clone();
            fewer.remove(index);
            self.split(goal, &fewer);
            if self.cells.is_empty() {
                reads = fewer;
            }
        }
        let mut rows = random.next_u64();
        for row in 0..1 << reads.len() {
            let mut cell = *goal;
            for (variable, &read) in reads.iter().enumerate() {
                cell = cell.within(self.values[read as usize].inverted_if(row >> variable & 1 == 0));
            }
            rows = rows & !(u64::from(cell.zeros.any()) << row) | u64::from(cell.ones.any()) << row;
        }
        Table { truth: Truth::from_rows(reads.len(), |row| rows >> row & 1 == 1), reads }
    }

    #[inline(always)]
    fn step(&mut self, best: usize, random: &mut Random) {
        let place = random.random_range(0..self.order.len());
        let (node, goal) = (self.order[place], self.goal(place));
        if let Some(reads) = self.complete(&goal, Reads::new(), &[], random) {
            let table = self.table(&goal, reads, random);
            let plain = table.fanins().next().map_or(Lit::FALSE, Lit::of);
            self.substitute(node, plain ^ table.truth.bit(0));
        } else {
            let Some(table) = self.rewrite(node, &goal, random) else { return };
            let old = std::mem::replace(&mut self.tables[node], table);
            let (cost, room) = (self.find_order(), best + 3 + best / 4);
            if cost > self.cost
                && (cost > room || !random.random_bool(self.schedule.heat.powi((cost - self.cost) as i32)))
            {
                self.tables[node] = old;
                return;
            }
            self.cost = cost;
        }
        std::mem::swap(&mut self.order, &mut self.trial_order);
        self.simulate();
    }

    /// Another table for `node`, which may read a new table in a free place.
    #[inline(always)]
    fn rewrite(&mut self, node: usize, goal: &CareRows<W>, random: &mut Random) -> Option<Table> {
        let present = self.tables[node].reads.clone();
        let spare =
            (self.first..self.tables.len()).find(|spare| !self.order.contains(spare)).filter(|_| random.random());
        for _ in 0..TRIES {
            let mut reads = self.partners(node, random);
            let Some(spare) = spare else {
                let kept = reads.iter().all(|read| present.contains(read));
                match self.complete(goal, reads, if kept { &present } else { &[] }, random) {
                    Some(reads) => return Some(self.table(goal, reads, random)),
                    None => continue,
                }
            };
            // The new table must tell each undecided cell's ones from its zeros, either way round.
            self.split(goal, &reads);
            let (mut inner, mut turns) = (CareRows { ones: RowSet::NONE, zeros: RowSet::NONE }, random.next_u64());
            for cell in &self.cells {
                let (ones, zeros) = if turns & 1 == 1 { (cell.ones, cell.zeros) } else { (cell.zeros, cell.ones) };
                (inner, turns) = (CareRows { ones: inner.ones | ones, zeros: inner.zeros | zeros }, turns >> 1);
            }
            for _ in 0..TRIES / 2 {
                let partners = self.partners(node, random);
                let Some(inner_reads) = self.complete(&inner, partners, &[], random) else { continue };
                self.tables[spare] = self.table(&inner, inner_reads, random);
                self.values[spare] = RowSet::apply(&self.tables[spare], |read| self.values[read]);
                reads.push(spare as u32);
                return Some(self.table(goal, reads, random));
            }
        }
        // With the same operands, other values in the rows that never matter.
        (self.schedule.width > 2).then(|| self.table(goal, present, random))
    }

    #[inline(always)]
    fn substitute(&mut self, node: usize, replacement: Lit) {
        for &reader in &self.order {
            if self.tables[reader].reads.contains(&(node as u32)) {
                self.tables[reader] =
                    self.tables[reader].through(|read| if read == node { replacement } else { Lit::of(read) });
            }
        }
        self.outputs
            .iter_mut()
            .filter(|output| output.node() == node)
            .for_each(|output| *output = replacement ^ output.inverted());
        self.cost = self.find_order();
    }

    /// Leaves the live tables in `trial_order`, and returns their cost.
    fn find_order(&mut self) -> usize {
        self.marked.fill(false);
        self.marked[..self.first].fill(true);
        self.trial_order.clear();
        (0..self.outputs.len()).for_each(|output| self.visit(self.outputs[output].node()));
        let mut depth = 0;
        for &node in self.trial_order.iter().take_while(|_| self.schedule.level_cost > 0) {
            self.levels[node] = 1 + self.tables[node].fanins().map(|read| self.levels[read]).max().unwrap_or(0);
            depth = depth.max(self.levels[node]);
        }
        self.trial_order.len() + self.schedule.level_cost * depth
    }

    fn visit(&mut self, node: usize) {
        if !std::mem::replace(&mut self.marked[node], true) {
            (0..self.tables[node].reads.len()).for_each(|read| self.visit(self.tables[node].reads[read] as usize));
            self.trial_order.push(node);
        }
    }
}
