//! Small circuits for unit tests, and an oracle that shares nothing with the prover.

use super::{Builder, Circuit, Head, Kind, Lit, Logic, Network, Ports, counting_word};
use crate::random::Random;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// Up to `gates` random gates, of which the last `outputs` are the outputs.
pub fn random_logic(inputs: usize, gates: usize, outputs: usize, random: &mut Random) -> Logic {
    let mut builder = Builder::new(inputs);
    let mut signals: Vec<Lit> = (0..inputs).map(Lit::input).collect();
    for _ in 0..gates {
        let [a, b] = [(); 2].map(|()| *signals.choose(random).unwrap() ^ random.random::<bool>());
        let kind = if random.random() {
            Kind::And
        } else {
            Kind::Xor
        };
        signals.push(builder.gate(kind, a, b));
    }
    builder.finish(signals.split_off(signals.len() - outputs))
}

/// `logic` with the inputs `x0`, `x1`, … and plain bits as outputs.
pub fn network(logic: Logic) -> Circuit {
    let inputs = (0..logic.inputs())
        .map(|input| format!("x{input}"))
        .collect();
    let outputs = (0..logic.outputs().len())
        .map(|output| format!("y{output}"))
        .collect();
    Circuit::new(
        logic,
        Ports::Network(Network {
            inputs,
            head: Head::Bits(outputs),
        }),
    )
    .unwrap()
}

/// Whether the two give the same outputs, by trying every input.
pub fn agree(a: &Logic, b: &Logic) -> bool {
    let words = 1 << a.inputs().saturating_sub(6);
    (0..words).all(|word| {
        let inputs: Vec<u64> = (0..a.inputs())
            .map(|input| counting_word(input, word))
            .collect();
        a.evaluate(&inputs) == b.evaluate(&inputs)
    })
}
