//! Blocks of cells that are cleared while an automaton runs.

use super::Size;
use crate::error::{Error, Result, ensure, error};
use crate::random::hash;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Some cells of a grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rectangle {
    /// Its rows.
    pub rows: Range<usize>,
    /// Its columns.
    pub columns: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DamagePlace {
    Centre,
    Random,
    Corner { x: usize, y: usize },
}

/// A block whose cells are 0 in some states, written `WxH[@X,Y|@random][:FROM..UNTIL]`.
///
/// State 0 is the start. Without a place the block is in the centre; a random one moves every tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Damage {
    size: Size,
    place: DamagePlace,
    states: Range<usize>,
}

impl Damage {
    /// A block at a random place in each of `states`.
    pub fn random(size: Size, states: Range<usize>) -> Self {
        Self {
            size,
            place: DamagePlace::Random,
            states,
        }
    }

    /// Whether it differs from trial to trial.
    pub fn is_random(&self) -> bool {
        self.place == DamagePlace::Random
    }

    /// Whether it lies in the centre, and so means the same on a grid of any size.
    pub fn is_central(&self) -> bool {
        self.place == DamagePlace::Centre
    }

    /// The states that it touches.
    pub fn states(&self) -> &Range<usize> {
        &self.states
    }

    /// The last state that it touches, unless it never ends.
    pub fn last_state(&self) -> Option<usize> {
        (self.states.end != usize::MAX).then(|| self.states.end - 1)
    }

    /// Refuses a block that does not lie inside a grid of `size`.
    pub fn check_fits(&self, size: Size) -> Result<()> {
        let (x, y) = if let DamagePlace::Corner { x, y } = self.place {
            (x, y)
        } else {
            (0, 0)
        };
        let reach = Size {
            width: x.saturating_add(self.size.width),
            height: y.saturating_add(self.size.height),
        };
        ensure!(
            size.holds(reach),
            "the damage {} does not fit in {size} cells",
            String::from(self.clone())
        );
        Ok(())
    }

    /// The cells that it clears in state `state` of one sample.
    pub fn block(&self, size: Size, seed: u64, sample: usize, state: usize) -> Option<Rectangle> {
        let (y, x) = match self.place {
            _ if !self.states.contains(&state) => return None,
            DamagePlace::Centre => size.corner_of(self.size),
            DamagePlace::Corner { x, y } => (y, x),
            DamagePlace::Random => {
                let draw = |axis, room: usize| {
                    hash(&[seed, axis, sample as u64, state as u64]) as usize % (room + 1)
                };
                (
                    draw(4, size.height - self.size.height),
                    draw(5, size.width - self.size.width),
                )
            }
        };
        Some(Rectangle {
            rows: y..y + self.size.height,
            columns: x..x + self.size.width,
        })
    }
}

impl std::str::FromStr for Damage {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed =
            || error!("`{text}` is not damage such as 20x20, 20x20@4,8:0..80 or 10x10@random");
        let number = |digits: &str| digits.trim().parse::<usize>().map_err(|_| malformed());
        let (block, states) = text.split_once(':').unwrap_or((text, ".."));
        let (size, place) = block.split_once('@').unwrap_or((block, "centre"));
        let place = match place.split_once(',') {
            Some((x, y)) => DamagePlace::Corner {
                x: number(x)?,
                y: number(y)?,
            },
            None if place == "centre" || place == "center" => DamagePlace::Centre,
            None if place == "random" => DamagePlace::Random,
            None => return Err(malformed()),
        };
        let or = |digits: &str, default| {
            if digits.is_empty() {
                Ok(default)
            } else {
                number(digits)
            }
        };
        let states = match states.split_once("..") {
            Some((from, until)) => or(from, 0)?..or(until, usize::MAX)?,
            None => number(states)?..number(states)?.saturating_add(1),
        };
        ensure!(
            !states.is_empty(),
            "the damage `{text}` ends before it begins"
        );
        Ok(Self {
            size: size.parse()?,
            place,
            states,
        })
    }
}

impl TryFrom<String> for Damage {
    type Error = Error;
    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Damage> for String {
    fn from(damage: Damage) -> Self {
        let place = match damage.place {
            DamagePlace::Centre => String::new(),
            DamagePlace::Random => "@random".into(),
            DamagePlace::Corner { x, y } => format!("@{x},{y}"),
        };
        let until = damage
            .last_state()
            .map_or(String::new(), |last| (last + 1).to_string());
        format!(
            "{}{place}:{}..{until}",
            String::from(damage.size),
            damage.states.start
        )
    }
}
