//! What runs an automaton's tape: the interpreter, or a compiled kernel where that pays.

use super::compiled::{Compiled, Entry};
use super::interpreter::Interpreter;
use super::{Engine, Path, Settings};
use crate::circuit::Circuit;
use crate::error::{Result, ensure};
use crate::map::{Tape, Target};
use crate::opt::Effort;

/// Seconds that the interpreter takes for one gate on one cell.
const INTERPRETED_GATE: f64 = 1e-12;
/// Seconds that rustc takes for a kernel, and for each of its gates.
const COMPILING: f64 = 0.8;
const COMPILING_A_GATE: f64 = 0.1e-3;
/// Seconds of interpreting from which a look into the cache is worth its time, and from which a
/// careful mapping is.
const WORTH_THE_CACHE: f64 = 0.01;
const WORTH_MAPPING: f64 = 2.0;

pub(super) enum Machine {
    Interpreted(Interpreter),
    Compiled(Compiled),
}

impl Machine {
    /// The machine for a run of about `cell_updates` updates.
    pub fn new(circuit: &Circuit, cell_updates: f64, settings: Settings) -> Result<Self> {
        ensure!(
            settings.path.is_available(),
            "this CPU lacks {:?}",
            settings.path
        );
        let gates = circuit.gate_count() as f64;
        // Narrow cones shrink to a few dozen gates when they are mapped.
        let mapped = if circuit.logic().inputs() <= 10 {
            gates.min(25.0)
        } else {
            gates
        };
        let seconds =
            cell_updates * (mapped + 2.0 * circuit.ports().outputs() as f64) * INTERPRETED_GATE;
        let tape = |width, effort| Tape::new(circuit, Target::area(width, effort));
        let width = if settings.path == Path::Avx512 { 3 } else { 2 };
        let build = |entry: &Entry| entry.build(circuit, &tape(width, Effort::Default));
        let compiled = match settings.engine {
            Engine::Compiled => {
                let entry = Entry::new(circuit, settings.path);
                Some(entry.load().map_or_else(|| build(&entry), Ok)?)
            }
            Engine::Auto if seconds > WORTH_THE_CACHE => {
                let entry = Entry::new(circuit, settings.path);
                let pays = seconds > COMPILING + COMPILING_A_GATE * gates
                    && crate::tools::RUSTC.is_installed();
                entry.load().or_else(|| pays.then(|| build(&entry).ok())?)
            }
            _ => None,
        };
        let effort = if seconds > WORTH_MAPPING {
            Effort::Default
        } else {
            Effort::Low
        };
        let interpreted = || {
            Machine::Interpreted(Interpreter::new(
                circuit.ports(),
                &tape(3, effort),
                settings.path,
            ))
        };
        Ok(compiled.map_or_else(interpreted, Machine::Compiled))
    }

    pub fn is_compiled(&self) -> bool {
        matches!(self, Machine::Compiled(_))
    }
}
