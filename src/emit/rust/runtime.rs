//! The text around a circuit's gates: copies of gatefold's own run-time code, and a module for each
//! instruction set.

use crate::circuit::Ports;
use crate::emit::indent;
use crate::lanes::word::Path;
use crate::map::places::Strides;
use crate::map::{Digits, Tape};
use crate::simd::attribute;
use std::fmt::Write;

/// A source file that kernels have a copy of.
#[derive(Clone, Copy)]
pub struct CopiedModule {
    name: &'static str,
    pub text: &'static str,
}

/// The module `$name` in `$folder`, which is relative to this file.
macro_rules! copied {
    ($folder:literal, $name:ident) => {
        CopiedModule {
            name: stringify!($name),
            text: include_str!(concat!($folder, "/", stringify!($name), ".rs")),
        }
    };
}

const WORD: CopiedModule = copied!("../../lanes", word);
const VECTORS: CopiedModule = copied!("parts", vectors);
const CONVOLVE: CopiedModule = copied!("../../lanes", convolve);
const TRANSPOSE: CopiedModule = copied!("../../lanes", transpose);
const BATCH: CopiedModule = copied!("../../lanes", batch);

/// All that a sweep needs.
pub const SWEEP_MODULES: &[CopiedModule] = &[
    WORD,
    VECTORS,
    copied!("../../lanes", layout),
    copied!("../../lanes", seam),
    copied!("../../random", hash),
    copied!("../../lanes", chance),
    copied!("../../lanes", sweep),
];

/// What a grid needs beside those.
const GRID_MODULES: &[CopiedModule] = &[
    copied!("../../lanes", margin),
    copied!("../../lanes", planes),
    copied!("../../lanes", updates),
    copied!("../../lanes", barrier),
    copied!("../../lanes", passes),
    copied!("../../lanes", packed),
];

/// What a graph needs.
const GRAPH_MODULES: &[CopiedModule] = &[
    WORD,
    VECTORS,
    copied!("../../random", hash),
    copied!("../../lanes", chance),
    copied!("../../lanes", nodes),
    copied!("../../lanes", network),
];

/// The loop along a row.
pub const ROW_LOOP: &str = include_str!("parts/row.rs");

/// The modules of a kernel that stands alone.
pub fn modules(ports: &Ports) -> Vec<CopiedModule> {
    match ports {
        Ports::Automaton(_) if ports.on_grid().is_none() => GRAPH_MODULES.to_vec(),
        Ports::Automaton(_) => [SWEEP_MODULES, GRID_MODULES].concat(),
        Ports::Network(_) => vec![WORD, VECTORS, CONVOLVE, TRANSPOSE, BATCH],
    }
}

/// What each path's function `run` does.
#[derive(Clone, Copy)]
pub struct RunFunction {
    /// The type of its parameter `job`.
    pub job: &'static str,
    call: &'static str,
}

impl RunFunction {
    pub const CONVOLVE: Self = Self {
        job: "convolve::ConvolutionJob",
        call: "convolve::convolve(job, &mut RowLoop::default())",
    };

    pub fn of(ports: &Ports) -> Self {
        let (job, call) = match ports {
            Ports::Automaton(_) if ports.on_grid().is_none() => (
                "nodes::NodeJob",
                "nodes::tick(job, &mut RowLoop::default())",
            ),
            Ports::Automaton(_) => (
                "&sweep::SweepJob",
                "sweep::sweep(job, &mut RowLoop::default())",
            ),
            Ports::Network(_) => (
                "batch::Batch",
                "batch::predict(job, &mut RowLoop::default(), 1)",
            ),
        };
        Self { job, call }
    }
}

/// The name of the module for `path`.
pub fn module_name(path: Path) -> &'static str {
    match path {
        Path::Avx512 => "avx512",
        Path::Avx2 => "avx2",
        Path::Portable => "portable",
    }
}

/// What all paths share: `modules`, the loop along a row, and the circuit's constants.
pub fn common(ports: &Ports, tape: &Tape, modules: &[CopiedModule]) -> String {
    let mut common = String::new();
    for CopiedModule { name, text } in modules {
        _ = writeln!(common, "pub mod {name} {{\n{}}}\n", indent(text));
    }
    _ = writeln!(common, "{ROW_LOOP}");
    let Strides {
        out,
        parameters,
        reach,
        ..
    } = Strides::of(ports, tape);
    _ = writeln!(common, "pub const REACH: word::Reach = word::{reach:?};");
    _ = writeln!(common, "const STRIDE: usize = {out};");
    _ = writeln!(common, "pub const PARAMETER_STRIDE: usize = {parameters};");
    if let Ports::Network(network) = ports {
        let Digits { bias, score, class } = Digits::of_head(&network.head);
        _ = writeln!(common, "pub const SCORE_DIGITS: usize = {score};");
        _ = writeln!(common, "pub const CLASS_DIGITS: usize = {class};");
        _ = writeln!(common, "pub const BIAS: i32 = {bias};");
    }
    common
}

/// The module whose function `run` does a job on `path`, with `stages` as its gates.
pub fn path_module(RunFunction { job, call }: RunFunction, path: Path, stages: &str) -> String {
    let name = module_name(path);
    let attribute = attribute(path);
    let body = format!(
        "\
use super::vectors::{name}::*;
use super::*;

row_loop!();

{attribute}
pub unsafe fn run(job: {job}) {{
    unsafe {{ {call} }}
}}

{stages}"
    );
    format!("mod {name} {{\n{}}}\n", indent(&body))
}
