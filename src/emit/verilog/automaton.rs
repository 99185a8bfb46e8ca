//! The modules and testbench of an automaton.

use super::plan::WIDEST_VECTOR;
use super::template::{ModuleSettings, bits_of, constant, fill, hexadecimal};
use super::{Architecture, Modules, Plan, Updates, Vectors, cell};
use crate::circuit::{Automaton, Circuit, Lit, Ports};
use crate::error::Result;
use crate::grid::{Boundary, Size, States, UpdateMasks};
use crate::map::{Tape, Target};
use crate::task::{Start, Task};

/// Sites in a block of a grid. Verilator unrolls 1,024 turns of a loop, and Quartus 5,000.
const LONGEST_BLOCK: usize = 1000;
/// Bits of a register of the update generator.
const REGISTER_BITS: usize = 31;

/// A grid's sites come in blocks of this many: a row, where that is short enough and the rows are
/// few enough.
fn block_of(automaton: &Automaton, size: Size) -> usize {
    let longest = LONGEST_BLOCK.min(WIDEST_VECTOR / automaton.channels.len().max(REGISTER_BITS));
    if size.width <= longest && size.height <= LONGEST_BLOCK {
        size.width
    } else {
        longest
    }
}

/// The name and text of the file that holds a frame's start, if that is too wide for a parameter.
pub fn start_file(
    automaton: &Automaton,
    task: &Task,
    plan: &Plan,
) -> Result<Option<(String, String)>> {
    let Some((name, size)) = start_file_name(automaton, plan).zip(plan.size) else {
        return Ok(None);
    };
    // The two banks are interleaved.
    let line = |word: &[u8]| format!("{} 0\n", hexadecimal(&bits_of(word, 1).collect::<Vec<_>>()));
    let start = power_on(automaton, task, size)?;
    Ok(Some((
        name,
        start
            .values
            .chunks(plan.lanes * start.channels)
            .map(line)
            .collect(),
    )))
}

fn start_file_name(automaton: &Automaton, plan: &Plan) -> Option<String> {
    let is_wide = plan.size?.cells() * automaton.channels.len() > WIDEST_VECTOR;
    (is_wide && plan.architecture == Architecture::Frame)
        .then(|| format!("{}frame.hex", plan.prefix))
}

/// The state at power-on. Any state will do for a task that starts from noise, and zeros cost
/// least.
pub fn power_on(automaton: &Automaton, task: &Task, size: Size) -> Result<States> {
    if task.start == Start::Random {
        &Start::Zero
    } else {
        &task.start
    }
    .states(automaton, 1, size, 0)
}

fn features(automaton: &Automaton, task: &Task, plan: &Plan) -> ModuleSettings {
    let (fixed, channels) = (
        plan.fixed_rules(automaton, task).is_some(),
        automaton.channels.len(),
    );
    let mut settings = ModuleSettings::default();
    settings
        .feature("HAS_RULES", automaton.rules > 1)
        .feature("FIXED_RULES", fixed)
        .feature("LOADED_RULES", automaton.rules > 1 && !fixed)
        .feature("MASK_PORT", plan.updates == Updates::Port)
        .feature("GENERATOR", plan.updates == Updates::Generator)
        .feature(
            "RESTART",
            plan.scanned.is_some_and(|scanned| scanned < channels),
        )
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
    let sources: Vec<Lit> = (0..automaton.taps())
        .map(Lit::input)
        .chain(number)
        .collect();
    Circuit::new(
        circuit.logic().with_inputs(automaton.taps(), &sources),
        Ports::Automaton(Automaton {
            rules: 1,
            ..automaton.clone()
        }),
    )
}

