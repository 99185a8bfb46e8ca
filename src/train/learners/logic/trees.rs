//! The network on which descent alone learns a picture.
//!
//! In the article's network all channels share their kernels, and most gates stay wires. Here each
//! channel is a tree of its own, whose leaves are random taps. That is a tenth of the work, and every
//! gate is a few steps from a neighbour. At first each tree passes one tap on, and those are of all
//! channels once, so that no signal is lost.

use crate::circuit::Automaton;
use crate::model::{Relaxed, SoftGate};
use crate::random::Random;
use crate::train::engine::Parameters;
use crate::train::learners::wiring::with_first_logits;
use crate::train::recipe::{DescentPlan, Training};
use rand::RngExt;
use rand::seq::SliceRandom;

/// A leaf is idle if it can move its tree's root by less than this.
const LEAST_INFLUENCE: f32 = 0.1;

/// The levels of gates in a tree.
#[derive(Clone, Copy, Debug)]
pub struct TreeShape {
    visible: u32,
    hidden: u32,
    /// Whether leaves that have no effect are drawn afresh as descent goes on.
    pub rewires: bool,
}

/// Trees, and how they are trained.
pub struct TreePlan {
    pub shape: TreeShape,
    pub training: Training,
}

impl TreePlan {
    /// A picture from a fixed start is learned by heart, which takes many gates and long attempts.
    pub fn for_fixed_start(usual: Training) -> Self {
        let descent = DescentPlan {
            pass_logit: 4.0,
            rate: 0.2,
            weight_decay: 0.02,
            ..usual.descent
        };
        Self {
            shape: TreeShape {
                visible: 7,
                hidden: 3,
                rewires: false,
            },
            training: Training {
                descent,
                steps: 3000,
                ..usual
            },
        }
    }

    /// From noise, only a tiny circuit is right on every draw. It has few gates but needs the right
    /// taps, and an attempt finds it soon or never.
    pub fn for_noise(usual: Training) -> Self {
        let descent = DescentPlan {
            pass_logit: 3.0,
            noise: 1.0,
            rate: 0.4,
            weight_decay: 0.04,
            ..usual.descent
        };
        Self {
            shape: TreeShape {
                visible: 4,
                hidden: 4,
                rewires: true,
            },
            training: Training {
                descent,
                steps: 600,
                attempts: 200,
                ..usual
            },
        }
    }
}

impl TreeShape {
    /// A fresh network for `automaton`, whose first channels are `visible`.
    pub fn network(
        self,
        automaton: &Automaton,
        visible: usize,
        descent: &DescentPlan,
        random: &mut Random,
    ) -> Relaxed {
        let taps = automaton.taps();
        let mut passed_on = Vec::from_iter(0..automaton.channels.len());
        passed_on.shuffle(random);
        let mut gates = Vec::new();
        let mut outputs = Vec::new();
        for (channel, source) in passed_on.into_iter().enumerate() {
            let levels = if channel < visible {
                self.visible
            } else {
                self.hidden
            };
            let position = random.random_range(0..automaton.neighbourhood.cells());
            let mut signals = vec![automaton.neighbourhood.input(source, position) as u32];
            signals.resize_with(1 << levels, || random.random_range(0..taps as u32));
            for _ in 0..levels {
                let mut add_gate = |&[a, b]: &[u32; 2]| {
                    let unit = gates.len() as u32;
                    gates.push(SoftGate { unit, a, b });
                    taps as u32 + unit
                };
                signals = signals.as_chunks().0.iter().map(&mut add_gate).collect();
            }
            outputs.extend(signals);
        }
        let network = Relaxed {
            inputs: taps,
            logits: vec![0.0; gates.len() * descent.gate.width()],
            form: descent.gate,
            perception_units: 0,
            gates,
            outputs,
        };
        with_first_logits(network, descent, random)
    }
}

/// Gives the idle leaves of `network` those of `fresh`, which has the same shape. A gate whose two
/// leaves are idle starts again altogether.
pub fn rewire(network: &mut Relaxed, parameters: &mut Parameters, fresh: &Relaxed) {
    let coefficients = parameters.mixture().coefficients;
    let mut influence = vec![0.0; network.inputs + network.gates.len()];
    for &root in &network.outputs {
        influence[root as usize] = 1.0;
    }
    let width = network.form.width();
    for (number, gate) in network.gates.iter_mut().enumerate().rev() {
        let [_, of_a, of_b, of_both] = coefficients[number];
        let own = influence[network.inputs + number];
        let [a, b] = [of_a, of_b].map(|slope| own * slope.abs().max((slope + of_both).abs()));
        if gate.a as usize >= network.inputs {
            influence[gate.a as usize] = a;
            influence[gate.b as usize] = b;
            continue;
        }
        if a < LEAST_INFLUENCE {
            gate.a = fresh.gates[number].a;
        }
        if b < LEAST_INFLUENCE {
            gate.b = fresh.gates[number].b;
        }
        if a.max(b) < LEAST_INFLUENCE {
            parameters.reset(number, &fresh.logits[number * width..][..width]);
        }
    }
}
