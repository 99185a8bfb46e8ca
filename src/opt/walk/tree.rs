//! A first circuit for a table: a decision tree for each output.
//!
//! Each split is on the signal that leaves the least entropy, as in Quinlan, "Induction of decision
//! trees" (1986). An output may split on those before it.

use super::table::RowTable;
use crate::circuit::{Builder, Lit, Logic};

/// A circuit that gives `outputs` in each row of `inputs`. Rows that are equal in one table must be
/// so in the other.
pub fn decision_trees(inputs: &RowTable, outputs: &RowTable) -> Logic {
    let count = inputs.columns.len();
    let columns = inputs.columns.iter().map(Vec::as_slice);
    let mut forest = DecisionForest {
        builder: Builder::new(count),
        signals: Lit::inputs(count).into_iter().zip(columns).collect(),
    };
    let all_rows = vec![u64::MAX; inputs.words];
    let mut roots = Vec::new();
    for wanted in &outputs.columns {
        let root = forest.tree(wanted, &all_rows);
        forest.signals.push((root, wanted));
        roots.push(root);
    }
    forest.builder.finish(roots)
}

struct DecisionForest<'a> {
    builder: Builder,
    /// What can be split on, each with its values.
    signals: Vec<(Lit, &'a [u64])>,
}

impl DecisionForest<'_> {
    /// A signal that is as `wanted` in these `rows`.
    fn tree(&mut self, wanted: &[u64], rows: &[u64]) -> Lit {
        let ones = both(rows, wanted);
        let row_count = count_in_both(rows, rows);
        let one_count = count_in_both(rows, wanted);
        if one_count == 0 || one_count == row_count {
            return Lit::constant(one_count > 0);
        }
        let splits = self.signals.iter().filter_map(|&(lit, values)| {
            let inside = count_in_both(rows, values);
            let ones_inside = count_in_both(&ones, values);
            let left =
                entropy(ones_inside, inside) + entropy(one_count - ones_inside, row_count - inside);
            (0 < inside && inside < row_count).then_some((left, lit, values))
        });
        let best = splits.min_by(|(a, ..), (b, ..)| a.total_cmp(b));
        let (_, select, values) = best.expect("rows with different outputs differ in some input");

        let inside = both(rows, values);
        let outside = Vec::from_iter(rows.iter().zip(values).map(|(rows, value)| rows & !value));
        let one = self.tree(wanted, &inside);
        let zero = self.tree(wanted, &outside);
        self.builder.mux(select, one, zero)
    }
}

fn both(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

fn count_in_both(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
}

/// The bits that it takes to say which of `all` rows are the `ones`.
fn entropy(ones: u32, all: u32) -> f64 {
    let weighted = |count: u32| f64::from(count) * f64::from(count.max(1)).log2();
    weighted(all) - weighted(ones) - weighted(all - ones)
}
