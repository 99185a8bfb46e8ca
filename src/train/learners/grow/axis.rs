//! How cells agree on their column, or on their row.
//!
//! The codes along an axis are the states of a linear-feedback shift register (Golomb, "Shift
//! register sequences", 1967). The next code and the one before then cost an XOR or two, and 0 leads
//! to 0, as a dead neighbour should. The middle has all ones, which is what a seed is.

use crate::circuit::{Builder, Lit, Logic, Offset, channels_for};
use crate::grid::Size;
use crate::opt::{RowTable, WalkPlan, walk};
use crate::random;
use rayon::prelude::*;

/// The cells whose codes a cell reads: itself, one with the same code, and one each with the code
/// before and after.
const SOURCES: usize = 4;
/// How far along the axis each of those lies.
const STEPS_ALONG: [isize; SOURCES] = [0, 0, -1, 1];
/// And how far across. No three directions but such a triangle lead from every cell to every other.
const STEPS_ACROSS: [isize; SOURCES] = [0, -1, 1, 1];
/// So many registers are tried, from those that look cheapest.
const REGISTERS_TRIED: usize = 6;
const SHRINKING: WalkPlan = WalkPlan {
    steps: 10_000,
    temperature: 0.2,
    depth: 10,
};

#[derive(Clone, Copy, Debug)]
pub enum Axis {
    Columns,
    Rows,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::Columns, Self::Rows];

    pub fn length(self, size: Size) -> usize {
        match self {
            Self::Columns => size.width,
            Self::Rows => size.height,
        }
    }

    pub fn offset(self, along: isize, across: isize) -> Offset {
        match self {
            Self::Columns => Offset {
                dy: across,
                dx: along,
            },
            Self::Rows => Offset {
                dy: along,
                dx: across,
            },
        }
    }

    pub fn sources(self) -> [Offset; SOURCES] {
        std::array::from_fn(|source| self.offset(STEPS_ALONG[source], STEPS_ACROSS[source]))
    }
}

/// The codes of one axis, and the gates that spread them.
pub struct AxisCode {
    pub bits: usize,
    codes: Vec<usize>,
    /// From the bits of each source to those of the next code, and last whether the cell has one.
    pub logic: Logic,
}

impl AxisCode {
    pub fn new(length: usize, seed: u64) -> Self {
        let bits = channels_for(length + 1);
        let all_taps = 1 << (bits - 1)..1 << bits;
        let registers = all_taps.map(|taps| ShiftRegister { bits, taps });
        let mut tried = Vec::from_iter(registers.filter_map(|register| register.spread(length)));
        tried.sort_by_key(|code| code.logic.gates().len());
        tried.truncate(REGISTERS_TRIED);
        tried.par_iter_mut().for_each(|code| {
            let mut random = random::stream(&[seed]);
            code.logic = walk(&code.logic, &code.cases(), SHRINKING, &mut random);
        });
        let smallest = tried
            .into_iter()
            .min_by_key(|code| code.logic.gates().len());
        smallest.expect("some register of each length has the longest period")
    }

    /// The code of a place, which is 0 past the ends.
    pub fn at(&self, place: isize) -> usize {
        let code = usize::try_from(place)
            .ok()
            .and_then(|place| self.codes.get(place));
        code.copied().unwrap_or(0)
    }

    /// All that a cell can see: at each place, and one past each end, any sources may be dead.
    fn cases(&self) -> RowTable {
        let rows = (self.codes.len() + 2) << SOURCES;
        RowTable::from_fn(rows, SOURCES * self.bits, |row, input| {
            let place = (row >> SOURCES) as isize - 1;
            let source = input / self.bits;
            let is_alive = (row >> source) & 1 == 1;
            is_alive && (self.at(place + STEPS_ALONG[source]) >> (input % self.bits)) & 1 == 1
        })
    }
}

/// It shifts upwards, and takes in the XOR of its taps. The highest bit is one of those.
#[derive(Clone, Copy)]
struct ShiftRegister {
    bits: usize,
    taps: usize,
}

