//! The stages that building and synthesis share: optimise, gather the artefacts, verify and write.

use super::options::Build;
use crate::cancel;
use crate::circuit::{Automaton, Circuit};
use crate::emit::verilog::{self, Hardware, Plan};
use crate::error::Result;
use crate::formats::{files, native};
use crate::grid::Size;
use crate::model::Design;
use crate::opt::{Pass, optimise};
use crate::output::names::{
    CIRCUIT_NAME, DIAGRAM_NAME, FILM_NAME, HEADER_NAME, KERNEL_NAME, MODEL_NAME, REPORT_NAME,
    TARGET_NAME,
};
use crate::output::{Folder, Ledger};
use crate::progress::Progress;
use crate::report::{Stage, Summary, TrainingSummary};
use crate::task::Task;
use crate::verify::{self, Artefacts, Manifest, Witness};
use std::path::Path;
use std::time::Instant;

/// What a build writes and synthesis does not.
const SOFTWARE: [&str; 5] = [
    KERNEL_NAME,
    HEADER_NAME,
    DIAGRAM_NAME,
    TARGET_NAME,
    FILM_NAME,
];

/// The hardware of a row automaton that nothing gives a size.
const SMALL_ROW: Size = Size {
    width: 64,
    height: 1,
};
/// The hardware of a plane automaton that nothing gives a size.
const SMALL_GRID: Size = Size {
    width: 16,
    height: 16,
};

/// The same for a rule of so many gates that simulating more cells would be most of the build.
const SMALLEST_GRID: Size = Size {
    width: 8,
    height: 8,
};
const SMALLEST_ROW: Size = Size {
    width: 32,
    height: 1,
};
const MOST_GATES_IN_SMALL_GRID: usize = 200;

/// A folder being filled.
pub struct BuildJob<'a> {
    source: &'a Design,
    folder: Folder,
    stage_began: Instant,
    pub options: &'a Build,
    /// The source's circuit, optimised.
    pub circuit: Circuit,
    pub task: Task,
    pub summary: Summary,
    pub progress: Progress<'a>,
}

impl<'a> BuildJob<'a> {
    /// Optimises the source.
    pub fn start(
        source: &'a Design,
        options: &'a Build,
        folder: Folder,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let stage_began = Instant::now();
        let visible = options.visible.as_deref();
        let optimised = optimise(&source.circuit, visible, options.effort, progress)?;
        cancel::check()?;

        let task = options.task_of(&source.task);
        let mut summary = summary_of_training(source, options.training_seconds);
        summary.set_gates(&source.circuit, &optimised.circuit);
        summary.boundary = source.circuit.ports().on_grid().map(|_| task.boundary);
        let savings = Pass::savings_text(&optimised.savings);
        let result = format!(
            "{} to {} gates ({savings})",
            summary.gates_before, summary.gates
        );
        let mut job = Self {
            source,
            folder,
            stage_began,
            options,
            circuit: optimised.circuit,
            task,
            summary,
            progress,
        };
        job.end_stage("optimise", result);
        Ok(job)
    }

    /// Records what came of a stage, and starts the clock of the next.
    pub fn end_stage(&mut self, name: &'static str, result: String) {
        self.summary.stages.push(Stage {
            name,
            seconds: self.stage_began.elapsed().as_secs_f64(),
            result,
        });
        self.stage_began = Instant::now();
    }

    /// The options' plan, with a size for any automaton.
    pub fn sized_plan(&self) -> Plan {
        let mut plan = self.options.plan.clone();
        let chosen = plan.size.or(self.task.size);
        let automaton = self.circuit.ports().automaton().ok();
        let has_many_gates = self.circuit.gate_count() > MOST_GATES_IN_SMALL_GRID;
        let default_of = |automaton: &Automaton| {
            let is_costly = automaton.is_wide_or_numbered() && has_many_gates;
            match (automaton.space.is_one_row(), is_costly) {
                (true, false) => SMALL_ROW,
                (true, true) => SMALLEST_ROW,
                (false, false) => SMALL_GRID,
                (false, true) => SMALLEST_GRID,
            }
        };
        plan.size = automaton.map(|automaton| chosen.unwrap_or(default_of(automaton)));
        plan
    }

    /// The circuit's Verilog.
    pub fn hardware(&self, plan: &Plan) -> Result<Hardware> {
        verilog::hardware(&self.circuit, &self.task, plan, self.options.target(plan))
    }

