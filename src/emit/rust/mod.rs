//! The Rust back end: one file with no dependencies.

mod list;
mod stages;
pub(crate) mod statements;

use super::indent;
use crate::circuit::{Circuit, Ports};
use crate::grid::Boundary;
use crate::lanes::word::Path;
use crate::map::places::Strides;
use crate::map::{Digits, Tape, Target};
use crate::opt::Effort;

macro_rules! lanes {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../lanes/", $name, ".rs")))),*] };
}

const GRID_RUNTIME: &[(&str, &str)] = lanes![
    "word", "layout", "seam", "sweep", "chance", "margin", "packed", "passes"
];
const BATCH_RUNTIME: &[(&str, &str)] = lanes!["word", "batch"];
const VECTORS: &str = include_str!("parts/vectors.rs");
const ROW: &str = include_str!("parts/row.rs");
const AVX512: &str = "#[target_feature(enable = \"avx512f,avx512bw\")]";
const AVX2: &str = "#[target_feature(enable = \"avx2\")]";
/// Which parts of the private module a circuit leaves unused depends on the circuit and on the CPU
/// family.
const UNUSED: &str = "#[allow(dead_code, unused_imports, unused_macros, unused_unsafe, unused_variables, clippy::missing_safety_doc)]";

/// A circuit mapped for CPUs.
#[derive(Clone, Debug)]
pub struct Kernel {
    ports: Ports,
    /// Tables of three inputs, for AVX-512.
    pub ternary: Tape,
    /// Plain gates, for the other paths.
    pub binary: Tape,
}

impl Kernel {
    /// Maps `circuit` for every path.
    pub fn new(circuit: &Circuit, effort: Effort) -> Self {
        let map = |width| Tape::new(circuit, Target::area(width, effort));
        let (ternary, binary) = rayon::join(|| map(3), || map(2));
        Self {
            ports: circuit.ports().clone(),
            ternary,
            binary,
        }
    }

