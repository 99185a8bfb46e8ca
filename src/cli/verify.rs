use super::Outcome;
use gatefold::progress::Progress;
use gatefold::prove::{self, Verdict};
use gatefold::{Error, Result, formats, report, verify};
use std::path::Path;

/// Prove two circuits equal, or check every artefact in a folder against its source
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold verify out/model.json out")]
pub struct Args {
    /// What is trusted
    source: String,
    /// Another source, or a folder that build, emit or synth wrote
    #[arg(value_name = "SOURCE|DIR")]
    other: String,
    /// The solver's budget for two sources
    #[arg(long, default_value_t = prove::CONFLICTS as u32, value_name = "N")]
    conflicts: u32,
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let source = formats::load(&self.source)?;
        if Path::new(&self.other).is_dir() {
            let checks = verify::folder(&source, Path::new(&self.other), progress)?;
            let holds = verify::all_hold(&checks);
            return Ok(Outcome::new(
                report::checks_text(&checks),
                serde_json::json!({ "passed": holds, "checks": checks }),
            )
            .succeeding_if(holds));
        }
        let other = formats::load(&self.other)?;
        source.task.check_same_inputs(&other.task).map_err(Error::into_miss)?;
        let verdict = prove::equivalent_within(&source.circuit, &other.circuit, self.conflicts as usize)
            .map_err(|cause| Error::new(format!("{} and {} cannot be compared: {cause}", self.source, self.other)))?;
        Ok(Outcome::new(&verdict, &verdict).succeeding_if(verdict == Verdict::Proved))
    }
}
