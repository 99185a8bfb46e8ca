//! Only every second row.
//!
//! Two ticks make a cell a function of five cells and of three rules: its own and its neighbours'.
//! For a given set of rules the best allocation is therefore a shortest path, and only the set has
//! to be searched for.

use super::Fit;
use super::counts::Partial;
use crate::grid::Boundary;
use crate::progress::{Progress, Update};
use crate::random;
use crate::simd::dispatch;
use crate::train::Options;
use rand::RngExt;
use rayon::prelude::*;

const MOST_RULES: usize = 12;
/// Cells that the search for rules looks at first.
const GLIMPSE: usize = 192;
/// Cells times triples of rules that the search may evaluate.
const WORK: usize = 1 << 32;

struct Problem<'a> {
    cells: &'a [Partial],
    /// Whether the cells are the whole ring, and what lies past its ends.
    ends: Option<Boundary>,
}

/// A rule applied to three tables over the 32 windows.
fn apply(rule: u8, [left, own, right]: [u32; 3]) -> u32 {
    crate::circuit::Truth::from_rows(3, |row| rule >> row & 1 == 1)
        .apply(&[right, own, left].map(u64::from)) as u32
}

/// Two ticks of the middle cell for every left, own and right rule. An end of a bounded row has no
/// outer neighbour.
fn composites(rules: &[u8], [has_left, has_right]: [bool; 2]) -> Vec<u32> {
    let cell = |x: usize| crate::circuit::counting_word(4 - x, 0) as u32;
    let first: Vec<[u32; 3]> = rules
        .iter()
        .map(|&rule| [0, 1, 2].map(|x| apply(rule, [cell(x), cell(x + 1), cell(x + 2)])))
        .collect();
    let mut tables = Vec::with_capacity(rules.len().pow(3));
    for left in first.iter().map(|left| left[0] * u32::from(has_left)) {
        for (&rule, own) in rules.iter().zip(&first) {
            let [low, high] = [0, !0].map(|right| apply(rule, [left, own[1], right]));
            tables.extend(
                first
                    .iter()
                    .map(|right| low ^ (right[2] * u32::from(has_right)) & (low ^ high)),
            );
        }
    }
    tables
}

impl Problem<'_> {
    /// The fewest misses of any allocation, with the costs of each pair of rules at each cell if
    /// they are asked for. `first` fixes the rules of the last and the first cell; without it the
    /// ring is left open.
    #[inline(always)]
    fn walk(
        &self,
        rules: &[u8],
        first: Option<usize>,
        mut trail: Option<&mut Vec<Vec<u32>>>,
    ) -> u32 {
        let count = rules.len();
        let inner = composites(rules, [true; 2]);
        let mut costs: Vec<u32> = (0..count * count)
            .map(|pair| {
                if first.is_none_or(|first| first == pair) {
                    0
                } else {
                    1 << 30
                }
            })
            .collect();
        let mut next = costs.clone();
        for (index, cell) in self.cells.iter().enumerate() {
            let sides = [index > 0, index + 1 < self.cells.len()]
                .map(|inside| inside || self.ends != Some(Boundary::Zero));
            let edge = (sides != [true; 2]).then(|| composites(rules, sides));
            next.fill(u32::MAX);
            for (before, tables) in costs
                .chunks(count)
                .zip(edge.as_ref().unwrap_or(&inner).chunks(count * count))
            {
                for ((&before, tables), next) in before
                    .iter()
                    .zip(tables.chunks(count))
                    .zip(next.chunks_mut(count))
                {
                    for (next, &table) in next.iter_mut().zip(tables) {
                        *next = (*next).min(before + cell.misses(table));
                    }
                }
            }
            trail.iter_mut().for_each(|trail| trail.push(costs.clone()));
            std::mem::swap(&mut costs, &mut next);
        }
        trail.iter_mut().for_each(|trail| trail.push(costs.clone()));
        first.map_or_else(
            || costs.iter().copied().min().unwrap_or(0),
            |first| costs[first],
        )
    }

    fn misses(&self, rules: &[u8]) -> u32 {
        dispatch!(_ => self.walk(rules, None, None))
    }

    /// The misses of one cell under an allocation.
    fn cell_misses(&self, rules: &[u8], cell: usize, [left, own, right]: [usize; 3]) -> u32 {
        let sides = [cell > 0, cell + 1 < self.cells.len()]
            .map(|inside| inside || self.ends != Some(Boundary::Zero));
        // Of the 27 composites of three rules, the one with them in order.
        self.cells[cell].misses(composites(&[left, own, right].map(|rule| rules[rule]), sides)[5])
    }

    /// The best allocation round the closed ring, and its misses.
    fn allocate(&self, rules: &[u8]) -> (Vec<usize>, u32) {
        let count = rules.len();
        let (misses, mut pair) = (0..count * count)
            .into_par_iter()
            .map(|pair| (self.walk(rules, Some(pair), None), pair))
            .min()
            .unwrap_or_default();
        let (mut trail, mut allocation) = (Vec::new(), vec![0; self.cells.len()]);
        self.walk(rules, Some(pair), Some(&mut trail));
        for cell in (0..self.cells.len()).rev() {
            let (own, right) = (pair / count, pair % count);
            let left = (0..count).min_by_key(|&left| {
                trail[cell][left * count + own] + self.cell_misses(rules, cell, [left, own, right])
            });
            (allocation[cell], pair) = (own, left.unwrap_or(0) * count + own);
        }
        (allocation, misses)
    }

    /// Replaces one rule at a time by the best of all 256, until none helps. Returns the misses.
    fn descend(&self, rules: &mut [u8], work: &mut usize) -> u32 {
        let (mut misses, mut settled) = (u32::MAX, 0);
        for slot in (0..rules.len()).rev().cycle() {
            let with = |rule: u8| {
                (
                    self.misses(&[&rules[..slot], &[rule], &rules[slot + 1..]].concat()),
                    rule != rules[slot],
                    rule,
                )
            };
            let (least, _, rule) = (0..=255)
                .into_par_iter()
                .map(with)
                .min()
                .unwrap_or_default();
            *work += 256 * self.cells.len() * (rules.len() + 1).pow(3);
            (rules[slot], settled, misses) =
                (rule, if least < misses { 1 } else { settled + 1 }, least);
            if misses == 0 || settled == rules.len() {
                break;
            }
        }
        misses
    }

    fn drop_needless(&self, rules: &mut Vec<u8>) {
        let misses = self.misses(rules);
        for slot in (0..rules.len()).rev() {
            let fewer = [&rules[..slot], &rules[slot + 1..]].concat();
            if !fewer.is_empty() && self.misses(&fewer) <= misses {
                *rules = fewer;
            }
        }
    }
}

