//! Finding values that neighbouring cells compute alike.

use crate::circuit::{Builder, Lit, Logic, WINDOW};
use rustc_hash::FxHashMap;

/// Splits a cell's logic into a column stage and a cell stage, with inputs as in [`super::Tape`].
/// Gives nothing if no gate that reads one column has a twin in another.
pub fn split(logic: &Logic, channels: usize) -> Option<(Logic, Logic)> {
    // Each node that depends on one column alone: that column, and the node as the column stage would compute it.
    let mut column = Builder::new(3 * channels);
    let tap = |input: usize| (input < channels * WINDOW).then(|| (input % 3, Lit::input(input / 3)));
    let mut twins: Vec<Option<(usize, Lit)>> = std::iter::once(None).chain((0..logic.inputs()).map(tap)).collect();
    let mut columns_of = FxHashMap::<usize, u8>::default();
    for gate in logic.gates() {
        let both = twins[gate.a.node()].zip(twins[gate.b.node()]).filter(|(a, b)| a.0 == b.0);
        let twin =
            both.map(|((x, a), (_, b))| (x, column.gate(gate.kind, a ^ gate.a.inverted(), b ^ gate.b.inverted())));
        twin.inspect(|(x, lit)| *columns_of.entry(lit.node()).or_default() |= 1 << x);
        twins.push(twin);
    }
    let mut shared: Vec<usize> =
        columns_of.into_iter().filter(|(_, columns)| columns.count_ones() > 1).map(|entry| entry.0).collect();
    shared.sort_unstable();
    let mut cell = Builder::new(logic.inputs() + 3 * shared.len());
    let mut map: Vec<Lit> = (0..logic.first_gate()).map(Lit::of).collect();
    for (node, gate) in logic.numbered_gates() {
        let import = twins[node].and_then(|(x, lit)| {
            Some(Lit::input(logic.inputs() + 3 * shared.binary_search(&lit.node()).ok()? + x) ^ lit.inverted())
        });
        map.push(import.unwrap_or_else(|| cell.gate(gate.kind, gate.a.through(&map), gate.b.through(&map))));
    }
    let cell = cell.finish(logic.outputs().iter().map(|output| output.through(&map)).collect());
    (!shared.is_empty()).then(|| (column.finish(shared.into_iter().map(Lit::of).collect()), cell))
}

/// Every input of the cell stage as a function of the circuit's `inputs` inputs.
pub fn cell_inputs(column: &Logic, inputs: usize) -> Logic {
    let mut builder = Builder::new(inputs);
    let shared = [0, 1, 2]
        .map(|x| builder.insert(column, &(0..column.inputs()).map(|tap| Lit::input(3 * tap + x)).collect::<Vec<_>>()));
    let imports = (0..column.outputs().len()).flat_map(|value| shared.each_ref().map(|values| values[value]));
    builder.finish((0..inputs).map(Lit::input).chain(imports).collect())
}

/// The two stages as one function of the window.
pub fn unfold(column: &Logic, cell: &Logic) -> Logic {
    let inputs: Vec<Lit> = (0..cell.inputs() - 3 * column.outputs().len()).map(Lit::input).collect();
    let mut builder = Builder::new(inputs.len());
    let sources = builder.insert(&cell_inputs(column, inputs.len()), &inputs);
    let outputs = builder.insert(cell, &sources);
    builder.finish(outputs)
}
