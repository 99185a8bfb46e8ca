//! Recovering the rules of a non-uniform row automaton, their number and their allocation, from
//! diagrams.

mod counts;
mod exact;
mod explain;
mod gapped;
mod noisy;

use super::{Options, Recipe};
use crate::circuit::{Automaton, Space};
use crate::error::{Locate, Result, ensure};
use crate::formats::pattern;
use crate::grid::{Allocation, Boundary, Reference, Size, States, World};
use crate::model::{Body, Design, Model, Record};
use crate::progress::Progress;
use crate::task::{Rule, Start, Task};
use explain::Explanation;
use rand::seq::SliceRandom;

#[derive(Default)]
struct Fit {
    rules: Vec<u8>,
    allocation: Vec<u8>,
    /// For each rule, the entries that the data leaves open.
    undetermined: Vec<u8>,
    /// Cells that could differ from their rule in an entry that is not among those.
    ambiguous: Vec<usize>,
}

pub(super) fn train(recipe: &Recipe, options: &Options, progress: Progress) -> Result<Design> {
    let mut record = Record {
        seed: options.seed,
        attempts: 1,
        ..Record::default()
    };
    let (boundary, gap) = (recipe.task.boundary, recipe.nuca.gap);
    ensure!(
        gap.is_none_or(|gap| gap == 1 || gap == 2),
        "the gap between rows must be 1 or 2"
    );
    let diagrams = match &recipe.task.data {
        Some(path) => pattern::read_diagrams(path)
            .and_then(|diagrams| check(&diagrams).map(|()| diagrams))
            .in_file(path)?,
        None => {
            record
                .notes
                .push("no data was given, so these are 32 diagrams of 8 random rules".into());
            example(boundary.unwrap_or_default(), options.seed)?
        }
    };
    let Explanation {
        fit,
        boundary,
        wrong,
        notes,
    } = explain::explain(&diagrams, boundary, gap, options, progress);
    record.wrong = wrong;
    record.notes.extend(notes);
    let mut order: Vec<usize> = (0..fit.rules.len()).collect();
    order.sort_by_key(|&rule| fit.rules[rule]);
    let allocation: Vec<u8> = fit
        .allocation
        .iter()
        .map(|&rule| {
            order
                .iter()
                .take_while(|&&other| other != usize::from(rule))
                .count() as u8
        })
        .collect();
    let rules: Vec<Rule> = order
        .iter()
        .map(|&rule| Rule::Elementary(fit.rules[rule]))
        .collect();
    (record.undetermined, record.succeeded) = (
        order.iter().map(|&rule| fit.undetermined[rule]).collect(),
        record.wrong == 0,
    );
    let names: Vec<String> = rules.iter().map(Rule::to_string).collect();
    let lead = if wrong > 0 {
        "the closest, which does not fit, has "
    } else {
        ""
    };
    record.notes.push(format!(
        "{lead}{} rules: {}; {boundary} boundary",
        rules.len(),
        names.join(", ")
    ));
    for (rule, open) in rules
        .iter()
        .zip(&record.undetermined)
        .filter(|(_, open)| **open != 0)
    {
        let entries: Vec<String> = (0..8)
            .filter(|entry| open >> entry & 1 == 1)
            .map(|entry| format!("{entry:03b}"))
            .collect();
        record.notes.push(format!(
            "{rule} is a guess on {}, which the data never determined",
            entries.join(", ")
        ));
    }
    if !fit.ambiguous.is_empty() {
        record.notes.push(format!(
            "the rule is a guess in {} cells, which the model lists as ambiguous_cells",
            fit.ambiguous.len()
        ));
    }
    record.ambiguous_cells = fit.ambiguous;
    let size = Some(Size {
        height: 1,
        ..diagrams.size
    });
    let task = Task {
        size,
        boundary,
        ticks: Some(diagrams.size.height - 1),
        allocation: Some(Allocation::Fixed(allocation)),
        ..Task::default()
    };
    Design::of_model(
        Model {
            body: Body::Rules(rules),
            record: Some(record),
        },
        task,
    )
}

fn check(diagrams: &States) -> Result<()> {
    ensure!(
        diagrams.size.height >= 2 && diagrams.size.width >= 3,
        "a diagram needs at least 2 rows of 3 cells"
    );
    Ok(())
}

fn example(boundary: Boundary, seed: u64) -> Result<States> {
    let mut rules: Vec<Rule> = (0..=255).map(Rule::Elementary).collect();
    rules.shuffle(&mut crate::random::stream(&[seed]));
    let model = Model {
        body: Body::Rules(rules[..8].into()),
        record: None,
    };
    let (automaton, ring) = (
        Automaton {
            rules: 8,
            ..Automaton::new(Space::Row, 1)
        },
        Size::new(256, 1)?,
    );
    let world = World {
        boundary,
        allocation: Some(Allocation::Fixed(Allocation::random_cells(
            8, ring.width, seed, 0,
        ))),
        ..World::default()
    };
    let mut reference = Reference::new(
        &automaton,
        &world,
        Start::Random.states(&automaton, 32, ring, seed)?,
    );
    let rows: Vec<States> = (0..32)
        .map(|row| {
            reference
                .run(row.min(1), |inputs| model.evaluate(inputs))
                .clone()
        })
        .collect();
    let mut diagrams = States::zeros(32, Size::new(ring.width, rows.len())?, 1)?;
    diagrams
        .rows_mut()
        .for_each(|(sample, y, row)| row.copy_from_slice(rows[y].row(sample, 0)));
    Ok(diagrams)
}
