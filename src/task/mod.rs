//! What a model must do, and the setting in which it does it.

mod column;
mod computation;
mod condition;
mod convolution;
mod decoder;
mod encoder;
mod examples;
mod field;
mod frames;
mod pair;
mod span;
mod start;

pub use crate::rule::Rule;
pub use column::{Column, Missing, Scale};
pub use computation::Computation;
pub use condition::Condition;
pub(crate) use condition::Trial;
pub use convolution::{Convolution, Sliding};
pub use decoder::{Decoder, Odds};
pub use encoder::Encoder;
pub(crate) use examples::Examples;
pub use field::Field;
pub use frames::Frames;
pub(crate) use frames::place_in_runs;
pub use pair::{GridPair, NumberGrid, PairSet};
pub(crate) use span::ValueSpan;
pub use start::Start;

use crate::circuit::{Automaton, Ports, Space};
use crate::error::{Result, Setting, ensure, error};
use crate::grid::{Allocation, Boundary, Chance, Codec, Graph, Palette, Size, States};
use crate::lanes::convolve::ConvolutionShape;
use serde::{Deserialize, Serialize};

/// Travels with a model or circuit, and supplies the defaults of the commands that use it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Task {
    /// The grid.
    pub size: Option<Size>,
    /// What lies past its edge.
    pub boundary: Boundary,
    /// Whether the model came from a file that does not say, so that the user must.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub boundary_is_unknown: bool,
    /// State 0.
    pub start: Start,
    /// Ticks from the start to the result.
    pub ticks: Option<usize>,
    /// How likely a cell is to take a tick.
    pub update_probability: Chance,
    /// The picture that the first channels must form.
    pub target: Option<States>,
    /// The colour and opacity of each number that those channels make, if the picture has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inks: Option<Vec<[u8; 4]>>,
    /// Whether the picture must stay for good.
    pub hold: bool,
    /// Other settings in which the picture must form too.
    pub conditions: Vec<Condition>,
    /// The rule of each cell of a non-uniform automaton.
    pub allocation: Option<Allocation>,
    /// The graph that a rule for graphs runs on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<Graph>,
    /// The colours of numbered states, if they are not the usual ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub palette: Option<Palette>,
    /// How an input grid goes in and its answer comes out, if it was learned from such pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub computation: Option<Computation>,
    /// How a classifier's raw rows become input bits.
    pub encoder: Option<Encoder>,
    /// What its scores stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoder: Option<Decoder>,
}

impl Task {
    /// The number of channels that are the result; the rest are hidden.
    pub fn visible(&self) -> Option<usize> {
        let of_answer = self.computation.as_ref().map(Computation::answer_channels);
        of_answer.or(self.target.as_ref().map(|target| target.channels))
    }

    /// What an image passes through before the circuit, if anything.
    pub fn convolutions(&self) -> &[Convolution] {
        self.encoder
            .as_ref()
            .map_or(&[], |encoder| &encoder.convolutions)
    }

    /// The sizes of each of those.
    pub(crate) fn convolution_shapes(&self) -> Vec<ConvolutionShape> {
        self.encoder
            .as_ref()
            .map_or(Vec::new(), Encoder::convolution_shapes)
    }

    /// The state at power-on of a grid of `size`. A computation's example is for its own size only.
    pub(crate) fn start_on(&self, size: Size) -> &Start {
        match &self.start {
            Start::Pattern(example) if self.computation.is_some() && example.size != size => {
                &Start::Zero
            }
            start => start,
        }
    }

    /// The numbered states of `automaton` with their colours, if it has more than two.
    pub fn codec(&self, automaton: &Automaton) -> Option<Codec> {
        let states = automaton.states?;
        let palette = self
            .palette
            .clone()
            .unwrap_or_else(|| Palette::usual(states));
        Some(Codec::numbered(&palette))
    }

    /// The boundary that the user chose, or else the task's.
    pub(crate) fn boundary_or(&self, chosen: Option<Boundary>) -> Result<Boundary> {
        if chosen.is_none() && self.boundary_is_unknown {
            let error = error!(
                "the checkpoint has no `periodic`, so the boundary that it was trained with is \
                 unknown"
            );
            let choices = [Boundary::Wrap, Boundary::Zero].map(|own| Setting::Boundary.to(own));
            return Err(error.suggest("give {} or {}", choices));
        }
        Ok(chosen.unwrap_or(self.boundary))
    }

