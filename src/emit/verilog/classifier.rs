//! The modules of a feed-forward circuit: one for each slice, and a top with the registers.
//!
//! Slices have one port a bit: simulators pass a whole vector on whenever one of its bits changes.

use super::assign::assignments;
use super::convolutions::pause_after_image;
use super::pipeline::{Pipeline, PipelineSlice};
use super::plan::Plan;
use super::template::{HdlFile, hdl};
use crate::circuit::{Circuit, Head, Network};
use crate::emit::interface::interface;
use crate::link::{RowLink, fingerprint};
use crate::map::Digits;
use crate::task::Task;
use minijinja::{Value, context};

/// Bits of each result on `out_data`: a sign and room for the bias are added if a score can be
/// negative.
pub fn result_bits(head: &Head) -> usize {
    let Digits { bias, score, .. } = Digits::of_head(head);
    if bias >= 0 {
        return score;
    }
    let bias_bits = bias.unsigned_abs().ilog2() as usize + 1;
    score.max(bias_bits) + 1
}

/// The slices, and the classifier that joins them.
pub fn modules(pipeline: &Pipeline, network: &Network, task: &Task, plan: &Plan) -> Vec<HdlFile> {
    let slices = pipeline.slices.iter();
    let mut files: Vec<HdlFile> = slices.map(|slice| slice_module(slice, plan)).collect();
    files.push(top_module(pipeline, network, task, plan));
    files
}

/// The serial link around a classifier.
pub fn board_modules(
    circuit: &Circuit,
    network: &Network,
    task: &Task,
    plan: &Plan,
) -> [HdlFile; 2] {
    let fingerprint = format!("{:08x}", fingerprint(circuit, task));
    let values = context! { fingerprint, ..link_values(network, task) };
    [
        HdlFile::module(plan, "uart", hdl!("uart"), context! {}),
        HdlFile::module(plan, "board", hdl!("row_board"), values),
    ]
}

/// What the serial link and its testbench need to know.
pub fn link_values(network: &Network, task: &Task) -> Value {
    let link = RowLink::of(network, task);
    context! {
        input_bits => link.row_bits,
        word_bits => link.word_bits(),
        row_words => link.words,
        pause => pause_after_image(task).unwrap_or(0),
        class_bits => link.answer_bits,
        data_bits => network.head.names().len() * result_bits(&network.head),

    }
}

/// `stem` followed by each number below `count`.
fn numbered(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|bit| format!("{stem}{bit}")).collect()
}

fn slice_module(slice: &PipelineSlice, plan: &Plan) -> HdlFile {
    let tables = &slice.tables;
    let inputs = numbered("i", tables.inputs);
    let outputs = numbered("o", tables.outputs.len());
    // Linters accept unread bits that end in wires with such names.
    let live = tables.live_inputs();
    let ports = slice.input_ports();
    let unread = ports
        .iter()
        .filter(|input| live.binary_search(input).is_err());
    let unused: Vec<String> = unread
        .map(|input| format!("unused{input} = i{input}"))
        .collect();
    let statements = assignments(tables, &inputs, &outputs);
    let inputs = Vec::from_iter(ports.iter().map(|&port| inputs[port].clone()));
    let values = context! { inputs, outputs, unused, statements, is_kept => slice.is_kept };
    HdlFile::module(plan, &slice.name, hdl!("slice"), values)
}

fn top_module(pipeline: &Pipeline, network: &Network, task: &Task, plan: &Plan) -> HdlFile {
    let head = &network.head;
    let input_bits = pipeline.slices[0].tables.inputs;
    let mut chain = SliceChain {
        signals: Vec::from_iter((0..input_bits).map(|bit| format!("in_data[{bit}]"))),
        stages: 0,
    };
    let mut slices = Vec::new();
    for slice in &pipeline.slices {
        slices.push(chain.append(slice));
    }

    let digits = Digits::of_head(head);
    let result_count = head.names().len();
    let (scores, class) = chain.signals.split_at(result_count * digits.score);
    let highest_first = |bits: &[String]| Value::from_iter(bits.iter().rev());
    let values = context! {
        input_bits,
        slices,
        result_count,
        stages => pipeline.stages,
        has_unread_bits => pipeline.slices[0].input_ports().len() < input_bits,

        result_bits => result_bits(head),
        score_bits => digits.score,
        class_bits => digits.class,
        bias => digits.bias,
        results => Value::from_iter(scores.chunks(digits.score).map(highest_first)),
        class_digits => highest_first(class),
        ..interface(network, task)
    };
    HdlFile::module(plan, "classifier", hdl!("classifier"), values)
}

/// The top module's slices and registers so far.
struct SliceChain {
    /// The names of the bits that the next slice reads.
    signals: Vec<String>,
    /// The stages of registers so far.
    stages: usize,
}

impl SliceChain {
    /// Connects `slice` and the registers after it. Returns the template's values for them.
    fn append(&mut self, slice: &PipelineSlice) -> Value {
        let width = slice.tables.outputs.len();
        let outputs = numbered(&format!("{}_o", slice.name), width);
        let mut connections = Vec::new();
        for bit in slice.input_ports() {
            connections.push(format!(".i{bit}({})", self.signals[bit]));
        }
        for (bit, output) in outputs.iter().enumerate() {
            connections.push(format!(".o{bit}({output})"));
        }
        self.signals = outputs.clone();

        let mut stages = Vec::new();
        for _ in 0..slice.stages_after {
            self.stages += 1;
            let registers = numbered(&format!("r{}_", self.stages), width);
            let sources = std::mem::replace(&mut self.signals, registers.clone());
            stages.push(context! { registers, sources });
        }
        context! { name => &slice.name, outputs, connections, stages }
    }
}
