//! Shrinking a large network by annealing small windows of it.

use super::anneal::{MOST_ROWS, Schedule, anneal};
use crate::circuit::{Lit, Table, Tables, counting_word};
use crate::random::{self, Random};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const MOST_TABLES: usize = 48;
const MOST_LEAVES: usize = MOST_ROWS.ilog2() as usize;
/// Readers of one node that are looked at when a window grows sideways.
const MOST_READERS: usize = 128;

/// One pass over a network.
#[derive(Clone, Copy)]
pub struct WindowPass {
    /// `steps` is for each table of a window.
    pub schedule: Schedule,
    pub leaves: usize,
    pub seed: u64,
}

/// Tables whose values follow from a few leaves.
struct Window {
    leaves: Vec<usize>,
    /// In rising order.
    inner: Vec<usize>,
}

struct WindowFinder<'a> {
    network: &'a Tables,
    readers: Vec<u32>,
    fanouts: Vec<Vec<u32>>,
}

impl WindowFinder<'_> {
    /// Two paths down from `root` that meet again, however far away. Growing leaf by leaf seldom
    /// finds long ones.
    fn loop_below(
        &self,
        root: usize,
        most_leaves: usize,
        taken: &[bool],
        random: &mut Random,
    ) -> Option<Window> {
        // Each node reached, and the place in this list of the reader that led to it.
        let (mut reached, mut places, mut meetings) =
            (vec![(root, 0)], FxHashMap::default(), Vec::new());
        for place in 0..MOST_READERS {
            let Some(&(node, _)) = reached.get(place) else {
                break;
            };
            for read in self
                .network
                .table(node)
                .filter(|_| !taken[node])
                .into_iter()
                .flat_map(Table::fanins)
            {
                match places.get(&read) {
                    Some(&first) => meetings.push([first, place]),
                    None => {
                        places.insert(read, place);
                        reached.push((read, place));
                    }
                }
            }
        }
        let path = |place: usize| {
            std::iter::successors(Some(place), |&place| (place > 0).then(|| reached[place].1))
        };
        meetings.retain(|&[a, b]| {
            path(a).all(|place| place == 0 || !path(b).any(|other| other == place))
        });
        let mut inner: Vec<usize> = meetings
            .choose(random)?
            .iter()
            .flat_map(|&end| path(end))
            .map(|place| reached[place].0)
            .collect();
        inner.sort_unstable();
        inner.dedup();
        let reads = inner
            .iter()
            .filter_map(|&node| self.network.table(node))
            .flat_map(Table::fanins);
        let mut leaves: Vec<usize> = reads.filter(|read| !inner.contains(read)).collect();
        leaves.sort_unstable();
        leaves.dedup();
        (leaves.len() <= most_leaves).then_some(Window { leaves, inner })
    }

    /// Grows down from `root` by the leaf that adds fewest others, then takes in whatever the
    /// leaves decide.
    fn window(
        &self,
        root: usize,
        most_leaves: usize,
        taken: &[bool],
        random: &mut Random,
    ) -> Window {
        let start = random
            .random::<bool>()
            .then(|| self.loop_below(root, MOST_LEAVES, taken, random))
            .flatten();
        let Window {
            mut leaves,
            mut inner,
        } = start.unwrap_or(Window {
            leaves: vec![root],
            inner: Vec::new(),
        });
        let outside = |node: &usize, leaves: &[usize], inner: &[usize]| {
            !leaves.contains(node) && !inner.contains(node)
        };
        while inner.len() < MOST_TABLES / 2 {
            let growth = |(index, &leaf): (usize, &usize)| {
                let added = self
                    .network
                    .table(leaf)
                    .filter(|_| !taken[leaf])?
                    .fanins()
                    .filter(|read| outside(read, &leaves, &inner))
                    .count();
                Some((added, random.random::<u16>(), index))
            };
            let least = leaves.iter().enumerate().filter_map(growth).min();
            let Some((_, _, index)) =
                least.filter(|&(added, ..)| leaves.len() + added <= most_leaves + 1)
            else {
                break;
            };
            inner.push(leaves.swap_remove(index));
            for read in
                self.network.tables[inner[inner.len() - 1] - self.network.first_table()].fanins()
            {
                leaves.extend(Some(read).filter(|read| outside(read, &leaves, &inner)));
            }
        }
        // Sideways: first readers that need no new leaf, then, while there is room, those that need
        // one.
        for new_leaves in 0..2 {
            let mut next = 0;
            while let Some(&node) = leaves
                .iter()
                .chain(&inner)
                .nth(next)
                .filter(|_| inner.len() < MOST_TABLES)
            {
                next += 1;
                let fanouts = &self.fanouts[node];
                let skipped = random.random_range(0..=fanouts.len().saturating_sub(MOST_READERS));
                for reader in fanouts[skipped..]
                    .iter()
                    .take(MOST_READERS)
                    .map(|&reader| reader as usize)
                    .filter(|&reader| !taken[reader])
                {
                    let reads = self.network.tables[reader - self.network.first_table()].fanins();
                    let missing = reads.filter(|read| outside(read, &leaves, &inner));
                    let allowed = new_leaves * usize::from(leaves.len() < most_leaves);
                    if missing.clone().count() <= allowed
                        && outside(&reader, &leaves, &inner)
                        && inner.len() < MOST_TABLES
                    {
                        leaves.extend(missing.collect::<Vec<_>>());
                        inner.push(reader);
                    }
                }
            }
        }
        inner.sort_unstable();
        Window { leaves, inner }
    }

    /// The window as a network of its own, and the node behind each of its outputs.
    fn extract(&self, Window { leaves, inner }: &Window) -> (Tables, Vec<usize>) {
        let local: FxHashMap<usize, u32> = leaves.iter().chain(inner).copied().zip(1..).collect();
        let table = |&node: &usize| {
            let table = &self.network.tables[node - self.network.first_table()];
            Table {
                reads: table.fanins().map(|read| local[&read]).collect(),
                truth: table.truth,
            }
        };
        let mut part = Tables {
            inputs: leaves.len(),
            tables: inner.iter().map(table).collect(),
            outputs: Vec::new(),
        };
        let inside = part.readers();
        let exits: Vec<usize> = inner
            .iter()
            .copied()
            .filter(|node| inside[local[node] as usize] < self.readers[*node])
            .collect();
        part.outputs = exits
            .iter()
            .map(|node| Lit::of(local[node] as usize))
            .collect();
        (part, exits)
    }
}