/// The fit, and the entries of the cells' tables that it gets wrong.
pub fn fit(
    cells: &[Partial],
    boundary: Boundary,
    options: &Options,
    progress: Progress,
) -> (Fit, usize) {
    let started = std::time::Instant::now();
    let whole = Problem {
        cells,
        ends: Some(boundary),
    };
    let skipped = usize::from(boundary == Boundary::Zero);
    let glimpse = Problem {
        cells: &cells[skipped..][..GLIMPSE.min(cells.len().saturating_sub(2 * skipped))],
        ends: None,
    };
    let (mut random, mut work, mut best) = (
        random::stream(&[options.seed]),
        0,
        (u32::MAX, 0, Vec::new()),
    );
    // Rules are added one by one from a random first. A small set is the likelier truth, so the cap
    // rises slowly.
    for attempt in 0.. {
        let mut rules: Vec<u8> = (0..1 + attempt % 3).map(|_| random.random()).collect();
        let cap = (5 + attempt / 2).min(MOST_RULES).min(if best.0 == 0 {
            best.1 - 1
        } else {
            MOST_RULES
        });
        while glimpse.descend(&mut rules, &mut work) > 0 || whole.descend(&mut rules, &mut work) > 0
        {
            if rules.len() >= cap || work > WORK {
                break;
            }
            rules.push(random.random());
        }
        whole.drop_needless(&mut rules);
        best = best.min((whole.misses(&rules), rules.len(), rules));
        progress(Update {
            stage: "search",
            done: work.min(WORK) >> 20,
            total: WORK >> 20,
            detail: &format!("{} rules, {} misses", best.1, best.0),
        });
        if work > WORK
            || options.is_out_of_time(started)
            || (best.0 == 0 && (best.1 <= 2 || attempt >= 3))
        {
            break;
        }
    }
    let rules = best.2;
    let (allocation, misses) = whole.allocate(&rules);
    let is_open = |slot: usize, entry: usize| {
        let mut other = rules.clone();
        other[slot] ^= 1 << entry;
        whole.misses(&other) <= best.0
    };
    let around = |cell: usize, rule: usize| -> u32 {
        let at = |x: usize| {
            if x % cells.len() == cell {
                rule
            } else {
                allocation[x % cells.len()]
            }
        };
        (cell + 2 * cells.len() - 1..=cell + 2 * cells.len() + 1)
            .map(|x| whole.cell_misses(&rules, x % cells.len(), [at(x - 1), at(x), at(x + 1)]))
            .sum()
    };
    let is_ambiguous = |&cell: &usize| {
        (0..rules.len())
            .filter(|&rule| around(cell, rule) <= around(cell, allocation[cell]))
            .count()
            > 1
    };
    let fit = Fit {
        undetermined: (0..rules.len())
            .map(|slot| {
                (0..8)
                    .map(|entry| u8::from(is_open(slot, entry)) << entry)
                    .sum()
            })
            .collect(),
        ambiguous: (0..cells.len()).filter(is_ambiguous).collect(),
        allocation: allocation.iter().map(|&rule| rule as u8).collect(),
        rules: rules.clone(),
    };
    (fit, misses as usize)
}
