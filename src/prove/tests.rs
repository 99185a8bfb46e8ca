//! The prover against brute force.

use super::{Verdict, equivalent};
use crate::circuit::testing::{agree, network, random_logic};
use crate::circuit::{Builder, Kind, Lit, Logic};
use crate::random::{self, Random};
use rand::RngExt;

const INPUTS: usize = 7;
/// Too many to try them all, and random patterns hardly ever open a lock of this many.
const LOCK_INPUTS: usize = 30;

/// `logic` with one gate changed, which may or may not change its function.
fn mutated(logic: &Logic, random: &mut Random) -> Logic {
    let mut gates = logic.gates().to_vec();
    let gate = &mut gates[random.random_range(0..logic.gates().len())];
    if random.random() {
        gate.a = !gate.a;
    } else {
        gate.kind = if gate.kind == Kind::And {
            Kind::Xor
        } else {
            Kind::And
        };
    }
    Logic::from_graph(logic.inputs(), &gates, logic.outputs())
}

/// `logic` with outputs that are 0 until some further inputs alternate, so that only the solver can
/// see them.
fn locked(logic: &Logic) -> Logic {
    let mut builder = Builder::new(INPUTS + LOCK_INPUTS);
    let inputs: Vec<Lit> = (0..INPUTS).map(Lit::input).collect();
    let outputs = builder.insert(logic, &inputs);
    let is_open =
        builder.all((0..LOCK_INPUTS).map(|key| Lit::input(INPUTS + key) ^ (key % 2 == 0)));
    let outputs = outputs
        .into_iter()
        .map(|output| builder.and(output, is_open))
        .collect();
    builder.finish(outputs)
}

/// Whether the prover calls the two equal. A counterexample must be a real one.
fn is_proved(a: Logic, b: Logic) -> bool {
    match equivalent(&network(a.clone()), &network(b.clone())).unwrap() {
        Verdict::Proved => true,
        Verdict::Undecided => panic!("these are easy"),
        Verdict::Counterexample { ones, .. } => {
            let inputs: Vec<u64> = (0..a.inputs())
                .map(|input| ones.contains(&format!("x{input}")).into())
                .collect();
            let mut outputs = a.evaluate(&inputs).into_iter().zip(b.evaluate(&inputs));
            assert!(outputs.any(|(first, second)| (first ^ second) & 1 == 1));
            false
        }
    }
}

#[test]
fn simulation_and_the_solver_both_agree_with_brute_force() {
    let mut random = random::stream(&[0]);
    let mut equal_pairs = 0;
    for case in 0..400 {
        let logic = random_logic(INPUTS, 60, 2, &mut random);
        if logic.gates().is_empty() {
            continue;
        }
        let other = mutated(&logic, &mut random);
        let is_equal = agree(&logic, &other);
        equal_pairs += usize::from(is_equal);
        assert_eq!(
            is_proved(locked(&logic), locked(&other)),
            is_equal,
            "case {case}"
        );
        assert_eq!(is_proved(logic, other), is_equal, "case {case}");
    }
    assert!((10..390).contains(&equal_pairs), "{equal_pairs}");
}
