//! Whether two circuits compute the same function.

mod align;
mod classes;
mod sat;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use classes::random_patterns;
pub(crate) use sweep::sweep;

use crate::circuit::{Builder, Circuit, Lit, Logic, counting_word};
use crate::error::Result;
use align::{Aligned, Sum};
use sat::Answer;
use serde::Serialize;
use std::collections::BTreeMap;

/// Gate evaluations that trying every input may take.
const EXHAUSTIVE_WORK: usize = 1 << 26;
/// The solver's default budget for the outputs, in conflicts.
pub const CONFLICTS: usize = 300_000;

/// The answer to "are these equal?".
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    /// Equal on every input.
    Proved,
    /// They differ.
    Counterexample {
        /// The result that differs.
        output: String,
        /// The inputs that are 1; the rest are 0.
        ones: Vec<String>,
    },
    /// The solver's budget ran out.
    Undecided,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Verdict::Proved => write!(out, "proved"),
            Verdict::Undecided => write!(out, "undecided: the solver's budget ran out"),
            Verdict::Counterexample { output, ones } if ones.is_empty() => {
                write!(
                    out,
                    "counterexample: {output} differs when every input is 0"
                )
            }
            Verdict::Counterexample { output, ones } => {
                write!(
                    out,
                    "counterexample: {output} differs when these inputs are 1 and the rest 0: {}",
                    ones.join(" ")
                )
            }
        }
    }
}

/// Compares two circuits. If one has dropped channels, those that it kept are compared.
pub fn equivalent(a: &Circuit, b: &Circuit) -> Result<Verdict> {
    equivalent_within(a, b, CONFLICTS)
}

/// As [`equivalent`], with the solver's budget in conflicts.
pub fn equivalent_within(a: &Circuit, b: &Circuit, mut conflicts: usize) -> Result<Verdict> {
    let Aligned {
        ports,
        logic: [a, b],
        mut results,
    } = align::align(a, b)?;
    let inputs: Vec<Lit> = (0..a.inputs()).map(Lit::input).collect();
    let mut builder = Builder::new(inputs.len());
    let outputs = [builder.insert(&a, &inputs), builder.insert(&b, &inputs)].concat();
    let both = builder.finish(outputs);
    results
        .iter_mut()
        .flat_map(|(_, [_, second])| &mut second.outputs)
        .for_each(|output| *output += a.outputs().len());
    let differs = |name: &String, ones: Vec<usize>| Verdict::Counterexample {
        output: name.clone(),
        ones: ones
            .into_iter()
            .map(|input| ports.input_name(input))
            .collect(),
    };

    let live = both.live_inputs();
    let exhaustive =
        live.len() <= 24 && both.nodes() << live.len().saturating_sub(6) <= EXHAUSTIVE_WORK;
    let mut random = crate::random::stream(&[1]);
    for round in 0..if exhaustive {
        1 << live.len().saturating_sub(6)
    } else {
        32
    } {
        let patterns = if exhaustive {
            every_pattern(&both, &live, round)
        } else {
            random_patterns(inputs.len(), round, &mut random)
        };
        let words = both.evaluate(&patterns);
        if let Some((name, lane)) = results
            .iter()
            .find_map(|(name, sums)| Some((name, differing_lane(sums, &words)?)))
        {
            return Ok(differs(
                name,
                live.into_iter()
                    .filter(|&input| patterns[input] >> lane & 1 == 1)
                    .collect(),
            ));
        }
    }
    if exhaustive {
        return Ok(Verdict::Proved);
    }

    let (mut builder, outputs) = sweep(
        &both,
        (conflicts * 100).saturating_add(both.nodes() * conflicts / 1000),
    );
    let mut verdict = Verdict::Proved;
    for (name, sums) in &results {
        let unequal = unequal(&mut builder, sums, &outputs);
        if unequal == Lit::FALSE {
            continue;
        }
        match sat::compare(
            &builder,
            unequal,
            Lit::FALSE,
            if conflicts > 0 { usize::MAX } else { 0 },
            conflicts,
        ) {
            (Answer::Equal, work) => conflicts = conflicts.saturating_sub(work / 1000),
            (Answer::Differ(inputs), _) => {
                return Ok(differs(
                    name,
                    inputs
                        .into_iter()
                        .filter(|pair| pair.1)
                        .map(|pair| pair.0)
                        .collect(),
                ));
            }
            _ => (verdict, conflicts) = (Verdict::Undecided, conflicts / 4),
        }
    }
    Ok(verdict)
}

/// Whether `lit` is proved to be 0 on every input, with a small budget.
pub(crate) fn never_true(builder: Builder, lit: Lit) -> bool {
    let mut random = crate::random::stream(&[2]);
    let logic = builder.clone().finish(vec![lit]);
    (0..4).all(|round| logic.evaluate(&random_patterns(logic.inputs(), round, &mut random)) == [0])
        && matches!(
            sat::compare(&builder, lit, Lit::FALSE, usize::MAX, 200).0,
            Answer::Equal
        )
}

/// Patterns `64 * word` onwards of the count over the `live` inputs.
pub(crate) fn every_pattern(logic: &Logic, live: &[usize], word: usize) -> Vec<u64> {
    let mut patterns = vec![0; logic.inputs()];
    live.iter()
        .enumerate()
        .for_each(|(variable, &input)| patterns[input] = counting_word(variable, word));
    patterns
}

fn differing_lane([a, b]: &[Sum; 2], words: &[u64]) -> Option<u32> {
    if let (&[first], &[second], true) = (&a.outputs[..], &b.outputs[..], a.offset == b.offset) {
        return (words[first] ^ words[second] != 0)
            .then(|| (words[first] ^ words[second]).trailing_zeros());
    }
    let value = |sum: &Sum, lane: u32| {
        sum.offset
            + sum
                .outputs
                .iter()
                .map(|&output| (words[output] >> lane & 1) as i64)
                .sum::<i64>()
    };
    (0..64).find(|&lane| value(a, lane) != value(b, lane))
}

/// A literal that is 1 where the sums differ. Terms that both have cancel first, so it is often
/// constant.
fn unequal(builder: &mut Builder, [a, b]: &[Sum; 2], outputs: &[Lit]) -> Lit {
    let (mut constant, mut weights) = (a.offset - b.offset, BTreeMap::<usize, i64>::new());
    for (sum, sign) in [(a, 1), (b, -1)] {
        for lit in sum.outputs.iter().map(|&output| outputs[output]) {
            constant += sign * i64::from(lit.inverted());
            *weights.entry(lit.node()).or_default() += if lit.inverted() { -sign } else { sign };
        }
    }
    // With -x written as !x - 1, the difference is a count of literals plus a constant.
    let mut terms = Vec::new();
    for (node, weight) in weights.into_iter().filter(|&(node, _)| node != 0) {
        constant += weight.min(0);
        terms.extend(std::iter::repeat_n(
            Lit::of(node) ^ (weight < 0),
            weight.unsigned_abs() as usize,
        ));
    }
    if !(0..=terms.len() as i64).contains(&-constant) {
        return Lit::TRUE;
    }
    let digits = builder.count(&terms);
    !builder.all(
        digits
            .into_iter()
            .enumerate()
            .map(|(place, digit)| digit ^ (-constant >> place & 1 == 0)),
    )
}
