//! Expressing an incompletely specified function in signals that a network already has.
//!
//! Some signals cut the rows into *cofactors*, one for each combination of their values. A table on
//! those signals can give the function exactly if no cofactor holds both a row that must be 1 and
//! one that must be 0. So all operands but one are drawn at random, and the last is searched for: a
//! divisor that meets every cofactor which is still mixed.

use super::care::CareRows;
use super::network::WorkingNetwork;
use crate::circuit::{Table, Truth, WIDEST_TABLE};
use crate::random::Random;
use arrayvec::ArrayVec;
use rand::{Rng, RngExt};

/// Sets of partners that are tried for one table before the step is given up.
const TRIES: usize = 6;
/// The same for the second table of a step, within each of those.
const INNER_TRIES: usize = 3;
/// Draws for each operand of a table, after which it gets fewer partners than it could have.
const DRAWS_PER_OPERAND: usize = 4;

/// Of 16 partners, how many are operands of the table that is replaced.
const OPERAND_SIXTEENTHS: u64 = 8;
/// How many are operands of those. The rest are any divisors.
const SECOND_LEVEL_SIXTEENTHS: u64 = 4;

type Reads = ArrayVec<u32, WIDEST_TABLE>;

pub struct Expresser<const W: usize> {
    /// Inputs of a table, at most.
    width: usize,
    /// The nodes that the new tables may read.
    pub divisors: Vec<u32>,
    /// From the latest [`split`](Self::split).
    mixed_cofactors: Vec<CareRows<W>>,
}