    /// The text of `kernel.rs`. `boundary` is that of its `run` function; `c_abi` adds what
    /// [`Kernel::c_header`] declares.
    pub fn source(&self, boundary: Boundary, c_abi: bool) -> String {
        let (runtime, job) = runtime(&self.ports);
        let (api, c_function) = match &self.ports {
            Ports::Automaton(automaton) => {
                grid_api(automaton.channels.len(), automaton.rules, boundary)
            }
            Ports::Network(network) => batch_api(network.inputs.len(), &network.head.names()),
        };
        let x86 = "#[cfg(target_arch = \"x86_64\")]";
        let gates = indent(&indent(&stages::stages(
            &self.ports,
            &self.binary,
            "$(#[$enable])?",
        )));
        let body = format!(
            "{common}
/// The function that does a job on `path`.
pub fn entry(path: word::Path) -> unsafe fn({job}) {{
    assert!(path.is_available(), \"this CPU lacks the path\");
    match path {{
        {x86}
        word::Path::Avx512 => avx512::run,
        {x86}
        word::Path::Avx2 => avx2::run,
        _ => portable::run,
    }}
}}

{x86}
{avx512}
macro_rules! two_input_gates {{
    ($(#[$enable:meta])?) => {{
{gates}    }};
}}

{x86}
{avx2}
{portable}",
            common = common(&self.ports, &self.ternary, runtime),
            avx512 = path_module(
                &self.ports,
                Path::Avx512,
                &stages::stages(&self.ports, &self.ternary, AVX512)
            ),
            avx2 = path_module(
                &self.ports,
                Path::Avx2,
                &format!("two_input_gates!({AVX2});\n")
            ),
            portable = path_module(&self.ports, Path::Portable, "two_input_gates!();\n"),
        );
        format!(
            "// A learned circuit as a bit-sliced kernel, written by gatefold. It needs Rust 1.89 and no crate.\n\
             // Add it with `mod kernel;` or `include!`. The fastest path is chosen at run time:\n\
             // {} operations for 512 values with AVX-512, or {} gates with AVX2, SSE2 or NEON.\n\n\
             {api}{}\n{UNUSED}\n#[rustfmt::skip]\nmod imp {{\n{}}}\n",
            self.ternary.operations(),
            self.binary.operations(),
            if c_abi { c_function.as_str() } else { "" },
            indent(&body),
        )
    }

    /// The C header for a source written with `c_abi`.
    pub fn c_header(&self) -> String {
        let declarations = match &self.ports {
            Ports::Automaton(automaton) => format!(
                "#define GATEFOLD_CHANNELS {}\n\n\
                 /* Takes `steps` ticks in place, on height * width * GATEFOLD_CHANNELS bytes of 0 and 1. */\n\
                 void gatefold_run(uint8_t *cells, {}size_t width, size_t height, size_t steps);",
                automaton.channels.len(),
                if automaton.rules > 1 {
                    "const uint8_t *allocation, "
                } else {
                    ""
                },
            ),
            Ports::Network(network) => format!(
                "#define GATEFOLD_INPUTS {}\n#define GATEFOLD_OUTPUTS {}\n\n\
                 /* Writes GATEFOLD_OUTPUTS results for each of `count` rows of GATEFOLD_INPUTS bytes of 0 and 1. */\n\
                 void gatefold_predict(const uint8_t *rows, size_t count, int32_t *results);",
                network.inputs.len(),
                network.head.names().len(),
            ),
        };
        crate::output::sealed(&format!(
            "/* Written by gatefold. Build the library with: rustc -O --edition 2021 --crate-type cdylib kernel.rs */\n\
             #pragma once\n#include <stddef.h>\n#include <stdint.h>\n\n\
             #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}\n\n#ifdef __cplusplus\n}}\n#endif\n"
        ))
    }
}

/// A library with one path, whose symbols `gatefold_sweep` and `gatefold_row` do a `SweepJob` and a
/// row.
pub(crate) fn plugin(ports: &Ports, tape: &Tape, path: Path) -> String {
    let (name, attribute) = name_and_attribute(path);
    format!(
        "#![allow(warnings)]\n{}{}
#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn gatefold_sweep(job: &sweep::SweepJob) {{
    {name}::run(job)
}}

#[unsafe(no_mangle)]
{attribute}
pub unsafe extern \"C\" fn gatefold_row(rows: &[*const word::Word; 3], parameters: *const word::Word, out: *mut word::Word, columns: usize) {{
    word::Rule::row(&mut {name}::Kernel::default(), *rows, parameters, out, columns)
}}
",
        common(ports, tape, &GRID_RUNTIME[..4]),
        path_module(ports, path, &stages::stages(ports, tape, attribute)),
    )
}

/// All the fixed text that goes into a [`plugin`].
pub(crate) fn plugin_template() -> impl Iterator<Item = &'static str> {
    GRID_RUNTIME.iter().map(|part| part.1).chain([
        VECTORS,
        ROW,
        include_str!("stages.rs"),
        include_str!("list.rs"),
    ])
}

fn runtime(ports: &Ports) -> (&'static [(&'static str, &'static str)], &'static str) {
    match ports {
        Ports::Automaton(_) => (GRID_RUNTIME, "&sweep::SweepJob"),
        Ports::Network(_) => (BATCH_RUNTIME, "batch::Batch"),
    }
}

fn name_and_attribute(path: Path) -> (&'static str, &'static str) {
    match path {
        Path::Avx512 => ("avx512", AVX512),
        Path::Avx2 => ("avx2", AVX2),
        Path::Portable => ("portable", ""),
    }
}

fn common(ports: &Ports, tape: &Tape, runtime: &[(&str, &str)]) -> String {
    let Strides {
        out, parameters, ..
    } = Strides::of(ports, tape);
    let digits = ports
        .network()
        .map(|network| Digits::of_head(&network.head));
    let digits = digits.map_or(String::new(), |Digits { bias, score, class }| {
        format!("pub const DIGITS: (usize, usize, i32) = ({score}, {class}, {bias});\n")
    });
    let modules = runtime
        .iter()
        .chain(&[("vectors", VECTORS)])
        .map(|(name, text)| format!("pub mod {name} {{\n{}}}\n\n", indent(text)));
    format!(
        "{}{ROW}\nconst STRIDE: usize = {out};\npub const PARAMETER_STRIDE: usize = {parameters};\n{digits}",
        modules.collect::<String>()
    )
}

