//! The demonstrations of the DiffLogic CA article, as films in `out/robustness`.

use gatefold::flow::{Output, Run};
use gatefold::report::render::Show;
use gatefold::train::{Options, Recipe, train};

fn main() -> gatefold::Result<()> {
    let learn = |preset: &str| train(&Recipe::load(preset)?, &Options::default(), &|_| {});
    let (synchronous, asynchronous, lizard) = (
        learn("checkerboard")?,
        learn("checkerboard-async")?,
        learn("lizard")?,
    );
    let demonstrations = [
        ("four-times-wider", &synchronous, "64x64", 80, 1.0_f64, None),
        ("dead-block", &synchronous, "64x64", 80, 1.0, Some("20x20")),
        (
            "released-block",
            &synchronous,
            "64x64",
            160,
            1.0,
            Some("20x20:0..80"),
        ),
        ("run-asynchronously", &synchronous, "16x16", 80, 0.6, None),
        (
            "random-damage",
            &synchronous,
            "64x64",
            400,
            0.6,
            Some("10x10@random"),
        ),
        // It learned on 14×14 and may count from any corner, so the grid grows by whole periods.
        (
            "random-damage-trained-asynchronously",
            &asynchronous,
            "62x62",
            400,
            0.6,
            Some("10x10@random"),
        ),
        ("lizard-with-room", &lizard, "40x40", 12, 1.0, None),
    ];
    for (name, model, size, steps, probability, damage) in demonstrations {
        let run = Run {
            size: Some(size.parse()?),
            steps: Some(steps),
            chance: Some(probability.try_into()?),
            damage: damage
                .map(str::parse)
                .into_iter()
                .collect::<Result<_, _>>()?,
            output: Some(Output {
                path: format!("out/robustness/{name}.gif").into(),
                show: Show::One(0),
                scale: None,
            }),
            ..Run::default()
        };
        println!(
            "{name}: {} wrong cells after {steps} ticks",
            run.run(model, &|_| {})?.wrong[0]
        );
    }
    Ok(())
}
