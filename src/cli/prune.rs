use super::Outcome;
use gatefold::progress::Progress;
use gatefold::train::{self, Options, Recipe};
use gatefold::{Result, formats};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Remove gates and channels while a circuit still does a recipe's task
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold prune big.blif --task lizard --target cat.png -o small.json")]
pub struct Args {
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
    #[arg(long, value_name = "SECONDS", value_parser = super::train::seconds)]
    time_limit: Option<Duration>,
    /// Go on from where the same command was stopped
    #[arg(long)]
    resume: bool,
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let (began, mut recipe) = (Instant::now(), Recipe::load(&self.task)?);
        formats::check_savable(&self.output)?;
        recipe.task.swap(None, self.target, None);
        let checkpoint = Some(Options::checkpoint_beside(&self.output));
        let options = Options {
            seed: self.seed,
            time_limit: self.time_limit,
            checkpoint,
            resume: self.resume,
            ..Options::default()
        };
        super::train::save(
            &train::prune(&formats::load(&self.source)?, &recipe, &options, progress)?,
            &self.output,
            began,
        )
    }
}
