//! What a user chooses of a run.

use super::twin::Flip;
use crate::error::{Result, ensure};
use crate::flow::allocate::AllocationSource;
use crate::flow::graph::GraphSource;
use crate::flow::start::StartSource;
use crate::flow::state_file::Output;
use crate::grid::{Boundary, Chance, Damage, Size};
use crate::output::Outputs;
use crate::sim::Settings;
use crate::task::Task;
use std::ops::RangeInclusive;

/// Ticks in a run whose task gives none.
const DEFAULT_STEPS: usize = 100;
const STEP_LIMIT: usize = 1 << 48;

/// What the first axis of an allocation counts, where it has one more than the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum AllocationAxis {
    /// Entry t turns state t into state t + 1.
    Tick,
    /// Entry s serves sample s, as in what `dataset` writes.
    Sample,
}

/// A run. Whatever is left open comes from the design's task.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The start. A value of several grids decides the number of samples.
    pub init: Option<StartSource>,
    /// The grid.
    pub size: Option<Size>,
    /// Grids with their own random starts and updates.
    pub samples: Option<usize>,
    /// Ticks to take.
    pub steps: Option<usize>,
    /// What lies past the edge.
    pub boundary: Option<Boundary>,
    /// The graph of a rule for graphs.
    pub graph: Option<GraphSource>,
    /// The rule of each cell.
    pub alloc: Option<AllocationSource>,
    /// What the first axis of its file counts; by default ticks, unless it could be samples.
    pub alloc_per: Option<AllocationAxis>,
    /// How likely a cell is to take a tick.
    pub chance: Option<Chance>,
    /// Blocks that are cleared.
    pub damage: Vec<Damage>,
    /// Cells that start in another state in a twin of the run, whose distance is then reported.
    pub flips: Vec<Flip>,
    /// Whether the states that come out are 1 where the twin differs, and 0 elsewhere.
    pub differences: bool,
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
    /// The job's other files.
    pub outputs: Outputs,
}

impl Run {
    pub(super) fn steps_for(&self, task: &Task) -> Result<usize> {
        // A picture that stays can wait for cells that take fewer ticks than it was learned with.
        let slowdown = task
            .update_probability
            .level()
            .div_ceil(self.chance_for(task).level());
        let slowdown = if task.hold { usize::from(slowdown) } else { 1 };
        let own = task.ticks.map(|ticks| ticks.saturating_mul(slowdown));
        let steps = self.steps.or(own).unwrap_or(DEFAULT_STEPS);
        ensure!(steps < STEP_LIMIT, Limit, "a run has fewer than 2^48 steps");
        Ok(steps)
    }

    pub(super) fn chance_for(&self, task: &Task) -> Chance {
        self.chance.unwrap_or(task.update_probability)
    }

    /// The states whose wrong bits are counted.
    pub(super) fn counted(&self) -> KeptStates {
        if self.errors {
            KeptStates::Every
        } else {
            KeptStates::Last
        }
    }
}

/// Which states of a run are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptStates {
    Last,
    Every,
}

impl KeptStates {
    /// Their numbers, in a run of `steps` ticks.
    pub fn ticks(self, steps: usize) -> RangeInclusive<usize> {
        match self {
            KeptStates::Last => steps..=steps,
            KeptStates::Every => 0..=steps,
        }
    }

    /// How many they are.
    pub fn count(self, steps: usize) -> usize {
        match self {
            KeptStates::Last => 1,
            KeptStates::Every => steps + 1,
        }
    }
}