    /// The model, the circuit and the Verilog.
    pub fn artefacts(&mut self, plan: &Plan, hardware: &Hardware) -> Result<Artefacts> {
        cancel::check()?;
        let mut artefacts = Artefacts::new(self.circuit.ports(), &self.task, plan);
        if self.options.training_seconds.is_some() {
            artefacts.add(MODEL_NAME, native::write(self.source)?);
        } else if let Some(model) = self.folder.unedited(MODEL_NAME)
            && self.is_source(&model)
        {
            artefacts.add(MODEL_NAME, model);
        }
        let compiled = Design::of_circuit(self.circuit.clone(), self.task.clone())?;
        artefacts.add(CIRCUIT_NAME, native::write(&compiled)?);
        add_verilog(&mut artefacts, "hdl/", self.source, hardware)?;
        self.summary.size = plan.size;
        Ok(artefacts)
    }

    fn is_source(&self, model: &[u8]) -> bool {
        let Ok(design) = native::parse(&String::from_utf8_lossy(model)) else {
            return false;
        };
        design.model == self.source.model
            && design.task.check_same_inputs(&self.source.task).is_ok()
    }

    /// Adds the kernel and the diagram that are in the folder, if they are of the same circuit.
    pub fn keep_software(&self, artefacts: &mut Artefacts) {
        if self.folder.unedited(CIRCUIT_NAME).as_ref() != artefacts.files.get(CIRCUIT_NAME) {
            return;
        }
        for name in SOFTWARE {
            if let Some(contents) = self.folder.unedited(name) {
                artefacts.add(name, contents);
            }
        }
    }

    /// Verifies the artefacts, adds the report, and writes them all.
    pub fn finish(mut self, mut artefacts: Artefacts) -> Result<Summary> {
        cancel::check()?;
        self.folder.check(&artefacts.files)?;
        self.summary.checks = verify::artefacts(self.source, &artefacts, self.progress)?;
        cancel::check()?;
        self.end_stage("verify", format!("{} checks", self.summary.checks.len()));
        let page = self
            .options
            .page(self.source, &self.circuit, &self.summary)?;
        artefacts.add(REPORT_NAME, page);
        self.summary.left_over = write_artefacts(&artefacts, &self.folder)?;
        Ok(self.summary)
    }
}

/// A summary that starts with the training of `source`, if that has just taken `seconds`.
fn summary_of_training(source: &Design, seconds: Option<f64>) -> Summary {
    let mut summary = Summary::default();
    if let Some(seconds) = seconds
        && let Some(training) = TrainingSummary::of(source)
    {
        summary.stages.push(Stage {
            name: "train",
            seconds,
            result: training.to_string(),
        });
        summary.training = Some(training);
    }
    summary
}

/// Adds the modules, and a testbench with vectors from `source`, with `subfolder` before each name.
pub fn add_verilog(
    artefacts: &mut Artefacts,
    subfolder: &str,
    source: &Design,
    hardware: &Hardware,
) -> Result<()> {
    let Manifest {
        ports, task, plan, ..
    } = &artefacts.manifest;
    let vectors = Witness::new(source, ports)?.vectors(task, plan)?;
    let testbench = verilog::testbench(ports, task, plan, &vectors);
    for (name, text) in hardware.files.iter().chain([&testbench]) {
        artefacts.add(&format!("{subfolder}{name}"), text.as_str());
    }
    Ok(())
}

/// Makes `artefacts` the folder's design. Returns the files of the earlier design that stay.
pub fn write_artefacts(artefacts: &Artefacts, folder: &Folder) -> Result<Vec<String>> {
    // A cancelled stage may have stopped early without failing.
    cancel::check()?;
    let prefix = artefacts.manifest.plan.prefix.as_str();
    // Modules with another prefix are another design's, and a model cannot be made again.
    let is_obsolete = |earlier: &Ledger, name: &str| {
        let is_module = matches!(files::extension(Path::new(name)).as_str(), "v" | "hex");
        name != MODEL_NAME && (!is_module || prefix_of(earlier) == Some(prefix))
    };
    let manifest = artefacts.manifest.to_json()?;
    folder.replace_design(manifest, &artefacts.files, &is_obsolete)
}

fn prefix_of(ledger: &Ledger) -> Option<&str> {
    ledger.design().get("plan")?["prefix"].as_str()
}
