//! A circuit as two stages of tables.

use super::target::Target;
use crate::circuit::columns::ColumnValue;
use crate::circuit::share::SharedStages;
use crate::circuit::{Lit, Logic, Ports, Tables};

/// A circuit as one target runs it.
///
/// `column` computes values from one column of the window, once for all the cells that see it. The
/// inputs of both stages are those of [`SharedStages`]. A feed-forward circuit has an empty column,
/// and its cell also counts the scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    /// The shared stage.
    pub(crate) column: Tables,
    /// Each cell's own stage.
    pub(crate) cell: Tables,
}

impl Tape {
    /// Tables for each cell.
    pub fn operations(&self) -> usize {
        self.column.tables.len() + self.cell.tables.len()
    }

    /// The tape as one function of the circuit's inputs, for proofs.
    #[cfg(test)]
    pub(crate) fn unfold(&self, ports: &Ports) -> Logic {
        let stages = SharedStages {
            column: self.column.to_logic(),
            cell: self.cell.to_logic(),
            reach: ports.reach(),
        };
        stages.unfold()
    }

    /// The tape whose cell is `tables`, for a circuit with these `ports`.
    pub(crate) fn of_tables(tables: Tables, ports: &Ports) -> Self {
        Self {
            column: Tables::empty(ports.grid_taps() / ports.reach().width()),
            cell: tables,
        }
    }

    /// Maps `logic` with an empty column stage, which has so many inputs.
    pub(super) fn of_one_stage(logic: &Logic, column_taps: usize, target: Target) -> Self {
        Self {
            column: Tables::empty(column_taps),
            cell: target.tables(logic),
        }
    }

    /// Maps the cell stage, and then as much of the column stage as that still imports.
    pub(super) fn of_two_stages(stages: &SharedStages, target: Target) -> Self {
        let own_inputs = stages.own_inputs();
        let reach = stages.reach;
        let cell = target.stage(&stages.cell, Some(&stages.cell_inputs()));

        let used_values = stages.values_among(&cell.live_inputs());
        let mut column = target.tables(&stages.column.select_outputs(&used_values));

        // The imports are numbered anew, and the cell's tables absorb the column's inversions.
        let source = |input: usize| {
            let Some(import) = stages.import_at(input) else {
                return Lit::input(input);
            };
            let Ok(value) = used_values.binary_search(&import.value) else {
                return Lit::FALSE;
            };
            let renumbered = ColumnValue { value, ..import };
            Lit::input(own_inputs + renumbered.number(reach)) ^ column.outputs[value].inverted()
        };
        let cell = cell.with_inputs(own_inputs + reach.width() * used_values.len(), source);
        for output in &mut column.outputs {
            *output = output.plain();
        }
        Self { column, cell }
    }
}
