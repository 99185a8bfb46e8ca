//! Whether a circuit does its task at the size, boundary and update probability that it was built
//! for.

use super::Outcome;
use crate::circuit::Circuit;
use crate::emit::verilog::{Plan, Updates};
use crate::error::{Result, bail, ensure};
use crate::grid::{Chance, Size, States, World};
use crate::model::{Design, Record};
use crate::sim::{Engine, Settings, Simulation};
use crate::task::{Start, Task};

/// Random trials, and the cells that they may have together.
const TRIALS: usize = 64;
const TRIAL_CELLS: usize = 1 << 16;

/// Whether `source` has a task to check, or says itself that it missed one. `built` is the compiled
/// circuit's task.
pub fn applies(source: &Design, built: &Task) -> bool {
    built.target.is_some() || source.record().is_some_and(has_missed)
}

/// A search that is stopped while it prunes an exact model has missed nothing that matters here.
fn has_missed(record: &Record) -> bool {
    record.wrong > 0 || (!record.succeeded && record.accuracy.is_some())
}

pub fn check(source: &Design, circuit: &Circuit, built: &Task, plan: &Plan) -> Result<Outcome> {
    match source.record().filter(|record| has_missed(record)) {
        Some(record) if record.wrong > 0 => {
            bail!(
                "the model is NOT exact: it missed its goal by {} wrong bits",
                record.wrong
            )
        }
        Some(_) => bail!("the model missed its goal: its training was stopped early"),
        None => {}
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
    let chance = match plan.updates {
        Updates::All => Chance::ALWAYS,
        Updates::Port => task.update_probability,
        Updates::Generator => plan.chance,
    };
    let world = World {
        boundary: plan.boundary,
        chance,
        allocation: task.allocation.clone(),
        ..World::default()
    };
    let is_random = task.start == Start::Random || chance != Chance::ALWAYS;
    let samples = if is_random {
        (TRIAL_CELLS / size.cells()).clamp(1, TRIALS)
    } else {
        1
    };
    let settings = Settings {
        engine: Engine::Interpreter,
        ..Settings::default()
    };

    // Signals take longer across a larger grid or with fewer updates, so each multiple of the ticks
    // gets its chance.
    let scale = size
        .width
        .div_ceil(picture.size.width)
        .max(size.height.div_ceil(picture.size.height));
    let slowdown = usize::from(task.update_probability.level().div_ceil(chance.level()));
    let rounds = if scale * slowdown == 1 {
        1
    } else {
        2 * scale * slowdown
    };
    let mut simulation = Simulation::new(
        circuit,
        world.clone(),
        size,
        samples,
        rounds.saturating_mul(ticks),
        settings,
    )?;
    simulation.set_states(
        &task
            .start
            .states(circuit.ports().automaton()?, samples, size, 0)?,
    );
    let mut setting = format!("on {size} cells with a {} boundary", plan.boundary);
    if chance != Chance::ALWAYS {
        setting += &format!(" and updates at {:.2}", f64::from(chance));
    }
    if task.start != built.start {
        setting += ", from the start that it was learned from and not the one built in";
    }
    let mut fewest_wrong = usize::MAX;
    for round in 1..=rounds {
        simulation.advance(ticks)?;
        fewest_wrong = fewest_wrong.min(simulation.count_wrong(&target));
        if fewest_wrong > 0 {
            continue;
        }
        if task.hold {
            let formed = simulation.states()?;
            let mut next = Simulation::new(
                circuit,
                World {
                    chance: Chance::ALWAYS,
                    ..world
                },
                size,
                samples,
                1,
                settings,
            )?;
            next.set_states(&formed);
            next.advance(1)?;
            ensure!(
                next.states()? == formed,
                "the picture forms {setting}, but does not hold"
            );
        }
        return Ok(Outcome::Passed(format!(
            "the picture forms in {} ticks {setting}",
            round * ticks
        )));
    }
    let trials = if samples > 1 {
        format!(" over {samples} trials")
    } else {
        String::new()
    };
    bail!("the picture is NOT exact {setting}: at least {fewest_wrong} wrong bits{trials}")
}

/// The target on the built grid, unless that has no meaning or cuts the picture.
fn whole_target(task: &Task, picture: &States, size: Size) -> Result<States> {
    let learned = picture.size;
    let Some(target) = task.target_on(size) else {
        bail!(
            "the picture was learned on {learned} cells, and as it neither repeats nor grows from a seed it misses on {size}"
        )
    };
    let is_centred = matches!(task.start, Start::Seed | Start::Pattern(_));
    ensure!(
        !is_centred || target.centred(learned)? == *picture,
        "the picture misses: it does not fit in {size} cells"
    );
    Ok(target)
}
