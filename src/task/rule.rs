//! Rules that have a name: elementary and Life-like.

use crate::circuit::{Automaton, Builder, CENTRE, Circuit, Lit, Ports, Space, Truth, WINDOW};
use crate::error::{Error, Result, ensure, error};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A one-channel rule, written `W110` or `B3/S23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rule {
    /// Bit `4 * left + 2 * self + right` is the next state.
    Elementary(u8),
    /// Bit `n` says whether a cell with `n` live neighbours is born, or survives.
    LifeLike {
        /// For dead cells.
        birth: u16,
        /// For live cells.
        survival: u16,
    },
}

impl Rule {
    /// Reads rules between commas. After `W30`, a bare number is another elementary rule.
    pub fn list(text: &str) -> Result<Vec<Rule>> {
        let elementary = text.trim_start().starts_with(['W', 'w']);
        let bare = |item: &str| elementary && !item.starts_with(['W', 'w']);
        let items = text.split(',').map(str::trim);
        items
            .map(|item| {
                if bare(item) {
                    format!("W{item}").parse()
                } else {
                    item.parse()
                }
            })
            .collect()
    }

    /// Where its cells live.
    pub fn space(self) -> Space {
        if matches!(self, Rule::Elementary(_)) {
            Space::Row
        } else {
            Space::Plane
        }
    }

    /// The next state of a cell whose window holds bit `p` of `window` at position `p`.
    pub fn next(self, window: usize) -> bool {
        let at = |position: usize| window >> position & 1;
        match self {
            Rule::Elementary(number) => number >> (4 * at(3) + 2 * at(4) + at(5)) & 1 == 1,
            Rule::LifeLike { birth, survival } => {
                let neighbours: usize = (0..WINDOW)
                    .filter(|&position| position != CENTRE)
                    .map(at)
                    .sum();
                [birth, survival][at(CENTRE)] >> neighbours & 1 == 1
            }
        }
    }

    /// A direct circuit for the rule.
    pub fn circuit(self) -> Result<Circuit> {
        let mut builder = Builder::new(WINDOW);
        let next = match self {
            Rule::Elementary(number) => builder.table(
                &[5, 4, 3].map(Lit::input),
                Truth::from_rows(3, |row| number >> row & 1 == 1),
            ),
            Rule::LifeLike { birth, survival } => {
                let mut inputs = builder.count(&[0, 3, 6, 2, 5, 8, 1, 7].map(Lit::input));
                inputs.push(Lit::input(CENTRE));
                builder.table(
                    &inputs,
                    Truth::from_rows(5, |row| {
                        [birth, survival][row >> 4] >> (row & 15).min(8) & 1 == 1
                    }),
                )
            }
        };
        Circuit::new(
            builder.finish(vec![next]),
            Ports::Automaton(Automaton::new(self.space(), 1)),
        )
    }
}

impl std::str::FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = text.trim().to_ascii_uppercase();
        let malformed = || error!("`{text}` is not a rule such as B3/S23 or W110");
        if let Some(number) = rule.strip_prefix('W') {
            ensure!(
                !number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit()),
                "{}",
                malformed()
            );
            return number
                .parse()
                .map(Rule::Elementary)
                .map_err(|_| error!("rule {number} is above 255"));
        }
        let unslashed = || {
            rule.rfind(['B', 'S'])
                .filter(|&at| at > 0)
                .map(|at| rule.split_at(at))
        };
        let only_births = || rule.starts_with('B').then_some((rule.as_str(), ""));
        // Golly writes `_` for the slash where a rule is a file name.
        let (first, second) = rule
            .split_once(['/', '_'])
            .or_else(unslashed)
            .or_else(only_births)
            .ok_or_else(malformed)?;
        let (birth, survival) = match (first.strip_prefix('B'), second.strip_prefix('B')) {
            (Some(birth), _) => (birth, second),
            (None, birth) => (birth.unwrap_or(second), first),
        };
        let counts = |digits: &str| {
            digits
                .chars()
                .try_fold(0, |set, digit| {
                    digit.to_digit(9).map(|count| set | 1 << count)
                })
                .ok_or_else(malformed)
        };
        Ok(Rule::LifeLike {
            birth: counts(birth)?,
            survival: counts(survival.strip_prefix('S').unwrap_or(survival))?,
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |set: u16| {
            (0..9)
                .filter(|n| set >> n & 1 == 1)
                .map(|n| n.to_string())
                .collect::<String>()
        };
        match *self {
            Rule::Elementary(number) => write!(out, "W{number}"),
            Rule::LifeLike { birth, survival } => {
                write!(out, "B{}/S{}", digits(birth), digits(survival))
            }
        }
    }
}

impl TryFrom<String> for Rule {
    type Error = Error;
    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}
