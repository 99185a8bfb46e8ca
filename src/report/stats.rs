//! Figures about a design.

use crate::cancel;
use crate::circuit::{Automaton, Circuit, LutNetwork, WIDEST_TABLE, influence};
use crate::emit::diagram::KindCounts;
use crate::emit::verilog::{Plan, clocks_an_image, count_luts};
use crate::error::Result;
use crate::map::{Goal, Tape, Target};
use crate::model::{Body, Design, FUNCTION_NAMES, PASS_A, PASS_B, Relaxed};
use crate::opt::{Effort, Pass, optimise};
use crate::progress::Progress;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// The functions of two inputs.
const FUNCTIONS: usize = FUNCTION_NAMES.len();
/// Inputs of a gate, and of an AVX-512 logic operation.
const GATE_INPUTS: usize = 2;
const AVX512_INPUTS: usize = 3;

/// The article's measures of a relaxed network. A perception kernel counts once, however many
/// channels share it.
#[derive(Clone, Debug, Serialize)]
pub struct Functions {
    /// Gates that do more than pass an operand on.
    pub active_gates: usize,
    /// How many perception gates favour each of the 16 functions.
    pub perception: [usize; FUNCTIONS],
    /// The same for the other gates.
    pub update: [usize; FUNCTIONS],
}

/// What `gatefold stats` shows.
#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    /// Two-input gates; inverters are free.
    pub gates: usize,
    /// Gates of each kind.
    pub by_kind: BTreeMap<&'static str, usize>,
    /// Gates on the longest path.
    pub depth: usize,
    /// Input bits.
    pub inputs: usize,
    /// Input bits that are read.
    pub live_inputs: usize,
    /// Output bits.
    pub outputs: usize,
    /// An automaton's channels.
    pub channels: Option<usize>,
    /// Channels that can affect a visible one.
    pub live_channels: Option<usize>,
    /// An automaton's rules.
    pub rules: Option<usize>,
    /// The task's ticks.
    pub ticks: Option<usize>,
    /// Gates after optimisation.
    pub optimised_gates: usize,
    /// The gates that each pass saves.
    pub passes: Vec<(Pass, usize)>,
    /// Gates a cell when neighbours share.
    pub shared_gates: usize,
    /// AVX-512 logic operations a vector, after sharing.
    pub kernel_ops: usize,
    /// A feed-forward design's look-up tables, from its raw inputs to its answer.
    pub luts: Option<usize>,
    /// The inputs of each of those: as the design was learned, or else 6.
    pub lut_inputs: Option<usize>,
    /// Clocks from one image to the next, if convolutions come before the circuit. `luts` counts
    /// those, and the other figures do not.
    pub clocks: Option<usize>,
    /// Weights and biases of a convolutional model.
    pub parameters: Option<usize>,
    /// Measures of the relaxed network.
    #[serde(flatten)]
    pub functions: Option<Functions>,
}

pub(super) fn by_kind(circuit: &Circuit) -> BTreeMap<&'static str, usize> {
    let counts = KindCounts::of(circuit.logic()).iter();
    counts.map(|(kind, count)| (kind.name(), count)).collect()
}

impl Functions {
    fn of(relaxed: &Relaxed) -> Self {
        let functions = relaxed.functions();
        let histogram = |functions: &[u8]| {
            let mut counts = [0; FUNCTIONS];
            for &function in functions {
                counts[usize::from(function)] += 1;
            }
            counts
        };
        let is_active = |function: &&u8| ![PASS_A, PASS_B].contains(function);
        let (perception, update) = functions.split_at(relaxed.perception_units);
        Self {
            active_gates: functions.iter().filter(is_active).count(),
            perception: histogram(perception),
            update: histogram(update),
        }
    }

    fn write_table(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:16}perception  update", "")?;
        for (function, name) in FUNCTION_NAMES.iter().enumerate() {
            let perception = self.perception[function];
            let update = self.update[function];
            writeln!(out, "  {name:14}{perception:10}{update:8}")?;
        }
        Ok(())
    }
}

