//! The Verilog back end: vendor-neutral Verilog-2005, one module a file.
//!
//! The text of every module is a template in `hdl/`. The code here works out what goes into them.

mod assign;
mod automaton;
pub(crate) mod cell;
mod classifier;
pub(crate) mod convolutions;
mod literal;
pub(crate) mod nodes;
mod pipeline;
mod plan;
mod plan_checks;
mod slices;
mod template;
mod testbench;
mod window;

pub(crate) use assign::expression;
pub(crate) use automaton::{power_on, single_rule};
pub(crate) use classifier::result_bits;
pub(crate) use convolutions::{clocks_an_image, learned_luts, stream_luts};
pub(crate) use literal::{bits_of, hexadecimal};
pub(crate) use pipeline::{count_luts, sections};
pub use plan::{Architecture, Plan, Updates};
pub use testbench::{Round, Vectors, testbench};

use crate::circuit::{Circuit, Ports};
use crate::error::Result;
use crate::map::Target;
use crate::task::Task;
use template::HdlFile;

/// The Verilog of one design.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// Clocks from a sample to its result, for a feed-forward circuit that takes it whole.
    pub latency: Option<usize>,
    /// Tables for each channel in an automaton's smallest cell.
    pub tables_a_channel: f64,
}

/// Writes every module of `plan`.
pub fn hardware(circuit: &Circuit, task: &Task, plan: &Plan, target: Target) -> Result<Hardware> {
    let ports = circuit.ports();
    plan.check(ports, task)?;
    plan.check_widths(ports)?;
    match ports {
        Ports::Automaton(_) => {
            let modules = automaton::modules(circuit, task, plan, target)?;
            Ok(Hardware {
                files: modules.files.into_iter().map(HdlFile::into_pair).collect(),
                latency: None,
                tables_a_channel: modules.fewest_tables as f64 / ports.outputs().max(1) as f64,
            })
        }
        Ports::Network(network) => {
            let (voting_task, voting_plan) = convolutions::voting_part(task, plan);
            let pipeline = pipeline::Pipeline::new(circuit, &voting_task, &voting_plan, target)?;
            let mut files = classifier::modules(&pipeline, network, &voting_task, &voting_plan);
            files.extend(convolutions::modules(network, task, plan, target)?);
            if plan.board {
                files.extend(classifier::board_modules(circuit, network, task, plan));
            }
            let is_streamed = clocks_an_image(task).is_some();
            Ok(Hardware {
                files: files.into_iter().map(HdlFile::into_pair).collect(),
                latency: (!is_streamed).then_some(pipeline.stages),
                tables_a_channel: 0.0,
            })
        }
    }
}
