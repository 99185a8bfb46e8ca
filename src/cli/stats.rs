use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::opt::Effort;
use gatefold::report::Stats;

/// Show a circuit's size, and what optimising and mapping make of it
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold stats B3/S23")]
pub struct StatsArgs {
    /// What to measure
    source: String,
    /// How hard to optimise and map
    #[arg(long, default_value = "default")]
    effort: Effort,
}

impl StatsArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let design = request.source(&self.source)?;
        request.accept(&["effort"]);
        work(move |progress| {
            let stats = Stats::of(&design, self.effort, progress)?;
            Ok(Reply::new(&stats, &stats))
        })
    }
}
