//! An incompletely specified function.

use crate::opt::rows::RowSet;

/// The rows in which a table must be 1, and those in which it must be 0. It is free in all others.
#[derive(Clone, Copy)]
pub struct CareRows<const W: usize> {
    pub ones: RowSet<W>,
    pub zeros: RowSet<W>,
}

impl<const W: usize> CareRows<W> {
    pub const NONE: Self = Self {
        ones: RowSet::NONE,
        zeros: RowSet::NONE,
    };

    /// The same, but free outside `rows`.
    #[inline(always)]
    pub fn within(&self, rows: RowSet<W>) -> Self {
        Self {
            ones: self.ones & rows,
            zeros: self.zeros & rows,
        }
    }

    #[inline(always)]
    pub fn inverse(&self) -> Self {
        Self {
            ones: self.zeros,
            zeros: self.ones,
        }
    }

    /// Both at once. They must share no row.
    #[inline(always)]
    pub fn joined(&self, other: &Self) -> Self {
        Self {
            ones: self.ones | other.ones,
            zeros: self.zeros | other.zeros,
        }
    }

    /// Whether no constant meets it.
    #[inline(always)]
    pub fn is_mixed(&self) -> bool {
        self.ones.any() && self.zeros.any()
    }

    /// Whether `value` or its inverse meets it.
    #[inline(always)]
    pub fn is_met_by(&self, value: RowSet<W>) -> bool {
        let cared = self.ones | self.zeros;
        let differing = (value ^ self.ones) & cared;
        !differing.any() || differing == cared
    }
}
