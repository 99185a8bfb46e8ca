//! A convolutional classifier as a chain of streams, which takes a pixel a clock.
//!
//! Each convolution is the stream of an automaton, for one tick, and then a pool. The last map is
//! gathered in registers, and a classifier that takes it whole does the rest.
//!
//! ```text
//! pixels → convolution1_stream → pool → convolution2_stream → pool → gather → votes_classifier
//! ```

use super::plan::{Architecture, Plan};
use super::template::{HdlFile, hdl};
use super::{automaton, classifier};
use crate::circuit::{Automaton, Circuit, Network, Space, Tables};
use crate::circuit::{LutNetwork, Neighbourhood};
use crate::emit::interface::interface;
use crate::error::Result;
use crate::grid::{Boundary, Size};
use crate::lanes::convolve::MapSize;
use crate::map::{Digits, Tape, Target, head_tables};
use crate::task::{Sliding, Task};
use minijinja::context;

/// Tables of a stream and its pool that count cells and move words, whatever the channels.
const CONTROL_LUTS: usize = 70;
/// Tables for each bit of a word that leaves: in the stream's queue, and in the pool.
const LUTS_A_CHANNEL: usize = 3;

/// The inputs of a table that can choose among four registers.
const FOUR_WAY_WIDTH: usize = 6;

/// One convolution as the stream of an automaton.
pub struct ConvolutionStream {
    pub circuit: Circuit,
    tables: Tables,
    pub plan: Plan,
}

/// The stream of each convolution of `task`, within the design of `plan`.
pub fn streams(task: &Task, plan: &Plan) -> Vec<ConvolutionStream> {
    let shapes = task.convolution_shapes();
    let mut streams = Vec::new();
    for (convolution, shape) in task.convolutions().iter().zip(shapes) {
        let (circuit, tables) = convolution.rule();
        let plan = Plan {
            prefix: format!("{}convolution{}_", plan.prefix, streams.len() + 1),
            lut: plan.lut,
            keeps_luts: plan.keeps_luts && convolution.tables.width() <= plan.lut,
            ..stream_plan(shape.source)
        };
        streams.push(ConvolutionStream {
            circuit,
            tables,
            plan,
        });
    }
    streams
}

fn stream_plan(source: MapSize) -> Plan {
    Plan {
        size: Some(Size {
            width: source.width,
            height: source.height,
        }),
        boundary: Boundary::Zero,
        architecture: Architecture::Stream,
        ..Plan::default()
    }
}

/// The plan and the task of the classifier that reads the circuit's own inputs.
pub fn voting_part(task: &Task, plan: &Plan) -> (Task, Plan) {
    if task.convolutions().is_empty() {
        return (task.clone(), plan.clone());
    }
    let task = Task {
        encoder: None,
        ..task.clone()
    };
    let plan = Plan {
        prefix: format!("{}votes_", plan.prefix),
        ..plan.clone()
    };
    (task, plan)
}

/// The modules before the votes, and the top. There are none without convolutions.
pub fn modules(
    network: &Network,
    task: &Task,
    plan: &Plan,
    target: Target,
) -> Result<Vec<HdlFile>> {
    let shapes = task.convolution_shapes();
    let (Some(first), Some(last)) = (shapes.first(), shapes.last()) else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    let mut stages = Vec::new();
    for (stream, shape) in streams(task, plan).into_iter().zip(&shapes) {
        stages.push(context! {
            channels => stream.tables.outputs.len(),
            inputs => shape.source.channels,
            outputs => shape.target.channels,
            width => shape.source.width,
            height => shape.source.height,
            block => shape.block,
            stride => shape.stride,
        });
        let tape = match stream.plan.keeps_luts {
            true => Tape::of_tables(stream.tables.with_plain_outputs(), stream.circuit.ports()),
            false => Tape::new(&stream.circuit, target),
        };
        files.extend(automaton::modules_of_tape(
            &stream.circuit,
            &tape,
            &stream.plan,
        )?);
    }
    files.push(HdlFile::module(plan, "pool", hdl!("pool"), context! {}));
    files.push(HdlFile::module(plan, "gather", hdl!("gather"), context! {}));
    let head = &network.head;
    let values = context! {
        stages,
        stage_count => shapes.len(),
        colours => task.encoder.as_ref().and_then(|encoder| encoder.image_size()).map(|size| size.channels),
        pixel_bits => first.source.channels,
        clocks => clocks_an_image(task),
        last_cells => last.target.height * last.target.width,
        last_channels => last.target.channels,
        data_bits => head.names().len() * classifier::result_bits(head),
        class_bits => Digits::of_head(head).class,
        ..interface(network, task)
    };
    files.push(HdlFile::module(
        plan,
        "classifier",
        hdl!("convolutional"),
        values,
    ));
    Ok(files)
}

/// Clocks for which the input pauses after an image, if `task` has convolutions.
pub fn pause_after_image(task: &Task) -> Option<usize> {
    let image = task.convolution_shapes().first()?.source;
    Some(clocks_an_image(task)? - image.height * image.width)
}

/// Clocks from one image to the next, if `task` has convolutions. Each stream pauses after an image,
/// and the slowest sets the pace.
pub fn clocks_an_image(task: &Task) -> Option<usize> {
    let encoder = task.encoder.as_ref()?;
    let stages = encoder
        .convolutions
        .iter()
        .zip(encoder.convolution_shapes());
    let clocks = stages.filter_map(|(convolution, shape)| {
        let automaton = Automaton {
            neighbourhood: Neighbourhood::square(convolution.sliding.radius()).ok()?,
            ..Automaton::new(Space::Plane, 1)
        };
        let plan = stream_plan(shape.source);
        Some(plan.stream_clocks(&automaton, plan.size?))
    });
    clocks.max()
}

/// About how many tables of `width` inputs the stream and the pool around so many `tables` take, if
/// their line buffers are made of registers. `source` has only the channels that are read.
pub fn stream_luts(source: MapSize, sliding: Sliding, tables: usize, width: usize) -> usize {
    let choices = if width >= FOUR_WAY_WIDTH { 4 } else { 2 };
    let removed_by_a_table = choices - 1;
    let stored_bits = source.channels * 2 * sliding.radius();
    let reading = stored_bits * source.width.div_ceil(removed_by_a_table);
    let zeroing = source.channels * sliding.window * (sliding.radius() + 1);
    CONTROL_LUTS + source.width + reading + zeroing + LUTS_A_CHANNEL * tables
}

/// The tables before the votes, as [`stream_luts`] counts them.
pub fn convolution_luts(task: &Task) -> usize {
    let shapes = task.convolution_shapes();
    let mut luts = 0;
    for (convolution, shape) in task.convolutions().iter().zip(shapes) {
        luts += convolution.tables.tables().tables.len();
        let read = MapSize {
            channels: convolution.channels_read().len(),
            ..shape.source
        };
        let width = convolution.tables.width();
        luts += stream_luts(read, convolution.sliding, shape.target.channels, width);
    }
    luts
}

/// The tables of the whole design, if its circuit was learned as such.
pub fn learned_luts(circuit: &Circuit, task: &Task) -> Option<usize> {
    let luts: &LutNetwork = circuit.luts()?;
    let head = head_tables(circuit.ports().scoring_head()?, luts.width());
    Some(head.after(luts.tables()).luts() + convolution_luts(task))
}
