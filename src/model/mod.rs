//! Trained networks, with evaluators of their own: the witness that everything compiled is checked
//! against.

mod design;
mod gates;
mod layers;
mod record;
mod relaxed;
mod selection;

pub use design::Design;
pub use gates::{FUNCTION_NAMES, GateList, HardGate};
pub(crate) use gates::{PASS_A, PASS_B};
pub use layers::{Activation, Layers};
pub(crate) use record::significant;
pub use record::{
    Accuracy, AmountError, CurvePoint, Identification, Loss, Method, PairScore, Record, SearchRound,
};
pub use relaxed::{Form, Layer, Relaxed, SoftGate};
pub use selection::Selection;

use crate::circuit::{Automaton, Circuit, LutNetwork, Neighbourhood, Offset, Ports, Space};
use crate::error::{Result, bail};
use crate::limits::RULES;
use crate::rule::{CellWindow, Rule};
use serde::{Deserialize, Serialize};

/// What a model computes with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Body {
    /// A logic network.
    Gates {
        /// The meaning of the hard network's inputs and outputs.
        ports: Ports,
        /// The network after hardening, repair and pruning.
        hard: GateList,
        /// The network as gradient descent left it.
        relaxed: Option<Relaxed>,
    },
    /// A feed-forward network that was learned as an FPGA's look-up tables.
    Luts {
        /// The meaning of its inputs and outputs.
        ports: Ports,
        /// The tables.
        network: LutNetwork,
    },
    /// A convolutional network for a row automaton.
    Layers(Box<Layers>),
    /// Named rules; several make a non-uniform automaton.
    Rules(Vec<Rule>),
}

/// A network, and what is known of its training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The network.
    pub body: Body,
    /// Absent unless gatefold trained it.
    pub record: Option<Record>,
}

impl Model {
    /// The model as a circuit.
    pub fn lower(&self) -> Result<Circuit> {
        match &self.body {
            Body::Gates {
                ports,
                hard,
                relaxed,
            } => {
                hard.validate()?;
                if let Some(relaxed) = relaxed {
                    relaxed.validate()?;
                }
                Circuit::new(hard.lower(), ports.clone())
            }
            Body::Luts { ports, network } => Circuit::of_luts(network.clone(), ports.clone()),
            Body::Layers(layers) => lower_rules(&layers.harden()),
            Body::Rules(rules) => lower_rules(rules),
        }
    }

    /// The outputs on 64 input patterns at once, without going through a circuit.
    pub fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        match &self.body {
            Body::Gates { hard, .. } => hard.evaluate(inputs),
            Body::Luts { network, .. } => network.evaluate(inputs),
            Body::Rules(rules) => {
                let neighbourhoods = rules.iter().map(Rule::neighbourhood);
                let widest = neighbourhoods
                    .max_by_key(Neighbourhood::reach)
                    .unwrap_or_default();
                let automaton = Automaton {
                    rules: rules.len(),
                    ..Automaton::of_states(rules[0].space(), widest, rules[0].states())
                };
                lane_by_lane(&automaton, inputs, |rule, window| rules[rule].next(window))
            }
            Body::Layers(layers) => {
                let automaton = Automaton {
                    rules: layers.tables.len(),
                    ..Automaton::new(Space::Row, 1)
                };
                lane_by_lane(&automaton, inputs, |rule, window| {
                    layers.decide(row_pattern(window))[rule].into()
                })
            }
        }
    }
}

fn lower_rules(rules: &[Rule]) -> Result<Circuit> {
    if rules.len() > RULES {
        bail!(Limit, "an automaton has at most {RULES} rules");
    }
    let circuits: Result<Vec<Circuit>> = rules.iter().map(Rule::circuit).collect();
    Circuit::non_uniform(&circuits?)
}

/// The next state in each lane of `inputs`. `next` gets the number of the cell's rule, and its
/// window. A code that is no state counts as the last state.
fn lane_by_lane(
    automaton: &Automaton,
    inputs: &[u64],
    next: impl Fn(usize, CellWindow) -> u8,
) -> Vec<u64> {
    let neighbourhood = &automaton.neighbourhood;
    let (taps, rule_bits) = inputs.split_at(automaton.taps());
    let last_state = automaton.states.unwrap_or(2) - 1;
    let mut outputs = vec![0; automaton.channels.len()];
    let mut states = vec![0; neighbourhood.cells()];
    for lane in 0..u64::BITS {
        for (position, state) in states.iter_mut().enumerate() {
            let code = taps[position..].iter().step_by(neighbourhood.cells());
            *state = number_in_lane(code, lane).min(last_state) as u8;
        }
        let rule = number_in_lane(rule_bits, lane).min(automaton.rules - 1);
        let state = next(rule, CellWindow::new(neighbourhood, &states));
        for (channel, word) in outputs.iter_mut().enumerate() {
            *word |= u64::from(state >> channel & 1) << lane;
        }
    }
    outputs
}

/// The number whose bit `i` is in one lane of word `i`.
fn number_in_lane<'a>(words: impl IntoIterator<Item = &'a u64>, lane: u32) -> usize {
    let mut number = 0;
    for (place, word) in words.into_iter().enumerate() {
        number |= (((word >> lane) & 1) as usize) << place;
    }
    number
}

/// The cell's own row of `window`, as `4 * left + 2 * self + right`.
fn row_pattern(window: CellWindow) -> usize {
    let state = |dx: isize| usize::from(window.at(Offset { dy: 0, dx }));
    4 * state(-1) + 2 * state(0) + state(1)
}
