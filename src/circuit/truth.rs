//! Truth tables of up to six variables.

use super::counting_word;

/// Bit `n` is the value where the variables are the bits of `n`. Unread variables repeat the table
/// to 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Truth(pub u64);

impl Truth {
    /// The function that is `variable` itself.
    pub fn variable(variable: usize) -> Self {
        Self(counting_word(variable, 0))
    }

    /// The function of `variables` variables whose row `n` is `row(n)`.
    pub fn from_rows(variables: usize, row: impl Fn(usize) -> bool) -> Self {
        let rows = (0..1 << variables).fold(0, |bits, n| bits | u64::from(row(n)) << n);
        Self((variables..6).fold(rows, |bits, variable| bits | bits << (1 << variable)))
    }

    /// The value in row `row`.
    pub fn bit(self, row: usize) -> bool {
        self.0 >> row & 1 == 1
    }

    /// The first `2^variables` rows.
    pub fn rows(self, variables: usize) -> u64 {
        self.0 & u64::MAX >> (64 - (1 << variables))
    }

    /// The function with `variable` fixed at 0, and at 1.
    pub fn cofactors(self, variable: usize) -> [Self; 2] {
        let ones = Self::variable(variable).0;
        let (low, high) = (self.0 & !ones, self.0 & ones);
        [
            Self(low | low << (1 << variable)),
            Self(high | high >> (1 << variable)),
        ]
    }

    /// Whether `variable` ever matters.
    pub fn reads(self, variable: usize) -> bool {
        let [low, high] = self.cofactors(variable);
        low != high
    }

    /// Whether no variable matters.
    pub fn is_constant(self) -> bool {
        self.0 == 0 || self.0 == u64::MAX
    }

    /// The function on 64 patterns at once, with variable `i` at `inputs[i]`.
    pub fn apply(self, inputs: &[u64]) -> u64 {
        let Some((&top, rest)) = inputs.split_last().filter(|_| !self.is_constant()) else {
            return (self.0 & 1).wrapping_neg();
        };
        let [low, high] = self.cofactors(rest.len());
        top & high.apply(rest) | !top & low.apply(rest)
    }
}

impl std::ops::Not for Truth {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}