impl Stats {
    /// Measures `design`; this optimises and maps it.
    pub fn of(design: &Design, effort: Effort, progress: Progress) -> Result<Self> {
        let circuit = &design.circuit;
        let logic = circuit.logic();
        let automaton = circuit.ports().automaton().ok();
        let optimised = optimise(circuit, None, effort, progress)?;
        let effort = effort.for_gates_of(circuit);
        let lut_inputs = circuit.luts().map_or(WIDEST_TABLE, LutNetwork::width);
        let luts = automaton.is_none().then(|| {
            let plan = Plan::for_tables(circuit, Some(lut_inputs), Goal::Area);
            count_luts(
                circuit,
                &design.task,
                &plan,
                Target::area(lut_inputs, effort),
            )
            .ok()
        });
        let luts = luts.flatten();
        let operations =
            |inputs| Tape::new(&optimised.circuit, Target::area(inputs, effort)).operations();
        let (shared_gates, kernel_ops) =
            rayon::join(|| operations(GATE_INPUTS), || operations(AVX512_INPUTS));
        // Mapping that was cut short gives figures that are too high.
        cancel::check()?;
        let parameters = match design.model.as_ref().map(|model| &model.body) {
            Some(Body::Layers(layers)) => Some(layers.parameters()),
            _ => None,
        };
        Ok(Self {
            gates: circuit.gate_count(),
            by_kind: by_kind(circuit),
            depth: logic.depth(),
            inputs: logic.inputs(),
            live_inputs: logic.live_inputs().len(),
            outputs: logic.outputs().len(),
            channels: automaton.map(|automaton| automaton.channels.len()),
            live_channels: automaton.map(|automaton| live_channels(design, automaton)),
            rules: automaton.map(|automaton| automaton.rules),
            ticks: design.task.ticks,
            optimised_gates: optimised.circuit.gate_count(),
            passes: optimised.savings,
            shared_gates,
            kernel_ops,
            luts,
            lut_inputs: luts.map(|_| lut_inputs),
            clocks: clocks_an_image(&design.task),
            parameters,
            functions: design.relaxed().map(Functions::of),
        })
    }
}

/// How many channels can affect a visible one.
fn live_channels(design: &Design, automaton: &Automaton) -> usize {
    let visible = design.task.visible().unwrap_or(automaton.channels.len());
    let reached = influence(design.circuit.logic(), &automaton.neighbourhood, 0..visible);
    reached.channels.iter().filter(|&&is_live| is_live).count()
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            gates,
            depth,
            inputs,
            live_inputs,
            outputs,
            optimised_gates,
            shared_gates,
            kernel_ops,
            ..
        } = self;
        let mut line = |name: &str, text: String| writeln!(out, "{name:12}{text}");
        let kinds = self.by_kind.iter();
        let kinds = Vec::from_iter(kinds.map(|(kind, count)| format!("{count} {kind}"))).join(", ");
        line("gates", format!("{gates} ({kinds}), depth {depth}"))?;
        let ports = format!("{live_inputs} of {inputs} inputs read, {outputs} outputs");
        line("ports", ports)?;
        if let Some((channels, live)) = self.channels.zip(self.live_channels) {
            line("channels", format!("{channels}, of which {live} live"))?;
        }
        if let Some(rules) = self.rules.filter(|&rules| rules > 1) {
            line("rules", rules.to_string())?;
        }
        if let Some(ticks) = self.ticks {
            line("ticks", ticks.to_string())?;
        }
        if let Some(parameters) = self.parameters {
            line("parameters", parameters.to_string())?;
        }
        let savings = Pass::savings_text(&self.passes);
        line("optimised", format!("{optimised_gates} gates ({savings})"))?;
        let mapped = format!("{shared_gates} gates or {kernel_ops} AVX-512 operations");
        line("mapped", format!("{mapped}, after sharing"))?;
        if let Some((luts, inputs)) = self.luts.zip(self.lut_inputs) {
            line("FPGA", format!("about {luts} LUTs of {inputs} inputs"))?;
        }
        if let Some(clocks) = self.clocks {
            line(
                "stream",
                format!(
                    "{clocks} clocks an image; the convolutions are in the LUTs, but not in the gates"
                ),
            )?;
        }
        if let Some(functions) = &self.functions {
            line(
                "relaxed",
                format!("{} active gates", functions.active_gates),
            )?;
            functions.write_table(out)?;
        }
        Ok(())
    }
}
