//! The settings in which a picture must form.

use super::{Start, Task};
use crate::error::{Result, bail, ensure, error};
use crate::grid::{Boundary, Chance, Damage, Size, States, World};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A change to the task's own setting. The default changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// How many times wider and higher the grid is.
    pub scale: usize,
    /// How many times the task's ticks are allowed, counted from the last damage.
    pub time: usize,
    /// Another update probability.
    pub update_probability: Option<Chance>,
    /// Damage on the way.
    pub damage: Option<Damage>,
}

impl Default for Condition {
    fn default() -> Self {
        Self {
            scale: 1,
            time: 1,
            update_probability: None,
            damage: None,
        }
    }
}

/// One setting in full: run `ticks` ticks from `start`, and the first channels must equal `target`.
#[derive(Clone, Debug)]
pub struct Trial {
    /// State 0.
    pub start: Start,
    /// Boundary, updates and damage.
    pub world: World,
    /// The ticks allowed.
    pub ticks: usize,
    /// The result, whose size is the grid's.
    pub target: States,
    /// Whether the state must then be one that no tick changes.
    pub hold: bool,
}

/// Cells times ticks in one trial.
const TRIAL_LIMIT: usize = 1 << 26;

impl Task {
    /// The task under `condition`.
    pub(crate) fn trial(&self, condition: &Condition) -> Result<Trial> {
        let (Some(size), Some(ticks)) = (self.size, self.ticks) else {
            return Err(error!("the task has no picture"));
        };
        let size = Size::new(
            size.width.saturating_mul(condition.scale),
            size.height.saturating_mul(condition.scale),
        )?;
        // The ticks are counted from the last damage.
        let endless = || error!("a condition's damage must end, as in 20x20:0..80");
        let delay = match &condition.damage {
            Some(damage) => damage.last_state().ok_or_else(endless)?,
            None => 0,
        };
        let ticks = delay.saturating_add(ticks.saturating_mul(condition.time));
        let work = size.cells().saturating_mul(ticks);
        ensure!(
            (1..=TRIAL_LIMIT).contains(&work),
            Limit,
            "{size} cells for {ticks} ticks: the product must be 1 to {TRIAL_LIMIT}"
        );
        let Some(target) = self.target_on(size) else {
            bail!(
                "the target has no meaning on {size} cells: it is not periodic, and grows from no \
                 seed"
            )
        };
        self.start.check_fits(size)?;
        if let Some(damage) = &condition.damage {
            damage.check_fits(size)?;
        }
        let world = World {
            boundary: self.boundary,
            chance: condition
                .update_probability
                .unwrap_or(self.update_probability),
            damage: condition.damage.iter().cloned().collect(),
            ..World::default()
        };
        Ok(Trial {
            start: self.start.clone(),
            world,
            ticks,
            target,
            hold: self.hold,
        })
    }

    /// The task's own setting, then each of its conditions.
    pub(crate) fn trials(&self) -> Result<Vec<Trial>> {
        let mut trials = vec![self.trial(&Condition::default())?];
        for condition in &self.conditions {
            trials.push(self.trial(condition)?);
        }
        Ok(trials)
    }
}

impl Trial {
    /// Whether two runs can differ.
    pub fn is_random(&self) -> bool {
        self.start == Start::Random
            || self.world.chance != Chance::ALWAYS
            || self.world.damage.iter().any(Damage::is_random)
    }

    /// An asynchronous trial with most cells taking each tick, and with fewer updates in
    /// all. A circuit that is in time on the slowest draw is that quick on most.
    pub(crate) fn quickened(&self) -> Trial {
        const SHARE_OF_UPDATES: f64 = 0.6;
        let mut trial = self.clone();
        if self.world.chance.level() < Chance::MOSTLY.level() && self.world.damage.is_empty() {
            let updates = SHARE_OF_UPDATES * self.ticks as f64 * f64::from(self.world.chance);
            trial.ticks = (updates / f64::from(Chance::MOSTLY)).ceil() as usize;
            trial.world.chance = Chance::MOSTLY;
        }
        trial
    }

    /// The same trial on the smallest grid that no signal from a seed can tell from the real one,
    /// if signals move `reach` cells a tick.
    pub(crate) fn trimmed(&self, reach: usize) -> Result<Trial> {
        let mut trial = self.clone();
        let grows_alone = self.start == Start::Seed
            && self.world.boundary == Boundary::Wrap
            && self.world.damage.is_empty();
        if !grows_alone {
            return Ok(trial);
        }
        // The seed, as far as its signals get on either side, and a cell that they never reach.
        let ticks = self.ticks + usize::from(self.hold);
        let side = 2 * reach * ticks + 2;
        let size = self.target.size;
        let smaller = Size::new(size.width.min(side), size.height.min(side))?;
        let target = self.target.centred(smaller)?;
        let loses_nothing = target.centred(size)? == self.target;
        if loses_nothing {
            trial.target = target;
        }
        Ok(trial)
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} in {} ticks", self.target.size, self.ticks)?;
        if self.world.chance != Chance::ALWAYS {
            write!(out, ", updates at {:.2}", f64::from(self.world.chance))?;
        }
        for damage in &self.world.damage {
            write!(out, ", damage {}", String::from(damage.clone()))?;
        }
        if self.hold {
            out.write_str(", held")?;
        }
        Ok(())
    }
}
