//! Emitted text against the model: read back and proved, compiled and run, simulated.

mod computation;
mod equivalence;
mod kernel_run;
mod kernel_text;
mod manifest;
mod outcome;
mod plain_run;
mod plain_text;
mod raw_rows;
mod rounds;
mod single_file;
mod task;
mod vectors;
mod verilog_files;
mod verilog_run;
mod verilog_text;
mod witness;

pub use manifest::{Artefacts, Manifest};
pub use outcome::{Check, Outcome, all_hold};
pub use single_file::{file, is_emitted_code};
pub use witness::Witness;

use crate::cancel;
use crate::circuit::Circuit;
use crate::error::{Locate, Result, ensure};
use crate::formats::native;
use crate::model::Design;
use crate::output::names::{CIRCUIT_NAME, KERNEL_NAME, MODEL_NAME};
use crate::progress::{Progress, Update};
use crate::prove;
use equivalence::{agrees_with_evaluator, same_logic};
use rayon::prelude::*;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use verilog_files::DesignSources;
use verilog_text::ReadBack;

/// Checks that every file which `build`, `emit` or `synth` wrote into `folder` is unchanged, and
/// agrees with `source`. A folder with no design but emitted C has that checked.
pub fn folder(source: &Design, folder: &Path, progress: Progress) -> Result<Vec<Check>> {
    if let Some(files) = single_file::only_content_of(folder)? {
        let checks: Result<Vec<_>> = files.iter().map(|path| file(source, path)).collect();
        return Ok(checks?.concat());
    }
    let (read, changes) = Artefacts::read(folder)?;
    let outcome = if changes.is_empty() {
        let count = read.files.len();
        Outcome::Passed(format!("all {count} are as gatefold wrote them"))
    } else {
        Outcome::Failed(changes.join("; "))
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
    let checker = Checker {
        source,
        artefacts,
        witness: Witness::new(source, &artefacts.manifest.ports)?,
        circuit: compiled_circuit(source, artefacts),
        verilog: DesignSources::of(artefacts),
    };
    let mut kinds = CheckKind::ALL.to_vec();
    kinds.retain(|&kind| checker.applies(kind));

    let started = AtomicUsize::new(0);
    let check = |&kind: &CheckKind| {
        cancel::check()?;
        let name = kind.name();
        progress(Update {
            stage: "verify",
            done: started.fetch_add(1, Ordering::Relaxed),
            total: kinds.len(),
            detail: name,
        });
        let result = checker.run(kind);
        // A check that was cut short says nothing about the artefacts, however it ended.
        cancel::check()?;
        let outcome = result.unwrap_or_else(|error| Outcome::Failed(error.to_string()));
        Ok(Check { name, outcome })
    };
    kinds.par_iter().with_max_len(1).map(check).collect()
}

#[derive(Clone, Copy)]
enum CheckKind {
    Model,
    Circuit,
    Evaluator,
    Task,
    KernelText,
    KernelRun,
    VerilogText,
    VerilogMapped,
    VerilogRun,
}

impl CheckKind {
    /// In the order in which they are shown.
    const ALL: [Self; 9] = [
        Self::Model,
        Self::Circuit,
        Self::Evaluator,
        Self::Task,
        Self::KernelText,
        Self::KernelRun,
        Self::VerilogText,
        Self::VerilogMapped,
        Self::VerilogRun,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Model => "model.json equals the source",
            Self::Circuit => "circuit equals the source",
            Self::Evaluator => "circuit agrees with the source's evaluator",
            Self::Task => "task, as built",
            Self::KernelText => "kernel.rs, read back",
            Self::KernelRun => "kernel.rs, compiled and run",
            Self::VerilogText => "Verilog, read back",
            Self::VerilogMapped => "Verilog, after Yosys",
            Self::VerilogRun => "Verilog, simulated",
        }
    }
}

/// What the checks of one design share.
struct Checker<'a> {
    source: &'a Design,
    artefacts: &'a Artefacts,
    witness: Witness<'a>,
    /// Later checks compare with the folder's circuit, which an earlier one ties to the source. If
    /// it cannot be read, each check that needs it fails.
    circuit: Result<Circuit>,
    verilog: DesignSources<'a>,
}

