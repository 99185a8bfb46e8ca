use super::Outcome;
use super::hardware::Compiling;
use gatefold::emit::verilog::{Architecture, Plan};
use gatefold::flow::{self, Part, Synth};
use gatefold::progress::Progress;
use gatefold::{Result, formats};
use std::path::PathBuf;

/// Run Yosys and nextpnr, and write a bitstream
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold synth B3/S23 --size 24x24 -o fpga")]
pub struct Args {
    /// What to synthesise
    source: String,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The chip
    #[arg(long, default_value = "hx8k")]
    part: Part,
    /// Find the largest square grid that fits
    #[arg(long, conflicts_with = "size")]
    largest: bool,
    /// Leave the serial link out
    #[arg(long)]
    bare: bool,
    /// Drop the channels that can never affect these
    #[arg(long, value_delimiter = ',', value_name = "0,1,2")]
    visible: Option<Vec<usize>>,
    #[command(flatten)]
    compiling: Compiling,
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let mut design = formats::load(&self.source)?;
        let mut build = self.compiling.apply(&mut design, &self.source, self.visible)?;
        let Plan { architecture, lanes, ticks, .. } = build.plan;
        let can_link = design.circuit.ports().automaton().is_ok()
            && architecture != Architecture::Stream
            && (lanes, ticks) == (1, 1);
        build.plan.board = can_link && !self.bare && matches!(self.part, Part::Hx8k | Part::Up5k);
        let options =
            Synth { build, part: self.part, choose_architecture: self.compiling.arch.is_none(), largest: self.largest };
        let summary = flow::synth(&design, &options, &self.output, progress)?;
        Ok(Outcome::new(format!("{summary}wrote {}", self.output.display()), &summary)
            .succeeding_if(summary.succeeded()))
    }
}
