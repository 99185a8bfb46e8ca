//! Reading the logic of `kernel.rs` back. Every line of it must be one that gatefold writes.
//!
//! The [`reader`] finds each stage's statements, and [`values`] runs them on literals in place of
//! words, which rebuilds the gates. Those are then proved equal to the circuit.

mod reader;
mod values;

use super::{Outcome, same_logic};
use crate::circuit::share::SharedStages;
use crate::circuit::{Circuit, Logic, Ports};
use crate::emit::rust::statements::StageFunction;
use crate::error::{Locate, Result, bail, ensure, error};
use crate::grid::Boundary;
use crate::map::places::Strides;
use crate::map::with_head;
use crate::task::Task;
use reader::KernelReader;
use values::StageSignature;

/// The first line of each form of the logic.
const FORM_START: &str = "const SHARED: usize = ";
/// Ternary code, and two-input code.
const FORMS: usize = 2;

/// Proves both forms of the logic equal to `circuit`, and reads back the constants that users see.
/// The rule of each convolution of `task` comes before it, in the same two forms.
pub fn prove(text: &str, circuit: &Circuit, task: &Task, boundary: Boundary) -> Result<Outcome> {
    check_constants(text, circuit.ports(), boundary)?;
    let not_ours = || {
        error!(
            Miss,
            "the file does not have the two forms of the logic that gatefold writes"
        )
    };
    let rules = task
        .convolutions()
        .iter()
        .map(|convolution| convolution.rule().0);
    let rules: Vec<Circuit> = rules.collect();
    let mut reader = KernelReader::new(text);
    for circuit in rules.iter().chain([circuit]) {
        let ports = circuit.ports();
        let wanted = with_head(circuit);
        for _ in 0..FORMS {
            ensure!(reader.skip_to(FORM_START), not_ours());
            let shared = reader.number(FORM_START)?;
            ensure!(shared < text.len(), Miss, "SHARED is too large");
            let found = read_form(&mut reader, ports, &wanted, shared)?;
            match same_logic(&wanted, &found, ports)? {
                Outcome::Passed(_) => {}
                other => return Ok(other),
            }
        }
    }
    ensure!(!reader.skip_to(FORM_START), not_ours());
    Ok(Outcome::Passed("its logic is proved".into()))
}

/// The logic of both stages, with the inputs and outputs of `wanted`. They share `shared` values.
fn read_form(
    reader: &mut KernelReader,
    ports: &Ports,
    wanted: &Logic,
    shared: usize,
) -> Result<Logic> {
    let spills = reader.number("const SPILLS: usize = ")?;
    let outputs = wanted.outputs().len();
    let strides = Strides::new(ports, outputs);
    let reach = ports.reach();
    let column = StageSignature {
        function: StageFunction::Column,
        strides,
        inputs: ports.grid_taps() / reach.width(),
        outputs: shared,
        spills,
    };
    let cell = StageSignature {
        function: StageFunction::Cell,
        inputs: wanted.inputs() + reach.width() * shared,
        outputs,
        ..column
    };
    let column = reader.stage(column).at("`column`")?;
    let cell = reader.stage(cell).at("`cell`")?;
    reader.end_of_form()?;
    Ok(SharedStages {
        column,
        cell,
        reach,
    }
    .unfold())
}

fn check_constants(text: &str, ports: &Ports, boundary: Boundary) -> Result<()> {
    let check = |start: &str, wanted: String| {
        let mut lines = text.lines();
        let found = lines.find_map(|line| line.strip_prefix(start)?.strip_suffix(';'));
        if found != Some(&wanted) {
            bail!(Miss, "it does not have `{start}{wanted:.80};`");
        }
        Ok(())
    };
    match ports {
        Ports::Automaton(automaton) => {
            let channels = automaton.channels.len();
            let wrap = boundary == Boundary::Wrap;
            check("pub const CHANNELS: usize = ", channels.to_string())?;
            check("pub const RULES: usize = ", automaton.rules.to_string())?;
            if let Some(states) = automaton.states {
                check("pub const STATES: usize = ", states.to_string())?;
            }
            match automaton.neighbourhood.resolution() {
                Some(resolution) => check("pub const RESOLUTION: usize = ", resolution.to_string()),
                None => check("pub const WRAP: bool = ", wrap.to_string()),
            }
        }
        Ports::Network(network) => {
            let inputs = network.inputs.len();
            let quote = |name: &str| format!("\"{}\"", name.escape_default());
            let names: Vec<String> = network.head.names().into_iter().map(quote).collect();
            let list = format!("[{}]", names.join(", "));
            check("pub const INPUTS: usize = ", inputs.to_string())?;
            check("pub const OUTPUTS: usize = ", names.len().to_string())?;
            check("pub static NAMES: [&str; OUTPUTS] = ", list)
        }
    }
}