fn path_module(ports: &Ports, path: Path, stages: &str) -> String {
    let ((name, attribute), (_, job)) = (name_and_attribute(path), runtime(ports));
    let call = if ports.automaton().is_ok() {
        "sweep::sweep(job, &mut Kernel::default())"
    } else {
        "batch::predict(job, &mut Kernel::default(), 1)"
    };
    let body = format!(
        "use super::vectors::{name}::*;\nuse super::*;\n\nrow_loop!();\n\n{attribute}\npub unsafe fn run(job: {job}) {{\n    unsafe {{ {call} }}\n}}\n\n{stages}"
    );
    format!("mod {name} {{\n{}}}\n", indent(&body))
}

fn grid_api(channels: usize, rules: usize, boundary: Boundary) -> (String, String) {
    let (parameter, set_rules, c_parameter, c_argument) = match rules {
        1 => ("", "let grid = Grid::new(width, height, 1, WRAP);", "", ""),
        _ => (
            "allocation: &[u8], ",
            "let mut grid = Grid::new(width, height, 1, WRAP);\n        grid.set_rules(allocation);",
            "allocation: *const u8, ",
            "std::slice::from_raw_parts(allocation, width * height), ",
        ),
    };
    let api = format!(
        "/// Values in a cell.
pub const CHANNELS: usize = {channels};
/// Rules that a cell can follow.
pub const RULES: usize = {rules};
/// Whether the grid of [`run`] wraps; if not, zeros lie past its edge.
pub const WRAP: bool = {wrap};

/// Takes `steps` synchronous ticks in place, on one byte of 0 or 1 a value, ordered (row, column,
/// channel).
///
/// # Panics
/// If `cells` does not have `width * height * CHANNELS` bytes.
#[allow(dead_code)]
pub fn run(cells: &mut [u8], {parameter}width: usize, height: usize, steps: usize) {{
    if width > 0 && height > 0 {{
        {set_rules}
        grid.run(cells, width, height, steps);
    }}
}}

{}",
        include_str!("parts/grid_api.rs"),
        wrap = boundary == Boundary::Wrap,
    );
    let c_function = format!(
        "
/// [`run`] for C.
///
/// # Safety
/// The pointers must be valid for the lengths that [`run`] needs.
#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn gatefold_run(cells: *mut u8, {c_parameter}width: usize, height: usize, steps: usize) {{
    if width > 0 && height > 0 {{
        unsafe {{ run(std::slice::from_raw_parts_mut(cells, width * height * CHANNELS), {c_argument}width, height, steps) }}
    }}
}}
"
    );
    (api, c_function)
}

fn batch_api(inputs: usize, names: &[&str]) -> (String, String) {
    let quoted: Vec<String> = names
        .iter()
        .map(|name| format!("\"{}\"", name.escape_default()))
        .collect();
    let api = format!(
        "/// Bits in a row.\npub const INPUTS: usize = {inputs};\n/// Results for a row.\npub const OUTPUTS: usize = {};\n\
         /// The name of each result.\n#[allow(dead_code)]\npub static NAMES: [&str; OUTPUTS] = [{}];\n\n{}",
        names.len(),
        quoted.join(", "),
        include_str!("parts/batch_api.rs"),
    );
    let c_function = "
/// [`predict`] for C.
///
/// # Safety
/// The pointers must be valid for `count` rows.
#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn gatefold_predict(rows: *const u8, count: usize, results: *mut i32) {
    if count > 0 {
        unsafe { predict(std::slice::from_raw_parts(rows, count * INPUTS), std::slice::from_raw_parts_mut(results, count * OUTPUTS)) }
    }
}
";
    (api, c_function.into())
}
