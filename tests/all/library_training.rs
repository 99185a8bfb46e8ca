//! Training through the library: values in place of files, and cancellation.

use crate::common::{Folder, random_bits};
use gatefold::circuit::{Automaton, Space};
use gatefold::flow::ModelFile;
use gatefold::formats::dataset::Rows;
use gatefold::formats::{load, native};
use gatefold::grid::{Reference, Size, States, World};
use gatefold::model::Design;
use gatefold::output::Outputs;
use gatefold::progress::{Progress, Update};
use gatefold::task::{Frames, Start};
use gatefold::train::{Given, Options, Recipe, RecipeKind, train};
use gatefold::{Cancel, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};

const QUIET: Progress = &|_| {};

fn with_steps(steps: usize) -> Options {
    Options {
        iterations: Some(steps),
        ..Options::default()
    }
}

/// `gatefold train ARGUMENTS` writes this very model.
#[track_caller]
fn assert_same_as_command(design: &Design, folder: &Folder, arguments: &str) {
    folder.run(&format!("train {arguments} -o model.json"));
    assert!(native::write(design).unwrap() == folder.text("model.json"));
}

fn numbers(bits: &[u8]) -> Vec<f64> {
    bits.iter().copied().map(f64::from).collect()
}

/// `length` successive states of `rule` on one random grid.
fn successive_states(rule: &str, space: Space, size: &str, length: usize) -> States {
    let rule = load(rule).unwrap();
    let automaton = Automaton::new(space, 1);
    let size: Size = size.parse().unwrap();
    let mut all = Start::Random.states(&automaton, 1, size, 3).unwrap();
    let world = World::default();
    let mut reference = Reference::new(&automaton, &world, all.clone());
    for _ in 1..length {
        let next = reference.run(1, |inputs| rule.evaluate(inputs));
        all.values.extend(&next.values);
    }
    all
}

#[test]
#[ignore = "slow"]
fn a_picture_in_memory_is_learned_as_its_file_is() {
    let folder = Folder::new();
    folder.write("tee.cells", "OOO\n.O.\n.O.\n");
    let tee = vec![1, 1, 1, 0, 1, 0, 0, 1, 0];
    let tee = States::new(Size::new(3, 3).unwrap(), 1, tee).unwrap();
    let mut recipe = Recipe::load("lizard").unwrap();
    recipe.set_target(Given::Value(tee)).unwrap();
    let design = train(&recipe, &with_steps(20), QUIET).unwrap();
    assert_same_as_command(
        &design,
        &folder,
        "lizard --target tee.cells --iterations 20",
    );
}

#[test]
fn frames_and_diagrams_in_memory_are_learned_as_their_files_are() {
    let folder = Folder::new();
    let grids = successive_states("B36/S23", Space::Plane, "40x30", 3);
    folder.write_array("frames.npy", &[3, 30, 40], &grids.values);
    let mut recipe = Recipe::load("life").unwrap();
    recipe.task.rule = None;
    if let RecipeKind::Rule(rule) = &mut recipe.kind {
        rule.observed = Some(Given::Value(Frames::new(grids, 3).unwrap()));
    }
    let design = train(&recipe, &Options::default(), QUIET).unwrap();
    assert_same_as_command(&design, &folder, "life --data frames.npy");

    let rows = successive_states("W30", Space::Row, "50", 60).values;
    folder.write_array("diagram.npy", &[60, 50], &rows);
    let diagram = States::new(Size::new(50, 60).unwrap(), 1, rows).unwrap();
    let mut recipe = Recipe::load("nuca").unwrap();
    if let RecipeKind::Nuca(nuca) = &mut recipe.kind {
        nuca.diagrams = Some(Given::Value(diagram));
    }
    let design = train(&recipe, &Options::default(), QUIET).unwrap();
    assert_same_as_command(&design, &folder, "nuca --data diagram.npy");
}

