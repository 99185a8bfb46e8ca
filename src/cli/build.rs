use super::hardware::{Compiling, Subject};
use super::train::{Learning, outcome_of_training};
use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::flow::{self, Build, MODEL_NAME};
use gatefold::model::Design;
use gatefold::progress::Progress;
use gatefold::train::{Checkpoint, Recipe};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Train if needed, optimise, emit a kernel, Verilog and a report, and verify them
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold build life --rule B36/S23 -o out")]
pub struct BuildArgs {
    /// What to learn, or what to compile
    #[arg(value_name = "RECIPE|SOURCE")]
    what: String,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Drop the channels that can never affect these
    #[arg(long, value_delimiter = ',', value_name = "0,1,2")]
    visible: Option<Vec<usize>>,
    /// Give the kernel a C interface and header
    #[arg(long)]
    c_abi: bool,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    compiling: Compiling,
}

impl BuildArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        request.accept(&["c_abi"]);
        if Recipe::is_named_by(&self.what) {
            self.plan_training(request)
        } else {
            self.plan_source(request)
        }
    }

    fn plan_source(self, request: &mut Request) -> Result<Work> {
        let mut design = request.source(&self.what).map_err(|error| {
            let is_word = self.what.chars().all(|c| c.is_alphabetic() || c == '-');
            if is_word {
                error.with_help("nor is it a preset; `gatefold recipe` lists those")
            } else {
                error
            }
        })?;
        Learning::refuse(request);
        self.compiling
            .accept_for_build(request, Subject::of(&design), self.visible.is_some());
        let options = self
            .compiling
            .apply(&mut design, &self.what, self.visible, true)?;
        let options = Build {
            c_abi: self.c_abi,
            outputs: request.outputs().clone(),
            ..options
        };
        work(move |progress| build(&design, &options, &self.output, progress))
    }

    fn plan_training(self, request: &mut Request) -> Result<Work> {
        let began = Instant::now();
        let mut training = self.learning.plan(
            request,
            &self.what,
            self.compiling.boundary,
            self.compiling.seed,
        )?;
        self.compiling.accept_for_build(
            request,
            Subject::of_recipe(&training.recipe),
            self.visible.is_some(),
        );
        let outputs = request.outputs().clone();
        let folder = Build::claim(&outputs, &self.output, true, self.c_abi)?;
        let checkpoint = Checkpoint::beside(&self.output.join(MODEL_NAME), &outputs);
        training.options.checkpoint = Some(checkpoint.clone());
        work(move |progress| {
            let mut design = training.run(progress)?;
            let outcome = if design.record().is_some_and(|record| record.succeeded) {
                let training_seconds = Some(began.elapsed().as_secs_f64());
                let options = self
                    .compiling
                    .apply(&mut design, &self.what, self.visible, true)?;
                build(
                    &design,
                    &Build {
                        c_abi: self.c_abi,
                        training_seconds,
                        outputs,
                        ..options
                    },
                    &self.output,
                    progress,
                )?
            } else {
                outcome_of_training(
                    &design,
                    &flow::save_missed_model(&design, &folder, outputs.is_forced())?,
                    began,
                )?
            };
            checkpoint.discard()?;
            Ok(outcome)
        })
    }
}

fn build(design: &Design, options: &Build, folder: &Path, progress: Progress) -> Result<Reply> {
    let summary = flow::build(design, options, folder, progress)?;
    Ok(
        Reply::new(format!("{summary}wrote {}", folder.display()), &summary)
            .succeeding_if(summary.succeeded()),
    )
}
