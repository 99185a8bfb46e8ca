//! The pattern files of Golly and other Life programs. They are read as Golly reads them.

mod lif;
mod macrocell;
mod plaintext;
pub mod rle;

use super::files;
use crate::error::{Result, bail, ensure};
use crate::grid::{Bounds, Plane, States, Topology};
use std::path::Path;

/// Cells from the origin to the furthest of a pattern.
const FURTHEST: i64 = 1 << 40;
/// The suffix of a rule's twin whose further states only mark cells.
const HISTORY: &str = "history";

/// A pattern, and what its file says of where it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The cells that differ from the rule's [`Background`](crate::grid::Background).
    pub cells: Plane,
    /// The rectangle that the file describes, which holds all the cells.
    pub frame: Bounds,
    /// The rule that the file names, as it spells it.
    pub rule: Option<String>,
    /// The grid that the file names.
    pub topology: Topology,
    /// The ticks that it has taken.
    pub generation: u64,
}

impl Default for Pattern {
    fn default() -> Self {
        Self {
            cells: Plane::default(),
            frame: Bounds::origin(),
            rule: None,
            topology: Topology::default(),
            generation: 0,
        }
    }
}

/// The format of a pattern file, which may be gzipped.
fn format_of(path: &Path) -> String {
    match files::extension(path) {
        extension if extension == "gz" => files::extension(&path.with_extension("")),
        extension => extension,
    }
}

impl Pattern {
    /// Whether `path` is named as such a file is.
    pub fn is_named_by(path: &Path) -> bool {
        matches!(
            format_of(path).as_str(),
            "rle" | "lif" | "life" | "cells" | "mc"
        )
    }

    /// Reads RLE, Life 1.05 or 1.06, plaintext or macrocell, gzipped or not.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::text(&files::gunzip(files::read(path)?)?);
        match format_of(path).as_str() {
            // Older collections keep RLE under these names too.
            "lif" | "life" if !text.lines().any(|line| line.starts_with('x')) => lif::parse(&text),
            "cells" => plaintext::parse(&text),
            "mc" => macrocell::parse(&text),
            _ => rle::parse(&text),
        }
    }

    /// The cells as the file has them, in its frame or its whole grid.
    pub fn states(&self) -> Result<States> {
        self.cells
            .states(&self.topology.frame(self.frame.clone()), false)
    }

    /// The named rule as one of two states: `LifeHistory` is `B3/S23`.
    pub fn two_state_rule(&self) -> Option<String> {
        let rule = self.rule.as_ref()?.to_lowercase();
        let rule = rule.strip_suffix(HISTORY).unwrap_or(&rule);
        Some(if rule == "life" { "B3/S23" } else { rule }.into())
    }

    fn has_history_states(&self) -> bool {
        self.rule
            .as_ref()
            .is_some_and(|rule| rule.to_lowercase().ends_with(HISTORY))
    }

    /// Takes in a rule with its grid, such as `B3/S23:T30,20`.
    fn set_rule(&mut self, text: &str) -> Result<()> {
        let text = text
            .split('#')
            .next()
            .unwrap_or(text)
            .trim()
            .trim_end_matches(',');
        let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
        self.rule = Some(rule.trim().into());
        self.topology = if grid.trim().is_empty() {
            Topology::default()
        } else {
            grid.trim().parse()?
        };
        Ok(())
    }

    fn set_generation(&mut self, digits: &str) -> Result<()> {
        ensure!(
            digits.bytes().all(|digit| digit.is_ascii_digit()),
            "`{digits}` is not a generation"
        );
        // Only its parity matters, and HashLife reaches any number of digits.
        self.generation = digits[digits.len().saturating_sub(18)..]
            .parse()
            .unwrap_or(0);
        Ok(())
    }

    /// Ends the reading. `stated` is the rectangle that the file gives, if it gives one.
    fn framed(mut self, stated: Option<Bounds>) -> Result<Self> {
        let grid = self.topology.bounds();
        if self
            .cells
            .bounds()
            .is_some_and(|cells| cells.union(grid.clone()) != grid)
        {
            bail!(
                "the pattern reaches outside the grid {} that its rule names",
                self.topology
            );
        }
        self.frame = self
            .cells
            .bounds()
            .into_iter()
            .chain(stated)
            .reduce(Bounds::union)
            .unwrap_or(Bounds::origin());
        Ok(self)
    }
}
