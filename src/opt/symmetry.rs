//! Resynthesis from the function alone: adders count each symmetric group of inputs, and a small
//! tail follows.

use crate::circuit::{Builder, Lit, Logic, Truth, WINDOW};
use crate::prove::every_pattern;
use bitvec::vec::BitVec;

/// Inputs of a cone whose whole truth table is taken.
const MOST_INPUTS: usize = 14;

/// One output as a truth table over the inputs that matter to it.
struct OutputFunction {
    inputs: Vec<usize>,
    rows: BitVec<u64>,
}

impl OutputFunction {
    fn of(cone: &Logic) -> Option<Self> {
        let table = |inputs: Vec<usize>| {
            let words = (0..1 << inputs.len().saturating_sub(6))
                .map(|word| cone.evaluate(&every_pattern(cone, &inputs, word))[0]);
            let mut rows = BitVec::from_vec(words.collect());
            rows.truncate(1 << inputs.len());
            Self { inputs, rows }
        };
        let all = table(Some(cone.live_inputs()).filter(|live| live.len() <= MOST_INPUTS)?);
        let matters = |variable: &usize| {
            (0..all.rows.len()).any(|row| all.rows[row] != all.rows[row ^ 1 << variable])
        };
        Some(table(
            (0..all.inputs.len())
                .filter(matters)
                .map(|variable| all.inputs[variable])
                .collect(),
        ))
    }

    /// Groups of variables that can be exchanged, each with whether it counts inverted.
    fn groups(&self) -> Vec<Vec<(usize, bool)>> {
        let mut groups: Vec<Vec<(usize, bool)>> = Vec::new();
        for variable in 0..self.inputs.len() {
            let exchangeable = |other: usize, inverted: bool| {
                let mut rows = (0..self.rows.len())
                    .filter(|row| (row >> variable & 1 == row >> other & 1) == inverted);
                rows.all(|row| self.rows[row] == self.rows[row ^ 1 << variable ^ 1 << other])
            };
            let home = |inverted| {
                groups
                    .iter()
                    .position(|group| exchangeable(group[0].0, inverted))
                    .map(|group| (group, inverted))
            };
            match home(false).or_else(|| home(true)) {
                Some((group, inverted)) => groups[group].push((variable, inverted)),
                None => groups.push(vec![(variable, false)]),
            }
        }
        groups
    }

    /// With `borrow`, the largest group also counts a lone variable that completes a column of the
    /// window. The tail still sees that variable, so nothing is lost, and every column gets the
    /// same adder.
    fn build(&self, builder: &mut Builder, inputs: &[Lit], borrow: bool) -> Lit {
        let mut groups = self.groups();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let column = |variable: usize| (self.inputs[variable] / WINDOW, self.inputs[variable] % 3);
        let in_column = |group: &[(usize, bool)], variable: usize| {
            group
                .iter()
                .filter(|other| column(other.0) == column(variable))
                .count()
        };
        if let Some((largest, rest)) = groups.split_first_mut().filter(|_| borrow) {
            let lone = rest
                .iter()
                .filter(|group| group.len() == 1)
                .map(|group| group[0]);
            largest.extend(
                lone.filter(|member| in_column(largest, member.0) == 2)
                    .collect::<Vec<_>>(),
            );
        }
        let mut signals = Vec::new();
        for group in &mut groups {
            // Whole columns first; within one, the middle last, so that a column without it shares
            // the half adder.
            let members = group.clone();
            group.sort_by_key(|&(v, _)| {
                (
                    3 - in_column(&members, v),
                    column(v),
                    self.inputs[v] % WINDOW / 3 == 1,
                )
            });
            signals.extend(
                builder.count(
                    &group
                        .iter()
                        .map(|&(v, inverted)| inputs[self.inputs[v]] ^ inverted)
                        .collect::<Vec<_>>(),
                ),
            );
        }
        let mut tail = vec![false; 1 << signals.len()];
        for row in 0..self.rows.len() {
            let code = groups.iter().rev().fold(0, |code, group| {
                let count = group
                    .iter()
                    .filter(|&&(variable, inverted)| (row >> variable & 1 == 1) != inverted)
                    .count();
                code << (group.len().ilog2() + 1) | count
            });
            tail[code] = self.rows[row];
        }
        let (low, high) = signals.split_at(signals.len().min(6));
        let parts: Vec<Lit> = tail
            .chunks(1 << low.len())
            .map(|rows| builder.table(low, Truth::from_rows(low.len(), |row| rows[row])))
            .collect();
        builder.choose(high, &parts)
    }
}

/// `logic` with every output built anew from its function, in each way that differs. Empty if a
/// cone is too wide.
pub fn from_function(logic: &Logic) -> Vec<Logic> {
    let narrow = logic.live_inputs().len() <= MOST_INPUTS && logic.outputs().len() <= 16;
    let functions = logic
        .outputs()
        .iter()
        .map(|&output| narrow.then(|| OutputFunction::of(&logic.with_outputs(&[output])))?);
    let Some(functions) = functions.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let inputs: Vec<Lit> = (0..logic.inputs()).map(Lit::input).collect();
    let mut results = Vec::from([false, true].map(|borrow| {
        let mut builder = Builder::new(logic.inputs());
        let outputs = functions
            .iter()
            .map(|function| function.build(&mut builder, &inputs, borrow))
            .collect();
        builder.finish(outputs)
    }));
    results.dedup();
    results
}

/// Rebuilds each narrow cone of a wide circuit whose own gates outnumber those that its function
/// needs.
pub fn rebuild_cones(logic: &Logic) -> Logic {
    const SMALLEST_CONE: usize = 24;
    const MOST_CONES: usize = 256;
    let mut supports: Vec<Option<Vec<u32>>> = (0..logic.first_gate())
        .map(|node| Some(vec![node as u32]))
        .collect();
    // The size of each node's tree, which bounds its cone's from above.
    let mut sizes = vec![0_usize; logic.first_gate()];
    for [a, b] in logic.gates().iter().map(|gate| gate.fanins()) {
        let mut union = supports[a]
            .as_ref()
            .zip(supports[b].as_ref())
            .map(|(a, b)| [&a[..], b].concat());
        union
            .iter_mut()
            .for_each(|union| (union.sort_unstable(), union.dedup()).0);
        supports.push(union.filter(|union| union.len() <= MOST_INPUTS));
        sizes.push(sizes[a].saturating_add(sizes[b]).saturating_add(1));
    }
    let is_candidate = |node: usize| {
        supports[node]
            .as_ref()
            .is_some_and(|support| sizes[node] >= SMALLEST_CONE.max(4 * support.len()))
    };
    let candidates =
        (0..logic.outputs().len()).filter(|&output| is_candidate(logic.outputs()[output].node()));
    let inputs: Vec<Lit> = (0..logic.inputs()).map(Lit::input).collect();
    candidates
        .take(MOST_CONES.min((1 << 24) / logic.nodes() + 1))
        .fold(logic.clone(), |logic, output| {
            let Some(function) =
                OutputFunction::of(&logic.with_outputs(&[logic.outputs()[output]]))
            else {
                return logic;
            };
            let mut builder = Builder::new(logic.inputs());
            let mut outputs = builder.insert(&logic, &inputs);
            outputs[output] = function.build(&mut builder, &inputs, false);
            std::cmp::min_by_key(logic, builder.finish(outputs), |logic| logic.gates().len())
        })
}
