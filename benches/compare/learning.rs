use crate::{figure, header, median, number_after, output_of, shared, timed};
use gatefold::Result;
use gatefold::task::Rule;
use gatefold::train::{EcaMethod, Given, Options, PictureMethod, Recipe, RecipeKind, Study, train};
use rand::{RngExt, SeedableRng};

/// The preset, with the article's picture if that is at hand.
pub fn recipe(preset: &str) -> Result<Recipe> {
    let mut recipe = Recipe::load(preset)?;
    if let Some(picture) = shared(&format!("data/targets/{preset}.png")) {
        recipe.set_target(Given::File(picture.into()))?;
    }
    Ok(recipe)
}

/// The median time of a gradient step in ms, from the progress reports.
pub fn step_time(recipe: &Recipe, options: &Options) -> Result<f64> {
    let marks = std::sync::Mutex::new(Vec::new());
    train(recipe, options, &|update| {
        marks
            .lock()
            .unwrap()
            .push((std::time::Instant::now(), update.done))
    })?;
    let marks = marks.into_inner().unwrap();
    let time = |pair: &[(std::time::Instant, usize)]| {
        (pair[1].0 - pair[0].0).as_secs_f64() * 1e3 / (pair[1].1 - pair[0].1) as f64
    };
    Ok(median(marks.windows(2).map(time).collect()))
}

pub fn steps() -> Result<()> {
    header(
        "One step of the published recipe, ms",
        &["Task", "gatefold", "Tuned JAX", "Ratio"],
    );
    for (preset, peer) in [
        ("life", "life"),
        ("checkerboard", "checkerboard"),
        ("checkerboard-async", "async"),
        ("lizard", "lizard"),
        ("colour", "colour"),
    ] {
        let options = Options {
            paper: true,
            iterations: Some(if preset == "life" { 2000 } else { 100 }),
            ..Options::default()
        };
        let ours = step_time(&recipe(preset)?, &options)?;
        let theirs = shared("peers/jax_train_step.py")
            .and_then(|script| number_after(&output_of("python3", &[&script, peer])?, peer, 0));
        println!(
            "| {preset} | {} | {} | {} |",
            figure(ours),
            figure(theirs),
            figure(theirs.map(|theirs| theirs / ours))
        );
    }
    Ok(())
}

const TRAINING_COLUMNS: [&str; 6] = [
    "Task",
    "Exact",
    "Median s",
    "Slowest s",
    "Median gates",
    "Most gates",
];

/// Trains each of `recipes` with its number as the seed, and prints a row for them all.
fn print_trainings(name: &str, recipes: &[Recipe]) -> Result<()> {
    let mut exact = 0;
    let mut seconds = Vec::new();
    let mut gates = Vec::new();
    for (recipe, seed) in recipes.iter().zip(0..) {
        let options = Options {
            seed,
            ..Options::default()
        };
        let (taken, design) = timed(|| train(recipe, &options, &|_| {}));
        let design = design?;
        exact += usize::from(design.record().is_some_and(|record| record.succeeded));
        seconds.push(taken);
        gates.push(design.circuit.gate_count() as f64);
    }
    let [slowest, most] =
        [&seconds, &gates].map(|values| values.iter().copied().fold(0.0, f64::max));
    println!(
        "| {name} | {exact} of {} | {} | {} | {} | {most} |",
        recipes.len(),
        figure(median(seconds)),
        figure(slowest),
        median(gates)
    );
    Ok(())
}

const PICTURES: [&str; 4] = ["checkerboard", "checkerboard-async", "lizard", "colour"];
const SEEDS: usize = 10;

pub fn seeds() -> Result<()> {
    header("Training with default settings", &TRAINING_COLUMNS);
    print_trainings("life", &vec![recipe("life")?; 2 * SEEDS])?;
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    let drawn = std::iter::repeat_with(|| Rule::LifeLike {
        birth: random.random_range(0..512),
        survival: random.random_range(0..512),
    });
    let mut of_rules = Vec::new();
    for rule in drawn.take(20).chain(["B1357/S1357".parse()?]) {
        of_rules.push_mut(recipe("life")?).set_rule(rule)?;
    }
    print_trainings("20 random rules and parity", &of_rules)?;
    for name in PICTURES {
        print_trainings(name, &vec![recipe(name)?; SEEDS])?;
    }
    Ok(())
}

pub fn descent() -> Result<()> {
    header("Descent alone", &TRAINING_COLUMNS);
    for name in PICTURES {
        let mut recipe = recipe(name)?;
        if let RecipeKind::Picture(picture) = &mut recipe.kind {
            picture.method = Some(PictureMethod::Descent);
        }
        print_trainings(name, &vec![recipe; SEEDS])?;
    }
    Ok(())
}

pub fn growth() -> Result<()> {
    header("Emoji that grow, stay and heal", &TRAINING_COLUMNS);
    for name in ["gecko", "fish", "ladybird", "tree", "butterfly", "pretzel"] {
        let Some(path) = shared(&format!("data/emoji/{name}.png")) else {
            continue;
        };
        let mut recipe = Recipe::load("grow")?;
        recipe.set_target(Given::File(path.into()))?;
        print_trainings(name, &[recipe])?;
    }
    Ok(())
}

pub fn study() -> Result<()> {
    header(
        "The 41-parameter study, 262,144 runs",
        &["Method", "Exact", "Rule 1 exact", "Seconds"],
    );
    for method in [
        EcaMethod::Published,
        EcaMethod::Filtered,
        EcaMethod::Reliable,
    ] {
        let (seconds, exact) = timed(|| Study::new(method, 1024).run(&|_| {}));
        let exact = exact?;
        let all: usize = exact.iter().sum();
        println!(
            "| {method:?} | {all} ({:.1}%) | {} | {} |",
            all as f64 / 2621.44,
            exact[1],
            figure(seconds)
        );
    }
    Ok(())
}