impl Checker<'_> {
    fn applies(&self, kind: CheckKind) -> bool {
        let artefacts = self.artefacts;
        let is_build = artefacts.has(CIRCUIT_NAME);
        match kind {
            CheckKind::Model => artefacts.has(MODEL_NAME),
            CheckKind::Circuit | CheckKind::Evaluator => is_build,
            CheckKind::Task => is_build && task::applies(self.source, &artefacts.manifest.task),
            CheckKind::KernelText | CheckKind::KernelRun => artefacts.has(KERNEL_NAME),
            CheckKind::VerilogText | CheckKind::VerilogRun => !self.verilog.modules.is_empty(),
            CheckKind::VerilogMapped => artefacts.manifest.synthesised,
        }
    }

    /// An error means that the check failed.
    fn run(&self, kind: CheckKind) -> Result<Outcome> {
        let Self {
            source,
            artefacts,
            witness,
            verilog,
            ..
        } = self;
        let Manifest { task, plan, .. } = &artefacts.manifest;
        let circuit = || self.circuit.as_ref().map_err(Clone::clone);
        let kernel = || artefacts.text(KERNEL_NAME);
        match kind {
            CheckKind::Model => {
                let model = load(source, artefacts, MODEL_NAME)?;
                Ok(prove::equivalent(&source.circuit, &model.circuit)?.into())
            }
            CheckKind::Circuit => Ok(prove::equivalent(&source.circuit, circuit()?)?.into()),
            CheckKind::Evaluator => agrees_with_evaluator(circuit()?, witness),
            CheckKind::Task => task::check(source, circuit()?, task, plan),
            CheckKind::KernelText => kernel_text::prove(kernel()?, circuit()?, task, plan.boundary),
            CheckKind::KernelRun => kernel_run::run(kernel()?, witness, task, plan.boundary),
            CheckKind::VerilogText => {
                task.check_same_inputs(&source.task)?;
                verilog_text::prove(verilog, circuit()?, ReadBack::AsWritten)
            }
            CheckKind::VerilogMapped => {
                verilog_text::prove(verilog, circuit()?, ReadBack::AfterYosys)
            }
            CheckKind::VerilogRun => verilog_run::run(artefacts, verilog, circuit()?, witness),
        }
    }
}

fn load(source: &Design, artefacts: &Artefacts, name: &str) -> Result<Design> {
    let design = native::parse(artefacts.text(name)?).at(name)?;
    design.task.check_same_inputs(&source.task).at(name)?;
    Ok(design)
}

/// The circuit that the other artefacts were made from.
fn compiled_circuit(source: &Design, artefacts: &Artefacts) -> Result<Circuit> {
    let Manifest { ports, task, .. } = &artefacts.manifest;
    if !artefacts.has(CIRCUIT_NAME) {
        let own = source.circuit.ports();
        ensure!(
            own.inputs() == ports.inputs() && own.outputs() == ports.outputs(),
            "the source's ports are not the folder's"
        );
        return Ok(source.circuit.clone());
    }
    let design = load(source, artefacts, CIRCUIT_NAME)?;
    ensure!(
        design.circuit.ports() == ports && design.task == *task,
        "{CIRCUIT_NAME} has other ports or another task than the folder was built for"
    );
    Ok(design.circuit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::emit::verilog::Plan;
    use crate::{Cancel, ErrorKind, formats};

    #[test]
    fn a_cancelled_check_neither_fails_nor_is_skipped() {
        let life = formats::load("B3/S23").unwrap();
        let mut broken = Artefacts::new(life.circuit.ports(), &life.task, &Plan::default());
        broken.add(MODEL_NAME, "no model");
        assert!(!all_hold(&artefacts(&life, &broken, &|_| {}).unwrap()));

        let cancel = Cancel::new();
        let checks = cancel.run(|| artefacts(&life, &broken, &|_| cancel.request()));
        assert_eq!(checks.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
