use super::hardware::{Compiling, Subject};
use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::emit::diagram::View;
use gatefold::flow::{self, Build, Emitted};
use gatefold::formats::{aiger, blif, files};
use gatefold::model::Design;
use gatefold::report::{Summary, left_over_text};
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EmitFormat {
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
pub struct EmitArgs {
    /// What to write
    source: String,
    /// The form
    #[arg(long)]
    to: EmitFormat,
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

impl EmitArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let mut design = request.source(&self.source)?;
        let subject = Subject::of(&design);
        let is_verilog = self.to == EmitFormat::Verilog;
        let is_grid = is_verilog && subject.is_automaton && self.compiling.gives_size();
        let is_page = self.to == EmitFormat::Html && subject.is_automaton;
        let has_boundary =
            is_grid || is_page || (self.to == EmitFormat::Rust && subject.is_automaton);
        request.accept_if(&["c_abi"], self.to == EmitFormat::Rust, "is for --to rust");
        request.accept_if(
            &["view", "cone"],
            matches!(self.to, EmitFormat::Dot | EmitFormat::Svg),
            "is for --to dot and svg",
        );
        request.accept_if(
            &["effort"],
            is_verilog || self.to == EmitFormat::Rust,
            "is for --to rust and verilog",
        );
        request.accept_if(&["lut"], is_verilog, "is for --to verilog");
        request.accept_if(
            &["board"],
            is_grid,
            "is for the Verilog of an automaton with a --size",
        );
        request.accept_if(
            &["boundary"],
            has_boundary,
            "is for an automaton's kernel or page, or its Verilog with a --size",
        );
        if is_page {
            request.accept(&["size", "alloc", "init", "seed", "update_probability"]);
        }
        self.compiling
            .accept_for_verilog(request, subject, is_verilog, is_grid);

        let mut options = self
            .compiling
            .apply(&mut design, &self.source, None, has_boundary)?;
        options.plan.lut = self.lut;
        options.plan.board = self.board;
        options.c_abi = self.c_abi;
        options.outputs = request.outputs().clone();
        work(move |_| {
            let Emitted { files, left_over } = self.emit(&design, options)?;
            let names: Vec<String> = files
                .iter()
                .map(|path| path.display().to_string())
                .collect();
            let boundary = has_boundary.then_some(design.task.boundary);
            let edge = boundary.map_or(String::new(), |boundary| format!("; {boundary} boundary"));
            let text = format!(
                "{}wrote {}{edge}",
                left_over_text(&left_over),
                names.join(", ")
            );
            let gates = design.circuit.gate_count();
            Ok(Reply::new(
                text,
                json!({ "files": names, "left_over": left_over, "boundary": boundary, "gates": gates }),
            ))
        })
    }

    fn emit(&self, design: &Design, mut options: Build) -> Result<Emitted> {
        let (circuit, path) = (&design.circuit, &self.output);
        let (format, extensions): (&str, &[&str]) = match self.to {
            EmitFormat::Verilog => return flow::emit_verilog(design, &options, path),
            EmitFormat::Rust => return flow::emit_kernel(design, &options, path),
            EmitFormat::Blif => ("BLIF", &["blif"]),
            EmitFormat::Aiger => ("AIGER", &["aig", "aag"]),
            EmitFormat::Dot => ("Graphviz text", &["dot", "gv"]),
            EmitFormat::Svg => ("SVG", &["svg"]),
            EmitFormat::Html => ("HTML", &["html", "htm"]),
        };
        let destination = options.outputs.file(path)?;
        files::check_extension(path, format, extensions)?;
        let view = match (self.cone, self.view) {
            (Some(output), _) => View::Cone(output),
            (None, Some(Overview::Gates)) => View::Gates,
            (None, Some(Overview::Channels)) => View::Channels,
            (None, Some(Overview::Summary)) => View::Summary,
            (None, None) => View::fitting(circuit),
        };
        match self.to {
            EmitFormat::Blif => destination.write(blif::write(design))?,
            EmitFormat::Aiger => {
                destination.write(aiger::write(design, files::extension(path) == "aag"))?
            }
            EmitFormat::Dot => destination.write(view.dot(circuit)?)?,
            EmitFormat::Svg => destination.write(view.svg(circuit)?.0)?,
            _ => {
                let mut summary = Summary::default();
                summary.set_gates(circuit, circuit);
                destination.write(options.page(design, circuit, &summary)?)?;
            }
        }
        Ok(Emitted {
            files: vec![path.clone()],
            left_over: Vec::new(),
        })
    }
}
