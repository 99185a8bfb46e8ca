//! Sets of truth-table rows, of a size that the compiler can vectorise.

use crate::circuit::{Table, WIDEST_TABLE};
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy)]
pub struct RowSet<const W: usize>([u64; W]);

macro_rules! wordwise {
    ($($operator:ident $method:ident),*) => {$(
        impl<const W: usize> $operator for RowSet<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..W {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )*};
}
wordwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const W: usize> Not for RowSet<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

impl<const W: usize> PartialEq for RowSet<W> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        !(*self ^ *other).any()
    }
}

impl<const W: usize> RowSet<W> {
    pub const NONE: Self = Self([0; W]);

    /// `words`, repeated to fill the size: a repeated row changes no function.
    pub fn repeating(words: &[u64]) -> Self {
        Self(std::array::from_fn(|word| words[word % words.len()]))
    }

    #[inline(always)]
    pub fn inverted_if(self, invert: bool) -> Self {
        self ^ Self([u64::from(invert).wrapping_neg(); W])
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        let mut any = 0;
        for word in 0..W {
            any |= self.0[word];
        }
        any != 0
    }

    /// The value of `table`, given that of each node.
    #[inline(always)]
    pub fn apply(table: &Table, value: impl Fn(usize) -> Self) -> Self {
        let row = |row: usize| Self::NONE.inverted_if(table.truth.bit(row));
        let mux = |select: Self, zero: Self, one: Self| zero ^ (select & (zero ^ one));
        let operand = |index: usize| value(table.reads.get(index).map_or(0, |&read| read as usize));
        let (a, b) = (operand(0), operand(1));
        let quad = |at: usize| {
            mux(
                b,
                mux(a, row(at), row(at + 1)),
                mux(a, row(at + 2), row(at + 3)),
            )
        };
        match table.reads.len() {
            0..=2 => quad(0),
            3 => mux(operand(2), quad(0), quad(4)),
            width => {
                let mut level = [Self::NONE; 1 << (WIDEST_TABLE - 2)];
                for (index, part) in level.iter_mut().enumerate().take(1 << (width - 2)) {
                    *part = quad(4 * index);
                }
                for variable in 2..width {
                    for index in 0..1 << (width - 1 - variable) {
                        level[index] =
                            mux(operand(variable), level[2 * index], level[2 * index + 1]);
                    }
                }
                level[0]
            }
        }
    }
}
