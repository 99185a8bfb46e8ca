//! The modules and testbench of an automaton.

use super::template::{Settings, bits_of, constant, fill};
use super::{Architecture, Modules, Plan, Updates, Vectors, cell};
use crate::circuit::{Automaton, Circuit, Lit, Ports};
use crate::error::Result;
use crate::grid::{Boundary, Size, States, UpdateMasks};
use crate::map::{Tape, Target};
use crate::task::{Start, Task};

/// The state at power-on. Any state will do for a task that starts from noise, and zeros cost least.
pub fn power_on(automaton: &Automaton, task: &Task, size: Size) -> Result<States> {
    if task.start == Start::Random { &Start::Zero } else { &task.start }.states(automaton, 1, size, 0)
}

fn features(automaton: &Automaton, task: &Task, plan: &Plan) -> Settings {
    let (fixed, channels) = (plan.fixed_rules(automaton, task).is_some(), automaton.channels.len());
    let mut settings = Settings::default();
    settings
        .feature("HAS_RULES", automaton.rules > 1)
        .feature("FIXED_RULES", fixed)
        .feature("LOADED_RULES", automaton.rules > 1 && !fixed)
        .feature("MASK_PORT", plan.updates == Updates::Port)
        .feature("GENERATOR", plan.updates == Updates::Generator)
        .feature("RESTART", plan.scanned.is_some_and(|scanned| scanned < channels))
        .feature("FRAME", plan.architecture == Architecture::Frame)
        .feature("STREAM", plan.architecture == Architecture::Stream)
        .set("CHANNELS", channels)
        .set("SCANNED", plan.scanned.unwrap_or(channels))
        .set("RULE_BITS", automaton.parameter_bits());
    settings
}

/// The automaton with every cell on rule number `rule`.
pub fn single_rule(circuit: &Circuit, rule: usize) -> Result<Circuit> {
    let automaton = circuit.ports().automaton()?;
    let number = (0..automaton.parameter_bits()).map(|bit| Lit::FALSE ^ (rule >> bit & 1 == 1));
    let sources: Vec<Lit> = (0..automaton.taps()).map(Lit::input).chain(number).collect();
    Circuit::new(
        circuit.logic().with_inputs(automaton.taps(), &sources),
        Ports::Automaton(Automaton { rules: 1, ..automaton.clone() }),
    )
}

/// The modules, and the tables in the smallest cell.
pub fn modules(circuit: &Circuit, task: &Task, plan: &Plan, target: Target) -> Result<(Modules, usize)> {
    let automaton = circuit.ports().automaton()?;
    let mut settings = features(automaton, task, plan);
    let (mut modules, mut tables) = (Vec::new(), usize::MAX);
    if plan.fixed_rules(automaton, task).is_some() {
        for rule in 0..automaton.rules {
            let single = single_rule(circuit, rule)?;
            let tape = Tape::unshared(&single, target);
            tables = tables.min(tape.operations());
            modules.extend(cell::modules(single.ports().automaton()?, &tape, &format!("rule_cell_{rule}")));
        }
        modules.push(("rule_cell".into(), cell::selector(automaton)));
    } else {
        let tape = Tape::new(circuit, target);
        settings.feature("SHARES", !tape.column.outputs.is_empty()).set("SHARED", tape.column.outputs.len());
        (modules, tables) = (cell::modules(automaton, &tape, "rule_cell"), tape.operations());
    }
    let mut parts = vec!["rule_window"];
    if let Some(size) = plan.size {
        settings
            .set("WIDTH", size.width)
            .set("HEIGHT", size.height)
            .set("WRAP", u8::from(plan.boundary == Boundary::Wrap));
        settings.set("LANES", plan.lanes).set("TICKS", plan.ticks).set("WORDS", size.width / plan.lanes);
        if plan.architecture != Architecture::Stream && !matches!(task.start, Start::Random | Start::Zero) {
            settings.set("START", constant(bits_of(&power_on(automaton, task, size)?.values, 1)));
        }
        if let Some(allocation) = task.allocation.as_ref().filter(|_| automaton.rules > 1) {
            settings.set("ALLOCATION", constant(bits_of(&allocation.at(0), automaton.parameter_bits())));
        }
        parts = match plan.architecture {
            Architecture::Grid => vec!["grid"],
            Architecture::Stream => vec!["stream_tick", "stream"],
            Architecture::Frame => vec!["stream_tick", "stream", "frame"],
        };
        if plan.updates == Updates::Generator {
            let masks = UpdateMasks::new(plan.chance, plan.seed, 1, size);
            settings.set("LEVEL", plan.chance.level()).set("NOISE", constant(bits_of(&masks.noise, 8)));
            settings
                .set("COLUMN_SEEDS", constant(bits_of(&masks.columns, 31)))
                .set("ROW_SEEDS", constant(bits_of(&masks.rows, 31)));
            parts.push("byte_source");
        }
        parts.extend(["uart", "board"].into_iter().filter(|_| plan.board));
    }
    modules.extend(parts.into_iter().map(|part| (part.into(), settings.specialise(part, ""))));
    Ok((modules, tables))
}

/// The hand-written testbench that suits `vectors`, and its text.
pub fn testbench(automaton: &Automaton, task: &Task, plan: &Plan, vectors: &Vectors) -> (&'static str, String) {
    let mut settings = features(automaton, task, plan);
    let rounds = match vectors {
        Vectors::Rounds(rounds) => rounds,
        Vectors::Pairs(pairs) => {
            let part = if plan.size.is_some() { "flow_tb" } else { "window_tb" };
            let drain = plan.size.map_or(0, |size| 16 * (plan.ticks + 2) * (size.width + 4));
            return (part, settings.set("PATIENCE", drain + 1000).specialise_pairs(part, pairs));
        }
    };
    let (channels, scanned) = (automaton.channels.len(), plan.scanned.unwrap_or(automaton.channels.len()));
    let words = |states: &States| -> Vec<String> {
        let word = |cells: &[u8]| constant(cells.chunks(channels).flat_map(|cell| bits_of(&cell[..scanned], 1)));
        states.values.chunks(plan.lanes * channels).map(word).collect()
    };
    let mut text = fill("steps", rounds.iter().map(|round| (round.ticks / plan.ticks).to_string()));
    text += &fill("wanted", rounds.iter().flat_map(|round| words(&round.result)));
    text += &fill("given", rounds.iter().flat_map(|round| words(&round.loaded_next)));
    if plan.updates == Updates::Port {
        text += &fill("masks", rounds.iter().flat_map(|round| &round.masks).map(|mask| constant(mask.iter().copied())));
    }
    if automaton.rules > 1 && plan.fixed_rules(automaton, task).is_none() {
        text += &fill(
            "rules",
            rounds
                .iter()
                .flat_map(|round| &round.rules)
                .map(|rules| constant(bits_of(rules, automaton.parameter_bits()))),
        );
    }
    settings.set("BITS", plan.lanes * scanned).set("WORDS", rounds[0].result.size.cells() / plan.lanes);
    settings.set("ROUNDS", rounds.len()).set("STEPS", rounds.iter().map(|round| round.ticks).sum::<usize>());
    settings.feature("DIRECT", plan.is_tested_directly()).set("WIDTH", rounds[0].result.size.width);
    let part = if plan.board { "board_tb" } else { "scan_tb" };
    (part, settings.specialise(part, &text))
}
