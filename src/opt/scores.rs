//! Simplifying the sums of a classifier.

use crate::circuit::{Circuit, Head, Lit, Network, Ports, Score};
use crate::error::Result;
use std::collections::BTreeMap;

/// Moves constant outputs into each score's offset, and cancels outputs that are each other's inverse.
pub fn fold_scores(circuit: &Circuit) -> Result<Circuit> {
    let Ports::Network(Network { inputs, head: Head::Scores(scores) }) = circuit.ports() else {
        return Ok(circuit.clone());
    };
    let mut outputs = Vec::new();
    let fold = |(range, score): (std::ops::Range<usize>, &Score)| {
        let mut counts = BTreeMap::<usize, [usize; 2]>::new();
        circuit.logic().outputs()[range]
            .iter()
            .for_each(|lit| counts.entry(lit.node()).or_default()[usize::from(lit.inverted())] += 1);
        let (start, mut ones) = (outputs.len(), counts.remove(&0).map_or(0, |[_, ones]| ones));
        for (node, [plain, inverted]) in counts {
            ones += plain.min(inverted);
            outputs.extend(std::iter::repeat_n(Lit::of(node) ^ (inverted > plain), plain.abs_diff(inverted)));
        }
        Score { name: score.name.clone(), bits: outputs.len() - start, offset: score.offset + ones as i32 }
    };
    let head = Head::Scores(Score::ranges(scores).zip(scores).map(fold).collect());
    Circuit::new(circuit.logic().with_outputs(&outputs), Ports::Network(Network { inputs: inputs.clone(), head }))
}
