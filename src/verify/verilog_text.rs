//! The combinational modules of emitted Verilog, read back and proved.

use super::equivalence::same_logic;
use super::outcome::Outcome;
use super::verilog_files::{DesignSources, SourceFile};
use crate::cancel;
use crate::circuit::share::SharedStages;
use crate::circuit::{Automaton, Builder, Circuit, Lit, Logic, Ports};
use crate::emit::verilog::cell::InputPorts;
use crate::emit::verilog::convolutions::{streams, voting_part};
use crate::emit::verilog::nodes::NodeKind;
use crate::emit::verilog::{sections, single_rule};
use crate::error::{Locate, Result, bail};
use crate::formats::netlist::Named;
use crate::formats::{blif, verilog};
use crate::output::Scratch;
use crate::tools::YOSYS;
use rustc_hash::FxHashMap;

/// Inputs of an iCE40's tables.
const ICE40_LUT: usize = 4;

/// How a module is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadBack {
    AsWritten,
    /// After Yosys has mapped it to tables.
    AfterYosys,
}

/// Proves the combinational modules equal to `circuit`.
pub fn prove(sources: &DesignSources, circuit: &Circuit, how: ReadBack) -> Result<Outcome> {
    if how == ReadBack::AfterYosys && !YOSYS.is_installed() {
        return Ok(Outcome::missing(YOSYS));
    }
    let reader = ModuleLogic { sources, how };
    let obligations = match circuit.ports() {
        ports if ports.is_for_graphs() => reader.node_of_each_kind(circuit)?,
        Ports::Automaton(automaton) => match sources.plan.fixed_rules(automaton, sources.task) {
            Some(_) => reader.cell_of_each_rule(circuit, automaton)?,
            None => vec![reader.cell_and_column(circuit, automaton)?],
        },
        Ports::Network(_) => return reader.prove_classifier(circuit),
    };
    discharge(&obligations, circuit.ports())
}

/// The outcome of the first of `obligations` that is not proved, if there is one.
fn discharge(obligations: &[Obligation], ports: &Ports) -> Result<Outcome> {
    for Obligation { wanted, found } in obligations {
        let outcome = same_logic(wanted, found, ports)?;
        if !matches!(outcome, Outcome::Passed(_)) {
            return Ok(outcome);
        }
    }
    Ok(Outcome::Passed("its logic is proved".into()))
}

/// Two functions that must be the same.
struct Obligation {
    wanted: Logic,
    found: Logic,
}

/// Reads the logic of a design's modules.
struct ModuleLogic<'a> {
    sources: &'a DesignSources<'a>,
    how: ReadBack,
}

