//! A feed-forward design as the constants of a program that takes one row at a time.

use crate::circuit::{Head, Lit, Logic, Network, Score, Table, Tables, WIDEST_TABLE};
use crate::emit::comparators::comparators;
use crate::emit::interface::interface;
use crate::emit::rust::raw;
use crate::error::Result;
use crate::map::Target;
use crate::model::Design;
use crate::opt::Effort;
use crate::task::{Encoder, Field, Scale, Task};
use minijinja::{Value, context};

/// The field of a circuit's input that has no encoder.
const BIT: Scale = Scale {
    digits: 1,
    offset: 0.0,
    step: 1.0,
};

/// Signals are numbered as nodes are: the constant 0, the bits of the fields or of the last
/// convolution's map, then the tables. A convolution numbers its own likewise, from the bits of its
/// window.
pub struct RowProgram<'a> {
    network: &'a Network,
    task: &'a Task,
    fields: Vec<Field>,
    tables: Tables,
}

impl<'a> RowProgram<'a> {
    /// From the bits of the fields to the outputs of `design`.
    pub fn logic(design: &Design) -> Result<Logic> {
        let logic = design.circuit.logic();
        Ok(match comparators(&design.task)? {
            Some(comparators) => comparators.followed_by(logic),
            None => logic.clone(),
        })
    }

    pub fn of(design: &'a Design) -> Result<Self> {
        let network = design.circuit.ports().network()?;
        let logic = Self::logic(design)?;
        let tables = match design.circuit.luts() {
            Some(luts) if logic == *design.circuit.logic() => luts.tables().clone(),
            _ => Target::area(WIDEST_TABLE, Effort::Low).tables(&logic),
        };
        let bits = || vec![BIT.field(); network.inputs.len()];
        Ok(Self {
            network,
            task: &design.task,
            fields: design
                .task
                .encoder
                .as_ref()
                .map_or_else(bits, Encoder::fields),
            tables,
        })
    }

    /// The values for its templates.
    pub fn values(&self) -> Value {
        let tables = table_list(&self.tables);
        let signals = self.tables.nodes() + 1;
        let convolutions = self.convolutions();
        let windows = self.task.convolutions().iter();
        let window_signals = windows
            .map(|own| own.tables.tables().nodes() + 1)
            .max()
            .unwrap_or(0);
        let fits_16_bits = signals
            .max(window_signals)
            .max(self.network.head.names().len())
            <= usize::from(u16::MAX);
        let encoder = self.task.encoder.as_ref();
        let shapes = encoder.into_iter().flat_map(Encoder::convolution_shapes);
        let map_bits: usize = shapes.map(|shape| shape.source.values()).sum();
        context! {
            signals,
            window_signals,
            map_bits,
            stack_bytes => signals + window_signals + map_bits,
            convolutions,
            table_count => tables.len(),
            tables,
            vote_count => self.tables.outputs.len() + 1,
            index_bits => if fits_16_bits { 16 } else { 32 },
            column_count => self.fields.len(),
            result_count => self.network.head.names().len(),
            quantisers => Value::from_iter(self.fields.iter().map(field_values)),
            rust_fields => raw::fields(&self.fields),
            rust_columns => encoder.map(raw::columns),
            has_classes => matches!(self.network.head, Head::Scores(_)),
            has_answer => self.network.head.scores().is_some(),
            offsets => Value::from_iter(self.scores().iter().map(|score| score.offset.to_string())),
            votes => self.votes(),
            ..interface(self.network, self.task)
        }
    }

    /// The maps that convolutions read follow each other, from the bits of the fields on.
    fn convolutions(&self) -> Vec<Value> {
        let shapes = self.task.convolution_shapes();
        let mut convolutions = Vec::new();
        let mut end = 0;
        for (convolution, shape) in self.task.convolutions().iter().zip(shapes) {
            let tables = convolution.tables.tables();
            let channels = tables.outputs.iter().enumerate();
            let mut votes =
                Vec::from_iter(channels.map(|(channel, &output)| vote(output, channel, 1)));
            votes.push(vote(Lit::FALSE, 0, 0));
            let start = end;
            end += shape.source.values();
            convolutions.push(context! {
                start,
                end,
                vote_count => votes.len(),
                votes,
                table_count => tables.tables.len() + 1,
                tables => table_list(tables),
                height => shape.source.height,
                width => shape.source.width,
                inputs => shape.source.channels,
                outputs => shape.target.channels,
                window => convolution.sliding.window,
                block => shape.block,
                stride => shape.stride,
            });
        }
        convolutions
    }

    /// A plain bit is a score of one vote.
    fn scores(&self) -> Vec<Score> {
        let head = &self.network.head;
        let of_bits = || {
            Vec::from_iter(
                head.names()
                    .into_iter()
                    .map(|name| Score::counting(name, 1, 0)),
            )
        };
        head.scores().map_or_else(of_bits, <[Score]>::to_vec)
    }

    fn votes(&self) -> Vec<Value> {
        let scores = self.scores();
        let mut votes = Vec::new();
        for (result, (range, score)) in Score::ranges(&scores).zip(&scores).enumerate() {
            let weighted = self.tables.outputs[range].iter().zip(score.each_weight());
            votes.extend(weighted.map(|(&output, weight)| vote(output, result, weight)));
        }
        votes.push(vote(Lit::FALSE, 0, 0));
        votes
    }
}

fn vote(output: Lit, result: usize, weight: usize) -> Value {
    context! { result, weight, signal => output.node(), against => u8::from(output.inverted()) }
}

/// No array in C may be empty, so a last table does nothing. So does a last vote.
fn table_list(tables: &Tables) -> Vec<Value> {
    let idle = Table::default();
    tables
        .tables
        .iter()
        .chain([&idle])
        .map(table_values)
        .collect()
}

/// Spare pins read the constant 0.
fn table_values(table: &Table) -> Value {
    let pin = |pin: usize| table.reads.get(pin).unwrap_or(&0).to_string();
    let entries = table
        .truth
        .word()
        .to_le_bytes()
        .map(|byte| format!("{byte:#04x}"));
    context! {
        pins => Vec::from_iter((0..WIDEST_TABLE).map(pin)).join(", "),
        entries => entries.join(", "),
    }
}

fn field_values(field: &Field) -> Value {
    context! {
        offset => format!("{:?}", field.offset),
        step => format!("{:?}", field.step),
        highest => field.highest,
        missing => field.missing,
        bits => field.bits(),
        is_category => u8::from(field.is_category),
    }
}
