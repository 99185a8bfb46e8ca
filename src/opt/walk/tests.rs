use super::*;
use crate::random::{self, hash};

fn outputs_of(logic: &Logic, table: &RowTable) -> Vec<Vec<u64>> {
    let of_word = |word: usize| {
        let inputs = Vec::from_iter(table.columns.iter().map(|column| column[word]));
        logic.evaluate(&inputs)
    };
    let by_word = Vec::from_iter((0..table.words).map(of_word));
    let column = |output: usize| by_word.iter().map(|outputs| outputs[output]).collect();
    (0..logic.outputs().len()).map(column).collect()
}

fn plan(steps: usize, depth: usize) -> WalkPlan {
    WalkPlan {
        steps,
        temperature: 0.3,
        depth,
    }
}

#[test]
fn a_walk_keeps_every_row_and_its_depth_and_saves_gates() {
    for seed in 0..6 {
        let rows = 40 + 50 * seed as usize;
        let inputs = RowTable::from_fn(rows, 9, |row, bit| (row >> bit) & 1 == 1);
        // The last output repeats the first, and one is constant.
        let noise = |row: usize, output: usize| {
            hash(&[seed, row as u64, output as u64 % 3]).is_multiple_of(3)
        };
        let outputs = RowTable::from_fn(rows, 4, |row, output| output != 2 && noise(row, output));
        let trees = decision_trees(&inputs, &outputs);
        assert_eq!(outputs_of(&trees, &inputs), outputs.columns);

        let walked = walk(&trees, &inputs, plan(8000, 0), &mut random::stream(&[seed]));
        assert_eq!(outputs_of(&walked, &inputs), outputs.columns);
        assert!(walked.depth() <= trees.depth());
        assert!(
            5 * walked.gates().len() < 4 * trees.gates().len(),
            "seed {seed}"
        );
    }
}

#[test]
fn rows_that_never_occur_are_used() {
    // Where the two inputs are never both 0, their OR is constant.
    let table = RowTable::from_fn(3, 2, |row, bit| ((row + 1) >> bit) & 1 == 1);
    let mut builder = crate::circuit::Builder::new(2);
    let either = builder.or(crate::circuit::Lit::input(0), crate::circuit::Lit::input(1));
    let start = builder.finish(vec![either]);
    let walked = walk(&start, &table, plan(10, 8), &mut random::stream(&[0]));
    assert!(walked.gates().is_empty());
}
