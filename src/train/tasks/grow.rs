//! A picture that must grow, stay and heal.

use crate::error::{Result, Setting, ensure, error};
use crate::formats::picture::{IndexedPicture, Sprite};
use crate::formats::{files, pattern};
use crate::grid::{Boundary, Chance, Size};
use crate::train::recipe::GrowRecipe;
use std::ops::RangeInclusive;
use std::path::Path;

const USUAL_COLOURS: usize = 8;
const COLOURS: RangeInclusive<usize> = 2..=64;
const SIDES: RangeInclusive<usize> = 2..=127;
/// Unless a size is given, a picture that does not fit the first is shrunk to the second.
const LARGEST_KEPT: Size = Size {
    width: 96,
    height: 96,
};
const USUAL_ROOM: Size = Size {
    width: 40,
    height: 40,
};
const USUAL_PROBABILITY: f64 = 0.5;
/// Below this, a run of the largest picture would pass the limit of a trial.
const LEAST_PROBABILITY: f64 = 0.25;

pub struct GrowthTask {
    pub picture: IndexedPicture,
    pub chance: Chance,
    /// How the picture was reduced, if it was.
    pub notes: Vec<String>,
}

impl GrowthTask {
    pub fn new(recipe: &GrowRecipe, boundary: Option<Boundary>) -> Result<Self> {
        ensure!(
            boundary != Some(Boundary::Wrap),
            "a growing picture has a zero boundary; on a larger grid it runs with either"
        );
        let chance = recipe
            .update_probability
            .unwrap_or(USUAL_PROBABILITY.try_into()?);
        ensure!(
            f64::from(chance) >= LEAST_PROBABILITY,
            "the ticks are measured at an update probability of {LEAST_PROBABILITY} or more; the model runs at any"
        );
        let colours = recipe.colours.unwrap_or(USUAL_COLOURS);
        ensure!(
            COLOURS.contains(&colours),
            "a picture has {} to {} colours, not {colours}",
            COLOURS.start(),
            COLOURS.end()
        );
        let Some(given) = &recipe.picture else {
            return Err(
                error!("the recipe has no picture").suggest("give one with {}", [Setting::Target])
            );
        };
        let original = given.load(read)?;
        let reduced = given.blame(reduce(&original, recipe.size, colours))?;
        Ok(Self {
            notes: describe_change(&original, &reduced).into_iter().collect(),
            picture: reduced.indexed(),
            chance,
        })
    }
}

fn read(path: &Path) -> Result<Sprite> {
    match files::extension(path).as_str() {
        "png" => Sprite::of_png(&files::read(path)?),
        _ => Sprite::of_states(&pattern::read_picture(path, None)?),
    }
}

fn reduce(original: &Sprite, room: Option<Size>, colours: usize) -> Result<Sprite> {
    let usual = if LARGEST_KEPT.holds(original.size()) {
        LARGEST_KEPT
    } else {
        USUAL_ROOM
    };
    let reduced = original.reduced(room.unwrap_or(usual), colours)?;
    let size = reduced.size();
    if !SIDES.contains(&size.width) || !SIDES.contains(&size.height) {
        let (least, most) = SIDES.into_inner();
        let error = error!(
            Limit,
            "the picture would be {size}, but a side has {least} to {most} cells"
        );
        return Err(error.suggest("choose another {}", [Setting::Size]));
    }
    ensure!(
        reduced.histogram().len() > 1,
        "the picture has only one colour, so there is nothing to grow"
    );
    Ok(reduced)
}

fn describe_change(original: &Sprite, reduced: &Sprite) -> Option<String> {
    let describe =
        |sprite: &Sprite| format!("{} in {} colours", sprite.size(), sprite.histogram().len());
    (original != reduced).then(|| {
        format!(
            "the picture is reduced from {} to {}; \"exact\" means exact on that",
            describe(original),
            describe(reduced)
        )
    })
}
