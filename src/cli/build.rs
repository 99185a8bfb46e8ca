use super::hardware::{Compiling, Subject, reply_of_folder};
use super::learning::Learning;
use super::run::pattern_named_by;
use super::training_reply::reply_of_training;
use super::{Request, Work, work};
use gatefold::Result;
use gatefold::flow::{self, BuildChoices, LearnedBuild, ModelFolder};
use gatefold::model::Design;
use gatefold::train::{Recipe, RecipeKind};
use std::path::PathBuf;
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
        request.accept(&["c_abi", "lut"]);
        if Recipe::is_named_by(&self.what) {
            self.plan_training(request)
        } else {
            self.plan_source(request)
        }
    }

    /// Accepts the options that take effect in compiling `subject`, and gathers them.
    fn choices(&self, request: &mut Request, subject: Subject) -> BuildChoices {
        let choices = self
            .compiling
            .for_build(request, subject, self.visible.clone());
        BuildChoices {
            c_abi: self.c_abi,
            lut: self.learning.lut,
            ..choices
        }
    }

    fn plan_source(self, request: &mut Request) -> Result<Work> {
        let mut design = self.load_source(request)?;
        Learning::refuse(request);
        let mut choices = self.choices(request, Subject::of(&design));
        choices.init = choices.init.or_else(|| pattern_named_by(&self.what));
        let options = choices.settle(&mut design, &self.what)?;
        work(move |progress| {
            let summary = flow::build(&design, &options, &self.output, progress)?;
            Ok(reply_of_folder(&summary, &self.output))
        })
    }

    fn load_source(&self, request: &mut Request) -> Result<Design> {
        let is_word = self
            .what
            .chars()
            .all(|letter| letter.is_alphabetic() || letter == '-');
        match request.source(&self.what) {
            Err(error) if is_word => {
                Err(error.with_help("nor is it a preset; `gatefold recipe` lists those"))
            }
            result => result,
        }
    }

    fn plan_training(self, request: &mut Request) -> Result<Work> {
        let began = Instant::now();
        let Compiling { boundary, seed, .. } = self.compiling;
        let graph = self.compiling.graph.as_ref();
        let mut recipe = self.learning.recipe(request, &self.what, boundary, graph)?;
        self.learning.keep_lut_from_gates(&mut recipe);
        Learning::fix_ticks(&mut recipe, self.compiling.ticks);
        let options = self.learning.options(request, seed)?;
        let mut choices = self.choices(request, Subject::of_recipe(&recipe));
        choices.size = Learning::fix_room(&mut recipe, choices.size).or(choices.size);
        // The model has it, with any last nodes that only the data shows.
        choices.graph = None;
        if matches!(recipe.kind, RecipeKind::Compute(_)) {
            choices.ticks = None;
        }
        let folder = ModelFolder::claim(choices, &self.output)?;
        work(move |progress| {
            let outcome = folder.train_and_build(&self.what, &recipe, options, progress)?;
            match outcome {
                LearnedBuild::Built(summary) => Ok(reply_of_folder(&summary, &self.output)),
                LearnedBuild::Missed(learned) => reply_of_training(&learned, began),
            }
        })
    }
}
