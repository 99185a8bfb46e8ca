//! The differentiable network that training moves.

use super::{GateList, HardGate};
use crate::circuit::{CENTRE, WINDOW, winner};
use crate::error::{Result, ensure};
use serde::{Deserialize, Serialize};

/// How a gate's logits choose its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// A softmax over the 16 functions, as published.
    Softmax,
    /// One sigmoid for each row of the truth table, in the order ab = 00, 01, 10, 11.
    Rows,
}

impl Form {
    /// Logits in a gate.
    pub fn width(self) -> usize {
        if self == Form::Softmax { 16 } else { 4 }
    }

    /// The function that `logits` favour.
    pub fn harden(self, logits: &[f32]) -> u8 {
        match self {
            Form::Softmax => winner(logits) as u8,
            Form::Rows => logits
                .iter()
                .fold(0, |function, &logit| function << 1 | u8::from(logit > 0.0)),
        }
    }
}

/// A gate's unit, which is its set of logits, and the two signals that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SoftGate(pub u32, pub u32, pub u32);

/// The signals that a layer's gates read, as positions in the layer before.
pub type Layer = Vec<[u32; 2]>;

/// A flat list of gates in which several may share a unit. Signals are numbered inputs first, then
/// gates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relaxed {
    /// The number of inputs.
    pub inputs: usize,
    /// Each gate reads only earlier signals.
    pub gates: Vec<SoftGate>,
    /// The signal of each output.
    pub outputs: Vec<u32>,
    /// What the logits mean.
    pub form: Form,
    /// The logits of each unit in turn.
    pub logits: Vec<f32>,
    /// How many of the first units belong to perception kernels.
    pub perception_units: usize,
}

impl Relaxed {
    /// Layers of gates on plain inputs, with all logits at 0.
    pub fn feed_forward(form: Form, inputs: usize, layers: &[Layer]) -> Self {
        let mut network = Self::empty(form, inputs);
        network.finish((0..inputs as u32).collect(), layers);
        network
    }

    /// The article's network, with all logits at 0. `kernels[k][l]` is layer `l` of kernel `k`.
    ///
    /// Units are ordered by perception layer, kernel and gate, then by update layer and gate.
    pub fn automaton(
        form: Form,
        channels: usize,
        kernels: &[Vec<Layer>],
        update: &[Layer],
    ) -> Self {
        let mut network = Self::empty(form, channels * WINDOW);
        let widths: Vec<usize> = kernels[0].iter().map(Vec::len).collect();
        let mut seen: Vec<u32> = (0..channels)
            .map(|channel| (channel * WINDOW + CENTRE) as u32)
            .collect();
        for channel in 0..channels {
            let results = kernels.iter().enumerate().map(|(kernel, layers)| {
                let mut signals: Vec<u32> = (channel * WINDOW..(channel + 1) * WINDOW)
                    .map(|tap| tap as u32)
                    .collect();
                for (depth, layer) in layers.iter().enumerate() {
                    let unit = kernels.len() * widths[..depth].iter().sum::<usize>()
                        + kernel * layer.len();
                    signals = network.add_layer(&signals, layer, unit);
                }
                signals
            });
            let results: Vec<Vec<u32>> = results.collect();
            seen.extend(
                (0..results[0].len())
                    .flat_map(|bit| results.iter().map(move |signals| signals[bit])),
            );
        }
        network.perception_units = kernels.len() * widths.iter().sum::<usize>();
        network.finish(seen, update);
        network
    }

    fn empty(form: Form, inputs: usize) -> Self {
        Self {
            inputs,
            gates: Vec::new(),
            outputs: Vec::new(),
            form,
            logits: Vec::new(),
            perception_units: 0,
        }
    }

    fn finish(&mut self, mut signals: Vec<u32>, layers: &[Layer]) {
        let mut units = self.perception_units;
        for layer in layers {
            signals = self.add_layer(&signals, layer, units);
            units += layer.len();
        }
        self.outputs = signals;
        self.logits = vec![0.0; units * self.form.width()];
    }

    fn add_layer(&mut self, signals: &[u32], layer: &Layer, first_unit: usize) -> Vec<u32> {
        let first = (self.inputs + self.gates.len()) as u32;
        let gates = layer.iter().zip(first_unit as u32..);
        self.gates.extend(
            gates.map(|(&[a, b], unit)| SoftGate(unit, signals[a as usize], signals[b as usize])),
        );
        (first..first + layer.len() as u32).collect()
    }

    /// The number of sets of logits.
    pub fn units(&self) -> usize {
        self.logits.len() / self.form.width()
    }

    /// The function that each unit favours.
    pub fn functions(&self) -> Vec<u8> {
        self.logits
            .chunks(self.form.width())
            .map(|logits| self.form.harden(logits))
            .collect()
    }

    /// The network with each gate fixed at the function that it favours.
    pub fn harden(&self) -> GateList {
        let functions = self.functions();
        let gates = self
            .gates
            .iter()
            .map(|&SoftGate(unit, a, b)| HardGate(functions[unit as usize], a, b))
            .collect();
        GateList {
            inputs: self.inputs,
            gates,
            outputs: self.outputs.clone(),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(
            self.logits.len().is_multiple_of(self.form.width()),
            "the logits do not fill whole gates"
        );
        ensure!(
            self.logits.iter().all(|logit| logit.is_finite()),
            "a logit is not a finite number"
        );
        ensure!(
            self.units().max(self.gates.len()) <= crate::limits::GATES,
            "more than {} gates",
            crate::limits::GATES
        );
        let known = |units: usize| units <= self.units();
        let all_known = known(self.perception_units)
            && self.gates.iter().all(|gate| known(gate.0 as usize + 1));
        ensure!(all_known, "a gate has no logits");
        self.harden().validate()
    }
}
