//! The runs that the testbench of a grid or frame makes: the task from power-on; again after its
//! middle is cleared; then a single step from noise.

use super::witness::Witness;
use crate::circuit::Automaton;
use crate::emit::verilog::{Architecture, Plan, Round, Updates, power_on};
use crate::error::Result;
use crate::grid::{Allocation, Chance, Rectangle, Reference, Size, States, UpdateMasks, World};
use crate::task::{Start, Task};

/// A round takes the task's ticks, within these bounds.
const FEWEST_TICKS: usize = 4;
const MOST_TICKS: usize = 256;
/// A frame takes a clock for each word of each tick, and a round has about so many at most.
const MOST_FRAME_CLOCKS: usize = 1 << 15;
/// Shifting a state through the grid stirs every bit at every clock, which simulators find slow.
/// Past this many changes the last round is left out; a board takes many clocks for each shift.
const MOST_STIRRING: usize = 1 << 20;
const MOST_STIRRING_ON_A_BOARD: usize = 1 << 16;
/// The update probability at which a mask port is tested, if the plan has none.
const MASK_PORT_PROBABILITY: f64 = 0.5;

pub fn rounds(witness: &Witness, task: &Task, plan: &Plan, size: Size) -> Result<Vec<Round>> {
    let automaton = witness.ports.automaton()?;
    let lengths = round_lengths(automaton, task, plan, size);
    let world = World {
        boundary: plan.boundary,
        chance: tested_chance(plan)?,
        seed: plan.seed,
        damage: Vec::new(),
        allocation: tested_allocation(automaton, task, size, lengths.iter().sum()),
        graph: task.graph.clone(),
    };
    let start = power_on(automaton, task, size)?;
    let mut reference = Reference::new(automaton, &world, start.clone());
    let mut masks = UpdateMasks::new(world.chance, plan.seed, 1, size);

    let mut rounds = Vec::new();
    let mut first_tick = 0;
    for (index, &ticks) in lengths.iter().enumerate() {
        witness.advance(&mut reference, ticks)?;
        let result = reference.states.clone();
        let synchronous = World {
            boundary: plan.boundary,
            ..World::default()
        };
        let has_settled =
            task.computation.is_some() && witness.run(&synchronous, result.clone(), 1)? == result;
        let rounds_left = lengths.len() - index - 1;
        let mut loaded_next = match index {
            0 if task.target.is_some() => result.clone(),
            _ if rounds_left == 0 => Start::Zero.states(automaton, 1, size, 0)?,
            _ => Start::Random.states(automaton, 1, size, index as u64)?,
        };
        loaded_next.clear(0, &middle_third(size));
        load(
            &mut reference.states,
            &loaded_next,
            &start,
            plan,
            rounds_left,
        );

        let mut rules = Vec::new();
        if let Some(allocation) = &world.allocation {
            let own_ticks = first_tick..first_tick + ticks;
            rules.extend(own_ticks.map(|tick| allocation.at(tick).into_owned()));
        }
        first_tick += ticks;
        rounds.push(Round {
            ticks,
            masks: (0..ticks).map(|_| masks.next_tick()).collect(),
            rules,
            result,
            has_settled,
            loaded_next,
        });
    }
    Ok(rounds)
}

/// The ticks of each round.
fn round_lengths(automaton: &Automaton, task: &Task, plan: &Plan, size: Size) -> Vec<usize> {
    let most_ticks = match plan.architecture {
        Architecture::Frame => {
            (MOST_FRAME_CLOCKS * plan.lanes / size.cells()).clamp(FEWEST_TICKS, MOST_TICKS)
        }
        _ => MOST_TICKS,
    };
    let task_ticks = task.ticks.unwrap_or(0).clamp(FEWEST_TICKS, most_ticks);
    let whole_steps = task_ticks.next_multiple_of(plan.ticks);
    let mut lengths = vec![whole_steps, whole_steps];
    let stirring = size.cells().pow(2) * automaton.channels.len();
    let most_stirring = if plan.board {
        MOST_STIRRING_ON_A_BOARD
    } else {
        MOST_STIRRING
    };
    if stirring <= most_stirring || plan.is_tested_directly(automaton) {
        lengths.push(plan.ticks);
    }
    lengths
}

fn tested_chance(plan: &Plan) -> Result<Chance> {
    match plan.updates {
        Updates::All => Ok(Chance::ALWAYS),
        Updates::Port if plan.chance == Chance::ALWAYS => Chance::try_from(MASK_PORT_PROBABILITY),
        Updates::Port | Updates::Generator => Ok(plan.chance),
    }
}

/// The cells' rules at each of `ticks` ticks: the task's, repeated if need be, or else random ones.
fn tested_allocation(
    automaton: &Automaton,
    task: &Task,
    size: Size,
    ticks: usize,
) -> Option<Allocation> {
    if automaton.rules == 1 {
        return None;
    }
    let random = || Allocation::random_cells(automaton.rules, size.cells(), 0, 0);
    let given = match &task.allocation {
        Some(allocation) => allocation.clone(),
        None => Allocation::Fixed(random()),
    };
    let period = match &given {
        Allocation::PerTick(rows) => rows.len(),
        _ => usize::MAX,
    };
    let rows = (0..ticks).map(|tick| given.at(tick % period).into_owned());
    Some(Allocation::PerTick(rows.collect()))
}

fn middle_third(size: Size) -> Rectangle {
    Rectangle {
        rows: size.height / 3..size.height * 2 / 3,
        columns: size.width / 3..size.width * 2 / 3,
    }
}

/// Changes `states` as the testbench does when it shifts `loaded` in.
///
/// With a partial scan port, a board goes back to `start` before every load. A grid's testbench
/// does so once, after the load that precedes the last round.
fn load(states: &mut States, loaded: &States, start: &States, plan: &Plan, rounds_left: usize) {
    let channels = states.channels;
    let scanned = plan.scanned.unwrap_or(channels);
    let is_partial = scanned < channels;
    if is_partial && plan.board {
        states.clone_from(start);
    }
    let cells = states.values.chunks_mut(channels);
    for (cell, loaded) in cells.zip(loaded.values.chunks(channels)) {
        cell[..scanned].copy_from_slice(&loaded[..scanned]);
    }
    if is_partial && !plan.board && rounds_left == 1 {
        states.clone_from(start);
    }
}
