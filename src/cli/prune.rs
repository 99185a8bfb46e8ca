use super::learning::seconds;
use super::training_reply::reply_of_training;
use super::{Request, Work, work};
use gatefold::Result;
use gatefold::flow::ModelFile;
use gatefold::train::Options;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Remove gates and channels while a circuit still does a recipe's task
#[derive(clap::Args)]
#[command(
    after_help = "Example: gatefold prune big.blif --task lizard --target cat.png -o small.json"
)]
pub struct PruneArgs {
    /// What to prune
    source: String,
    /// The recipe whose task must still succeed
    #[arg(long, value_name = "RECIPE")]
    task: String,
    /// The picture, in place of the recipe's
    #[arg(long, value_name = "IMAGE")]
    target: Option<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The seed of the search
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Stop after this long, save the best model so far, and exit with 1
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Refuse to start afresh beside the checkpoint of another job
    #[arg(long)]
    resume: bool,
}

impl PruneArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let began = Instant::now();
        request.accept(&["target", "seed", "time_limit", "resume"]);
        let source = request.source(&self.source)?;
        let recipe = request.recipe_with_target(&self.task, self.target)?;
        let file = ModelFile::claim(request.outputs(), &self.output)?;
        let options = Options {
            seed: self.seed,
            time_limit: self.time_limit,
            resume: self.resume,
            ..Options::default()
        };
        work(move |progress| {
            let learned = file.prune(&source, &recipe, options, progress)?;
            reply_of_training(&learned, began)
        })
    }
}
