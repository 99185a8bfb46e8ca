use super::Outcome;
use gatefold::opt::Effort;
use gatefold::progress::Progress;
use gatefold::report::Stats;
use gatefold::{Result, formats};

/// Show a circuit's size, and what optimising and mapping make of it
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold stats B3/S23")]
pub struct Args {
    /// What to measure
    source: String,
    /// How hard to optimise and map
    #[arg(long, default_value = "default")]
    effort: Effort,
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let stats = Stats::of(&formats::load(&self.source)?, self.effort, progress)?;
        Ok(Outcome::new(&stats, &stats))
    }
}