/// Whether two paths meet again, ignoring direction. Without that, every table is needed.
fn reconverges(part: &Tables) -> bool {
    let mut groups = petgraph::unionfind::UnionFind::new(part.nodes());
    part.numbered()
        .any(|(node, table)| table.fanins().any(|read| !groups.union(node, read)))
}

/// Whether each exit reads only leaves that come before it, so that no cycle can form outside the
/// window.
fn keeps_order(part: &Tables, leaves: &[usize], exits: &[usize]) -> bool {
    let mut latest: Vec<usize> = [0].iter().chain(leaves).copied().collect();
    for table in &part.tables {
        latest.push(table.fanins().map(|read| latest[read]).max().unwrap_or(0));
    }
    part.outputs
        .iter()
        .zip(exits)
        .all(|(output, &exit)| latest[output.node()] < exit)
}

/// A network with the same function that is no larger. Results of equal size are taken too: they
/// open ways for later passes.
pub fn shrink(network: &Tables, pass: WindowPass) -> Tables {
    let mut graph = WindowFinder {
        network,
        readers: network.readers(),
        fanouts: vec![Vec::new(); network.nodes()],
    };
    for (node, table) in network.numbered() {
        table
            .fanins()
            .for_each(|read| graph.fanouts[read].push(node as u32));
    }
    let stream = |root: usize| random::stream(&[pass.seed, root as u64]);
    let mut roots: Vec<usize> = (network.first_table()..network.nodes()).collect();
    roots.shuffle(&mut stream(0));
    // Windows share no table, so each can be replaced without regard to the others.
    let mut taken = vec![false; network.nodes()];
    let claim = |root: usize| {
        let window =
            (!taken[root]).then(|| graph.window(root, pass.leaves, &taken, &mut stream(root)))?;
        window.inner.iter().for_each(|&node| taken[node] = true);
        Some((root, window))
    };
    let windows: Vec<(usize, Window)> = roots.into_iter().filter_map(claim).collect();
    let improve = |(root, window): (usize, Window)| {
        let (part, exits) = graph.extract(&window);
        let steps = part.tables.len()
            * if reconverges(&part) {
                pass.schedule.steps
            } else {
                1
            };
        let words = 1 << part.inputs.saturating_sub(6);
        let leaves: Vec<Vec<u64>> = (0..part.inputs)
            .map(|leaf| (0..words).map(|word| counting_word(leaf, word)).collect())
            .collect();
        let better = anneal(
            &part,
            &leaves,
            Schedule {
                steps,
                ..pass.schedule
            },
            &mut stream(root),
        );
        keeps_order(&better, &window.leaves, &exits).then_some((window.leaves, better, exits))
    };
    let mut tables = network.tables.clone();
    for (leaves, better, exits) in windows
        .into_par_iter()
        .filter_map(improve)
        .collect::<Vec<_>>()
    {
        let base = network.first_table() + tables.len();
        let global = |node: usize| match node.checked_sub(better.first_table()) {
            Some(table) => Lit::of(base + table),
            None => Lit::of(node.checked_sub(1).map_or(0, |leaf| leaves[leaf])),
        };
        tables.extend(better.tables.iter().map(|table| table.through(global)));
        for (exit, output) in exits.into_iter().zip(&better.outputs) {
            tables[exit - network.first_table()] =
                Table::wire(global(output.node()) ^ output.inverted());
        }
    }
    Tables::from_graph(network.inputs, &tables, &network.outputs)
}
