//! A hardened network: gates that each compute one of the 16 two-input functions.

use crate::circuit::{Builder, Kind, Lit, Logic, Truth};
use crate::error::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The names of the 16 functions, by the article's numbers.
pub const FUNCTION_NAMES: [&str; 16] = [
    "FALSE",
    "A AND B",
    "A AND NOT B",
    "A",
    "NOT A AND B",
    "B",
    "A XOR B",
    "A OR B",
    "A NOR B",
    "A XNOR B",
    "NOT B",
    "A OR NOT B",
    "NOT A",
    "NOT A OR B",
    "A NAND B",
    "TRUE",
];
/// The function that passes `a` on.
pub const PASS_A: u8 = 3;
/// The function that passes `b` on.
pub const PASS_B: u8 = 5;

/// A function and the two signals that it reads. Function `g` gives bit `3 - (2a + b)` of `g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HardGate(pub u8, pub u32, pub u32);

/// Signals are numbered inputs first, then gates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GateList {
    /// The number of inputs.
    pub inputs: usize,
    /// Each gate reads only earlier signals.
    pub gates: Vec<HardGate>,
    /// The signal of each output.
    pub outputs: Vec<u32>,
}

impl GateList {
    /// The outputs on 64 input patterns at once. This shares no code with [`Logic`], so each checks
    /// the other.
    pub fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        let mut signals = inputs.to_vec();
        for &HardGate(function, a, b) in &self.gates {
            let (a, b) = (signals[a as usize], signals[b as usize]);
            let row = |bit: u8, cells: u64| if function >> bit & 1 == 1 { cells } else { 0 };
            signals.push(row(3, !a & !b) | row(2, !a & b) | row(1, a & !b) | row(0, a & b));
        }
        self.outputs
            .iter()
            .map(|&signal| signals[signal as usize])
            .collect()
    }

    /// The same function as AND and XOR gates.
    pub fn lower(&self) -> Logic {
        let mut builder = Builder::new(self.inputs);
        let mut signals: Vec<Lit> = (0..self.inputs).map(Lit::input).collect();
        for &HardGate(function, a, b) in &self.gates {
            let (a, b) = (signals[a as usize], signals[b as usize]);
            signals.push(match function {
                PASS_A => a,
                _ => builder.table(
                    &[b, a],
                    Truth::from_rows(2, |row| function >> (3 - row) & 1 == 1),
                ),
            });
        }
        builder.finish(
            self.outputs
                .iter()
                .map(|&signal| signals[signal as usize])
                .collect(),
        )
    }

    /// The gate list that computes `logic`.
    pub fn raise(logic: &Logic) -> Self {
        let signal = |lit: Lit| lit.node().saturating_sub(1) as u32;
        let function =
            |row: &dyn Fn(u8, u8) -> u8| (0..4).map(|n| row(n >> 1, n & 1) << (3 - n)).sum();
        let mut gates = Vec::new();
        for gate in logic.gates() {
            let (flip_a, flip_b) = (u8::from(gate.a.inverted()), u8::from(gate.b.inverted()));
            let function = match gate.kind {
                Kind::And => function(&|a, b| (a ^ flip_a) & (b ^ flip_b)),
                Kind::Xor => function(&|a, b| a ^ flip_a ^ b ^ flip_b),
            };
            gates.push(HardGate(function, signal(gate.a), signal(gate.b)));
        }
        let outputs = logic.outputs().iter().map(|&output| {
            let function = match output {
                Lit::FALSE => 0,
                Lit::TRUE => 15,
                _ if output.inverted() => 15 - PASS_A,
                _ => return signal(output),
            };
            gates.push(HardGate(function, signal(output), signal(output)));
            (logic.inputs() + gates.len() - 1) as u32
        });
        Self {
            inputs: logic.inputs(),
            outputs: outputs.collect(),
            gates,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(
            self.inputs <= crate::limits::GATES,
            "more than {} inputs",
            crate::limits::GATES
        );
        for (index, &HardGate(function, a, b)) in self.gates.iter().enumerate() {
            ensure!(
                function < 16,
                "gate {index} has function {function}, but they are numbered 0 to 15"
            );
            ensure!(
                (a.max(b) as usize) < self.inputs + index,
                "gate {index} reads a signal that is not yet defined"
            );
        }
        let signals = self.inputs + self.gates.len();
        ensure!(
            self.outputs
                .iter()
                .all(|&signal| (signal as usize) < signals),
            "an output names no signal"
        );
        Ok(())
    }
}