impl ModuleLogic<'_> {
    fn cell_of_each_rule(
        &self,
        circuit: &Circuit,
        automaton: &Automaton,
    ) -> Result<Vec<Obligation>> {
        let mut obligations = Vec::new();
        for rule in 0..automaton.rules {
            let single = single_rule(circuit, rule)?;
            let inputs = InputPorts::of_cell(single.ports().automaton()?, 0).bits;
            obligations.push(Obligation {
                wanted: single.logic().clone(),
                found: self.read(&format!("rule_cell_{rule}"), &inputs)?,
            });
        }
        Ok(obligations)
    }

    fn node_of_each_kind(&self, circuit: &Circuit) -> Result<Vec<Obligation>> {
        let mut obligations = Vec::new();
        for kind in NodeKind::all(circuit, self.sources.task, self.sources.plan)? {
            let wanted = kind.logic(circuit)?;
            let found = self.read(&kind.module(), &kind.inputs(&wanted))?;
            obligations.push(Obligation { wanted, found });
        }
        Ok(obligations)
    }

    fn cell_and_column(&self, circuit: &Circuit, automaton: &Automaton) -> Result<Obligation> {
        let column_inputs = InputPorts::of_column(automaton).bits;
        let column = match self.sources.find("rule_column") {
            Some(_) => self.read("rule_column", &column_inputs)?,
            None => Builder::new(column_inputs.len()).finish(Vec::new()),
        };
        let cell_inputs = InputPorts::of_cell(automaton, column.outputs().len()).bits;
        let cell = self.read("rule_cell", &cell_inputs)?;
        Ok(Obligation {
            wanted: circuit.logic().clone(),
            found: SharedStages {
                column,
                cell,
                reach: circuit.ports().reach(),
            }
            .unfold(),
        })
    }

    /// Proves the cell of each convolution, and then the votes.
    fn prove_classifier(&self, circuit: &Circuit) -> Result<Outcome> {
        let DesignSources { task, plan, .. } = self.sources;
        for stream in streams(task, plan) {
            let sources = self.sources.of_part(task, &stream.plan);
            let outcome = prove(&sources, &stream.circuit, self.how)?;
            if !matches!(outcome, Outcome::Passed(_)) {
                return Ok(outcome);
            }
        }
        let (task, plan) = voting_part(task, plan);
        let votes = ModuleLogic {
            sources: &self.sources.of_part(&task, &plan),
            how: self.how,
        };
        discharge(&votes.pipeline_sections(circuit)?, circuit.ports())
    }

    /// Each section of a classifier, against its slices joined end to end.
    fn pipeline_sections(&self, circuit: &Circuit) -> Result<Vec<Obligation>> {
        let mut obligations = Vec::new();
        for section in sections(circuit, self.sources.task, self.sources.plan)? {
            let mut builder = Builder::new(section.logic.inputs());
            let mut signals: Vec<Lit> = (0..section.logic.inputs()).map(Lit::input).collect();
            for number in 0.. {
                let slice = format!("{}_{number}", section.name);
                if self.sources.find(&slice).is_none() {
                    break;
                }
                let inputs: Vec<String> = (0..signals.len()).map(|bit| format!("i{bit}")).collect();
                signals = builder.insert(&self.read(&slice, &inputs)?, &signals);
            }
            obligations.push(Obligation {
                wanted: section.logic,
                found: builder.finish(signals),
            });
        }
        Ok(obligations)
    }

    /// The logic of `module`, as a function of `inputs`.
    fn read(&self, module: &str, inputs: &[String]) -> Result<Logic> {
        cancel::check()?;
        let Some(file) = self.sources.find(module) else {
            bail!(Miss, "the module {module} is missing");
        };
        let named = match self.how {
            ReadBack::AsWritten => verilog::parse_named(&String::from_utf8_lossy(file.text)),
            ReadBack::AfterYosys => synthesise(file, self.sources.plan.lut),
        };
        ordered(named.at(file.name)?, inputs).at(file.name)
    }
}

/// What Yosys makes of `file` in tables of `lut` inputs.
fn synthesise(file: SourceFile, lut: usize) -> Result<Named> {
    let folder = Scratch::new()?;
    folder.write("module.v", file.text)?;
    let flow = match lut {
        ICE40_LUT => "synth_ice40 -run :map_cells".into(),
        _ => format!("synth -auto-top -lut {lut}"),
    };
    let script = format!("read_verilog module.v; {flow}; write_blif module.blif");
    YOSYS.run(&folder, ["-q", "-p", &script])?;
    blif::parse_named(&String::from_utf8_lossy(&folder.read("module.blif")?))
}

/// The logic with exactly `inputs`, in that order, and its outputs in the order of their numbers.
pub fn ordered(named: Named, inputs: &[String]) -> Result<Logic> {
    let places: FxHashMap<&str, usize> = inputs.iter().map(String::as_str).zip(0..).collect();
    let mut sources = Vec::new();
    for name in &named.inputs {
        // Yosys names a vector of one bit without its index.
        let with_index = || places.get(format!("{name}[0]").as_str());
        let Some(&place) = places.get(name.as_str()).or_else(with_index) else {
            bail!(Miss, "the input `{name}` is not expected");
        };
        sources.push(Lit::input(place));
    }
    // The names differ only in a number, so the shorter is the lower.
    let mut order: Vec<usize> = (0..named.outputs.len()).collect();
    order.sort_by_key(|&output| (named.outputs[output].len(), &named.outputs[output]));
    let unordered = named.logic.outputs();
    let outputs: Vec<Lit> = order.iter().map(|&output| unordered[output]).collect();
    let logic = named.logic.with_outputs(&outputs);
    Ok(logic.with_inputs(inputs.len(), &sources))
}
