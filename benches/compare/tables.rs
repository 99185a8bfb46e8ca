//! Classifiers on the reference tables, beside the best trees and scikit-learn's boosting.

use crate::{header, number_after, output_of, shared, timed};
use gatefold::Result;
use gatefold::flow::{self, BuildChoices, EmitAs};
use gatefold::model::Design;
use gatefold::train::{Options, Recipe, RecipeKind, train};
use rayon::prelude::*;
use std::collections::BTreeMap;

const BUDGETS: [usize; 4] = [100, 200, 400, 800];

/// For each table, the LUTs, test accuracy and name of each baseline.
type Frontier = BTreeMap<String, Vec<(usize, f64, String)>>;

struct Trained {
    design: Design,
    seconds: f64,
    percent: f64,
}

fn frontier() -> Option<Frontier> {
    let text = std::fs::read_to_string(shared("data/tables/frontier.json")?).ok()?;
    serde_json::from_str(&text).ok()
}

fn file_of(table: &str) -> String {
    shared(&format!("data/tables/{table}.npz")).expect("the frontier names only tables")
}

fn learn(table: &str, luts: Option<usize>) -> Result<Trained> {
    let mut recipe = Recipe::load("classifier")?;
    recipe.set_data(file_of(table).into())?;
    if let RecipeKind::Classifier(classifier) = &mut recipe.kind {
        classifier.luts = luts;
    }
    let (seconds, design) = timed(|| train(&recipe, &Options::default(), &|_| {}));
    let design = design?;
    let accuracy = design.record().and_then(|record| record.accuracy.as_ref());
    Ok(Trained {
        percent: accuracy.map_or(0.0, |accuracy| 100.0 * accuracy.hard),
        design,
        seconds,
    })
}

/// What Yosys makes of the whole design.
pub fn counted_luts(design: &Design) -> Option<usize> {
    let folder = tempfile::tempdir().ok()?;
    let options = BuildChoices::default()
        .settle(&mut design.clone(), "")
        .ok()?;
    flow::emit(design, EmitAs::Verilog, &options, folder.path()).ok()?;
    let said = output_of(
        "python3",
        &[&shared("peers/count_luts.py")?, folder.path().to_str()?],
    )?;
    said.split_whitespace().next()?.parse().ok()
}

pub fn budgets() -> Result<()> {
    let Some(frontier) = frontier() else {
        return Ok(());
    };
    header(
        "Test accuracy in % (the best baseline's), LUTs by Yosys, and seconds",
        &["Table", "100 LUTs", "200", "400", "800"],
    );
    let mut sums = [0.0; BUDGETS.len()];
    for (table, baselines) in &frontier {
        let runs = BUDGETS.iter().map(|&luts| learn(table, Some(luts)));
        let runs: Vec<Trained> = runs.collect::<Result<_>>()?;
        let counts: Vec<Option<usize>> = runs
            .par_iter()
            .map(|run| counted_luts(&run.design))
            .collect();
        print!("| {table} |");
        for (
            index,
            Trained {
                percent, seconds, ..
            },
        ) in runs.iter().enumerate()
        {
            let fitting = baselines
                .iter()
                .filter(|(luts, ..)| *luts <= BUDGETS[index]);
            let best = fitting
                .map(|(_, accuracy, _)| *accuracy)
                .fold(0.0, f64::max);
            let luts = counts[index].map_or("–".into(), |luts| luts.to_string());
            print!(" {percent:.2} ({best:.2}), {luts}, {seconds:.0} s |");
            sums[index] += percent;
        }
        println!();
    }
    let means = sums.map(|sum| format!("{:.2}", sum / frontier.len() as f64));
    println!("| Mean | {} |", means.join(" | "));
    Ok(())
}

pub fn defaults() -> Result<()> {
    header(
        "With no budget: test accuracy in %",
        &["Table", "gatefold", "LUTs", "Seconds", "Histogram boosting"],
    );
    for table in frontier().unwrap_or_default().keys() {
        let Trained {
            design,
            seconds,
            percent,
        } = learn(table, None)?;
        let luts = design.record().and_then(|record| record.luts).unwrap_or(0);
        let said = output_of(
            "python3",
            &["-c", include_str!("boosting.py"), &file_of(table)],
        );
        let theirs = said.and_then(|said| number_after(&said, "result", 0));
        let theirs = theirs.map_or("–".into(), |percent| format!("{percent:.2}"));
        println!("| {table} | {percent:.2} | {luts} | {seconds:.0} | {theirs} |");
    }
    Ok(())
}
