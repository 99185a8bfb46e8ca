//! The differentiable network that training moves.

use super::{FUNCTION_NAMES, GateList, HardGate};
use crate::circuit::{Neighbourhood, winner};
use crate::error::{Result, bail, ensure};
use crate::limits::GATES;
use serde::{Deserialize, Serialize};

/// Rows in the truth table of a two-input gate.
const TRUTH_ROWS: usize = 4;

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
        match self {
            Form::Softmax => FUNCTION_NAMES.len(),
            Form::Rows => TRUTH_ROWS,
        }
    }

    /// The function that `logits` favour.
    pub fn harden(self, logits: &[f32]) -> u8 {
        match self {
            Form::Softmax => winner(logits) as u8,
            Form::Rows => {
                let mut function = 0;
                for &logit in logits {
                    function = (function << 1) | u8::from(logit > 0.0);
                }
                function
            }
        }
    }
}

/// A gate of a relaxed network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[u32; 3]", into = "[u32; 3]")]
pub struct SoftGate {
    /// The number of its set of logits.
    pub unit: u32,
    /// The first signal that it reads.
    pub a: u32,
    /// The second.
    pub b: u32,
}

impl From<[u32; 3]> for SoftGate {
    fn from([unit, a, b]: [u32; 3]) -> Self {
        Self { unit, a, b }
    }
}

impl From<SoftGate> for [u32; 3] {
    fn from(gate: SoftGate) -> Self {
        [gate.unit, gate.a, gate.b]
    }
}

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
        let neighbourhood = Neighbourhood::moore();
        let tap = |channel: usize, position: usize| neighbourhood.input(channel, position) as u32;
        let mut network = Self::empty(form, neighbourhood.taps(channels));
        // The update layers read the cell's own state, and then what is perceived in each channel.
        let mut seen: Vec<u32> = (0..channels)
            .map(|channel| tap(channel, neighbourhood.centre()))
            .collect();
        for channel in 0..channels {
            let taps: Vec<u32> = (0..neighbourhood.cells())
                .map(|position| tap(channel, position))
                .collect();
            seen.extend(network.add_perception(&taps, kernels));
        }
        let gates_per_kernel: usize = kernels[0].iter().map(Vec::len).sum();
        network.perception_units = kernels.len() * gates_per_kernel;
        network.finish(seen, update);
        network
    }

    /// Applies every kernel to one channel's `taps`; all channels share the kernels' units. Returns
    /// the first output of each kernel, then the second of each, and so on.
    fn add_perception(&mut self, taps: &[u32], kernels: &[Vec<Layer>]) -> Vec<u32> {
        let mut outputs_by_kernel = Vec::new();
        for (kernel, layers) in kernels.iter().enumerate() {
            let mut signals = taps.to_vec();
            let mut earlier_units = 0;
            for layer in layers {
                signals = self.add_layer(&signals, layer, earlier_units + kernel * layer.len());
                earlier_units += kernels.len() * layer.len();
            }
            outputs_by_kernel.push(signals);
        }
        let mut perceived = Vec::new();
        for output in 0..outputs_by_kernel[0].len() {
            perceived.extend(outputs_by_kernel.iter().map(|outputs| outputs[output]));
        }
        perceived
    }

    /// The network whose logits are so large that it does what `hard` does.
    pub(crate) fn saturated(hard: &GateList) -> Self {
        const LOGIT: f32 = 12.0;
        let mut network = Self::empty(Form::Rows, hard.inputs);
        network.outputs = hard.outputs.clone();
        for (&HardGate { function, a, b }, unit) in hard.gates.iter().zip(0..) {
            network.gates.push(SoftGate { unit, a, b });
            let logit = |bit: usize| {
                if (function >> bit) & 1 == 1 {
                    LOGIT
                } else {
                    -LOGIT
                }
            };
            network.logits.extend((0..TRUTH_ROWS).rev().map(logit));
        }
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

    /// Adds `layers` on `signals`, with a unit for each gate, and makes the last one the outputs.
    fn finish(&mut self, mut signals: Vec<u32>, layers: &[Layer]) {
        let mut units = self.perception_units;
        for layer in layers {
            signals = self.add_layer(&signals, layer, units);
            units += layer.len();
        }
        self.outputs = signals;
        self.logits = vec![0.0; units * self.form.width()];
    }

    /// Adds the gates of `layer`, which read `signals`, and returns their own signals.
    fn add_layer(&mut self, signals: &[u32], layer: &Layer, first_unit: usize) -> Vec<u32> {
        let first = (self.inputs + self.gates.len()) as u32;
        for (&[a, b], unit) in layer.iter().zip(first_unit as u32..) {
            let gate = SoftGate {
                unit,
                a: signals[a as usize],
                b: signals[b as usize],
            };
            self.gates.push(gate);
        }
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
        let harden = |&SoftGate { unit, a, b }: &SoftGate| HardGate {
            function: functions[unit as usize],
            a,
            b,
        };
        GateList {
            inputs: self.inputs,
            gates: self.gates.iter().map(harden).collect(),
            outputs: self.outputs.clone(),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if !self.logits.len().is_multiple_of(self.form.width()) {
            bail!("the logits do not fill whole gates");
        }
        if !self.logits.iter().all(|logit| logit.is_finite()) {
            bail!("a logit is not a finite number");
        }
        let units = self.units();
        let size = units.max(self.gates.len());
        ensure!(size <= GATES, Limit, "more than {GATES} gates");
        let has_logits = |&SoftGate { unit, .. }: &SoftGate| (unit as usize) < units;
        if self.perception_units > units || !self.gates.iter().all(has_logits) {
            bail!("a gate has no logits");
        }
        self.harden().validate()
    }
}
