use super::{Candidate, Signatures, Trace};
use crate::circuit::testing::random_logic;
use crate::circuit::{Automaton, Builder, Lit, Space, WINDOW};
use crate::grid::{Boundary, Reference, Size, World};
use crate::random;
use crate::simd::baseline;
use crate::task::{Start, Trial};
use crate::train::stimulus::{Stimulus, plane, planes};
use fearless_simd::prelude::*;
use rand::RngExt;

const CHANNELS: usize = 3;
const TICKS: usize = 5;

fn first_word(signatures: &Signatures, row: usize) -> u64 {
    signatures.get(baseline(), row, 0).as_slice()[0]
}

#[test]
fn a_run_ends_where_the_reference_stepper_does() {
    let automaton = Automaton::new(Space::Plane, CHANNELS);
    let mut random = random::stream(&[0]);
    for case in 0..60 {
        let logic = random_logic(CHANNELS * WINDOW, 30, CHANNELS, &mut random);
        let size = Size::new(random.random_range(2..70), random.random_range(2..12)).unwrap();
        let samples = random.random_range(1..4);
        let boundary = if random.random() {
            Boundary::Wrap
        } else {
            Boundary::Zero
        };
        let damage = if random.random() {
            vec!["2x2:0..3".parse().unwrap()]
        } else {
            Vec::new()
        };
        let world = World {
            boundary,
            damage,
            seed: case,
            ..World::default()
        };
        let start = Start::Random
            .states(&automaton, samples, size, case)
            .unwrap();
        let mut reference = Reference::new(&automaton, &world, start.clone());
        let end = reference.run(TICKS, |inputs| logic.evaluate(inputs));

        let start = planes(&start.values, CHANNELS);
        let target = planes(&end.values, CHANNELS);
        let mut stimulus = Stimulus::grids(size, boundary, samples, TICKS, start, target);
        stimulus.set_damage(&world.damage, size, case);
        let candidate = Candidate::new(logic, CHANNELS);
        let mut trace = Trace::default();
        assert_eq!(
            trace.record(&candidate, &[stimulus.clone()]),
            0,
            "case {case}"
        );

        stimulus.target[0][0] ^= 0b11;
        let stimuli = [stimulus];
        assert_eq!(
            trace.count_wrong(&candidate, &stimuli, 2),
            Some(2),
            "case {case}"
        );
        assert_eq!(
            trace.count_wrong(&candidate, &stimuli, 1),
            None,
            "case {case}"
        );
    }
}

#[test]
fn a_cell_that_skips_a_tick_keeps_its_state() {
    let size = Size::new(20, 20).unwrap();
    let zeros = Start::Zero
        .states(&Automaton::new(Space::Plane, 1), 1, size, 0)
        .unwrap();
    let world = World {
        chance: "0.25".parse().unwrap(),
        ..World::default()
    };
    let trial = Trial {
        start: Start::Zero,
        world,
        ticks: 1,
        target: zeros,
        hold: false,
    };
    let stimulus = Stimulus::of_trial(&trial, &[0], 1, 0);
    let updates = stimulus.updates[0].iter().flatten().zip(&stimulus.real);
    let updated: u32 = updates
        .map(|(updates, real)| (updates & real).count_ones())
        .sum();
    assert!((70..130).contains(&updated));

    let always_one = Candidate::new(Builder::new(WINDOW).finish(vec![Lit::TRUE]), 1);
    assert_eq!(
        Trace::default().record(&always_one, &[stimulus]),
        updated as usize
    );
}

#[test]
fn marks_pass_an_and_only_where_its_other_operand_is_one() {
    let mut builder = Builder::new(2);
    let both = builder.and(Lit::input(0), Lit::input(1));
    let candidate = Candidate::new(builder.finish(vec![both]), 1);
    let rows = |bits: u64| plane(4, |row| (bits >> row) & 1 == 1);
    // The target is the second input, so only row 2 is wrong.
    let stimulus = Stimulus::table(4, vec![rows(0b1010), rows(0b1100)], vec![rows(0b1100)]);

    let mut trace = Trace::default();
    assert_eq!(trace.record(&candidate, &[stimulus]), 1);
    assert_eq!(first_word(&trace.mend, trace.rows.input(0)), 0b0100);
    assert_eq!(first_word(&trace.keep, trace.rows.input(0)), 0b1000);
    assert_eq!(first_word(&trace.mend, trace.rows.input(1)), 0b0000);
    assert_eq!(first_word(&trace.keep, trace.rows.input(1)), 0b1010);
}

#[test]
fn marks_go_back_to_the_neighbour_that_was_read() {
    const LEFT: usize = 3;
    let copy_left = Candidate::new(Builder::new(WINDOW).finish(vec![Lit::input(LEFT)]), 1);
    let start = vec![plane(8, |_| false)];
    let target = vec![plane(8, |cell| cell == 5)];
    let stimulus = Stimulus::grids(
        Size::new(8, 1).unwrap(),
        Boundary::Zero,
        1,
        3,
        start,
        target,
    );

    let mut trace = Trace::default();
    assert_eq!(trace.record(&copy_left, &[stimulus]), 1);
    // Two ticks before the last, the bit that ends in cell 5 is computed in cell 3.
    assert_eq!(first_word(&trace.mend, trace.rows.output(0)), 1 << 3);
}
