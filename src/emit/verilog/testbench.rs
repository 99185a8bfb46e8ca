//! Self-checking testbenches, with their vectors built in.

use super::automaton::{block_length, features};
use super::classifier::link_values;
use super::convolutions::clocks_an_image;
use super::literal::{bits_of, constant};
use super::plan::{Plan, Updates};
use super::template::{HdlFile, hdl};
use crate::circuit::{Automaton, Ports};
use crate::grid::{Size, States};
use crate::task::Task;
use minijinja::value::merge_maps;
use minijinja::{Value, context};

/// Clocks that a testbench waits for a classifier's result.
const CLASSIFIER_PATIENCE: usize = 4000;
/// And so many times those of an image, if that comes pixel by pixel.
const IMAGES_OF_PATIENCE: usize = 16;

/// What a testbench checks.
pub enum Vectors {
    /// Inputs with the outputs that they should give, lowest bit first.
    Pairs(Vec<[Vec<bool>; 2]>),
    /// Runs of a grid or frame, the first from power-on.
    Rounds(Vec<Round>),
}

/// One run of a grid or frame.
pub struct Round {
    /// Its length.
    pub ticks: usize,
    /// The cells that take each tick.
    pub masks: Vec<Vec<bool>>,
    /// The allocation at each tick.
    pub rules: Vec<Vec<u8>>,
    /// The state that it should end in.
    pub result: States,
    /// Whether that is a computation's, and no tick would change it.
    pub has_settled: bool,
    /// What is shifted in afterwards.
    pub loaded_next: States,
}

/// The file name and text of a self-checking testbench for `plan`.
pub fn testbench(ports: &Ports, task: &Task, plan: &Plan, vectors: &Vectors) -> (String, String) {
    let template = match (ports, vectors) {
        (_, Vectors::Rounds(_)) if plan.board => hdl!("board_tb"),
        (_, Vectors::Rounds(_)) => hdl!("scan_tb"),
        (Ports::Network(_), _) if plan.board => hdl!("row_board_tb"),
        (Ports::Automaton(_), Vectors::Pairs(_)) if plan.size.is_none() => hdl!("window_tb"),
        (_, Vectors::Pairs(_)) => hdl!("flow_tb"),
    };
    let design = match ports {
        Ports::Automaton(automaton) => context! {
            row_words => 1,
            patience => plan.size.map(|size| stream_patience(plan, size) * automaton.neighbourhood.reach().max(1)),
            tested_height => plan.shortened_frame(automaton).map(|size| size.height),
            ..features(automaton, task, plan)
        },
        Ports::Network(network) => context! {
            patience => CLASSIFIER_PATIENCE + IMAGES_OF_PATIENCE * clocks_an_image(task).unwrap_or(0),
            is_stream => false,
            has_classes => network.head.scores().is_some(),
            ..link_values(network, task)
        },
    };
    let memories = match (ports, vectors) {
        (_, Vectors::Pairs(pairs)) => pair_values(pairs),
        (Ports::Automaton(automaton), Vectors::Rounds(rounds)) => {
            round_values(automaton, task, plan, rounds)
        }
        (Ports::Network(_), Vectors::Rounds(_)) => {
            unreachable!("a feed-forward circuit has no rounds")
        }
    };
    let top = plan.top(ports);
    let values = context! { top, ..merge_maps([design, memories]) };
    HdlFile::module(plan, &format!("{top}_tb"), template, values).into_pair()
}

/// Clocks that a testbench waits for a stream's next word: many times what it takes to fill.
fn stream_patience(plan: &Plan, size: Size) -> usize {
    let filling = (plan.ticks + 2) * (size.width + 4);
    16 * filling + 1000
}

fn pair_values(pairs: &[[Vec<bool>; 2]]) -> Value {
    let [first_given, first_wanted] = &pairs[0];
    context! {
        input_bits => first_given.len(),
        output_bits => first_wanted.len(),
        vectors => pairs.len(),
        given => Value::from_iter(pairs.iter().map(|[given, _]| constant(given))),
        wanted => Value::from_iter(pairs.iter().map(|[_, wanted]| constant(wanted))),
    }
}

fn round_values(automaton: &Automaton, task: &Task, plan: &Plan, rounds: &[Round]) -> Value {
    let scanned = plan.scanned.unwrap_or(automaton.channels.len());
    let mut steps = Vec::new();
    let mut wanted = Vec::new();
    let mut given = Vec::new();
    let mut masks = Vec::new();
    let mut rules = Vec::new();
    for round in rounds {
        steps.push(round.ticks / plan.ticks);
        wanted.extend(scanned_words(&round.result, plan.lanes, scanned));
        given.extend(scanned_words(&round.loaded_next, plan.lanes, scanned));
        if plan.updates == Updates::Port {
            masks.extend(round.masks.iter().map(|mask| constant(mask)));
        }
        if plan.loads_rules(automaton, task) {
            for allocation in &round.rules {
                rules.push(constant(&bits_of(allocation, automaton.parameter_bits())));
            }
        }
    }
    let size = rounds[0].result.size;
    context! {
        steps,
        wanted,
        given,
        masks,
        rules,
        resting => Value::from_iter(rounds.iter().map(|round| u8::from(round.has_settled))),
        bits => plan.lanes * scanned,
        words => size.cells() / plan.lanes,
        rounds => rounds.len(),
        all_ticks => rounds.iter().map(|round| round.ticks).sum::<usize>(),
        direct => plan.is_tested_directly(automaton),
        block => block_length(automaton, size),
    }
}

/// `states` as the scan port moves them: `lanes` cells a word, and `scanned` channels of each.
fn scanned_words(states: &States, lanes: usize, scanned: usize) -> Vec<Value> {
    let mut words = Vec::new();
    for cells in states.values.chunks(lanes * states.channels) {
        let mut bits = Vec::with_capacity(lanes * scanned);
        for cell in cells.chunks(states.channels) {
            bits.extend(cell[..scanned].iter().map(|&value| value == 1));
        }
        words.push(constant(&bits).into());
    }
    words
}
