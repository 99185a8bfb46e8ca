//! Emitted text against the model: read back and proved, compiled and run, simulated.

mod hardware;
mod kernel;
mod manifest;
mod witness;

pub use manifest::Manifest;
pub use witness::Witness;

use crate::circuit::{Circuit, Head, Logic, Network, Ports};
use crate::emit::diagram::View;
use crate::emit::verilog::{self, Architecture};
use crate::error::{Locate, Result, bail, ensure};
use crate::formats::{self, files};
use crate::model::Design;
use crate::progress::{Progress, Update};
use crate::prove::{self, Verdict};
use crate::tools::Tool;
use rayon::prelude::*;
use serde::Serialize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Icarus takes 200 kB or more for each cell of a grid.
const MOST_SIMULATED_CELLS: usize = 1 << 15;

/// How one check ended, with the details.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", content = "detail", rename_all = "snake_case")]
pub enum Outcome {
    /// It holds.
    Passed(String),
    /// It does not.
    Failed(String),
    /// The solver's budget ran out.
    Undecided(String),
    /// It could not run here.
    Skipped(String),
}

impl Outcome {
    fn missing(tool: Tool) -> Self {
        Outcome::Skipped(format!("{} is not installed ({})", tool.name, tool.install))
    }

    /// The word for it, and the details.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Outcome::Passed(detail) => ("ok", detail),
            Outcome::Failed(detail) => ("FAILED", detail),
            Outcome::Undecided(detail) => ("UNDECIDED", detail),
            Outcome::Skipped(detail) => ("skipped", detail),
        }
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Proved => Outcome::Passed(verdict.to_string()),
            Verdict::Undecided => Outcome::Undecided(verdict.to_string()),
            Verdict::Counterexample { .. } => Outcome::Failed(verdict.to_string()),
        }
    }
}

/// One check and its outcome.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// What was checked.
    pub name: &'static str,
    /// How it ended.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Whether every check that could run holds.
pub fn all_hold(checks: &[Check]) -> bool {
    checks.iter().all(|check| matches!(check.outcome, Outcome::Passed(_) | Outcome::Skipped(_)))
}

/// Compares two functions output by output. `ports` names the inputs, if they are its.
fn same_logic(wanted: &Logic, found: &Logic, ports: &Ports) -> Result<Outcome> {
    ensure!(
        wanted.outputs().len() == found.outputs().len(),
        "it has {} outputs, not {}",
        found.outputs().len(),
        wanted.outputs().len()
    );
    if wanted == found {
        return Ok(Verdict::Proved.into());
    }
    let name =
        |input: usize| if ports.inputs() == wanted.inputs() { ports.input_name(input) } else { format!("i{input}") };
    let head = Head::Bits((0..wanted.outputs().len()).map(|output| format!("output {output}")).collect());
    let ports = Ports::Network(Network { inputs: (0..wanted.inputs()).map(name).collect(), head });
    Ok(prove::equivalent(&Circuit::new(wanted.clone(), ports.clone())?, &Circuit::new(found.clone(), ports)?)?.into())
}

fn agrees_with_evaluator(circuit: &Circuit, witness: &Witness) -> Result<Outcome> {
    let batches = witness.patterns(32);
    for patterns in &batches {
        let outputs = circuit.logic().evaluate(patterns);
        for (lane, wanted) in witness.results(patterns).into_iter().enumerate() {
            if witness::results_of(circuit.ports(), &outputs, lane) != wanted {
                let ones = (0..patterns.len())
                    .filter(|&input| patterns[input] >> lane & 1 == 1)
                    .map(|input| circuit.ports().input_name(input));
                bail!("they differ when these inputs are 1: {}", ones.collect::<Vec<_>>().join(" "));
            }
        }
    }
    let inputs = circuit.ports().inputs();
    Ok(Outcome::Passed(if inputs <= 10 {
        format!("all {} inputs", 1 << inputs)
    } else {
        format!("{} random inputs", 64 * batches.len())
    }))
}

