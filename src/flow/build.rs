//! From a design to a verified folder of artefacts.

use crate::circuit::{Circuit, Ports, Space};
use crate::emit::diagram::View;
use crate::emit::rust::Kernel;
use crate::emit::verilog::{self, Hardware, Plan};
use crate::error::{Result, ensure};
use crate::formats::native;
use crate::grid::Size;
use crate::map::{Goal, Target};
use crate::model::Design;
use crate::opt::{Effort, Pass, optimise};
use crate::progress::{Progress, Update};
use crate::report::{self, Stage, Summary, Training};
use crate::task::Task;
use crate::verify::{self, Manifest, Witness};
use std::path::Path;
use std::time::Instant;

/// How to compile a design.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// What the report calls it.
    pub title: String,
    /// How hard to optimise.
    pub effort: Effort,
    /// What the Verilog's mapping makes small first.
    pub goal: Goal,
    /// The channels that matter, if others may be dropped.
    pub visible: Option<Vec<usize>>,
    /// The hardware. [`build`] gives an automaton without a size the task's, or a small one.
    pub plan: Plan,
    /// Whether the kernel gets a C interface and header.
    pub c_abi: bool,
    /// How long training took, if it has just been done.
    pub training_seconds: Option<f64>,
}

impl Build {
    pub(super) fn target(&self, plan: &Plan) -> Target {
        Target { width: plan.lut, goal: self.goal, effort: self.effort }
    }
}

/// A folder being filled.
pub(super) struct Job<'a> {
    pub source: &'a Design,
    pub options: &'a Build,
    pub folder: &'a Path,
    pub circuit: Circuit,
    pub task: Task,
    pub summary: Summary,
    pub progress: Progress<'a>,
    stage_began: Instant,
}

impl<'a> Job<'a> {
    /// Optimises the source.
    pub fn start(source: &'a Design, options: &'a Build, folder: &'a Path, progress: Progress<'a>) -> Result<Self> {
        let stage_began = Instant::now();
        let optimised = optimise(&source.circuit, options.visible.as_deref(), options.effort, progress)?;
        let task = Task { boundary: options.plan.boundary, ..source.task.keeping(options.visible.as_deref()) };
        let mut summary =
            Summary { training: options.training_seconds.and(Training::of(source)), ..Summary::default() };
        if let Some((training, seconds)) = summary.training.as_ref().zip(options.training_seconds) {
            summary.stages.push(Stage { name: "train", seconds, result: training.to_string() });
        }
        summary.set_gates(&source.circuit, &optimised.circuit);
        summary.boundary = source.circuit.ports().automaton().ok().map(|_| task.boundary);
        let result =
            format!("{} to {} gates ({})", summary.gates_before, summary.gates, Pass::savings_text(&optimised.savings));
        let mut job =
            Self { source, options, folder, circuit: optimised.circuit, task, summary, progress, stage_began };
        job.end_stage("optimise", result);
        Ok(job)
    }

    pub fn end_stage(&mut self, name: &'static str, result: String) {
        let seconds = std::mem::replace(&mut self.stage_began, Instant::now()).elapsed().as_secs_f64();
        self.summary.stages.push(Stage { name, seconds, result });
    }

    /// The options' plan, with a size for any automaton.
    pub fn sized_plan(&self) -> Plan {
        let small = |space: Space| {
            if space == Space::Row { Size { width: 64, height: 1 } } else { Size { width: 16, height: 16 } }
        };
        let automaton = self.circuit.ports().automaton().ok();
        Plan {
            size: automaton
                .map(|automaton| self.options.plan.size.or(self.task.size).unwrap_or(small(automaton.space))),
            ..self.options.plan.clone()
        }
    }

    /// Lists the model, the circuit and the Verilog.
    pub fn write(&mut self, plan: &Plan, hardware: &Hardware) -> Result<Manifest> {
        let mut manifest = Manifest::new(self.circuit.ports(), &self.task, plan);
        if self.options.training_seconds.is_some() {
            manifest.add("model.json", native::write(self.source)?);
        }
        manifest.add("circuit.json", native::write(&Design::of_circuit(self.circuit.clone(), self.task.clone())?)?);
        write_verilog(&mut manifest, "hdl/", self.source, (self.circuit.ports(), &self.task, plan), hardware)?;
        self.summary.size = plan.size;
        Ok(manifest)
    }

    /// Writes the folder, verifies it, and adds the report.
    pub fn finish(mut self, mut manifest: Manifest) -> Result<Summary> {
        manifest.save(self.folder)?;
        self.summary.checks = verify::folder(self.source, self.folder, self.progress)?;
        self.end_stage("verify", format!("{} checks", self.summary.checks.len()));
        manifest.add(
            "report.html",
            report::page(&self.options.title, self.source, &self.circuit, &self.task, &self.summary)?,
        );
        manifest.save(self.folder)?;
        Ok(self.summary)
    }
}

fn write_verilog(
    manifest: &mut Manifest,
    inner: &str,
    source: &Design,
    (ports, task, plan): (&Ports, &Task, &Plan),
    hardware: &Hardware,
) -> Result<()> {
    let testbench = verilog::testbench(ports, task, plan, &Witness::new(source, ports)?.vectors(task, plan)?);
    for (name, text) in hardware.files.iter().chain([&testbench]) {
        manifest.add(&format!("{inner}{name}"), text.as_str());
    }
    Ok(())
}

/// Optimises `source`, writes every artefact into `folder`, and checks them all.
pub fn build(source: &Design, options: &Build, folder: &Path, progress: Progress) -> Result<Summary> {
    let mut job = Job::start(source, options, folder, progress)?;
    let plan = job.sized_plan();
    progress(Update { stage: "emit", done: 0, total: 1, detail: "mapping" });
    let hardware = || verilog::hardware(&job.circuit, &job.task, &plan, options.target(&plan));
    let (kernel, hardware) = rayon::join(|| Kernel::new(&job.circuit, options.effort), hardware);
    let mut manifest = job.write(&plan, &hardware?)?;
    manifest.add("kernel.rs", kernel.source(plan.boundary, options.c_abi));
    if options.c_abi {
        manifest.add("kernel.h", kernel.c_header());
    }
    manifest.add("circuit.dot", View::fitting(&job.circuit).dot(&job.circuit)?);
    job.summary.kernel_ops = Some(kernel.ternary.operations());
    let grid = plan.size.map_or(String::new(), |size| format!(" of {size} cells; {} boundary", plan.boundary));
    job.end_stage(
        "emit",
        format!(
            "kernel of {} AVX-512 operations; Verilog {}{grid}",
            kernel.ternary.operations(),
            plan.top(job.circuit.ports())
        ),
    );
    job.finish(manifest)
}

/// Writes the Verilog of `source` as it is, with a testbench, into `folder`. Returns the files' names.
pub fn emit_verilog(source: &Design, options: &Build, folder: &Path) -> Result<Vec<String>> {
    ensure!(!Manifest::is_of_build(folder), "{}: this folder holds a build", folder.display(); "choose another");
    let (ports, plan) = (source.circuit.ports(), &options.plan);
    let hardware = verilog::hardware(&source.circuit, &source.task, plan, options.target(plan))?;
    let mut manifest = Manifest::new(ports, &source.task, plan);
    write_verilog(&mut manifest, "", source, (ports, &source.task, plan), &hardware)?;
    manifest.save(folder)?;
    Ok(manifest.names())
}
