use super::Outcome;
use super::hardware::Compiling;
use gatefold::emit::diagram::View;
use gatefold::emit::rust::Kernel;
use gatefold::formats::{self, aiger, blif, files};
use gatefold::progress::Progress;
use gatefold::report::{self, Summary};
use gatefold::{Result, flow};
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Rust,
    Verilog,
    Blif,
    Aiger,
    Dot,
    Svg,
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Overview {
    Gates,
    Channels,
    Summary,
}

/// Write a circuit in another form, without optimising it
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold emit B3/S23 --to verilog --size 32x32 -o hdl")]
pub struct Args {
    /// What to write
    source: String,
    /// The form
    #[arg(long)]
    to: Format,
    /// A folder for Verilog, else a file
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Give the kernel a C interface, and write its header beside it
    #[arg(long)]
    c_abi: bool,
    /// What a diagram shows [default: the most that stays readable]
    #[arg(long)]
    view: Option<Overview>,
    /// Draw only the gates behind this output
    #[arg(long, value_name = "N", conflicts_with = "view")]
    cone: Option<usize>,
    /// Inputs of the FPGA's look-up tables
    #[arg(long, default_value_t = 4, value_name = "K")]
    lut: usize,
    /// Put the grid or frame behind a serial link
    #[arg(long)]
    board: bool,
    #[command(flatten)]
    compiling: Compiling,
}

impl Args {
    pub fn run(self, _: Progress) -> Result<Outcome> {
        let mut design = formats::load(&self.source)?;
        let mut options = self.compiling.apply(&mut design, &self.source, None)?;
        (options.plan.lut, options.plan.board) = (self.lut, self.board);
        let (circuit, path, mut written) = (&design.circuit, &self.output, vec![self.output.clone()]);
        let overview = self.view.map(|view| [View::Gates, View::Channels, View::Summary][view as usize]);
        let view = self.cone.map(View::Cone).or(overview).unwrap_or_else(|| View::fitting(circuit));
        match self.to {
            Format::Verilog => {
                written = flow::emit_verilog(&design, &options, path)?.iter().map(|name| path.join(name)).collect()
            }
            Format::Rust => {
                let kernel = Kernel::new(circuit, options.effort);
                files::write(path, kernel.source(design.task.boundary, self.c_abi))?;
                written.extend(self.c_abi.then(|| path.with_extension("h")));
                written[1..].iter().try_for_each(|header| files::write(header, kernel.c_header()))?;
            }
            Format::Blif => files::write(path, blif::write(circuit))?,
            Format::Aiger => files::write(path, aiger::write(circuit, files::extension(path) == "aag"))?,
            Format::Dot => files::write(path, view.dot(circuit)?)?,
            Format::Svg => files::write(path, view.svg(circuit)?.0)?,
            Format::Html => {
                let mut summary = Summary::default();
                summary.set_gates(circuit, circuit);
                files::write(path, report::page(&options.title, &design, circuit, &design.task, &summary)?)?;
            }
        }
        let bounded =
            matches!(self.to, Format::Rust | Format::Verilog | Format::Html) && circuit.ports().automaton().is_ok();
        let boundary = bounded.then_some(design.task.boundary);
        let names: Vec<String> = written.iter().map(|path| path.display().to_string()).collect();
        let text = format!(
            "wrote {}{}",
            names.join(", "),
            boundary.map_or(String::new(), |boundary| format!("; {boundary} boundary"))
        );
        Ok(Outcome::new(text, json!({ "files": names, "boundary": boundary, "gates": circuit.gate_count() })))
    }
}
