//! A circuit as people draw it: windows, AND, OR and XOR symbols, and bubbles.

use crate::circuit::{Circuit, Kind, Lit, Logic, Ports, WINDOW};

/// What a part looks like.
pub enum Symbol {
    /// The 3×3 window of a channel, with the positions that are read.
    Window {
        channel: usize,
        read: [bool; WINDOW],
    },
    Input {
        name: String,
        node: usize,
    },
    Gate(&'static str),
    Output(String),
}

/// A connection into a part.
#[derive(Clone, Copy)]
pub struct Wire {
    pub from: usize,
    /// The position, if it comes from a window.
    pub position: Option<usize>,
    /// What it carries, in the nodes of the schematic's logic.
    pub value: Lit,
    pub bubble: bool,
}

pub struct Component {
    pub symbol: Symbol,
    pub wires: Vec<Wire>,
}

/// Each part comes after those that feed it.
pub struct Schematic {
    pub parts: Vec<Component>,
    pub logic: Logic,
}

/// The symbol of each gate kind. An AND of two inverted operands is shown as an OR, with the
/// inversion moved past it.
pub fn symbol_of(gate: crate::circuit::Gate) -> &'static str {
    match gate.kind {
        Kind::Xor => "XOR",
        Kind::And if gate.a.inverted() && gate.b.inverted() => "OR",
        Kind::And => "AND",
    }
}

impl Schematic {
    /// The gates behind some `outputs`.
    pub fn new(circuit: &Circuit, outputs: &[usize]) -> Self {
        let logic = circuit.logic().with_outputs(
            &outputs
                .iter()
                .map(|&output| circuit.logic().outputs()[output])
                .collect::<Vec<_>>(),
        );
        let mut parts: Vec<Component> = Vec::new();
        let mut wires = vec![
            Wire {
                from: 0,
                position: None,
                value: Lit::FALSE,
                bubble: false
            };
            logic.nodes()
        ];
        let taps = if let Ports::Automaton(automaton) = circuit.ports() {
            automaton.taps()
        } else {
            0
        };
        let mut add = |parts: &mut Vec<Component>,
                       node: usize,
                       symbol: Option<Symbol>,
                       position: Option<usize>| {
            parts.extend(symbol.map(|symbol| Component {
                symbol,
                wires: Vec::new(),
            }));
            wires[node] = Wire {
                from: parts.len() - 1,
                position,
                value: Lit::of(node),
                bubble: false,
            };
        };
        if logic.outputs().iter().any(|output| output.node() == 0) {
            add(
                &mut parts,
                0,
                Some(Symbol::Input {
                    name: "0".into(),
                    node: 0,
                }),
                None,
            );
        }
        let live = logic.live_inputs();
        for group in live.chunk_by(|&a, &b| b < taps && a / WINDOW == b / WINDOW) {
            let channel = group[0] / WINDOW;
            let mut symbol = Some(match group[0] < taps {
                true => Symbol::Window {
                    channel,
                    read: std::array::from_fn(|position| {
                        group.contains(&(channel * WINDOW + position))
                    }),
                },
                false => Symbol::Input {
                    name: circuit.ports().input_name(group[0]),
                    node: group[0] + 1,
                },
            });
            group.iter().for_each(|&input| {
                add(
                    &mut parts,
                    input + 1,
                    symbol.take(),
                    (input < taps).then_some(input % WINDOW),
                )
            });
        }
        let reading = |wires: &[Wire], lit: Lit| Wire {
            bubble: wires[lit.node()].value != lit,
            ..wires[lit.node()]
        };
        for (node, gate) in logic.numbered_gates() {
            let is_or = symbol_of(gate) == "OR";
            parts.push(Component {
                symbol: Symbol::Gate(symbol_of(gate)),
                wires: [gate.a, gate.b]
                    .map(|lit| reading(&wires, lit ^ is_or))
                    .into(),
            });
            wires[node] = Wire {
                from: parts.len() - 1,
                position: None,
                value: Lit::of(node) ^ is_or,
                bubble: false,
            };
        }
        let names = circuit.ports().output_names();
        for (&output, &lit) in outputs.iter().zip(logic.outputs()) {
            parts.push(Component {
                symbol: Symbol::Output(names[output].clone()),
                wires: vec![reading(&wires, lit)],
            });
        }
        Self { parts, logic }
    }
}
