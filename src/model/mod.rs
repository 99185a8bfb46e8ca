//! Trained networks, with evaluators of their own: the witness that everything compiled is checked
//! against.

mod gates;
mod layers;
mod record;
mod relaxed;

pub use gates::{FUNCTION_NAMES, GateList, HardGate, PASS_A, PASS_B};
pub use layers::{Activation, Layers, Selection};
pub use record::{Accuracy, Loss, Record};
pub use relaxed::{Form, Layer, Relaxed, SoftGate};

use crate::circuit::{Circuit, Ports, WINDOW};
use crate::error::{Result, ensure};
use crate::task::{Rule, Task};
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
        let from_rules = |rules: &[Rule]| {
            ensure!(
                rules.len() <= crate::limits::RULES,
                "an automaton has at most {} rules",
                crate::limits::RULES
            );
            Circuit::non_uniform(
                &rules
                    .iter()
                    .map(|rule| rule.circuit())
                    .collect::<Result<Vec<_>>>()?,
            )
        };
        match &self.body {
            Body::Gates {
                ports,
                hard,
                relaxed,
            } => {
                hard.validate()?;
                relaxed.iter().try_for_each(Relaxed::validate)?;
                Circuit::new(hard.lower(), ports.clone())
            }
            Body::Layers(layers) => from_rules(&layers.harden()),
            Body::Rules(rules) => from_rules(rules),
        }
    }

    /// The outputs on 64 input patterns at once, without going through a circuit.
    pub fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        let lanewise = |rules: usize, next: &dyn Fn(usize, usize) -> bool| {
            let number = |words: &[u64], lane: usize| {
                words
                    .iter()
                    .rev()
                    .fold(0, |n, word| n << 1 | (word >> lane & 1) as usize)
            };
            let (window, rule) = inputs.split_at(WINDOW);
            let bit = |lane| next(number(rule, lane).min(rules - 1), number(window, lane));
            vec![(0..64).map(|lane| u64::from(bit(lane)) << lane).sum()]
        };
        match &self.body {
            Body::Gates { hard, .. } => hard.evaluate(inputs),
            Body::Rules(rules) => lanewise(rules.len(), &|rule, window| rules[rule].next(window)),
            Body::Layers(layers) => lanewise(layers.tables.len(), &|rule, window| {
                layers.decide((window >> 1 & 4) | (window >> 3 & 2) | (window >> 5 & 1))[rule]
            }),
        }
    }
}

/// What every command works on: a circuit, its task, and the model that it came from, if any.
#[derive(Clone, Debug)]
pub struct Design {
    /// The logic.
    pub circuit: Circuit,
    /// Its setting.
    pub task: Task,
    /// The model that `circuit` was lowered from.
    pub model: Option<Model>,
}

impl Design {
    /// The design of a bare circuit.
    pub fn of_circuit(circuit: Circuit, task: Task) -> Result<Self> {
        task.validate(circuit.ports())?;
        Ok(Self {
            circuit,
            task,
            model: None,
        })
    }

    /// Lowers `model`.
    pub fn of_model(model: Model, mut task: Task) -> Result<Self> {
        if let Body::Layers(layers) = &model.body
            && let Some(allocation) = layers.allocation()?
        {
            task.size = Some(crate::grid::Size::new(allocation.at(0).len(), 1)?);
            task.allocation = Some(allocation);
        }
        let design = Self::of_circuit(model.lower()?, task)?;
        Ok(Self {
            model: Some(model),
            ..design
        })
    }

    /// The outputs on 64 input patterns at once, from the model if there is one.
    pub fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        match &self.model {
            Some(model) => model.evaluate(inputs),
            None => self.circuit.logic().evaluate(inputs),
        }
    }

    /// The record of its training, if gatefold trained it.
    pub fn record(&self) -> Option<&Record> {
        self.model.as_ref()?.record.as_ref()
    }

    pub(crate) fn record_mut(&mut self) -> Option<&mut Record> {
        self.model.as_mut()?.record.as_mut()
    }

    /// The network as gradient descent left it, if the design has one.
    pub fn relaxed(&self) -> Option<&Relaxed> {
        match &self.model.as_ref()?.body {
            Body::Gates { relaxed, .. } => relaxed.as_ref(),
            _ => None,
        }
    }
}
