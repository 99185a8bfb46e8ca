//! From a design to a verified folder of artefacts.

mod choices;
pub(super) mod job;
pub(super) mod options;

pub use choices::BuildChoices;
pub use options::Build;

use crate::emit::diagram::View;
use crate::emit::rust::Kernel;
use crate::error::Result;
use crate::flow::growth;
use crate::model::Design;
use crate::output::names::{DIAGRAM_NAME, FILM_NAME, HEADER_NAME, KERNEL_NAME, TARGET_NAME};
use crate::progress::{Progress, Update};
use crate::report::Summary;
use job::BuildJob;
use std::path::Path;

/// Optimises `source`, writes every artefact into `folder`, and checks them all.
pub fn build(
    source: &Design,
    options: &Build,
    folder: &Path,
    progress: Progress,
) -> Result<Summary> {
    options.check_c_abi(&source.circuit)?;
    let with_model = options.training_seconds.is_some();
    let folder = Build::claim(&options.outputs, folder, with_model, options.c_abi)?;
    let mut job = BuildJob::start(source, options, folder, progress)?;
    let plan = job.sized_plan();

    progress(Update {
        stage: "emit",
        done: 0,
        total: 1,
        detail: "mapping",
    });
    let (kernel, hardware) = rayon::join(
        || Kernel::new(&job.circuit, options.effort).for_task(&job.task),
        || job.hardware(&plan),
    );
    let mut artefacts = job.artefacts(&plan, &hardware?)?;
    artefacts.add(KERNEL_NAME, kernel.source(plan.boundary, options.c_abi));
    if options.c_abi {
        artefacts.add(HEADER_NAME, kernel.c_header());
    }
    let diagram = View::fitting(&job.circuit).dot(&job.circuit)?;
    artefacts.add(DIAGRAM_NAME, diagram);
    if let Some(target) = growth::target_png(source)? {
        artefacts.add(TARGET_NAME, target);
        artefacts.add(FILM_NAME, growth::healing_film(source)?);
    }

    let operations = kernel.ternary.operations();
    let top = plan.top(job.circuit.ports());
    let mut result = format!("kernel of {operations} AVX-512 operations; Verilog {top}");
    if let Some(graph) = &job.task.graph {
        result += &format!(" of {} nodes", graph.nodes());
    } else if let Some(size) = plan.size {
        result += &format!(" of {size} cells; {} boundary", plan.boundary);
    }
    job.summary.kernel_ops = Some(operations);
    job.end_stage("emit", result);
    job.finish(artefacts)
}
