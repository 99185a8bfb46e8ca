//! How much search each size of network gets. All amounts are work, never time.

use super::Effort;
use super::anneal::{Schedule, anneal};
use super::windows::{self, WindowPass};
use crate::circuit::{Lit, Logic, Tables};
use crate::prove::every_pattern;
use crate::random;

/// Tables in a network that is annealed whole.
const MOST_TABLES: usize = 120;
/// Independent inputs of such a network.
const MOST_VARIABLES: usize = 10;

/// Shrinks a network of tables with up to `width` inputs.
///
/// `sources` gives the network's inputs as functions of others, if they are not independent. In a
/// small network, one level less on the longest path is worth `level_cost` tables.
pub fn shrink(
    network: &Tables,
    sources: Option<&Logic>,
    width: usize,
    level_cost: usize,
    effort: Effort,
) -> Tables {
    let live = network.live_inputs();
    let independent = || {
        crate::circuit::Builder::new(network.inputs)
            .finish((0..network.inputs).map(Lit::input).collect())
    };
    let sources = sources.cloned().unwrap_or_else(independent);
    let sources = sources.with_outputs(
        &live
            .iter()
            .map(|&input| sources.outputs()[input])
            .collect::<Vec<_>>(),
    );
    if sources.live_inputs().len() > MOST_VARIABLES || live.len() > 32 {
        return in_windows(network.clone(), width, effort);
    }
    let narrow = network.with_inputs(live.len(), |input| {
        live.binary_search(&input).map_or(Lit::FALSE, Lit::input)
    });
    let narrow = if narrow.tables.len() > MOST_TABLES {
        in_windows(narrow, width, effort)
    } else {
        narrow
    };
    let narrow = if narrow.tables.len() > MOST_TABLES {
        narrow
    } else {
        whole(narrow, &distinct_rows(&sources), width, level_cost, effort)
    };
    narrow.with_inputs(network.inputs, |input| Lit::input(live[input]))
}

/// The values of each output of `sources` over the rows in which they differ.
fn distinct_rows(sources: &Logic) -> Vec<Vec<u64>> {
    let variables = sources.live_inputs();
    let mut rows: Vec<u32> = Vec::new();
    for word in 0..1 << variables.len().saturating_sub(6) {
        let values = sources.evaluate(&every_pattern(sources, &variables, word));
        rows.extend((0..64).map(|lane| {
            values
                .iter()
                .rev()
                .fold(0, |row, value| row << 1 | (value >> lane & 1) as u32)
        }));
    }
    rows.sort_unstable();
    rows.dedup();
    let word = |leaf: usize, word: usize| {
        (0..64)
            .map(|lane| u64::from(rows[(64 * word + lane) % rows.len()] >> leaf & 1) << lane)
            .sum()
    };
    (0..sources.outputs().len())
        .map(|leaf| {
            (0..rows.len().div_ceil(64))
                .map(|index| word(leaf, index))
                .collect()
        })
        .collect()
}

/// Two walks a round, each from the best so far.
fn whole(
    network: Tables,
    leaves: &[Vec<u64>],
    width: usize,
    level_cost: usize,
    effort: Effort,
) -> Tables {
    let (rounds, work) = match effort {
        Effort::Low => (1, 300),
        Effort::Default => (4, 25_000),
        Effort::High => (8, 100_000),
    };
    (0..rounds).fold(network, |network, round| {
        // Small networks are soon exhausted, and wide tables make slow steps.
        let steps = work.min(work * network.tables.len().pow(2) / 32) >> width.saturating_sub(3);
        let heat = if effort == Effort::Low { 0.0 } else { 0.1 };
        let walk = |chain: u64| {
            anneal(
                &network,
                leaves,
                Schedule {
                    width,
                    steps,
                    heat,
                    level_cost,
                },
                &mut random::stream(&[round, chain]),
            )
        };
        let (first, second) = if effort == Effort::Low {
            (walk(0), network.clone())
        } else {
            rayon::join(|| walk(0), || walk(1))
        };
        std::cmp::min_by_key(first, second, |network| {
            network.tables.len() + level_cost * network.depth()
        })
    })
}

fn in_windows(mut network: Tables, width: usize, effort: Effort) -> Tables {
    // Tables times passes; the least and the most passes; steps for each table.
    let (work, least, most, steps) = match effort {
        Effort::Low => return network,
        Effort::Default => (150_000, 3, 200, 4),
        Effort::High => (400_000, 6, 1000, 10),
    };
    let passes = (work / network.tables.len().max(1)).clamp(least, most);
    // Wide tables make slow steps, and leave little to gain.
    for seed in 0..(if width > 2 { passes / 4 + 1 } else { passes }) as u64 {
        let leaves = [8, 10, 6, 9][seed as usize % 4];
        network = windows::shrink(
            &network,
            WindowPass {
                schedule: Schedule {
                    width,
                    steps,
                    heat: 0.2,
                    level_cost: 0,
                },
                leaves,
                seed,
            },
        );
    }
    network
}
