//! The engine against the models that it exports, and what each of its parts is good for.

use super::warp::Variation;
use super::*;
use crate::circuit::winner;
use crate::formats::dataset::Rows;
use crate::random;
use crate::sim::{Predictor, Settings};
use crate::train::recipe::Given;
use rand::RngExt;

const IMAGES: usize = 300;

/// Random images with these `axes` and values up to `highest`, in three random classes.
fn noise(axes: &[usize], highest: u8) -> ClassifierRecipe {
    let mut random = random::stream(&[]);
    let values = IMAGES * axes.iter().product::<usize>();
    let pixels = (0..values).map(|_| random.random_range(0..=highest));
    let labels = (0..IMAGES).map(|image| (image % 3) as f64);
    ClassifierRecipe {
        data: Some(Given::Value(
            Rows::from_bytes(axes, pixels.collect()).unwrap(),
        )),
        labels: Some(Given::Value(
            Rows::from_labels(Vec::from_iter(labels)).unwrap(),
        )),
        ..ClassifierRecipe::default()
    }
}

fn learner(recipe: &ClassifierRecipe, convolutions: &[&str], steps: usize) -> ImageLearner {
    let plan = ImagePlan {
        augment: Some(Augmentations::default()),
        convolutions: Vec::from_iter(convolutions.iter().map(|text| text.parse().unwrap())),
        ..ImagePlan::default()
    };
    let options = Options {
        iterations: Some(steps),
        ..Options::default()
    };
    ImageLearner::new(ImageTask::new(recipe, 0).unwrap(), recipe, &plan, &options).unwrap()
}

fn descend(learner: &ImageLearner) -> TableDescent {
    let setting = learner.setting(&learner.run);
    let mut descent = TableDescent::start(&setting, Variation::default());
    let mut room = setting.room(&descent);
    while descent.step < setting.steps {
        descent.take_step(&setting, &mut room);
    }
    descent.thin(&setting, 1.0);
    descent
}

#[test]
fn the_engine_the_models_evaluator_and_the_predictor_give_the_same_scores() {
    let cases: [(&[usize], u8, usize, &[&str]); 5] = [
        (&[6, 9], 255, 6, &[]),
        (&[5, 4, 3], 20, 4, &[]),
        (&[9, 11], 1, 3, &["tables=5,pool=2"]),
        (
            &[13, 10, 2],
            255,
            6,
            &["tables=4,window=5,stride=2", "tables=9,pool=2"],
        ),
        (&[7, 14], 6, 5, &["tables=3,window=7,stride=3,pool=2"]),
    ];
    for (axes, highest, width, convolutions) in cases {
        let recipe = ClassifierRecipe {
            lut: Some(width),
            ..noise(axes, highest)
        };
        let learner = learner(&recipe, convolutions, 12);
        let descent = descend(&learner);
        let setting = learner.setting(&learner.run);
        let wanted = descent.scores(&setting, setting.images);
        assert!(wanted.iter().any(|scores| *scores != wanted[0]), "{axes:?}");

        let design = learner
            .design(&descent, setting.blueprint, learner.odds(&setting))
            .unwrap();
        let pixels = &learner.task.training.pixels;
        let predictor = Predictor::of_design(&design, Settings::default()).unwrap();
        assert_eq!(
            predictor.predict_pixels(pixels).unwrap(),
            wanted.concat(),
            "{axes:?}"
        );
        let values = Vec::from_iter(pixels.iter().copied().map(f64::from));
        let bits = design.task.encoder.as_ref().unwrap().encode(&values);
        assert_eq!(
            predictor.predict(&bits).unwrap(),
            wanted.concat(),
            "{axes:?}"
        );
    }
}

/// The share of the held-out images that is right.
fn accuracy(learner: &ImageLearner) -> f64 {
    let held_out = &learner.task.held_out;
    let images = TiledImages::new(held_out, &Vec::from_iter(0..held_out.count()));
    let scores = descend(learner).scores(&learner.setting(&learner.run), &images);
    let guesses = Vec::from_iter(scores.iter().map(|scores| winner(scores)));
    crate::train::tasks::labelled::accuracy_of(&guesses, &held_out.marks.labels)
}

/// Binary images of 16×16, each of which `draw` makes for its class, 0 or 1.
fn drawn(luts: usize, draw: impl Fn(usize, &mut random::Random) -> Vec<u8>) -> ClassifierRecipe {
    let mut random = random::stream(&[]);
    let classes = Vec::from_iter((0..10 * IMAGES).map(|image| image % 2));
    let pixels = classes.iter().flat_map(|&class| draw(class, &mut random));
    let labels = classes.iter().map(|&class| class as f64);
    ClassifierRecipe {
        data: Some(Given::Value(
            Rows::from_bytes(&[16, 16], pixels.collect()).unwrap(),
        )),
        labels: Some(Given::Value(
            Rows::from_labels(Vec::from_iter(labels)).unwrap(),
        )),
        luts: Some(luts),
        ..ClassifierRecipe::default()
    }
}

#[test]
fn votes_move_their_wires_to_the_few_pixels_that_matter() {
    const MATTERING: [u32; 8] = [76, 77, 78, 79, 92, 93, 94, 95];
    let recipe = drawn(60, |class, random| {
        let mut pixels = Vec::from_iter((0..256).map(|_| random.random_range(0..=1)));
        for pixel in MATTERING {
            pixels[pixel as usize] = u8::from(random.random_bool(0.9) == (class == 1));
        }
        pixels
    });
    let pins_there = |steps: usize| {
        let descent = descend(&learner(&recipe, &[], steps));
        let taps = descent.layers[0].tables().flat_map(|table| table.reads);
        taps.filter(|tap| MATTERING.contains(tap)).count()
    };
    let [before, after] = [1, 1000].map(pins_there);
    assert!(after > 2 * before, "{before} {after}");
    assert!(accuracy(&learner(&recipe, &[], 1000)) > 0.95);
}

#[test]
fn a_convolution_finds_a_pattern_wherever_it_is() {
    // Dots on every fourth cell, one of which is a dash that lies or stands.
    let recipe = drawn(900, |class, random| {
        let mut pixels = vec![0; 256];
        for _ in 0..4 {
            pixels[64 * random.random_range(0..4) + 4 * random.random_range(0..4)] = 1;
        }
        let start = 16 * random.random_range(0..14) + random.random_range(0..14);
        for step in 0..3 {
            pixels[start + step * [1, 16][class]] = 1;
        }
        pixels
    });
    let convolved = accuracy(&learner(&recipe, &["tables=8,pool=16"], 300));
    let flat = accuracy(&learner(&recipe, &[], 300));
    assert!(convolved > 0.97 && convolved > flat, "{convolved} {flat}");
}
