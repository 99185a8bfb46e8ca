use super::Outcome;
use super::hardware::Compiling;
use super::train::Learning;
use gatefold::flow::{self, Build};
use gatefold::progress::Progress;
use gatefold::train::Recipe;
use gatefold::{Error, Result, formats};
use std::path::PathBuf;
use std::time::Instant;

/// Train if needed, optimise, emit a kernel, Verilog and a report, and verify them
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold build life --rule B36/S23 -o out")]
pub struct Args {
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

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let (began, is_recipe, model) =
            (Instant::now(), Recipe::is_named_by(&self.what), self.output.join("model.json"));
        let mut design = match is_recipe {
            true => self.learning.train(&self.what, self.compiling.boundary, self.compiling.seed, &model, progress)?,
            false if self.learning == Learning::default() => formats::load(&self.what).map_err(|error| {
                let is_word = self.what.chars().all(|c| c.is_alphabetic() || c == '-');
                if is_word { error.with_help("nor is it a preset; `gatefold recipe` lists those") } else { error }
            })?,
            false => {
                return Err(Error::new(format!("{} is no recipe, so the training options do not apply", self.what))
                    .with_help("`gatefold recipe` lists the presets"));
            }
        };
        if is_recipe {
            // Saved at once, so that no later fault can lose the training.
            let outcome = super::train::save(&design, &model, began)?;
            if !outcome.succeeded {
                return Ok(outcome);
            }
        }
        let training_seconds = is_recipe.then(|| began.elapsed().as_secs_f64());
        let options = Build {
            c_abi: self.c_abi,
            training_seconds,
            ..self.compiling.apply(&mut design, &self.what, self.visible)?
        };
        let summary = flow::build(&design, &options, &self.output, progress)?;
        Ok(Outcome::new(format!("{summary}wrote {}", self.output.display()), &summary)
            .succeeding_if(summary.succeeded()))
    }
}
