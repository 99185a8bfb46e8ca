//! The Verilog back end: vendor-neutral Verilog-2005, one module a file.

mod assign;
mod automaton;
pub(crate) mod cell;
mod classifier;
mod fields;
mod plan;
mod template;

pub(crate) use automaton::{power_on, single_rule};
pub(crate) use classifier::{parts, result_bits};
pub use fields::Field;
pub use plan::{Architecture, Plan, Updates};
pub(crate) use template::bits_of;

use crate::circuit::{Circuit, Ports};
use crate::error::Result;
use crate::grid::States;
use crate::map::Target;
use crate::task::Task;

/// Each module's name and text.
type Modules = Vec<(String, String)>;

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
    /// What is shifted in afterwards.
    pub loaded_next: States,
}

/// The Verilog of one design.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// Clocks from a sample to its result, for a feed-forward circuit.
    pub latency: Option<usize>,
    /// Tables for each channel in an automaton's smallest cell.
    pub tables_a_channel: f64,
}

/// Writes every module of `plan`.
pub fn hardware(circuit: &Circuit, task: &Task, plan: &Plan, target: Target) -> Result<Hardware> {
    plan.check(circuit.ports(), task)?;
    plan.check_widths(circuit.ports())?;
    let (modules, latency, tables) = match circuit.ports() {
        Ports::Automaton(_) => automaton::modules(circuit, task, plan, target)
            .map(|(modules, tables)| (modules, None, tables))?,
        Ports::Network(_) => classifier::modules(circuit, task, plan, target)
            .map(|(modules, stages)| (modules, Some(stages), 0))?,
    };
    let names: Vec<String> = modules.iter().map(|module| module.0.clone()).collect();
    let mut files: Vec<(String, String)> = modules
        .iter()
        .map(|(name, text)| file(plan, &names, name, text))
        .collect();
    if let Ports::Automaton(automaton) = circuit.ports() {
        files.extend(automaton::start_file(automaton, task, plan)?);
    }
    Ok(Hardware {
        files,
        latency,
        tables_a_channel: tables as f64 / circuit.ports().outputs().max(1) as f64,
    })
}

/// The file name and text of a self-checking testbench for `plan`.
pub fn testbench(ports: &Ports, task: &Task, plan: &Plan, vectors: &Vectors) -> (String, String) {
    let (part, text) = match (ports, vectors) {
        (Ports::Automaton(automaton), _) => automaton::testbench(automaton, task, plan, vectors),
        (Ports::Network(network), Vectors::Pairs(pairs)) => {
            ("flow_tb", classifier::testbench(&network.head, pairs))
        }
        (Ports::Network(_), Vectors::Rounds(_)) => {
            unreachable!("a feed-forward circuit has no rounds")
        }
    };
    let (top, name) = (plan.top(ports), format!("{}_tb", plan.top(ports)));
    file(
        plan,
        &[top.into(), name.clone()],
        &name,
        &text.replace(&format!("module {part};"), &format!("module {name};")),
    )
}

fn file(plan: &Plan, modules: &[String], name: &str, text: &str) -> (String, String) {
    let text = template::with_prefix(text, modules, &plan.prefix);
    (
        format!("{}{name}.v", plan.prefix),
        format!("// Written by gatefold.\n`default_nettype none\n{text}`default_nettype wire\n"),
    )
}
