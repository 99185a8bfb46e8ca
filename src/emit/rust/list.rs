//! A long stage as data: runs of one statement, each entry holding the numbers for its blanks.
//!
//! It compiles some 40 times faster than straight-line code, and runs at two thirds of its speed.

use super::statements::{StageText, operation, read_input};
use crate::circuit::{Lit, Table};
use crate::map::places::allocate_in_order;
use std::fmt::Write;

/// Neighbouring steps that are sorted into runs. More make longer runs, but keep more values alive.
const WINDOW: usize = 2048;
const BLANKS: [&str; 4] = ["w", "x", "y", "z"];

/// Loading an input, computing a table, or storing an output. Outputs are numbered as nodes after
/// the tables.
struct Step {
    node: usize,
    table: Table,
    form: usize,
}

/// The body of the stage's function, and the spill slots that it needs.
pub fn write(stage: &StageText) -> (String, usize) {
    let tables = stage.tables;
    let (mut steps, forms) = steps(stage);
    let mut levels = vec![0; tables.nodes() + tables.outputs.len()];
    for window in steps.chunks_mut(WINDOW) {
        for step in window.iter() {
            levels[step.node] = 1 + step
                .table
                .fanins()
                .map(|read| levels[read])
                .max()
                .unwrap_or(0);
        }
        window.sort_by_key(|step| (levels[step.node], step.form));
        window.iter().for_each(|step| levels[step.node] = 0);
    }
    let order = steps.iter().map(|step| (step.node, &step.table));
    let (slots, spills) = allocate_in_order(levels.len(), order, |node| node < tables.nodes());
    let numbers = |step: &Step| {
        let first = slots[step.node].unwrap_or_else(|| step.node - tables.nodes());
        let source =
            (step.node < tables.first_table()).then(|| (stage.place)(step.node - 1).number());
        std::iter::once(first)
            .chain(source)
            .chain(step.table.fanins().filter_map(|read| slots[read]))
            .collect()
    };
    let runs = steps
        .chunks(WINDOW)
        .flat_map(|window| window.chunk_by(|a, b| a.form == b.form));
    let entries: Vec<Vec<usize>> = runs
        .flat_map(|run| {
            [vec![run[0].form, run.len()]]
                .into_iter()
                .chain(run.iter().map(numbers))
        })
        .collect();
    let bits = if entries.iter().flatten().all(|&number| number < 1 << 16) {
        16
    } else {
        32
    };
    let mut body = format!(
        "        static LIST: [u{}; {}] = [\n",
        4 * bits,
        entries.len()
    );
    for line in entries.chunks(8) {
        let packed = |entry: &Vec<usize>| {
            entry
                .iter()
                .rev()
                .fold(0, |all, &number| all << bits | number as u128)
        };
        let line: Vec<String> = line
            .iter()
            .map(|entry| format!("{:#x},", packed(entry)))
            .collect();
        _ = writeln!(body, "            {}", line.join(" "));
    }
    _ = writeln!(
        body,
        "        ];\n        run_list!(LIST, [{}],",
        BLANKS.join(", ")
    );
    forms
        .iter()
        .enumerate()
        .for_each(|(index, form)| _ = writeln!(body, "            {index} => {form};"));
    (body + "        );\n", spills)
}

/// The steps in the tape's order, with each load as late and each store as early as can be, and
/// their statements.
fn steps(stage: &StageText) -> (Vec<Step>, Vec<String>) {
    let (tables, [w, x, ..]) = (stage.tables, BLANKS);
    let [into, operands @ ..] = BLANKS.map(|blank| format!("*spill.add({blank})"));
    let (mut steps, mut forms, mut loaded) =
        (Vec::new(), Vec::new(), vec![false; tables.first_table()]);
    let mut add = |node: usize, table: Table, form: String| {
        let inputs = table
            .fanins()
            .filter(|&read| read < loaded.len() && !std::mem::replace(&mut loaded[read], true));
        let load = |input: usize| {
            (
                input,
                Table::default(),
                format!("{into} = {}", read_input((stage.place)(input - 1), x)),
            )
        };
        for (node, table, form) in inputs.map(load).chain([(node, table.clone(), form)]) {
            let known = forms.iter().position(|known| *known == form);
            steps.push(Step {
                node,
                table,
                form: known.unwrap_or(forms.len()),
            });
            forms.extend(known.is_none().then_some(form));
        }
    };
    for (node, outputs) in stage.outputs_by_node().into_iter().enumerate() {
        if let Some(table) = tables.table(node) {
            add(
                node,
                table.clone(),
                format!(
                    "{into} = {}",
                    operation(table, &operands[..table.reads.len()])
                ),
            );
        }
        for output in outputs {
            let lit = tables.outputs[output];
            add(
                tables.nodes() + output,
                Table::wire(lit).through(Lit::of),
                stage.store(w, lit, &operands[0]),
            );
        }
    }
    (steps, forms)
}
