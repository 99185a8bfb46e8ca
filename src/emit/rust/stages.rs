//! A tape as straight-line Rust.

use crate::circuit::{Lit, Ports, Table, Tables, Truth};
use crate::map::Tape;
use crate::map::places::{Place, Strides, allocate};
use std::fmt::Write;

/// Tables in one function. The compiler's time grows faster than a function's length.
const CHUNK: usize = 400;

struct Stage<'a> {
    name: &'a str,
    /// The second parameter's name and type.
    extra: (&'a str, &'a str),
    tables: &'a Tables,
    place: &'a dyn Fn(usize) -> Place,
    result: &'a dyn Fn(usize, &str) -> String,
}

/// The functions `column` and `cell` and their constants. `attribute` enables the instruction set on a function.
pub fn stages(ports: &Ports, tape: &Tape, attribute: &str) -> String {
    let strides = Strides::of(ports, tape);
    let column = Stage {
        name: "column",
        extra: ("into", "&mut [V; SHARED]"),
        tables: &tape.column,
        place: &Strides::of_column_input,
        result: &|output, value| format!("into[{output}] = {value};"),
    };
    let cell = Stage {
        name: "cell",
        extra: ("shared", "[&[V; SHARED]; 3]"),
        tables: &tape.cell,
        place: &|input| strides.of_cell_input(input),
        result: &|output, value| format!("store(at.out, {output}, {value});"),
    };
    let ((column, first), (cell, second)) = (column.write(attribute), cell.write(attribute));
    format!(
        "const SHARED: usize = {};\nconst SPILLS: usize = {};\n{column}{cell}",
        tape.column.outputs.len(),
        first.max(second)
    )
}

impl Stage<'_> {
    /// The text, and the spill slots that it needs.
    fn write(&self, attribute: &str) -> (String, usize) {
        let Self { name, extra: (extra, extra_type), tables, .. } = *self;
        let chunk_of = |node: usize| (node - tables.first_table()) / CHUNK;
        let mut read_later = vec![false; tables.nodes()];
        for (node, table) in tables.numbered() {
            table
                .fanins()
                .filter(|&read| read >= tables.first_table())
                .for_each(|read| read_later[read] |= chunk_of(read) < chunk_of(node));
        }
        let (slots, spills) = allocate(tables, |node| read_later[node]);
        let value = |node: usize, chunk: usize| match slots[node] {
            Some(slot) if chunk_of(node) < chunk => format!("*spill.add({slot})"),
            _ if node >= tables.first_table() => format!("v{}", node - tables.first_table()),
            _ => (self.place)(node - 1).expression(),
        };
        let mut outputs_of = vec![Vec::new(); tables.nodes()];
        tables.outputs.iter().enumerate().for_each(|(output, lit)| outputs_of[lit.node()].push(output));
        let mut bodies = vec![String::new(); tables.tables.len().div_ceil(CHUNK).max(1)];
        for (node, outputs) in outputs_of.iter().enumerate() {
            let chunk = tables.table(node).map_or(0, |_| chunk_of(node));
            let body = &mut bodies[chunk];
            if let Some(table) = tables.table(node) {
                let operands: Vec<String> = table.fanins().map(|read| value(read, chunk)).collect();
                _ = writeln!(body, "        let {} = {};", value(node, chunk), operation(table, &operands));
                slots[node].inspect(|slot| _ = writeln!(body, "        *spill.add({slot}) = {};", value(node, chunk)));
            }
            for &output in outputs {
                let result = match tables.outputs[output] {
                    Lit::FALSE => "ZERO".into(),
                    Lit::TRUE => "ONES".into(),
                    lit if lit.inverted() => format!("xor({}, ONES)", value(node, chunk)),
                    _ => value(node, chunk),
                };
                _ = writeln!(body, "        {}", (self.result)(output, &result));
            }
        }
        let function = |attributes: &str, name: &str, body: &str| {
            format!(
                "\n{attributes}\nunsafe fn {name}(at: At, {extra}: {extra_type}, spill: *mut V) {{\n    unsafe {{\n{body}    }}\n}}\n"
            )
        };
        if let [body] = &bodies[..] {
            return (function("#[inline(always)]", name, body), spills);
        }
        let calls: String =
            (0..bodies.len()).map(|chunk| format!("        {name}_{chunk}(at, {extra}, spill);\n")).collect();
        let parts = bodies
            .iter()
            .enumerate()
            .map(|(chunk, body)| function(&format!("#[inline(never)] {attribute}"), &format!("{name}_{chunk}"), body));
        (function("#[inline(always)]", name, &calls) + &parts.collect::<String>(), spills)
    }
}

fn operation(table: &Table, operands: &[String]) -> String {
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