/// The modules, and the tables in the smallest cell.
pub fn modules(
    circuit: &Circuit,
    task: &Task,
    plan: &Plan,
    target: Target,
) -> Result<(Modules, usize)> {
    let automaton = circuit.ports().automaton()?;
    let mut settings = features(automaton, task, plan);
    let (mut modules, mut tables) = (Vec::new(), usize::MAX);
    if plan.fixed_rules(automaton, task).is_some() {
        for rule in 0..automaton.rules {
            let single = single_rule(circuit, rule)?;
            let tape = Tape::unshared(&single, target);
            tables = tables.min(tape.operations());
            modules.extend(cell::modules(
                single.ports().automaton()?,
                &tape,
                &format!("rule_cell_{rule}"),
            ));
        }
        modules.push(("rule_cell".into(), cell::selector(automaton)));
    } else {
        let tape = Tape::new(circuit, target);
        settings
            .feature("SHARES", !tape.column.outputs.is_empty())
            .set("SHARED", tape.column.outputs.len());
        (modules, tables) = (
            cell::modules(automaton, &tape, "rule_cell"),
            tape.operations(),
        );
    }
    let mut parts = vec!["rule_window"];
    if let Some(size) = plan.size {
        settings
            .set("WIDTH", size.width)
            .set("HEIGHT", size.height)
            .set("WRAP", u8::from(plan.boundary == Boundary::Wrap));
        settings
            .set("LANES", plan.lanes)
            .set("TICKS", plan.ticks)
            .set("WORDS", size.width / plan.lanes);
        let block = block_of(automaton, size);
        settings.set("BLOCK", block);
        if let Some(name) = start_file_name(automaton, plan) {
            settings
                .feature("START_IN_FILE", true)
                .set("START_FILE", format!("\"{name}\""));
        } else if plan.architecture != Architecture::Stream
            && !matches!(task.start, Start::Random | Start::Zero)
        {
            let start = power_on(automaton, task, size)?.values;
            settings.set("START", constant(bits_of(&start, 1)));
            settings.set_blocks(
                "start_of",
                bits_of(&start, 1),
                block * automaton.channels.len(),
            );
        }
        if let Some(allocation) = task.allocation.as_ref().filter(|_| automaton.rules > 1) {
            let bits = automaton.parameter_bits();
            settings.set_blocks("rules_of", bits_of(&allocation.at(0), bits), block * bits);
        }
        parts = match plan.architecture {
            Architecture::Grid => vec!["grid"],
            Architecture::Stream => vec!["stream_tick", "stream"],
            Architecture::Frame => vec!["stream_tick", "stream", "frame"],
        };
        if plan.updates == Updates::Generator {
            let masks = UpdateMasks::new(plan.chance, plan.seed, 1, size);
            let seeds = [masks.columns, masks.rows].concat();
            settings.set("LEVEL", plan.chance.level());
            settings.set_blocks("noise_of", bits_of(&masks.noise, 8), block * 8);
            settings.set_blocks(
                "seeds_of",
                bits_of(&seeds, REGISTER_BITS),
                block * REGISTER_BITS,
            );
            parts.push("byte_source");
        }
        parts.extend(["uart", "board"].into_iter().filter(|_| plan.board));
    }
    modules.extend(
        parts
            .into_iter()
            .map(|part| (part.into(), settings.specialise(part, ""))),
    );
    Ok((modules, tables))
}

/// The hand-written testbench that suits `vectors`, and its text.
pub fn testbench(
    automaton: &Automaton,
    task: &Task,
    plan: &Plan,
    vectors: &Vectors,
) -> (&'static str, String) {
    let mut settings = features(automaton, task, plan);
    let rounds = match vectors {
        Vectors::Rounds(rounds) => rounds,
        Vectors::Pairs(pairs) => {
            let part = if plan.size.is_some() {
                "flow_tb"
            } else {
                "window_tb"
            };
            let drain = plan
                .size
                .map_or(0, |size| 16 * (plan.ticks + 2) * (size.width + 4));
            return (
                part,
                settings
                    .set("PATIENCE", drain + 1000)
                    .specialise_pairs(part, pairs),
            );
        }
    };
    let (channels, scanned) = (
        automaton.channels.len(),
        plan.scanned.unwrap_or(automaton.channels.len()),
    );
    let words = |states: &States| -> Vec<String> {
        let word = |cells: &[u8]| {
            constant(
                cells
                    .chunks(channels)
                    .flat_map(|cell| bits_of(&cell[..scanned], 1)),
            )
        };
        states
            .values
            .chunks(plan.lanes * channels)
            .map(word)
            .collect()
    };
    let mut text = fill(
        "steps",
        rounds
            .iter()
            .map(|round| (round.ticks / plan.ticks).to_string()),
    );
    text += &fill(
        "wanted",
        rounds.iter().flat_map(|round| words(&round.result)),
    );
    text += &fill(
        "given",
        rounds.iter().flat_map(|round| words(&round.loaded_next)),
    );
    if plan.updates == Updates::Port {
        text += &fill(
            "masks",
            rounds
                .iter()
                .flat_map(|round| &round.masks)
                .map(|mask| constant(mask.iter().copied())),
        );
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
    settings
        .set("BITS", plan.lanes * scanned)
        .set("WORDS", rounds[0].result.size.cells() / plan.lanes);
    settings.set("ROUNDS", rounds.len()).set(
        "STEPS",
        rounds.iter().map(|round| round.ticks).sum::<usize>(),
    );
    settings
        .feature("DIRECT", plan.is_tested_directly())
        .set("BLOCK", block_of(automaton, rounds[0].result.size));
    let part = if plan.board { "board_tb" } else { "scan_tb" };
    (part, settings.specialise(part, &text))
}