impl<const W: usize> Expresser<W> {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            divisors: Vec::new(),
            mixed_cofactors: Vec::new(),
        }
    }

    /// A table with one input or none that meets `care`, if there is one.
    #[inline(always)]
    pub fn as_wire(
        &mut self,
        network: &WorkingNetwork<W>,
        care: &CareRows<W>,
        random: &mut Random,
    ) -> Option<Table> {
        let reads = self.complete(network, care, Reads::new(), &[], random)?;
        Some(self.table_on(network, care, reads, random))
    }

    /// Another table for `node` that meets `care`. Half the time it reads a second new table, in a
    /// spare place.
    #[inline(always)]
    pub fn as_tables(
        &mut self,
        network: &mut WorkingNetwork<W>,
        node: usize,
        care: &CareRows<W>,
        random: &mut Random,
    ) -> Option<Table> {
        let present = network.tables[node].reads.clone();
        let spare = network.spare_node().filter(|_| random.random());
        for _ in 0..TRIES {
            let partners = self.partners(network, node, random);
            let reads = match spare {
                Some(spare) => {
                    self.complete_with_table(network, node, spare, care, partners, random)
                }
                None => {
                    // The present operands would only give the present table again.
                    let are_all_present = partners.iter().all(|read| present.contains(read));
                    let excluded: &[u32] = if are_all_present { &present } else { &[] };
                    self.complete(network, care, partners, excluded, random)
                }
            };
            if let Some(reads) = reads {
                return Some(self.table_on(network, care, reads, random));
            }
        }
        // A wide table can still take other values in the rows that never matter.
        if self.width > 2 {
            Some(self.table_on(network, care, present, random))
        } else {
            None
        }
    }

    /// All but one operand for a new table at `node`: mostly signals near it.
    #[inline(always)]
    fn partners(&self, network: &WorkingNetwork<W>, node: usize, random: &mut Random) -> Reads {
        let mut partners = Reads::new();
        for _ in 0..DRAWS_PER_OPERAND * self.width {
            // This is the hottest use of the generator, so one word serves four choices.
            let bits = random.next_u64();
            let [first, second, third] = [0, 16, 32].map(|shift| (bits >> shift) as u16);
            let sixteenth = bits >> 60;

            let operand = pick(&network.tables[node].reads, first);
            let drawn = if sixteenth < OPERAND_SIXTEENTHS {
                operand
            } else if sixteenth < OPERAND_SIXTEENTHS + SECOND_LEVEL_SIXTEENTHS {
                operand.and_then(|operand| pick(&network.tables[operand as usize].reads, second))
            } else {
                pick(&self.divisors, third)
            };
            partners.extend(drawn.filter(|drawn| !partners.contains(drawn)));
            if partners.len() + 1 == self.width {
                break;
            }
        }
        partners
    }

    /// `reads` and at most one more divisor, not among the `excluded`, that together decide `care`.
    #[inline(always)]
    fn complete(
        &mut self,
        network: &WorkingNetwork<W>,
        care: &CareRows<W>,
        mut reads: Reads,
        excluded: &[u32],
        random: &mut Random,
    ) -> Option<Reads> {
        self.split(network, care, &reads);
        if self.mixed_cofactors.is_empty() {
            return Some(reads);
        }
        let (before_start, from_start) = self
            .divisors
            .split_at(random.random_range(0..self.divisors.len()));
        for part in [from_start, before_start] {
            'divisors: for divisor in part {
                for cofactor in &self.mixed_cofactors {
                    if !cofactor.is_met_by(network.values[*divisor as usize]) {
                        continue 'divisors;
                    }
                }
                if !excluded.contains(divisor) {
                    reads.push(*divisor);
                    return Some(reads);
                }
            }
        }
        None
    }

    /// `reads` and a new table at `spare` that together decide `care`.
    #[inline(always)]
    fn complete_with_table(
        &mut self,
        network: &mut WorkingNetwork<W>,
        node: usize,
        spare: usize,
        care: &CareRows<W>,
        mut reads: Reads,
        random: &mut Random,
    ) -> Option<Reads> {
        // The new table must tell each mixed cofactor's ones from its zeros, either way round.
        self.split(network, care, &reads);
        let mut polarities = random.next_u64();
        let mut inner_care = CareRows::NONE;
        for cofactor in &self.mixed_cofactors {
            let wanted = if polarities & 1 == 1 {
                *cofactor
            } else {
                cofactor.inverse()
            };
            inner_care = inner_care.joined(&wanted);
            polarities >>= 1;
        }

        for _ in 0..INNER_TRIES {
            let partners = self.partners(network, node, random);
            if let Some(inner_reads) = self.complete(network, &inner_care, partners, &[], random) {
                let inner = self.table_on(network, &inner_care, inner_reads, random);
                network.fill_spare(spare, inner);
                reads.push(spare as u32);
                return Some(reads);
            }
        }
        None
    }

    /// The table on as few of `reads` as decide `care`, with random values in rows that never
    /// matter.
    #[inline(always)]
    fn table_on(
        &mut self,
        network: &WorkingNetwork<W>,
        care: &CareRows<W>,
        mut reads: Reads,
        random: &mut Random,
    ) -> Table {
        for index in (0..reads.len()).rev() {
            let mut fewer = reads.clone();
            fewer.remove(index);
            self.split(network, care, &fewer);
            if self.mixed_cofactors.is_empty() {
                reads = fewer;
            }
        }

        let mut entries = random.next_u64();
        for entry in 0..1 << reads.len() {
            let mut cofactor = *care;
            for (variable, &read) in reads.iter().enumerate() {
                let is_zero = (entry >> variable) & 1 == 0;
                cofactor = cofactor.within(network.values[read as usize].inverted_if(is_zero));
            }
            entries &= !(u64::from(cofactor.zeros.any()) << entry);
            entries |= u64::from(cofactor.ones.any()) << entry;
        }
        let truth = Truth::from_rows(reads.len(), |entry| (entries >> entry) & 1 == 1);
        Table { truth, reads }
    }

    /// Finds the cofactors of `care` by `reads` that are mixed.
    #[inline(always)]
    fn split(&mut self, network: &WorkingNetwork<W>, care: &CareRows<W>, reads: &[u32]) {
        let cofactors = &mut self.mixed_cofactors;
        cofactors.clear();
        if care.is_mixed() {
            cofactors.push(*care);
        }
        for &read in reads {
            let value = network.values[read as usize];
            for index in (0..cofactors.len()).rev() {
                let whole = cofactors.swap_remove(index);
                for half in [whole.within(value), whole.within(!value)] {
                    if half.is_mixed() {
                        cofactors.push(half);
                    }
                }
            }
        }
    }
}

/// The entry of `list` that lies `fraction` of 2^16 of the way along it.
#[inline(always)]
fn pick(list: &[u32], fraction: u16) -> Option<u32> {
    let index = (usize::from(fraction) * list.len()) >> u16::BITS;
    list.get(index).copied()
}
