use super::Outcome;
use gatefold::formats::{self, files};
use gatefold::grid::Boundary;
use gatefold::model::Design;
use gatefold::progress::Progress;
use gatefold::report::{Training, plots};
use gatefold::task::Rule;
use gatefold::train::{self, Kind, Options, Recipe, eca::Method};
use gatefold::{Error, Result};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Learn a model from a rule, a picture, diagrams or a data set
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold train lizard --target cat.png -o cat.json")]
pub struct Args {
    /// A preset or a .toml file
    recipe: String,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also draw the course of training
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// What lies past the edge, in place of the recipe's
    #[arg(long)]
    boundary: Option<Boundary>,
    /// The first seed
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    learning: Learning,
}

/// The options that `train` and `build` share.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Training")]
pub struct Learning {
    /// Learn this rule, such as B36/S23 or W54
    #[arg(long, group = "subject")]
    rule: Option<Rule>,
    /// Learn this picture; its size sets the grid
    #[arg(long, group = "subject", value_name = "IMAGE")]
    target: Option<PathBuf>,
    /// Learn from these observed grids, diagrams or labelled rows
    #[arg(long, group = "subject", value_name = "FILE")]
    data: Option<PathBuf>,
    /// A classifier's label column, by header or number
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// A classifier's labels, if they have a file of their own
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Rows to test a classifier on
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Their labels, if they have a file of their own
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,
    /// How the eca network is trained
    #[arg(long, conflicts_with = "paper")]
    method: Option<Method>,
    /// Gradient steps in an attempt
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Run the published recipe: one attempt, all its steps, no repair or pruning
    #[arg(long)]
    paper: bool,
    /// Start from this model's logits
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    /// Train N seeds, report how many succeed, and keep the smallest circuit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "resume")]
    seeds: Option<u32>,
    /// Stop after this long, save the best model so far, and exit with 1
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Go on from where the same command was stopped
    #[arg(long)]
    resume: bool,
}

pub fn seconds(text: &str) -> Result<Duration> {
    Duration::try_from_secs_f64(text.trim_end_matches('s').parse().map_err(Error::new)?).map_err(Error::new)
}

impl Learning {
    /// Trains the model that will be saved as `output`.
    pub fn train(
        &self,
        recipe: &str,
        boundary: Option<Boundary>,
        seed: u64,
        output: &Path,
        progress: Progress,
    ) -> Result<Design> {
        let mut recipe = Recipe::load(recipe)?;
        recipe.task.swap(self.rule, self.target.clone(), self.data.clone());
        recipe.task.boundary = boundary.unwrap_or(recipe.task.boundary);
        recipe.eca.method = self.method.unwrap_or(recipe.eca.method);
        let classifier = &mut recipe.classifier;
        classifier.label = self.label.clone().or(classifier.label.take());
        classifier.labels = self.labels.clone().or(classifier.labels.take());
        classifier.test = self.test.clone().or(classifier.test.take());
        classifier.test_labels = self.test_labels.clone().or(classifier.test_labels.take());
        let for_classifier = self.label.is_some() || self.labels.is_some() || self.test.is_some();
        if (for_classifier && recipe.kind != Kind::Classifier) || (self.method.is_some() && recipe.kind != Kind::Eca) {
            return Err(Error::new("--label, --labels and --test are for a classifier, and --method is for eca"));
        }
        formats::check_savable(output)?;
        let options = Options {
            seed,
            iterations: self.iterations,
            paper: self.paper,
            from: self.from.as_deref().map(formats::load).transpose()?,
            time_limit: self.time_limit,
            checkpoint: Some(Options::checkpoint_beside(output)),
            resume: self.resume,
        };
        match self.seeds {
            Some(seeds) => train::best_of_seeds(&recipe, &options, seeds.into(), progress),
            None => train::train(&recipe, &options, progress),
        }
    }
}

/// Saves a model that has just been trained or pruned, and tells how that went.
pub fn save(design: &Design, output: &Path, began: Instant) -> Result<Outcome> {
    formats::save(design, output)?;
    let training = Training::of(design).ok_or_else(|| Error::new("the model has no record of its training"))?;
    let (seconds, mut json) = (began.elapsed().as_secs_f64(), json!(training));
    json["seconds"] = seconds.into();
    Ok(Outcome::new(format!("{training}\nwrote {} after {seconds:.1} s", output.display()), json)
        .succeeding_if(training.record.succeeded))
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let began = Instant::now();
        let design = self.learning.train(&self.recipe, self.boundary, self.seed, &self.output, progress)?;
        let mut outcome = save(&design, &self.output, began)?;
        match self.plot.map(|path| (path, plots::training(&design))) {
            Some((path, Some(plot))) => files::write(&path, plot)?,
            Some(_) => outcome.text += "\nno plot was written, as this training took no gradient steps",
            None => {}
        }
        Ok(outcome)
    }
}
