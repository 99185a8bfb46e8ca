//! The runtime's unsafe code on several threads. CI also runs these under valgrind.

use super::packed::Packed;
use super::sweep::{SweepJob, sweep};
use super::word::{Rule, Word};
use crate::circuit::{Automaton, Space};
use crate::grid::{Allocation, Boundary, Chance, Reference, Size, World};
use crate::task::Start;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One channel and one rule bit: the parity of that bit and of three cells, one from each row and
/// column.
struct Parity;

impl Rule for Parity {
    fn stride(&self) -> usize {
        1
    }

    unsafe fn row(
        &mut self,
        rows: [*const Word; 3],
        parameters: *const Word,
        out: *mut Word,
        columns: usize,
    ) {
        for x in 0..columns {
            // SAFETY: the caller vouches for `columns + 2` words of each row, and `columns` of the
            // rest.
            unsafe {
                *out.add(x) =
                    *rows[0].add(x) ^ *rows[1].add(x + 2) ^ *rows[2].add(x + 1) ^ *parameters.add(x)
            };
        }
    }
}

/// Returns the number of threads that took part.
fn agrees(size: Size, samples: usize, ticks: usize, boundary: Boundary, probability: f64) -> usize {
    let automaton = Automaton {
        rules: 2,
        ..Automaton::new(Space::Plane, 1)
    };
    let rules = Allocation::random_cells(2, size.cells(), 0, 0);
    let chance = Chance::try_from(probability).unwrap();
    let mut states = Start::Random.states(&automaton, samples, size, 1).unwrap();
    let world = World {
        boundary,
        chance,
        allocation: Some(Allocation::Fixed(rules.clone())),
        ..World::default()
    };
    let mut reference = Reference::new(&automaton, &world, states.clone());

    let mut grid = Packed::new(
        size.width,
        size.height,
        samples,
        1,
        1,
        boundary == Boundary::Wrap,
    );
    grid.set_rules(&rules);
    grid.set_updates(chance.level().into(), 0);
    states
        .rows_mut()
        .for_each(|(sample, y, row)| grid.set_row(sample, y, row));
    let threads = AtomicUsize::new(0);
    grid.advance(ticks, 3, || {
        threads.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the grid has the rule's channel and rule bit.
        |job: &SweepJob| unsafe { sweep(job, &mut Parity) }
    });
    states
        .rows_mut()
        .for_each(|(sample, y, row)| grid.get_row(sample, y, row));
    assert!(
        states == *reference.run(ticks, |taps| vec![taps[0] ^ taps[5] ^ taps[7] ^ taps[9]]),
        "{size} {boundary}"
    );
    threads.into_inner()
}

#[test]
fn bands_whose_rows_do_not_divide_evenly() {
    for (boundary, probability) in [(Boundary::Wrap, 1.0), (Boundary::Zero, 0.6)] {
        assert_eq!(
            agrees(Size::new(5, 1101).unwrap(), 1, 1000, boundary, probability),
            3
        );
    }
}

#[test]
fn groups_of_samples() {
    assert!(agrees(Size::new(3, 4).unwrap(), 1100, 6000, Boundary::Wrap, 0.5) > 1);
}

#[test]
fn a_panic_in_one_band_ends_them_all() {
    for failing in [0, 1] {
        let mut grid = Packed::new(64, 2000, 1, 1, 0, true);
        let fails = |job: &SweepJob| assert!(usize::from(job.from > 0) != failing);
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| grid.advance(
                4000,
                2,
                || fails
            )))
            .is_err()
        );
    }
}

#[test]
#[should_panic = "the grid is too large"]
fn lengths_cannot_wrap_round() {
    Packed::new(
        1 << (usize::BITS / 2),
        1 << (usize::BITS / 2),
        1 << 12,
        1,
        0,
        true,
    );
}
