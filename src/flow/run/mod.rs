//! Running an automaton from a start to a file.

mod engines;
mod setup;

use crate::circuit::Space;
use crate::error::Result;
use crate::flow::outputs::Output;
use crate::grid::{Boundary, Chance, Damage, Size};
use crate::model::Design;
use crate::progress::Progress;
use crate::sim::{Engine, Settings};
use serde::Serialize;
use setup::Setup;
use std::path::PathBuf;

/// A run. Whatever is left open comes from the design's task.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// `random`, `seed`, `zero` or a file.
    pub init: Option<PathBuf>,
    /// The grid.
    pub size: Option<Size>,
    /// Grids with their own random starts and updates.
    pub samples: Option<usize>,
    /// Ticks to take.
    pub steps: Option<usize>,
    /// What lies past the edge.
    pub boundary: Option<Boundary>,
    /// `random`, `shifting` or a file.
    pub alloc: Option<PathBuf>,
    /// How likely a cell is to take a tick.
    pub chance: Option<Chance>,
    /// Blocks that are cleared.
    pub damage: Vec<Damage>,
    /// The seed of everything random.
    pub seed: u64,
    /// Whether to run a pattern that names another rule.
    pub any_rule: bool,
    /// Whether a `.npy` gets every state, and not only the last.
    pub history: bool,
    /// Whether to count the wrong bits in every state, and not only in the last.
    pub errors: bool,
    /// Whether to run the relaxed network.
    pub soft: bool,
    /// How to run it.
    pub settings: Settings,
    /// Where the result goes.
    pub output: Option<Output>,
}

/// What a run did.
#[derive(Clone, Debug, Serialize)]
pub struct Ran {
    /// The grid.
    pub size: Size,
    /// Grids.
    pub samples: usize,
    /// Ticks.
    pub steps: usize,
    /// The boundary.
    pub boundary: Boundary,
    /// What ran it.
    pub engine: &'static str,
    /// The time that the ticks took.
    pub seconds: f64,
    /// The rate.
    pub cell_updates_per_second: f64,
    /// Visible bits that differ from the target, in each counted state and over all samples.
    pub wrong: Vec<usize>,
}

impl Run {
    /// Runs `design`.
    pub fn run(&self, design: &Design, progress: Progress) -> Result<Ran> {
        let mut setup = Setup::new(self, design)?;
        let plain = setup.world.chance == Chance::ALWAYS
            && setup.world.damage.is_empty()
            && self.settings.engine == Engine::Auto;
        match setup.automaton.space {
            _ if self.soft => setup.soft()?,
            Space::Row if plain && setup.automaton.channels.len() == 1 && setup.target.is_none() => setup.rings()?,
            _ => setup.grids(progress)?,
        }
        let Ran { size, samples, steps, seconds, .. } = setup.ran;
        Ok(Ran {
            cell_updates_per_second: (size.cells() * samples) as f64 * steps as f64 / seconds.max(1e-9),
            ..setup.ran
        })
    }
}