/// Checks every artefact that `build`, `emit` or `synth` wrote into `folder` against `source`.
pub fn folder(source: &Design, folder: &Path, progress: Progress) -> Result<Vec<Check>> {
    let manifest = Manifest::read(folder)?;
    let Manifest { ports, task, plan, .. } = &manifest;
    let witness = Witness::new(source, ports).in_file(folder)?;
    let has = |name: &str| manifest.files.contains_key(name);
    let text = |name: &str| files::read_text(&folder.join(name)).at(name);
    let load = |name: &str| {
        let design = formats::native::parse(&text(name)?).at(name)?;
        design.task.check_same_inputs(&source.task).at(name).map(|()| design.circuit)
    };
    // Later checks compare with the folder's circuit, which an earlier one ties to the source.
    let circuit = if has("circuit.json") { load("circuit.json") } else { Ok(source.circuit.clone()) };
    let circuit = || {
        let circuit = circuit.as_ref().map_err(Clone::clone)?;
        ensure!(
            (circuit.ports().inputs(), circuit.ports().outputs()) == (ports.inputs(), ports.outputs()),
            "the circuit's ports are not the folder's"
        );
        Ok(circuit)
    };
    let modules = manifest.files.keys().filter(|name| name.ends_with(".v"));
    let (testbenches, modules): (Vec<_>, Vec<_>) = modules.partition(|name| name.ends_with("_tb.v"));
    let sources = hardware::Sources { files: modules.iter().map(|name| folder.join(name)).collect(), plan, task };
    let simulate = || {
        task.check_same_inputs(&source.task)?;
        let cells = plan.size.map_or(1, |size| size.cells());
        if plan.architecture == Architecture::Grid && cells > MOST_SIMULATED_CELLS {
            return Ok(Outcome::Skipped(format!("a grid is simulated up to {MOST_SIMULATED_CELLS} cells")));
        }
        let (name, fresh) = verilog::testbench(ports, task, plan, &witness.vectors(task, plan)?);
        let scans = plan.architecture == Architecture::Grid && (plan.load_rules || !plan.is_tested_directly());
        let clocks = if scans { cells } else { 8 * plan.ticks * task.ticks.unwrap_or(1) };
        let work = cells * clocks * (circuit()?.gate_count() + 3 * ports.outputs());
        let is_long = work > 200_000_000 || (plan.board && cells * ports.outputs() > 1000);
        let outcome = sources.simulate(&(name.clone(), fresh.clone()), is_long)?;
        // A stored testbench that differs from what the source gives now must pass too.
        let stored = testbenches.iter().map(|name| text(name)).find(|stored| stored.as_ref().ok() != Some(&fresh));
        stored.map_or(Ok(outcome), |stored| sources.simulate(&(name, stored?), is_long))
    };
    let matches = |same: bool| {
        Ok(if same {
            Outcome::Passed("shows the circuit".into())
        } else {
            Outcome::Failed("it shows another circuit".into())
        })
    };
    let bitstream = manifest.files.keys().find(|name| name.ends_with(".bin"));
    type Job<'a> = (&'static str, bool, &'a (dyn Fn() -> Result<Outcome> + Sync));
    let jobs: [Job; 11] = [
        ("model.json equals the source", has("model.json"), &|| {
            Ok(prove::equivalent(&source.circuit, &load("model.json")?)?.into())
        }),
        ("circuit equals the source", has("circuit.json"), &|| {
            Ok(prove::equivalent(&source.circuit, circuit()?)?.into())
        }),
        ("circuit agrees with the source's evaluator", has("circuit.json"), &|| {
            agrees_with_evaluator(circuit()?, &witness)
        }),
        ("kernel.rs, read back", has("kernel.rs"), &|| kernel::prove(&text("kernel.rs")?, circuit()?)),
        ("kernel.rs, compiled and run", has("kernel.rs"), &|| {
            kernel::run(&text("kernel.rs")?, &witness, plan.boundary)
        }),
        ("Verilog, read back", !modules.is_empty(), &|| sources.prove(circuit()?, false)),
        ("Verilog, after Yosys", manifest.synthesised, &|| sources.prove(circuit()?, true)),
        ("Verilog, simulated", !modules.is_empty(), &simulate),
        ("bitstream", bitstream.is_some(), &|| {
            ensure!(bitstream.is_some_and(|name| manifest.is_unedited(folder, name)), "it is missing, or has changed");
            Ok(Outcome::Passed("unchanged since synth wrote it".into()))
        }),
        ("circuit.dot", has("circuit.dot"), &|| {
            matches(text("circuit.dot")? == View::fitting(circuit()?).dot(circuit()?)?)
        }),
        ("report.html", has("report.html"), &|| {
            matches(text("report.html")?.contains(&formats::native::logic_json(circuit()?.logic())))
        }),
    ];
    let jobs: Vec<Job> = jobs.into_iter().filter(|job| job.1).collect();
    let done = AtomicUsize::new(0);
    let run = |&(name, _, job): &Job| {
        progress(Update {
            stage: "verify",
            done: done.fetch_add(1, Ordering::Relaxed),
            total: jobs.len(),
            detail: name,
        });
        Check { name, outcome: job().unwrap_or_else(|error| Outcome::Failed(error.to_string())) }
    };
    Ok(jobs.par_iter().with_max_len(1).map(run).collect())
}
