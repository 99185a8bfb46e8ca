//! Where a CPU keeps the values of a tape.

use super::{Digits, Tape};
use crate::circuit::{Head, Ports, Table, Tables, WINDOW};
use crate::lanes::word::stride_for;

/// Where an input of a stage comes from.
#[derive(Clone, Copy)]
pub enum Place {
    /// Word `word` of one of the three rows, counted from the leftmost column that the stage sees.
    State { row: usize, word: usize },
    /// A bit of the cell's rule number, or an input of a feed-forward circuit.
    Parameter(usize),
    /// Output `value` of the column stage, in the left, middle or right column.
    Shared { value: usize, column: usize },
}

impl Place {
    /// The word or the value that it names.
    pub fn number(self) -> usize {
        let (Place::State { word: number, .. }
        | Place::Parameter(number)
        | Place::Shared { value: number, .. }) = self;
        number
    }
}

/// The arrangement of a circuit's inputs and outputs in words.
#[derive(Clone, Copy)]
pub struct Strides {
    taps: usize,
    own_inputs: usize,
    /// Words in a column of the state or the outputs.
    pub out: usize,
    /// Words in a column of the parameters.
    pub parameters: usize,
}

impl Strides {
    pub fn of(ports: &Ports, tape: &Tape) -> Self {
        Self::new(ports, tape.cell.outputs.len())
    }

    pub fn new(ports: &Ports, outputs: usize) -> Self {
        let (taps, parameters) = match ports {
            Ports::Automaton(automaton) => (automaton.taps(), automaton.parameter_bits()),
            Ports::Network(network) => (0, stride_for(network.inputs.len())),
        };
        Self {
            taps,
            own_inputs: ports.inputs(),
            out: stride_for(outputs),
            parameters,
        }
    }

    pub fn of_column_input(input: usize) -> Place {
        Place::State {
            row: input % 3,
            word: input / 3,
        }
    }

    pub fn of_cell_input(self, input: usize) -> Place {
        match input.checked_sub(self.own_inputs) {
            Some(import) => Place::Shared {
                value: import / 3,
                column: import % 3,
            },
            None if input < self.taps => Place::State {
                row: input % WINDOW / 3,
                word: input % 3 * self.out + input / WINDOW,
            },
            None => Place::Parameter(input - self.taps),
        }
    }
}

impl Digits {
    /// The layout of any head's results; a plain bit is a number of one digit.
    pub fn of_head(head: &Head) -> Self {
        match head {
            Head::Scores(scores) => Self::of(scores),
            Head::Bits(_) => Self {
                bias: 0,
                score: 1,
                class: 0,
            },
        }
    }
}

/// Gives each table for which `needs_slot` holds a slot, reused after its last reader. Also returns
/// their number.
pub fn allocate(
    tables: &Tables,
    needs_slot: impl Fn(usize) -> bool,
) -> (Vec<Option<usize>>, usize) {
    allocate_in_order(tables.nodes(), tables.numbered(), needs_slot)
}

/// The same for tables that are computed in another `order`, each given with its node.
pub fn allocate_in_order<'a>(
    nodes: usize,
    order: impl Iterator<Item = (usize, &'a Table)> + Clone,
    needs_slot: impl Fn(usize) -> bool,
) -> (Vec<Option<usize>>, usize) {
    let mut unread = vec![0_u32; nodes];
    order
        .clone()
        .flat_map(|(_, table)| table.fanins())
        .for_each(|read| unread[read] += 1);
    let (mut slots, mut free, mut count) = (vec![None; nodes], Vec::new(), 0);
    for (node, table) in order {
        for read in table.fanins() {
            unread[read] -= 1;
            free.extend(slots[read].filter(|_| unread[read] == 0));
        }
        if needs_slot(node) {
            let slot = free.pop().unwrap_or(count);
            (slots[node], count) = (Some(slot), count.max(slot + 1));
        }
    }
    (slots, count)
}
