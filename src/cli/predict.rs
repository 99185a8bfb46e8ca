use super::Outcome;
use gatefold::progress::Progress;
use gatefold::sim::Settings;
use gatefold::{Result, flow, formats};
use std::path::PathBuf;

/// Compute a feed-forward circuit's scores or output bits
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold predict model.json --inputs new.csv -o classes.csv")]
pub struct Args {
    /// The classifier or netlist
    source: String,
    /// Rows of bits, or raw rows if the model has an encoder: .npy, .npz, .csv or IDX
    #[arg(long, value_name = "FILE")]
    inputs: PathBuf,
    /// The file to write: .npy, or .csv with the class added
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, _: Progress) -> Result<Outcome> {
        let rows = flow::predict(&formats::load(&self.source)?, &self.inputs, &self.output, Settings::default())?;
        Ok(Outcome::new(format!("wrote {rows} rows to {}", self.output.display()), serde_json::json!({ "rows": rows })))
    }
}
