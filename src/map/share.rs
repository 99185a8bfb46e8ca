//! Finding values that neighbouring cells compute alike.
//!
//! A gate that reads only one column of the window has a *twin* if the cell computes the same
//! function of another column. Its neighbour then computes that very value too. Life adds up each
//! of its three columns, so every column's sum is made three times: for the cell in it, and for
//! those to its left and right. A *column stage* makes it once, and the *cell stage* imports it.
//! Hand-written bit-sliced Life programs do the same.
//!
//! Twins are found by structural hashing. Each one-column gate is built again in a builder that
//! knows only one column, and twins get the same node there.

use crate::circuit::{Builder, Gate, Lit, Logic, WINDOW};
use rustc_hash::FxHashMap;

/// Columns in the window, and cells in each.
const SIDE: usize = 3;

/// A node that depends on one column of the window alone.
#[derive(Clone, Copy)]
struct InColumn {
    column: usize,
    /// The node as the column stage would compute it.
    value: Lit,
}

/// Splits a cell's logic into a column stage and a cell stage, with inputs as in [`super::Tape`].
/// Gives nothing if no gate has a twin.
pub fn split(logic: &Logic, channels: usize) -> Option<(Logic, Logic)> {
    let mut column_stage = Builder::new(SIDE * channels);
    let in_columns = one_column_nodes(logic, channels, &mut column_stage);
    let shared = twins(&in_columns[logic.first_gate()..]);
    if shared.is_empty() {
        return None;
    }

    let import = |InColumn { column, value }: InColumn| {
        let index = shared.binary_search(&value.node()).ok()?;
        Some(Lit::input(logic.inputs() + SIDE * index + column) ^ value.inverted())
    };
    let mut cell_stage = Builder::new(logic.inputs() + SIDE * shared.len());
    let mut copies: Vec<Lit> = (0..logic.first_gate()).map(Lit::of).collect();
    for (node, gate) in logic.numbered_gates() {
        let copy = match in_columns[node].and_then(import) {
            Some(imported) => imported,
            None => cell_stage.gate(gate.kind, gate.a.through(&copies), gate.b.through(&copies)),
        };
        copies.push(copy);
    }
    let outputs = logic
        .outputs()
        .iter()
        .map(|output| output.through(&copies))
        .collect();
    let exports = shared.iter().map(|&node| Lit::of(node)).collect();
    Some((column_stage.finish(exports), cell_stage.finish(outputs)))
}

/// For each node of `logic`, its column if it has only one. Such gates are built in `column_stage`.
fn one_column_nodes(
    logic: &Logic,
    channels: usize,
    column_stage: &mut Builder,
) -> Vec<Option<InColumn>> {
    let mut nodes = vec![None];
    for input in 0..logic.inputs() {
        let is_tap = input < channels * WINDOW;
        nodes.push(is_tap.then(|| InColumn {
            column: input % SIDE,
            value: Lit::input(input / SIDE),
        }));
    }
    for &Gate { kind, a, b } in logic.gates() {
        let node = match (nodes[a.node()], nodes[b.node()]) {
            (Some(first), Some(second)) if first.column == second.column => {
                let value = column_stage.gate(
                    kind,
                    first.value ^ a.inverted(),
                    second.value ^ b.inverted(),
                );
                Some(InColumn {
                    column: first.column,
                    value,
                })
            }
            _ => None,
        };
        nodes.push(node);
    }
    nodes
}

/// The nodes of the column stage that `gates` use in more than one column, in rising order.
fn twins(gates: &[Option<InColumn>]) -> Vec<usize> {
    let mut column_masks: FxHashMap<usize, u8> = FxHashMap::default();
    for gate in gates.iter().flatten() {
        *column_masks.entry(gate.value.node()).or_default() |= 1 << gate.column;
    }
    column_masks.retain(|_, mask| mask.count_ones() > 1);
    let mut twins: Vec<usize> = column_masks.into_keys().collect();
    twins.sort_unstable();
    twins
}

/// Every input of the cell stage as a function of the circuit's `inputs` inputs.
pub fn cell_inputs(column_stage: &Logic, inputs: usize) -> Logic {
    let mut builder = Builder::new(inputs);
    let values_by_column: [Vec<Lit>; SIDE] = std::array::from_fn(|column| {
        let taps: Vec<Lit> = (0..column_stage.inputs())
            .map(|tap| Lit::input(SIDE * tap + column))
            .collect();
        builder.insert(column_stage, &taps)
    });
    let mut outputs: Vec<Lit> = (0..inputs).map(Lit::input).collect();
    for value in 0..column_stage.outputs().len() {
        outputs.extend(values_by_column.iter().map(|values| values[value]));
    }
    builder.finish(outputs)
}

/// The two stages as one function of the window.
pub fn unfold(column_stage: &Logic, cell_stage: &Logic) -> Logic {
    let imports = SIDE * column_stage.outputs().len();
    let inputs: Vec<Lit> = (0..cell_stage.inputs() - imports).map(Lit::input).collect();
    let mut builder = Builder::new(inputs.len());
    let sources = builder.insert(&cell_inputs(column_stage, inputs.len()), &inputs);
    let outputs = builder.insert(cell_stage, &sources);
    builder.finish(outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::testing::agree;

    /// The OR of an AND on each of two pairs of taps.
    fn two_pairs(pairs: [[usize; 2]; 2]) -> Logic {
        let mut builder = Builder::new(WINDOW);
        let [first, second] = pairs.map(|[a, b]| builder.and(Lit::input(a), Lit::input(b)));
        let output = builder.or(first, second);
        builder.finish(vec![output])
    }

    #[test]
    fn twins_are_computed_once() {
        let logic = two_pairs([[0, 3], [2, 5]]);
        let (column_stage, cell_stage) = split(&logic, 1).unwrap();
        assert_eq!(
            [column_stage.gates().len(), cell_stage.gates().len()],
            [1, 1]
        );
        assert!(agree(&unfold(&column_stage, &cell_stage), &logic));
    }

    #[test]
    fn gates_on_other_rows_or_across_columns_are_no_twins() {
        assert!(split(&two_pairs([[0, 3], [5, 8]]), 1).is_none());
        assert!(split(&two_pairs([[0, 1], [1, 2]]), 1).is_none());
    }
}
