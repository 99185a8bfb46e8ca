//! Tables as `assign` statements.

use crate::circuit::{Builder, Kind, Lit, Logic, Table, Tables};
use std::fmt::Write;

/// One `wire` for each table, and an `assign` for each output.
pub fn assignments(
    tables: &Tables,
    input: impl Fn(usize) -> String,
    output: impl Fn(usize) -> String,
) -> String {
    let name = |node: usize| {
        node.checked_sub(tables.first_table())
            .map_or_else(|| input(node - 1), |table| format!("t{table}"))
    };
    let mut text = String::new();
    for (node, table) in tables.numbered() {
        _ = writeln!(
            text,
            "    wire {} = {};",
            name(node),
            expression(table, &name)
        );
    }
    for (index, &lit) in tables.outputs.iter().enumerate() {
        _ = writeln!(
            text,
            "    assign {} = {};",
            output(index),
            expression(&Table::wire(lit).through(Lit::of), &name)
        );
    }
    text
}

fn expression(table: &Table, name: &dyn Fn(usize) -> String) -> String {
    let mut builder = Builder::new(table.reads.len());
    let root = builder.table(
        &(0..table.reads.len()).map(Lit::input).collect::<Vec<_>>(),
        table.truth,
    );
    let logic = builder.finish(vec![root]);
    write(
        &logic,
        logic.outputs()[0],
        &table.fanins().map(name).collect::<Vec<_>>(),
        None,
    )
}

/// `outer` is the operator around this one, which decides whether it needs brackets.
fn write(logic: &Logic, lit: Lit, names: &[String], outer: Option<char>) -> String {
    let Some(gate) = logic.gate(lit.node()) else {
        return match lit.node().checked_sub(1) {
            Some(input) => format!("{}{}", if lit.inverted() { "~" } else { "" }, names[input]),
            None => format!("1'b{}", u8::from(lit.inverted())),
        };
    };
    let (operator, a, b) = match gate.kind {
        Kind::And if lit.inverted() => ('|', !gate.a, !gate.b),
        Kind::And => ('&', gate.a, gate.b),
        Kind::Xor => ('^', gate.a ^ lit.inverted(), gate.b),
    };
    let text = format!(
        "{} {operator} {}",
        write(logic, a, names, Some(operator)),
        write(logic, b, names, Some(operator))
    );
    if outer.is_some_and(|outer| outer != operator) {
        format!("({text})")
    } else {
        text
    }
}