#[test]
fn rows_in_memory_are_learned_as_their_files_are() {
    let folder = Folder::new();
    let rows = random_bits(200 * 8, 1);
    let labels: Vec<u8> = rows.chunks(8).map(|row| row[0] ^ row[5]).collect();
    folder.write_array("rows.npy", &[200, 8], &rows);
    folder.write_array("labels.npy", &[200], &labels);
    let mut recipe = Recipe::load("classifier").unwrap();
    if let RecipeKind::Classifier(classifier) = &mut recipe.kind {
        classifier.data = Some(Given::Value(Rows::from_numbers(8, numbers(&rows)).unwrap()));
        classifier.labels = Some(Given::Value(Rows::from_labels(numbers(&labels)).unwrap()));
    }
    let design = train(&recipe, &with_steps(100), QUIET).unwrap();
    let arguments = "classifier --data rows.npy --labels labels.npy --iterations 100";
    assert_same_as_command(&design, &folder, arguments);
}

#[test]
fn what_a_recipe_cannot_take_is_refused() {
    let mut classifier = Recipe::load("classifier").unwrap();
    let error = classifier.set_rule("B3/S23".parse().unwrap()).unwrap_err();
    assert_eq!(error.message(), "this recipe learns only from data");

    let mut lizard = Recipe::load("lizard").unwrap();
    let ragged = States {
        size: Size::new(3, 3).unwrap(),
        channels: 1,
        values: vec![1; 8],
    };
    lizard.set_target(Given::Value(ragged)).unwrap();
    let error = train(&lizard, &Options::default(), QUIET).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(error.to_string().starts_with("the target: "), "{error}");

    let nuca = Recipe::load("nuca").unwrap();
    assert!(train(&nuca, &with_steps(5), QUIET).is_err());
}

#[test]
#[ignore = "slow"]
fn cancelled_training_gives_its_best_model_so_far() {
    for (preset, stage) in [
        ("lizard", "descend"),
        ("lizard", "repair"),
        ("life", "prune"),
        ("classifier", "descend"),
        ("classifier", "survey"),
    ] {
        let mut recipe = Recipe::load(preset).unwrap();
        if let (RecipeKind::Classifier(classifier), "descend") = (&mut recipe.kind, stage) {
            classifier.method = Some(gatefold::model::Method::Descent);
        }
        if let (RecipeKind::Picture(picture), "descend") = (&mut recipe.kind, stage) {
            picture.method = Some(gatefold::train::PictureMethod::Descent);
        }
        let cancel = Cancel::new();
        let late_updates = AtomicUsize::new(0);
        let watch = |update: Update| {
            late_updates.fetch_add(cancel.is_requested().into(), Ordering::Relaxed);
            if update.stage == stage {
                cancel.request();
            }
        };
        let design = cancel.run(|| train(&recipe, &Options::default(), &watch));
        let design = design.unwrap();
        let record = design.record().unwrap();
        let has_learned = record.steps > 0 || record.luts > Some(0) || !record.rounds.is_empty();
        assert!(has_learned && !record.succeeded, "{preset}");
        assert_eq!(late_updates.into_inner(), 0, "{preset}");
        if stage == "prune" {
            assert_eq!(record.wrong, 0);
        }
    }
}

#[test]
fn training_that_is_cancelled_at_once_writes_nothing() {
    let folder = Folder::new();
    let path = folder.path("model.json");
    let file = ModelFile::claim(&mut Outputs::default(), &path).unwrap();
    let recipe = Recipe::load("life").unwrap();
    let cancel = Cancel::new();
    cancel.request();
    let result = cancel.run(|| file.train(&recipe, Options::default(), QUIET));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(!path.exists());
}

#[test]
fn a_picture_can_take_the_place_of_a_rule_beside_its_keys() {
    let mut recipe = Recipe::parse("[task]\nrule = 'B3/S23'\nticks = 4\nhold = true").unwrap();
    let error = train(&recipe, &Options::default(), QUIET).unwrap_err();
    assert!(error.message().contains("are for pictures"), "{error}");

    let bar = States::new(Size::new(3, 1).unwrap(), 1, vec![0, 1, 1]).unwrap();
    recipe.set_target(Given::Value(bar)).unwrap();
    let task = gatefold::train::task_of(&recipe).unwrap();
    assert!(task.hold && task.ticks == Some(4));
}
