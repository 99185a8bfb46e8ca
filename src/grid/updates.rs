//! Asynchronous ticks.

use super::Size;
use crate::error::{Error, Result, ensure};
use crate::lanes::chance;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// The steps into which certainty is divided: one for each value of a random byte.
const LEVELS: u16 = 256;

/// The probability that a cell takes a tick, in steps of 1/256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Chance(u16);

impl Chance {
    /// Every cell takes every tick.
    pub const ALWAYS: Self = Self(LEVELS);

    /// Nine cells in ten take a tick.
    pub(crate) const MOSTLY: Self = Self(230);

    /// The probability times 256.
    pub fn level(self) -> u16 {
        self.0
    }
}

impl Default for Chance {
    fn default() -> Self {
        Self::ALWAYS
    }
}

impl TryFrom<f64> for Chance {
    type Error = Error;

    fn try_from(probability: f64) -> Result<Self> {
        let level = (probability * f64::from(LEVELS)).round();
        ensure!(
            level >= 1.0 && probability <= 1.0,
            "an update probability lies between 1/256 and 1, not at {probability}"
        );
        Ok(Self(level as u16))
    }
}

impl From<Chance> for f64 {
    fn from(chance: Chance) -> f64 {
        f64::from(chance.level()) / f64::from(LEVELS)
    }
}

impl FromStr for Chance {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        text.parse::<f64>().map_err(Error::caused_by)?.try_into()
    }
}

/// The update masks of successive ticks, one cell at a time. Kernels and hardware produce the same
/// bits.
pub struct UpdateMasks {
    level: u16,
    /// The fixed byte of each cell of each sample.
    pub noise: Vec<u8>,
    /// The register of each column.
    pub columns: Vec<u32>,
    /// The register of each row.
    pub rows: Vec<u32>,
}

impl UpdateMasks {
    /// The masks from tick 0 on.
    pub fn new(chance: Chance, seed: u64, samples: usize, size: Size) -> Self {
        let mut noise = vec![0; samples * size.cells()];
        for (index, row) in noise.chunks_mut(size.width).enumerate() {
            chance::fill_noise(seed, index / size.height, index % size.height, row);
        }
        Self {
            level: chance.level(),
            noise,
            columns: (0..size.width)
                .map(|x| chance::column_register(seed, x))
                .collect(),
            rows: (0..size.height)
                .map(|y| chance::row_register(seed, y))
                .collect(),
        }
    }

    /// Whether each cell of each sample takes the next tick.
    pub fn next_tick(&mut self) -> Vec<bool> {
        let of_row = |row| self.columns.iter().map(move |column| (row ^ column) as u8);
        // Every sample has noise of its own, and shares the registers.
        let register_bytes = self.rows.iter().flat_map(of_row).cycle();
        let cells = self.noise.iter().zip(register_bytes);
        let mask = cells
            .map(|(noise, registers)| u16::from(noise ^ registers) < self.level)
            .collect();
        for register in self.rows.iter_mut().chain(&mut self.columns) {
            *register = chance::advance(*register);
        }
        mask
    }
}