    /// Refuses `visible` channels that would lose the answer of a computation.
    pub(crate) fn check_keeps_answer(&self, visible: Option<&[usize]>) -> Result<()> {
        let count = self
            .computation
            .as_ref()
            .map_or(0, Computation::answer_channels);
        let of_answer: Vec<usize> = (0..count).collect();
        ensure!(
            visible.is_none_or(|visible| visible.starts_with(&of_answer)),
            "the visible channels must start with {of_answer:?}, which hold the answer"
        );
        Ok(())
    }

    /// The task of a circuit whose first channels are now `visible`. The target or computation stays
    /// if its channels did.
    pub(crate) fn keeping(&self, visible: Option<&[usize]>) -> Task {
        let mut task = self.clone();
        if let (Some(visible), Some(count)) = (visible, self.visible()) {
            let of_result: Vec<usize> = (0..count).collect();
            if !visible.starts_with(&of_result) {
                task.target = None;
                task.inks = None;
                task.computation = None;
            }
        }
        task
    }

    /// The target on a grid of another size: around the seed or start pattern, or else repeated if
    /// it is periodic.
    pub fn target_on(&self, size: Size) -> Option<States> {
        let target = self.target.as_ref()?;
        match self.start {
            _ if target.size == size => Some(target.clone()),
            Start::Seed | Start::Pattern(_) => target.centred(size).ok(),
            Start::Random | Start::Zero => target.tiled(target.period()?, size).ok(),
        }
    }

    /// An error if both tasks have an encoder or an allocation, and they differ: equal gates would
    /// then give other results.
    pub(crate) fn check_same_inputs(&self, other: &Task) -> Result<()> {
        if let (Some(own), Some(other)) = (&self.encoder, &other.encoder) {
            ensure!(own == other, "the encoders differ");
        }
        if let (Some(own @ Decoder::Amount { .. }), Some(other)) = (&self.decoder, &other.decoder) {
            ensure!(own == other, "the scores stand for different amounts");
        }
        if let (Some(own), Some(other)) = (&self.computation, &other.computation) {
            let is_alike = own.starts == other.starts && own.answers == other.answers;
            ensure!(is_alike, "the inputs or answers are coded differently");
            ensure!(
                own.ticks == other.ticks,
                "the answers stand after different ticks"
            );
        }
        if let (Some(own), Some(other)) = (&self.allocation, &other.allocation) {
            ensure!(own == other, "the allocations differ");
        }
        Ok(())
    }

    /// Refuses a task that does not suit a circuit with these `ports`.
    pub(crate) fn validate(&self, ports: &Ports) -> Result<()> {
        match ports {
            Ports::Automaton(automaton) => {
                let channels = automaton.channels.len();
                if let Some(computation) = &self.computation {
                    computation.validate(automaton)?;
                }
                ensure!(
                    self.visible().unwrap_or(0) <= channels,
                    "the target has more channels than the {channels} here"
                );
                if let Some(inks) = &self.inks {
                    let codes = self
                        .visible()
                        .filter(|&bits| bits <= u8::BITS as usize)
                        .map(|bits| 1 << bits);
                    ensure!(
                        codes == Some(inks.len()),
                        "the inks need a colour for each code of the target"
                    );
                }
                if let Some(palette) = &self.palette {
                    let colours = Some(palette.colours().len());
                    ensure!(
                        colours == automaton.states,
                        "the palette needs a colour for each state"
                    );
                }
                if let Some(graph) = &self.graph {
                    ensure!(
                        automaton.space == Space::Graph,
                        "only a rule for graphs has a graph"
                    );
                    ensure!(
                        self.size == Some(graph.size()),
                        "the size is not that of the graph"
                    );
                }
                if let Some(allocation) = &self.allocation {
                    let size = self
                        .size
                        .ok_or_else(|| error!("an allocation needs a size"))?;
                    allocation.check(automaton.rules, size, 0)?;
                }
            }
            Ports::Network(network) => {
                ensure!(
                    self.computation.is_none(),
                    "only an automaton has a computation"
                );
                if let Some(encoder) = &self.encoder {
                    encoder.validate()?;
                }
                if let Some(decoder) = &self.decoder {
                    decoder.validate(&network.head)?;
                }
                let inputs = network.inputs.len();
                let bits = self.encoder.as_ref().map_or(inputs, Encoder::bits);
                ensure!(
                    bits == inputs,
                    "the encoder makes {bits} bits for {inputs} inputs"
                );
            }
        }
        Ok(())
    }
}
