//! The single statements of a kernel, which straight-line code and lists share.

use crate::circuit::{Lit, Table, Tables, Truth};
use crate::map::places::Place;
use std::fmt::Display;

/// One of the two functions of a tape.
pub struct StageText<'a> {
    pub name: &'a str,
    /// The second parameter's name and type.
    pub extra: (&'a str, &'a str),
    pub tables: &'a Tables,
    pub place: &'a dyn Fn(usize) -> Place,
    /// The statement that gives an output a value.
    pub result: &'a dyn Fn(&str, &str) -> String,
}

impl StageText<'_> {
    /// For each node, the outputs that it gives.
    pub fn outputs_by_node(&self) -> Vec<Vec<usize>> {
        let mut outputs_of = vec![Vec::new(); self.tables.nodes()];
        self.tables
            .outputs
            .iter()
            .enumerate()
            .for_each(|(output, lit)| outputs_of[lit.node()].push(output));
        outputs_of
    }

    /// The statement that gives `output` the value `lit`, whose node is at `node`.
    pub fn store(&self, output: &str, lit: Lit, node: &str) -> String {
        match lit {
            Lit::FALSE => (self.result)(output, "ZERO"),
            Lit::TRUE => (self.result)(output, "ONES"),
            _ if lit.inverted() => (self.result)(output, &format!("xor({node}, ONES)")),
            _ => (self.result)(output, node),
        }
    }
}

/// An expression for the input at `place`, with `number` as the text of its number.
pub fn read_input(place: Place, number: impl Display) -> String {
    match place {
        Place::State { row, .. } => format!("load(at.rows[{row}], {number})"),
        Place::Parameter(_) => format!("load(at.parameters, {number})"),
        Place::Shared { column, .. } => format!("shared[{column}][{number}]"),
    }
}

/// An expression for `table`.
pub fn operation(table: &Table, operands: &[String]) -> String {
    let [a, b] = [0, 1].map(|variable| Truth::variable(variable).0);
    match (operands, table.truth.0) {
        ([x], _) => format!("xor({x}, ONES)"),
        ([x, y], truth) if truth == a & b => format!("and({x}, {y})"),
        ([x, y], truth) if truth == a | b => format!("or({x}, {y})"),
        ([x, y], truth) if truth == a ^ b => format!("xor({x}, {y})"),
        ([x, y], truth) if truth == !a & b => format!("and_not({x}, {y})"),
        ([x, y], truth) if truth == a & !b => format!("and_not({y}, {x})"),
        // The instruction's first operand is the highest bit of the row number.
        _ => format!(
            "table::<{:#04x}>({}, {}, {})",
            table.truth.rows(3),
            operands[operands.len() - 1],
            operands[1],
            operands[0]
        ),
    }
}
