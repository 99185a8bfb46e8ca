//! The range of some values.

/// What some values are like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueSpan {
    pub least: f64,
    pub greatest: f64,
    pub are_whole: bool,
}

impl ValueSpan {
    /// That of no values.
    pub const EMPTY: Self = Self {
        least: f64::INFINITY,
        greatest: f64::NEG_INFINITY,
        are_whole: true,
    };

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self {
            least: bytes.iter().copied().fold(u8::MAX, u8::min).into(),
            greatest: bytes.iter().copied().fold(0, u8::max).into(),
            are_whole: true,
        }
    }

    pub fn of_number(&number: &f64) -> Self {
        Self {
            least: number,
            greatest: number,
            are_whole: number.fract() == 0.0,
        }
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            are_whole: self.are_whole && other.are_whole,
        }
    }

    /// The size of its largest number.
    pub fn reach(self) -> f64 {
        self.least.abs().max(self.greatest.abs())
    }
}
