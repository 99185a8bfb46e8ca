//! A tape as Rust: straight-line code, unless that would take too long to compile.

use super::list;
use super::statements::{StageText, operation, read_input};
use crate::circuit::Ports;
use crate::map::Tape;
use crate::map::places::{Strides, allocate};
use std::fmt::Write;

/// Tables in one function. The compiler's time grows faster than a function's length.
const CHUNK: usize = 400;
/// Tables and outputs in a stage that is written out as code. rustc takes some 12 s for a kernel of
/// two such stages.
const LONGEST_CODE: usize = 20_000;

/// The functions `column` and `cell` and their constants. `attribute` enables the instruction set
/// on a function.
pub fn stages(ports: &Ports, tape: &Tape, attribute: &str) -> String {
    let strides = Strides::of(ports, tape);
    let column = StageText {
        name: "column",
        extra: ("into", "&mut [V; SHARED]"),
        tables: &tape.column,
        place: &Strides::of_column_input,
        result: &|output, value| format!("into[{output}] = {value}"),
    };
    let cell = StageText {
        name: "cell",
        extra: ("shared", "[&[V; SHARED]; 3]"),
        tables: &tape.cell,
        place: &|input| strides.of_cell_input(input),
        result: &|output, value| format!("store(at.out, {output}, {value})"),
    };
    let ((column, first), (cell, second)) = (column.write(attribute), cell.write(attribute));
    format!(
        "const SHARED: usize = {};\nconst SPILLS: usize = {};\n{column}{cell}",
        tape.column.outputs.len(),
        first.max(second)
    )
}

impl StageText<'_> {
    fn function(&self, attributes: &str, name: &str, body: &str) -> String {
        let (extra, extra_type) = self.extra;
        format!(
            "\n{attributes}\nunsafe fn {name}(at: At, {extra}: {extra_type}, spill: *mut V) {{\n    unsafe {{\n{body}    }}\n}}\n"
        )
    }

    /// The text, and the spill slots that it needs.
    fn write(&self, attribute: &str) -> (String, usize) {
        let Self {
            name,
            extra: (extra, extra_type),
            tables,
            ..
        } = *self;
        if tables.tables.len() + tables.outputs.len() > LONGEST_CODE {
            let (body, spills) = list::write(self);
            return (self.function("#[inline(always)]", name, &body), spills);
        }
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
            _ => match node.checked_sub(1).map(self.place) {
                Some(place) => read_input(place, place.number()),
                None => "ZERO".into(),
            },
        };
        let mut bodies = vec![String::new(); tables.tables.len().div_ceil(CHUNK).max(1)];
        for (node, outputs) in self.outputs_by_node().iter().enumerate() {
            let chunk = tables.table(node).map_or(0, |_| chunk_of(node));
            let body = &mut bodies[chunk];
            if let Some(table) = tables.table(node) {
                let operands: Vec<String> =
                    table.fanins().map(|fanin| value(fanin, chunk)).collect();
                _ = writeln!(
                    body,
                    "        let {} = {};",
                    value(node, chunk),
                    operation(table, &operands)
                );
                slots[node].inspect(|slot| {
                    _ = writeln!(body, "        *spill.add({slot}) = {};", value(node, chunk))
                });
            }
            for &output in outputs {
                let statement = self.store(
                    &output.to_string(),
                    tables.outputs[output],
                    &value(node, chunk),
                );
                _ = writeln!(body, "        {statement};");
            }
        }
        if let [body] = &bodies[..] {
            return (self.function("#[inline(always)]", name, body), spills);
        }
        // rustc drops `inline(never)` from a function with target features, so the calls go through
        // hidden pointers.
        let names: Vec<String> = (0..bodies.len())
            .map(|chunk| format!("{name}_{chunk}"))
            .collect();
        let calls = format!(
            "        #[allow(clippy::type_complexity)]\n        \
             const PARTS: &[unsafe fn(At, {extra_type}, *mut V)] = &[{}];\n        \
             for part in std::hint::black_box(PARTS) {{\n            part(at, {extra}, spill);\n        }}\n",
            names.join(", ")
        );
        let parts = names
            .iter()
            .zip(&bodies)
            .map(|(name, body)| self.function(attribute, name, body));
        (
            self.function("#[inline(always)]", name, &calls) + &parts.collect::<String>(),
            spills,
        )
    }
}
