//! Whether a circuit does its task at the size, boundary and update probability that it was built
//! for.

use super::outcome::Outcome;
use crate::cancel;
use crate::circuit::Circuit;
use crate::emit::verilog::{Plan, Updates};
use crate::error::{Result, bail};
use crate::grid::{Boundary, Chance, Size, States, World};
use crate::model::{Design, Record};
use crate::sim::{Engine, Settings, Simulation};
use crate::task::{Start, Task};

/// Random trials, and the cells that they may have together.
const TRIALS: usize = 64;
const TRIAL_CELLS: usize = 1 << 16;

/// Whether `source` has a task to check, or says itself that it missed one. `built` is the compiled
/// circuit's task.
pub fn applies(source: &Design, built: &Task) -> bool {
    built.target.is_some() || built.computation.is_some() || source.record().is_some_and(has_missed)
}

/// A search that is stopped while it prunes an exact model has missed nothing that matters here.
fn has_missed(record: &Record) -> bool {
    let is_scored = record.accuracy.is_some() || record.training_pairs.is_some();
    record.wrong > 0 || (!record.succeeded && is_scored)
}

/// Runs `circuit` in the setting of `plan`, until it shows the task's picture.
pub fn check(source: &Design, circuit: &Circuit, built: &Task, plan: &Plan) -> Result<Outcome> {
    if let Some(record) = source.record().filter(|record| has_missed(record)) {
        match record.wrong {
            0 if record.training_pairs.is_some() => bail!(
                Miss,
                "the model missed its goal: {}",
                record.notes.last().map_or("", String::as_str)
            ),
            0 => bail!(
                Miss,
                "the model missed its goal: its training was stopped early"
            ),
            wrong => bail!(
                Miss,
                "the model is NOT exact: it missed its goal by {wrong} wrong bits"
            ),
        }
    }
    if let Some(computation) = &built.computation {
        return super::computation::check(circuit, computation, plan);
    }
    // The hardware may power on in another state, but the picture belongs to the start that it was
    // learned from.
    let task = Task {
        start: source.task.start.clone(),
        ..built.clone()
    };
    let (Some(picture), Some(ticks), Some(size)) = (&task.target, task.ticks, plan.size) else {
        return Ok(Outcome::Skipped("the task gives no number of ticks".into()));
    };
    let target = whole_target(&task, picture, size)?;
    let trials = PictureTrials::new(circuit, &task, plan, size);
    let setting = trials.describe(built);
    let rounds = trials.rounds(picture.size);
    let start = trials.start()?;
    let mut simulation = trials.simulation(&start, trials.chance, rounds.saturating_mul(ticks))?;

    let mut fewest_wrong = usize::MAX;
    for round in 1..=rounds {
        cancel::check()?;
        simulation.advance(ticks)?;
        fewest_wrong = fewest_wrong.min(simulation.count_wrong(&target));
        if fewest_wrong > 0 {
            continue;
        }
        if task.hold && !trials.holds(&simulation.states()?)? {
            // On a larger grid, hidden channels may still be on their way to its edge.
            if round < rounds {
                continue;
            }
            bail!(Miss, "the picture forms {setting}, but does not hold");
        }
        let taken = round * ticks;
        let detail = format!("the picture forms in {taken} ticks {setting}");
        return Ok(Outcome::Passed(detail));
    }
    let over = match trials.samples {
        1 => String::new(),
        samples => format!(" over {samples} trials"),
    };
    bail!(
        Miss,
        "the picture is NOT exact {setting}: at least {fewest_wrong} wrong bits{over}"
    )
}

/// Runs of a task as the hardware would make them.
struct PictureTrials<'a> {
    circuit: &'a Circuit,
    task: &'a Task,
    boundary: Boundary,
    chance: Chance,
    size: Size,
    samples: usize,
}

impl<'a> PictureTrials<'a> {
    fn new(circuit: &'a Circuit, task: &'a Task, plan: &Plan, size: Size) -> Self {
        let chance = match plan.updates {
            Updates::All => Chance::ALWAYS,
            Updates::Port => task.update_probability,
            Updates::Generator => plan.chance,
        };
        let is_random = task.start == Start::Random || chance != Chance::ALWAYS;
        let most_samples = if is_random { TRIALS } else { 1 };
        Self {
            circuit,
            task,
            boundary: plan.boundary,
            chance,
            size,
            samples: (TRIAL_CELLS / size.cells()).clamp(1, most_samples),
        }
    }

    /// The setting in words. `built` is the compiled circuit's task.
    fn describe(&self, built: &Task) -> String {
        let mut text = format!("on {} cells with a {} boundary", self.size, self.boundary);
        if self.chance != Chance::ALWAYS {
            text += &format!(" and updates at {:.2}", f64::from(self.chance));
        }
        if self.task.start != built.start {
            text += ", from the start that it was learned from and not the one built in";
        }
        text
    }

    /// How many multiples of the task's ticks get their chance. Signals take longer across a grid
    /// that is larger than the `learned` one, or with fewer updates.
    fn rounds(&self, learned: Size) -> usize {
        let wider = self.size.width.div_ceil(learned.width);
        let taller = self.size.height.div_ceil(learned.height);
        let learned_level = self.task.update_probability.level();
        let rarer = usize::from(learned_level.div_ceil(self.chance.level()));
        match wider.max(taller) * rarer {
            1 => 1,
            slowdown => 2 * slowdown,
        }
    }

    fn start(&self) -> Result<States> {
        let automaton = self.circuit.ports().automaton()?;
        let start = &self.task.start;
        start.states(automaton, self.samples, self.size, 0)
    }

    /// A simulation from `start` that will take up to `ticks` ticks.
    fn simulation(&self, start: &States, chance: Chance, ticks: usize) -> Result<Simulation> {
        let world = World {
            boundary: self.boundary,
            chance,
            allocation: self.task.allocation.clone(),
            ..World::default()
        };
        let settings = Settings {
            engine: Engine::Interpreter,
            ..Settings::default()
        };
        let mut simulation = Simulation::new(
            self.circuit,
            world,
            self.size,
            self.samples,
            ticks,
            settings,
        )?;
        simulation.set_states(start);
        Ok(simulation)
    }

    /// Whether `formed` stays as it is when every cell takes a tick.
    fn holds(&self, formed: &States) -> Result<bool> {
        let mut simulation = self.simulation(formed, Chance::ALWAYS, 1)?;
        simulation.advance(1)?;
        Ok(simulation.states()? == *formed)
    }
}

/// The target on the built grid, unless that has no meaning or cuts the picture.
fn whole_target(task: &Task, picture: &States, size: Size) -> Result<States> {
    let learned = picture.size;
    let Some(target) = task.target_on(size) else {
        bail!(
            Miss,
            "the picture was learned on {learned} cells, and as it neither repeats nor grows \
             from a seed it misses on {size}"
        )
    };
    let is_centred = matches!(task.start, Start::Seed | Start::Pattern(_));
    if is_centred && target.centred(learned)? != *picture {
        bail!(Miss, "the picture misses: it does not fit in {size} cells");
    }
    Ok(target)
}