impl ShiftRegister {
    fn next(self, code: usize) -> usize {
        let fresh = (code & self.taps).count_ones() as usize % 2;
        ((code << 1) | fresh) % (1 << self.bits)
    }

    /// Its codes for so many places, if it has enough.
    fn spread(self, length: usize) -> Option<AxisCode> {
        let all_ones = (1 << self.bits) - 1;
        let after = |&code: &usize| Some(self.next(code)).filter(|&next| next != all_ones);
        let mut cycle = Vec::from_iter(std::iter::successors(Some(all_ones), after));
        if cycle.len() < length {
            return None;
        }
        cycle.rotate_right(length / 2);
        Some(AxisCode {
            bits: self.bits,
            logic: self.logic(&cycle, length),
            codes: cycle[..length].into(),
        })
    }

    /// The gates for the first `length` codes of its `cycle`.
    fn logic(self, cycle: &[usize], length: usize) -> Logic {
        let bits = self.bits;
        let inputs = Lit::inputs(SOURCES * bits);
        let [own, same, before, after] =
            std::array::from_fn(|source| &inputs[source * bits..][..bits]);
        let mut builder = Builder::new(inputs.len());
        let fresh = self.feedback(&mut builder, before);
        let mut onward = [&[fresh], &before[..bits - 1]].concat();
        // The bit that was shifted out is what makes the feedback come out right.
        let mut backward = [&after[1..], &after[..1]].concat();
        backward[bits - 1] = self.feedback(&mut builder, &backward);

        let past_last = cycle[length % cycle.len()];
        let before_first = cycle[cycle.len() - 1];
        stop_at(
            &mut builder,
            before,
            cycle[length - 1],
            &mut onward,
            past_last,
        );
        stop_at(&mut builder, after, cycle[0], &mut backward, before_first);
        let mut outputs = Vec::new();
        for bit in 0..bits {
            let sources = [own[bit], same[bit], onward[bit], backward[bit]];
            outputs.push(!builder.all(sources.map(|source| !source)));
        }
        outputs.push(!builder.all(own.iter().map(|&bit| !bit)));
        builder.finish(outputs)
    }

    fn feedback(self, builder: &mut Builder, code: &[Lit]) -> Lit {
        let tapped = (0..self.bits).filter(|bit| (self.taps >> bit) & 1 == 1);
        tapped.fold(Lit::FALSE, |sum, bit| builder.xor(sum, code[bit]))
    }
}

/// Clears `implied` where `source` has the code `end`. It would be `beyond` there.
fn stop_at(builder: &mut Builder, source: &[Lit], end: usize, implied: &mut [Lit], beyond: usize) {
    let agrees = |(bit, &lit): (usize, &Lit)| lit ^ ((end >> bit) & 1 == 0);
    let is_end = builder.all(source.iter().enumerate().map(agrees));
    for (bit, lit) in implied.iter_mut().enumerate() {
        if (beyond >> bit) & 1 == 1 {
            *lit = builder.and(*lit, !is_end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_living_source_gives_the_code_and_none_passes_an_end() {
        for length in [2, 3, 7, 8, 31, 40] {
            let code = AxisCode::new(length, 0);
            assert_eq!(code.at(length as isize / 2), (1 << code.bits) - 1);
            for place in -1..=length as isize {
                for living in 0..1 << SOURCES {
                    let seen = |source: usize| {
                        code.at(place + STEPS_ALONG[source]) * ((living >> source) & 1)
                    };
                    let bits =
                        |value: usize| (0..code.bits).map(move |bit| (value >> bit) as u64 & 1);
                    let inputs = Vec::from_iter((0..SOURCES).map(seen).flat_map(bits));
                    let next = code.at(place) * usize::from(inputs.contains(&1));
                    let wanted = Vec::from_iter(bits(next).chain([u64::from(seen(0) > 0)]));
                    let found = code
                        .logic
                        .evaluate(&inputs)
                        .into_iter()
                        .map(|word| word & 1);
                    assert_eq!(Vec::from_iter(found), wanted, "{place} of {length}");
                }
            }
        }
    }
}
