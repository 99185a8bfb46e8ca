use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::flow::{Dataset, RuleChoice, Shard};
use gatefold::grid::Boundary;
use std::path::PathBuf;

/// Write labelled diagrams of non-uniform row automata, however many
#[derive(clap::Args)]
#[command(
    after_help = "Example: gatefold dataset 4 --samples 1000000 --cells 64 --steps 63 --shard 3/16 -o part3"
)]
pub struct DatasetArgs {
    /// Rules such as W30,90, or how many to draw for each sample
    rules: String,
    /// The folder for diagrams.npy, rules.npy and allocation.npy
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Samples over all shards
    #[arg(long, value_name = "N")]
    samples: usize,
    /// Cells in a ring
    #[arg(long, default_value_t = 64, value_name = "N")]
    cells: usize,
    /// Ticks after the start
    #[arg(long, default_value_t = 63, value_name = "N")]
    steps: usize,
    /// Keep only the last row of each diagram
    #[arg(long)]
    last_row: bool,
    /// Move the allocation one cell a tick
    #[arg(long)]
    shifting: bool,
    /// What lies past the ends
    #[arg(long, default_value = "wrap")]
    boundary: Boundary,
    /// The seed
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Write only this part, counted from 1; the parts join to the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl DatasetArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        request.accept(&[
            "cells", "steps", "last_row", "shifting", "boundary", "seed", "shard",
        ]);
        let Self {
            samples,
            cells,
            steps,
            last_row,
            shifting,
            boundary,
            seed,
            ..
        } = self;
        let rules = self
            .rules
            .parse()
            .map(RuleChoice::Random)
            .or_else(|_| super::elementary_rules(&self.rules).map(RuleChoice::Given))?;
        let dataset = Dataset {
            rules,
            samples,
            cells,
            steps,
            last_row,
            shifting,
            boundary,
            seed,
            shard: self.shard.unwrap_or(Shard::WHOLE),
        };
        let outputs = request.outputs().clone();
        work(move |progress| {
            let range = dataset.write(&self.output, &outputs, progress)?;
            let (first, count) = (range.start, range.len());
            let text = format!(
                "wrote {count} samples, from number {first} on, to {}",
                self.output.display()
            );
            Ok(Reply::new(
                text,
                serde_json::json!({ "first": first, "samples": count }),
            ))
        })
    }
}
