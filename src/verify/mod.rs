//! Emitted text against the model: read back and proved, compiled and run, simulated.

mod hardware;
mod kernel_run;
mod kernel_text;
mod manifest;
mod task;
mod witness;

pub use manifest::{Artefacts, Manifest};
pub use witness::Witness;

use crate::circuit::{Circuit, Head, Logic, Network, Ports};
use crate::emit::verilog::{self, Architecture};
use crate::error::{Locate, Result, bail, ensure};
use crate::formats::native;
use crate::model::Design;
use crate::progress::{Progress, Update};
use crate::prove::{self, Verdict};
use crate::tools::Tool;
use hardware::{Source, Sources};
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

/// The work of one check.
type PendingCheck<'a> = Box<dyn Fn() -> Result<Outcome> + Sync + 'a>;

/// Whether every check that could run holds.
pub fn all_hold(checks: &[Check]) -> bool {
    checks
        .iter()
        .all(|check| matches!(check.outcome, Outcome::Passed(_) | Outcome::Skipped(_)))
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
    let name = |input: usize| {
        if ports.inputs() == wanted.inputs() {
            ports.input_name(input)
        } else {
            format!("i{input}")
        }
    };
    let head = Head::Bits(
        (0..wanted.outputs().len())
            .map(|output| format!("output {output}"))
            .collect(),
    );
    let ports = Ports::Network(Network {
        inputs: (0..wanted.inputs()).map(name).collect(),
        head,
    });
    Ok(prove::equivalent(
        &Circuit::new(wanted.clone(), ports.clone())?,
        &Circuit::new(found.clone(), ports)?,
    )?
    .into())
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
                bail!(
                    "they differ when these inputs are 1: {}",
                    ones.collect::<Vec<_>>().join(" ")
                );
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

/// Checks that every file which `build`, `emit` or `synth` wrote into `folder` is unchanged, and
/// agrees with `source`.
pub fn folder(source: &Design, folder: &Path, progress: Progress) -> Result<Vec<Check>> {
    let (read, changes) = Artefacts::read(folder)?;
    let outcome = match changes.is_empty() {
        true => Outcome::Passed(format!(
            "all {} are as gatefold wrote them",
            read.files.len()
        )),
        false => Outcome::Failed(changes.join("; ")),
    };
    let mut checks = vec![Check {
        name: "files",
        outcome,
    }];
    checks.extend(artefacts(source, &read, progress).in_file(folder)?);
    Ok(checks)
}

/// Checks the logic and the behaviour of `artefacts` against `source`. Diagrams and reports have no
/// such check.
pub fn artefacts(source: &Design, artefacts: &Artefacts, progress: Progress) -> Result<Vec<Check>> {
    let Manifest {
        ports,
        task,
        plan,
        synthesised,
    } = &artefacts.manifest;
    let witness = Witness::new(source, ports)?;
    // Later checks compare with the folder's circuit, which an earlier one ties to the source.
    let circuit = compiled_circuit(source, artefacts);
    let circuit = || circuit.as_ref().map_err(Clone::clone);
    let sources = Sources::of(artefacts);
    let is_build = artefacts.has("circuit.json");
    let has_kernel = artefacts.has("kernel.rs");
    let has_verilog = !sources.modules.is_empty();

    let mut jobs: Vec<(&'static str, PendingCheck)> = Vec::new();
    let mut add = |name, applies: bool, job| jobs.extend(applies.then_some((name, job)));
    add(
        "model.json equals the source",
        artefacts.has("model.json"),
        Box::new(|| {
            Ok(prove::equivalent(
                &source.circuit,
                &load(source, artefacts, "model.json")?.circuit,
            )?
            .into())
        }),
    );
    add(
        "circuit equals the source",
        is_build,
        Box::new(|| Ok(prove::equivalent(&source.circuit, circuit()?)?.into())),
    );
    add(
        "circuit agrees with the source's evaluator",
        is_build,
        Box::new(|| agrees_with_evaluator(circuit()?, &witness)),
    );
    add(
        "task, as built",
        is_build && task::applies(source, task),
        Box::new(|| task::check(source, circuit()?, task, plan)),
    );
    add(
        "kernel.rs, read back",
        has_kernel,
        Box::new(|| kernel_text::prove(artefacts.text("kernel.rs")?, circuit()?, plan.boundary)),
    );
    add(
        "kernel.rs, compiled and run",
        has_kernel,
        Box::new(|| kernel_run::run(artefacts.text("kernel.rs")?, &witness, plan.boundary)),
    );
    add(
        "Verilog, read back",
        has_verilog,
        Box::new(|| {
            task.check_same_inputs(&source.task)?;
            sources.prove(circuit()?, false)
        }),
    );
    add(
        "Verilog, after Yosys",
        *synthesised,
        Box::new(|| sources.prove(circuit()?, true)),
    );
    add(
        "Verilog, simulated",
        has_verilog,
        Box::new(|| simulate(artefacts, &sources, circuit()?, &witness)),
    );

    let done = AtomicUsize::new(0);
    let checks = jobs.par_iter().with_max_len(1).map(|(name, job)| {
        progress(Update {
            stage: "verify",
            done: done.fetch_add(1, Ordering::Relaxed),
            total: jobs.len(),
            detail: name,
        });
        Check {
            name,
            outcome: job().unwrap_or_else(|error| Outcome::Failed(error.to_string())),
        }
    });
    Ok(checks.collect())
}

fn load(source: &Design, artefacts: &Artefacts, name: &str) -> Result<Design> {
    let design = native::parse(artefacts.text(name)?).at(name)?;
    design.task.check_same_inputs(&source.task).at(name)?;
    Ok(design)
}

/// The circuit that the other artefacts were made from.
fn compiled_circuit(source: &Design, artefacts: &Artefacts) -> Result<Circuit> {
    let Manifest { ports, task, .. } = &artefacts.manifest;
    if !artefacts.has("circuit.json") {
        let counts = |ports: &Ports| (ports.inputs(), ports.outputs());
        ensure!(
            counts(source.circuit.ports()) == counts(ports),
            "the source's ports are not the folder's"
        );
        return Ok(source.circuit.clone());
    }
    let design = load(source, artefacts, "circuit.json")?;
    let is_same = design.circuit.ports() == ports && design.task == *task;
    ensure!(
        is_same,
        "circuit.json has other ports or another task than the folder was built for"
    );
    Ok(design.circuit)
}

fn simulate(
    artefacts: &Artefacts,
    sources: &Sources,
    circuit: &Circuit,
    witness: &Witness,
) -> Result<Outcome> {
    let Manifest {
        ports, task, plan, ..
    } = &artefacts.manifest;
    let cells = plan.size.map_or(1, |size| size.cells());
    let is_grid = plan.architecture == Architecture::Grid;
    if is_grid && cells > MOST_SIMULATED_CELLS {
        return Ok(Outcome::Skipped(format!(
            "a grid is simulated up to {MOST_SIMULATED_CELLS} cells"
        )));
    }
    let scans = is_grid && (plan.load_rules || !plan.is_tested_directly());
    let clocks = if scans {
        cells
    } else {
        (8 * plan.ticks).saturating_mul(task.ticks.unwrap_or(1))
    };
    let work = cells
        .saturating_mul(clocks)
        .saturating_mul(circuit.gate_count() + 3 * ports.outputs());
    let is_long = work > 200_000_000 || (plan.board && cells * ports.outputs() > 1000);

    let Some(stored) = sources.testbench else {
        bail!("the testbench is missing")
    };
    let outcome = sources.simulate(stored, is_long)?;
    if !artefacts.are_of_this_release {
        return Ok(outcome);
    }
    // The stored vectors may have come from another source.
    let (name, fresh) = verilog::testbench(ports, task, plan, &witness.vectors(task, plan)?);
    if fresh.as_bytes() == stored.text {
        return Ok(outcome);
    }
    sources.simulate(
        Source {
            name: &name,
            text: fresh.as_bytes(),
        },
        is_long,
    )
}
