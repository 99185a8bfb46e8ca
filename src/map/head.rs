//! A classifier's sums and its choice of class, as logic.

use crate::circuit::{Builder, Circuit, Head, Lit, Logic, Network, Ports, Score};

/// How a classifier's results are laid out as bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits {
    /// What is taken off every score, so that none is negative.
    pub bias: i32,
    /// Bits in a score.
    pub score: usize,
    /// Bits in the number of the winning class.
    pub class: usize,
}

impl Digits {
    /// Room for every value that `scores` can take.
    pub fn of(scores: &[Score]) -> Self {
        let bias = scores.iter().map(|score| score.offset).fold(0, i32::min);
        let highest = scores
            .iter()
            .map(|score| score.bits + (score.offset - bias) as usize)
            .max()
            .unwrap_or(0);
        let bits = |highest: usize| highest.max(1).ilog2() as usize + 1;
        Self {
            bias,
            score: bits(highest),
            class: bits(scores.len() - 1),
        }
    }
}

/// From the output bits to each score less the bias, then the winning class, all in binary with the
/// lowest bit first.
pub fn head(scores: &[Score]) -> Logic {
    let digits = Digits::of(scores);
    let constant = |value: usize, bits: usize| {
        (0..bits)
            .map(|bit| Lit::FALSE ^ (value >> bit & 1 == 1))
            .collect::<Vec<_>>()
    };
    let mut builder = Builder::new(scores.iter().map(|score| score.bits).sum());
    let mut entrants = Vec::new();
    for (class, (range, score)) in Score::ranges(scores).zip(scores).enumerate() {
        let count = builder.count(&range.map(Lit::input).collect::<Vec<_>>());
        let mut carry = Lit::FALSE;
        let add = |(place, addend): (usize, Lit)| {
            let sum;
            (sum, carry) =
                builder.full_adder(count.get(place).copied().unwrap_or_default(), addend, carry);
            sum
        };
        let total: Vec<Lit> = constant((score.offset - digits.bias) as usize, digits.score)
            .into_iter()
            .enumerate()
            .map(add)
            .collect();
        entrants.push([total, constant(class, digits.class)].concat());
    }
    let mut outputs: Vec<Lit> = entrants
        .iter()
        .flat_map(|entrant| &entrant[..digits.score])
        .copied()
        .collect();
    while entrants.len() > 1 {
        let duel = |pair: &[Vec<Lit>]| {
            let (early, late) = (&pair[0], &pair[pair.len() - 1]);
            // Strictly greater, so that ties go to the lowest class.
            let late_wins = (0..digits.score).fold(Lit::FALSE, |wins, place| {
                builder.full_adder(late[place], !early[place], wins).1
            });
            early
                .iter()
                .zip(late)
                .map(|(&early, &late)| builder.mux(late_wins, late, early))
                .collect()
        };
        entrants = entrants.chunks(2).map(duel).collect();
    }
    outputs.extend(&entrants[0][digits.score..]);
    builder.finish(outputs)
}

/// All the logic of a circuit: for a classifier, the network followed by its [`head`].
pub fn with_head(circuit: &Circuit) -> Logic {
    let Ports::Network(Network {
        head: Head::Scores(scores),
        inputs,
    }) = circuit.ports()
    else {
        return circuit.logic().clone();
    };
    let mut builder = Builder::new(inputs.len());
    let bits = builder.insert(
        circuit.logic(),
        &(0..inputs.len()).map(Lit::input).collect::<Vec<_>>(),
    );
    let outputs = builder.insert(&head(scores), &bits);
    builder.finish(outputs)
}
