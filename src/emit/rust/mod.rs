//! The Rust back end: one file with no dependencies.
//!
//! A kernel's text has three layers:
//!
//! | Text | Written by |
//! |---|---|
//! | The items that users call | `api`, `raw` and `pixels` for rows that are not yet bits, and `solve` for a computation |
//! | A private module `imp`, with copies of `lanes/` and the loop along a row | `runtime` |
//! | In that, the circuit's gates for each instruction set | `stages`, `list` and `statements` |
//!
//! The files in `parts/` are fixed pieces of that text, and are not compiled into gatefold.

mod api;
mod list;
mod pixels;
pub(crate) mod plugin;
pub(crate) mod raw;
mod runtime;
mod solve;
mod stages;
pub(crate) mod statements;

use super::indent;
use crate::circuit::{Circuit, Ports};
use crate::grid::Boundary;
use crate::lanes::nodes::NodeInputs;
use crate::lanes::word::Path;
use crate::map::{Tape, Target};
use crate::opt::Effort;
use crate::output::sealed;
use crate::simd::attribute;
use crate::task::{Computation, Encoder, Task};
use runtime::{CopiedModule, RunFunction};

const ON_X86: &str = r#"#[cfg(target_arch = "x86_64")]"#;
/// Which parts of the private module a circuit leaves unused depends on the circuit and on the CPU
/// family.
const ALLOW_UNUSED: &str = "#[allow(dead_code, unused_imports, unused_macros, unused_unsafe, \
                            unused_variables, clippy::missing_safety_doc)]";

/// A circuit mapped for CPUs.
#[derive(Clone, Debug)]
pub struct Kernel {
    ports: Ports,
    /// What it reads of a node, if it is a rule for graphs.
    node_inputs: Option<NodeInputs>,
    /// How it takes raw rows, if it does.
    encoder: Option<Encoder>,
    /// The rule of each of that encoder's convolutions.
    convolutions: Vec<Kernel>,
    /// How hard it was mapped.
    effort: Effort,
    /// How it takes input grids, if it does.
    computation: Option<Computation>,
    /// Tables of three inputs, for AVX-512.
    pub(crate) ternary: Tape,
    /// Plain gates, for the other paths.
    pub(crate) binary: Tape,
}

impl Kernel {
    /// Maps `circuit` for every path.
    pub fn new(circuit: &Circuit, effort: Effort) -> Self {
        let effort = effort.for_gates_of(circuit);
        let map = |path| Tape::new(circuit, Target::area(table_inputs(path), effort));
        let (ternary, binary) = rayon::join(|| map(Path::Avx512), || map(Path::Portable));
        Self {
            ports: circuit.ports().clone(),
            node_inputs: circuit
                .ports()
                .is_for_graphs()
                .then(|| node_inputs(circuit)),
            encoder: None,
            convolutions: Vec::new(),
            effort,
            computation: None,
            ternary,
            binary,
        }
    }

    /// The same kernel, which also takes raw rows or input grids if `task` says how.
    pub fn for_task(self, task: &Task) -> Self {
        let encoder = task
            .encoder
            .clone()
            .filter(|encoder| encoder.check_fields().is_ok());
        let convolutions = encoder.iter().flat_map(|encoder| &encoder.convolutions);
        let rules = convolutions.map(|convolution| Self::new(&convolution.rule().0, self.effort));
        Self {
            convolutions: rules.collect(),
            encoder,
            computation: task.computation.clone(),
            ..self
        }
    }

    /// The inputs that some path reads.
    fn live_inputs(&self) -> Vec<usize> {
        [&self.ternary, &self.binary]
            .map(|tape| tape.cell.live_inputs())
            .concat()
    }

    /// The instructions that a word of cells or samples takes on `path`, but for loads and stores.
    pub fn operations(&self, path: Path) -> usize {
        match path {
            Path::Avx512 => self.ternary.operations(),
            Path::Avx2 | Path::Portable => self.binary.operations(),
        }
    }

