use super::Search;
use super::care_set::CareSet;
use super::patch::find_cube;
use super::resubstitute::best_gate;
use crate::circuit::{Builder, Gate, Lit, Logic};
use crate::random;
use crate::simd::baseline;
use crate::task::Examples;
use crate::train::specification::Specification;
use crate::train::trace::Trace;

const INPUTS: usize = 4;
const INPUT_NODES: [usize; INPUTS] = [1, 2, 3, 4];

/// The whole truth table of `function`.
fn table(function: impl Fn([bool; INPUTS]) -> bool) -> Specification {
    let mut examples = Examples::default();
    for row in 0..1 << INPUTS {
        let inputs: [bool; INPUTS] = std::array::from_fn(|input| (row >> input) & 1 == 1);
        examples.add(&inputs.map(u8::from), &[u8::from(function(inputs))]);
    }
    Specification::table(examples)
}

fn constant_zero() -> Logic {
    Builder::new(INPUTS).finish(vec![Lit::FALSE])
}

/// The trace of `logic` on the table, and its wrong bits.
fn traced(logic: Logic, spec: &Specification) -> (Trace, usize) {
    let mut trace = Trace::default();
    let wrong = trace.record(
        &spec.candidate(logic),
        &[spec.batch(spec.own_lesson().as_ref(), None)],
    );
    (trace, wrong)
}

#[test]
fn every_function_of_two_signals_is_found_among_the_divisors() {
    for truth in 0..16 {
        let spec = table(|[a, _, c, _]| (truth >> (2 * usize::from(a) + usize::from(c))) & 1 == 1);
        let (trace, _) = traced(constant_zero(), &spec);
        let care_set = CareSet::new(baseline(), &trace, trace.rows.output(0), Lit::FALSE, None);
        // A constant, or the partner alone, is a gate on a constant divisor.
        let divisors = [&[Lit::FALSE.node()], &INPUT_NODES[1..]].concat();
        let is_divisor_alone = truth == 0b1010 || truth == 0b0101;
        let partner = if is_divisor_alone {
            Lit::FALSE
        } else {
            Lit::input(0)
        };
        let found = best_gate(&care_set, partner, &divisors, 1).unwrap();

        let gate = Gate {
            kind: found.kind,
            a: found.a,
            b: found.b,
        };
        let logic = Logic::from_graph(INPUTS, &[gate], &[Lit::of(INPUTS + 1) ^ found.is_inverted]);
        assert_eq!(traced(logic, &spec).1, 0, "function {truth}");
    }
}

#[test]
fn what_no_gate_fits_gets_a_cube() {
    let spec = table(|[a, b, _, d]| a && !b && d);
    let (trace, _) = traced(constant_zero(), &spec);
    let care_set = CareSet::new(baseline(), &trace, trace.rows.output(0), Lit::FALSE, None);
    assert!(best_gate(&care_set, Lit::input(0), &INPUT_NODES, 1).is_none());

    let mut cube = find_cube(&care_set, &INPUT_NODES, &mut random::stream(&[0])).unwrap();
    cube.sort_by_key(|literal| literal.node());
    assert_eq!(cube, [Lit::input(0), !Lit::input(1), Lit::input(3)]);
}

#[test]
fn repair_reaches_an_exact_circuit_and_pruning_the_smallest() {
    let spec = table(|[a, b, c, d]| (a && b) ^ (c || d));
    let mut search = Search::new(constant_zero(), &spec, 0);
    while search.best.is_none() {
        assert!(search.repair_rounds < 50);
        search.repair(&spec, super::RepairPace::FromCircuit);
    }
    for _ in 0..5 {
        search.prune(&spec, 5);
    }
    let best = search.best.unwrap();
    assert_eq!(best.gates().len(), 3);
    assert_eq!(traced(best, &spec).1, 0);
}
