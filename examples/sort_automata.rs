//! Sorts elementary automata by their behaviour, from their diagrams alone.
//!
//! The labels are the five classes of Li and Packard, "The structure of the elementary cellular
//! automata rule space" (1990). Mirroring a rule or exchanging its states keeps its behaviour, so
//! whole families of such rules are held out: recognising a rule is then of no use.
//!
//! `cargo run --release --example sort_automata [STEPS]` writes into `out/sort-automata`.

use gatefold::flow::{Dataset, ModelFile, RuleChoice, Shard};
use gatefold::formats::array::{Array, write_npy};
use gatefold::formats::dataset::Rows;
use gatefold::grid::Boundary;
use gatefold::output::Outputs;
use gatefold::report::TrainingSummary;
use gatefold::train::{Given, Options, Recipe, RecipeKind};
use std::path::Path;

/// Each class, with the lowest rule of each of its families.
const CLASSES: [(&str, &[u8]); 5] = [
    (
        "chaotic",
        &[
            18, 22, 30, 45, 54, 60, 90, 105, 106, 110, 122, 126, 146, 150,
        ],
    ),
    (
        "fixed point",
        &[
            2, 4, 10, 12, 13, 24, 34, 36, 42, 44, 46, 56, 57, 58, 72, 76, 77, 78, 104, 130, 132,
            138, 140, 152, 162, 164, 170, 172, 184, 200, 204, 232,
        ],
    ),
    ("locally chaotic", &[26, 73, 154]),
    // The bare word would count as a missing label.
    ("null rule", &[0, 8, 32, 40, 128, 136, 160, 168]),
    (
        "periodic",
        &[
            1, 3, 5, 6, 7, 9, 11, 14, 15, 19, 23, 25, 27, 28, 29, 33, 35, 37, 38, 41, 43, 50, 51,
            62, 74, 94, 108, 134, 142, 156, 178,
        ],
    ),
];
/// The published number of rules in each.
const CLASS_SIZES: [usize; 5] = [36, 97, 10, 24, 89];
/// One family in this many is held out, from number 2 on in the order above.
const HELD_OUT_ONE_IN: usize = 5;
const FIRST_HELD_OUT: usize = 2;
const DIAGRAMS: usize = 12_800;
const SIDE: usize = 64;

const RECIPE: &str = r#"
kind = "images"
[classifier]
luts = 1500
steps = 1200
[images]
# A mirrored diagram is one of the mirrored rule, which is in the same family.
augment = "hflip"
convolutions = [{ tables = 48, window = 3, stride = 3, pool = 7 }]
"#;

/// The lowest of the rules that mirroring `rule` and exchanging its states give.
fn family(rule: u8) -> u8 {
    let mirrored = |rule: u8| {
        let entry = |pattern: u8| (rule >> (pattern.reverse_bits() >> 5) & 1) << pattern;
        (0..8).map(entry).sum::<u8>()
    };
    let exchanged = !rule.reverse_bits();
    rule.min(exchanged)
        .min(mirrored(rule))
        .min(mirrored(exchanged))
}

fn class_of(rule: u8) -> usize {
    let has_it = |(_, families): &(&str, &[u8])| families.contains(&family(rule));
    CLASSES
        .iter()
        .position(has_it)
        .expect("every family has a class")
}

fn is_held_out(rule: u8) -> bool {
    let families = CLASSES.iter().flat_map(|(_, families)| *families);
    let mut held_out = families.skip(FIRST_HELD_OUT).step_by(HELD_OUT_ONE_IN);
    held_out.any(|&own| own == family(rule))
}

/// The diagrams on one side of the split.
struct Side {
    images: Given<Rows>,
    labels: Given<Rows>,
    families: Given<Rows>,
}

fn side(diagrams: &[u8], rules: &[u8], held_out: bool) -> gatefold::Result<Side> {
    let mut pixels = Vec::new();
    let mut labels = Vec::new();
    let mut families = Vec::new();
    for (diagram, &rule) in diagrams.chunks(SIDE * SIDE).zip(rules) {
        if is_held_out(rule) == held_out {
            pixels.extend(diagram);
            labels.push(CLASSES[class_of(rule)].0);
            families.push(f64::from(family(rule)));
        }
    }
    Ok(Side {
        images: Given::Value(Rows::from_bytes(&[SIDE, SIDE], pixels)?),
        labels: Given::Value(Rows::from_labels(labels)?),
        families: Given::Value(Rows::from_labels(families)?),
    })
}

fn main() -> gatefold::Result<()> {
    let size_of = |class: usize| {
        (0..=u8::MAX)
            .filter(|&rule| class_of(rule) == class)
            .count()
    };
    assert_eq!(std::array::from_fn(size_of), CLASS_SIZES);

    let folder = Path::new("out/sort-automata");
    let mut outputs = Outputs::default();
    let dataset = Dataset {
        rules: RuleChoice::Random(1),
        samples: DIAGRAMS,
        cells: SIDE,
        steps: SIDE - 1,
        last_row: false,
        shifting: false,
        boundary: Boundary::Wrap,
        seed: 0,
        shard: Shard::WHOLE,
    };
    dataset.write(folder, &outputs, &|_| {})?;
    let diagrams = Array::open(&folder.join("diagrams.npy"))?.into_small(1)?;
    let rules = Array::open(&folder.join("rules.npy"))?.into_small(u8::MAX)?;

    // Each diagram's class, and whether it is held out, for other learners to take the same split.
    let marks = |&rule: &u8| [class_of(rule) as u8, is_held_out(rule).into()];
    let split: Vec<u8> = rules.iter().flat_map(marks).collect();
    write_npy(
        &outputs.file(&folder.join("split.npy"))?,
        &[DIAGRAMS, 2],
        &split,
    )?;

    let training = side(&diagrams, &rules, false)?;
    let test = side(&diagrams, &rules, true)?;
    let mut recipe = Recipe::parse(RECIPE)?;
    if let RecipeKind::Classifier(classifier) = &mut recipe.kind {
        classifier.data = Some(training.images);
        classifier.labels = Some(training.labels);
        classifier.groups = Some(training.families);
        classifier.test = Some(test.images);
        classifier.test_labels = Some(test.labels);
    }
    let steps = std::env::args().nth(1);
    let options = Options {
        iterations: steps.map(|steps| steps.parse().expect("STEPS is a number")),
        ..Options::default()
    };
    let model = ModelFile::claim(&mut outputs, &folder.join("model.json"))?;
    let learned = model.train(&recipe, options, &|_| {})?;
    if let Some(summary) = TrainingSummary::of(&learned.design) {
        println!("{summary}");
    }
    Ok(())
}