    /// The text of `kernel.rs`. `boundary` is that of its `run` function; `c_abi` adds what
    /// [`Kernel::c_header`] declares.
    pub fn source(&self, boundary: Boundary, c_abi: bool) -> String {
        let operations = self.ternary.operations();
        let gates = self.binary.operations();
        let mut items = api::items(&self.ports, boundary, self.node_inputs);
        if let Some(encoder) = &self.encoder {
            items += &match encoder.pixel_field() {
                Some(field) => pixels::items(encoder, field, &self.live_inputs(), c_abi),
                None => raw::items(encoder),
            };
        }
        if let (Some(computation), Ports::Automaton(automaton)) = (&self.computation, &self.ports) {
            items += &solve::items(automaton, computation);
            if c_abi {
                items += solve::C_FUNCTION;
            }
        }
        if c_abi {
            items += &api::c_function(&self.ports);
        }
        let private_module = indent(&self.private_module());
        format!(
            "\
// A learned circuit as a bit-sliced kernel, written by gatefold. It needs Rust 1.100 and no crate.
// Add it with `mod kernel;` or `include!`. The fastest path is chosen at run time:
// {operations} operations for 512 values with AVX-512, or {gates} gates with AVX2, SSE2 or NEON.

{items}
{ALLOW_UNUSED}
#[rustfmt::skip]
mod imp {{
{private_module}}}
"
        )
    }

    /// The body of `imp`. Each convolution has a module of its own in it, with the same parts.
    fn private_module(&self) -> String {
        let modules = runtime::modules(&self.ports);
        let mut text = String::new();
        for (number, convolution) in self.convolutions.iter().enumerate() {
            let body = convolution.module_body(&[], RunFunction::CONVOLVE);
            let body = indent(&format!(
                "use super::{{convolve, vectors, word}};\n\n{body}"
            ));
            text += &format!("pub mod convolution{number} {{\n{body}}}\n\n");
        }
        text + &self.module_body(&modules, RunFunction::of(&self.ports))
    }

    /// Copies of `modules`, and `run` for each path. Two paths share the plain gates, which are
    /// written once, as a macro.
    fn module_body(&self, modules: &[CopiedModule], run: RunFunction) -> String {
        let ports = &self.ports;
        let common = runtime::common(ports, &self.ternary, modules);
        let job = run.job;
        let tables = stages::stages(ports, &self.ternary, attribute(Path::Avx512));
        let gates = stages::stages(ports, &self.binary, "$(#[$enable])?");
        let gates = indent(&indent(&gates));
        let avx2_gates = format!("two_input_gates!({});\n", attribute(Path::Avx2));
        let avx512 = runtime::path_module(run, Path::Avx512, &tables);
        let avx2 = runtime::path_module(run, Path::Avx2, &avx2_gates);
        let portable = runtime::path_module(run, Path::Portable, "two_input_gates!();\n");
        format!(
            r#"{common}
/// The function that does a job on `path`.
pub fn entry(path: word::Path) -> unsafe fn({job}) {{
    assert!(path.is_available(), "this CPU lacks the path");
    match path {{
        {ON_X86}
        word::Path::Avx512 => avx512::run,
        {ON_X86}
        word::Path::Avx2 => avx2::run,
        _ => portable::run,
    }}
}}

{ON_X86}
{avx512}
macro_rules! two_input_gates {{
    ($(#[$enable:meta])?) => {{
{gates}    }};
}}

{ON_X86}
{avx2}
{portable}"#
        )
    }

    /// The C header for a source written with `c_abi`.
    pub fn c_header(&self) -> String {
        let mut declarations = api::c_declarations(&self.ports);
        if let Some(encoder) = self
            .encoder
            .as_ref()
            .filter(|own| own.pixel_field().is_some())
        {
            declarations += &pixels::c_declarations(encoder);
        }
        if self.computation.is_some() {
            declarations += solve::C_DECLARATION;
        }
        let build = "rustc -O --edition 2021 --crate-type cdylib kernel.rs";
        sealed(&format!(
            r#"/* Written by gatefold. Build the library with: {build} */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}

#ifdef __cplusplus
}}
#endif
"#
        ))
    }
}

/// What a rule for graphs reads. Another mapping may name further shares, but cannot depend on
/// them.
pub(crate) fn node_inputs(circuit: &Circuit) -> NodeInputs {
    let automaton = circuit
        .ports()
        .automaton()
        .expect("it is a rule for graphs");
    let resolution = automaton.neighbourhood.cells();
    let live = circuit.logic().live_inputs().into_iter();
    let shares = live.filter(|input| (1..resolution).contains(input));
    NodeInputs {
        resolution,
        shares_read: shares.map(|share| 1 << share).sum(),
        parameter_bits: automaton.parameter_bits(),
    }
}

/// The most inputs of a table that one instruction of `path` computes.
pub(crate) fn table_inputs(path: Path) -> usize {
    match path {
        Path::Avx512 => 3,
        Path::Avx2 | Path::Portable => 2,
    }
}
