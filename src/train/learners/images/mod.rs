//! The learner of images: one layer of look-up tables that vote, perhaps after some convolutions.
//!
//! 1. The [blueprint] divides the budget among comparisons of pixels ([levels]), convolutions,
//!    votes and their adders. A second layer of votes gains less than it costs.
//! 2. Short [trials] choose how images are [warped](warp).
//! 3. The whole network [descends](descent) on all training images. Its wires move to [nearby]
//!    signals, and its batches come from [screening].

mod blueprint;
mod descent;
mod export;
mod levels;
mod nearby;
mod record;
mod screening;
#[cfg(test)]
mod tests;
mod tiled;
mod trials;
mod warp;

use super::{Learner, calibrate};
use crate::cancel;
use crate::circuit::WIDEST_TABLE;
use crate::error::{Result, ensure};
use crate::model::{Design, Method};
use crate::progress::{Progress, Update};
use crate::random::hash;
use crate::task::Odds;
use crate::train::Options;
use crate::train::recipe::{Augmentations, ClassifierRecipe, ImagePlan};
use crate::train::tasks::labelled::ImageTask;
use blueprint::Blueprint;
use descent::{DescentSetting, TableDescent};
use levels::Levels;
use serde::{Deserialize, Serialize};
use std::ops::{ControlFlow, RangeInclusive};
use tiled::TiledImages;
use trials::{TrialResult, Trials};

/// A step for every so many training images, within bounds.
const IMAGES_A_STEP: usize = 3;
const USUAL_STEPS: RangeInclusive<usize> = 1500..=20_000;
/// A trial has so many votes, or as many for each class; and so many steps, or a share of the run's.
const TRIAL_VOTES: usize = 300;
const TRIAL_VOTES_A_CLASS: usize = 10;
const TRIAL_STEPS: usize = 1000;
const RUN_STEPS_A_TRIAL_STEP: usize = 6;
/// It has this share of the images that the run has for each vote, or at least so many.
const TRIAL_IMAGE_SHARE: f64 = 0.5;
const FEWEST_TRIAL_IMAGES: usize = 1000;
/// Validation images, at most.
const MOST_VALIDATION_IMAGES: usize = 1 << 14;
/// How often tables are applied to one image each, over the steps of one call of `advance`.
const STRETCH_SITES: usize = 1 << 19;

pub struct ImageLearner {
    task: ImageTask,
    levels: Levels,
    class_weights: Vec<f32>,
    /// The augmentations, if the recipe names them.
    given: Option<Augmentations>,
    trial: TrainingRun,
    run: TrainingRun,
    /// The training images that trials leave out.
    validation: TiledImages,
    seed: u64,
}

/// A network, and what it learns from.
struct TrainingRun {
    blueprint: Blueprint,
    images: TiledImages,
    steps: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ImageState {
    trials: Trials,
    /// Whether `descent` is the run itself, and no trial.
    is_final: bool,
    descent: TableDescent,
    /// The network of the best trial. It is the best so far if training stops early.
    best_trial: Option<TableDescent>,
}

impl ImageLearner {
    /// Refuses settings that cannot work, before any data is read.
    pub fn check(recipe: &ClassifierRecipe, options: &Options) -> Result<()> {
        recipe.check_tables()?;
        let for_gates = ClassifierRecipe {
            steps: None,
            ..recipe.clone()
        };
        ensure!(
            !for_gates.descends() && recipe.method.is_none_or(|method| method == Method::Tables),
            "images are learned as look-up tables, so another method and its settings have no effect"
        );
        let is_for_tables =
            recipe.label.is_some() || recipe.group.is_some() || !recipe.ignore.is_empty();
        ensure!(!is_for_tables, "images have no columns to name");
        ensure!(!recipe.regression, "images are sorted into classes");
        ensure!(
            options.from.is_none(),
            "this recipe cannot start from a model"
        );
        let steps = options.iterations.or(recipe.steps);
        ensure!(steps != Some(0), "training needs at least one step");
        Ok(())
    }

    pub fn new(
        task: ImageTask,
        recipe: &ClassifierRecipe,
        plan: &ImagePlan,
        options: &Options,
    ) -> Result<Self> {
        let width = recipe.lut.unwrap_or(WIDEST_TABLE);
        let levels = Levels::new(&task, width);
        let all = Vec::from_iter(0..task.training.count());
        let usual_steps =
            (all.len() / IMAGES_A_STEP).clamp(*USUAL_STEPS.start(), *USUAL_STEPS.end());
        let run = TrainingRun {
            blueprint: Blueprint::new(&task, &levels, plan, recipe.luts, width)?,
            images: TiledImages::new(&task.training, &all),
            steps: options.iterations.or(recipe.steps).unwrap_or(usual_steps),
        };

        let mut split = task.training.marks.split(&all);
        // A handful of images cannot be split.
        if split.held_out.is_empty() {
            split.held_out = all;
        }
        split.held_out.truncate(MOST_VALIDATION_IMAGES);
        Ok(Self {
            class_weights: class_weights(&task, recipe)?,
            given: plan.augment.clone(),
            trial: run.for_trials(&task, &split.training),
            validation: TiledImages::new(&task.training, &split.held_out),
            seed: options.seed,
            levels,
            run,
            task,
        })
    }

    fn setting<'a>(&'a self, run: &'a TrainingRun) -> DescentSetting<'a> {
        DescentSetting {
            blueprint: &run.blueprint,
            levels: &self.levels,
            images: &run.images,
            image_size: self.task.size,
            class_weights: &self.class_weights,
            steps: run.steps,
            seed: self.seed,
        }
    }

    fn setting_of(&self, state: &ImageState) -> DescentSetting<'_> {
        self.setting(if state.is_final {
            &self.run
        } else {
            &self.trial
        })
    }

    fn odds(&self, setting: &DescentSetting) -> Odds {
        Odds {
            slope: 1.0 / f64::from(setting.temperature()),
            biases: vec![0.0; self.class_weights.len()],
        }
    }

    /// Judges the trial that has ended, and starts the next or the run.
    fn move_on(&self, state: &mut ImageState) {
        let setting = self.setting(&self.trial);
        let scores = state.descent.scores(&setting, &self.validation);
        let classes = self.validation.tiles.iter().flat_map(|tile| tile.classes);
        let classes: Vec<usize> = classes.take(scores.len()).collect();
        let odds = self.odds(&setting);
        let weights = &self.class_weights;
        let factor = calibrate::best_factor(&odds, weights, &scores, &classes);
        let calibrated = calibrate::corrected(&odds, factor, weights);
        let result = TrialResult {
            variation: state.descent.variation.clone(),
            loss: calibrate::surprise(&calibrated, &scores, &classes) / scores.len() as f64,
            factor,
        };
        let is_best = state.trials.would_lead(&result);
        let next = match state.trials.after(result) {
            Some(variation) => TableDescent::start(&setting, variation),
            None => {
                state.is_final = true;
                let best = state.trials.best.as_ref();
                let chosen = best.map(|best| best.variation.clone()).unwrap_or_default();
                TableDescent::start(&self.setting(&self.run), chosen)
            }
        };
        let ended = std::mem::replace(&mut state.descent, next);
        if is_best {
            state.best_trial = Some(ended);
        }
    }
}

impl TrainingRun {
    /// A smaller one, which learns from some of these `rows` of the training images.
    fn for_trials(&self, task: &ImageTask, rows: &[usize]) -> Self {
        let votes = (TRIAL_VOTES / self.blueprint.classes).max(TRIAL_VOTES_A_CLASS);
        let blueprint = self.blueprint.with_at_most(votes);
        let share = TRIAL_IMAGE_SHARE * blueprint.votes() as f64 / self.blueprint.votes() as f64;
        let images = ((share * self.images.count as f64) as usize).max(FEWEST_TRIAL_IMAGES);
        Self {
            blueprint,
            images: TiledImages::new(&task.training, &rows[..images.min(rows.len())]),
            steps: (TRIAL_STEPS).min(self.steps.div_ceil(RUN_STEPS_A_TRIAL_STEP)),
        }
    }
}

fn class_weights(task: &ImageTask, recipe: &ClassifierRecipe) -> Result<Vec<f32>> {
    let names = &task.class_names;
    let Some(weights) = &recipe.weights else {
        return Ok(vec![1.0; names.len()]);
    };
    let mut images_of = vec![0; names.len()];
    for row in 0..task.training.count() {
        images_of[task.training.marks.class(row)] += 1;
    }
    weights.of_classes(names, &images_of)
}

impl Learner for ImageLearner {
    type State = ImageState;

    fn job(&self) -> String {
        let marks = &self.task.training.marks;
        let labels: &[u64] = bytemuck::cast_slice(&marks.labels);
        let data = [&marks.keys, labels, &marks.groups].map(hash);
        let Self {
            levels,
            class_weights,
            given,
            seed,
            run: TrainingRun {
                blueprint, steps, ..
            },
            ..
        } = self;
        format!("{data:?} {levels:?} {class_weights:?} {given:?} {seed} {blueprint:?} {steps}")
    }

    fn start(&self) -> ImageState {
        let (trials, first) = Trials::start(self.given.as_ref());
        ImageState {
            trials,
            is_final: false,
            best_trial: None,
            descent: TableDescent::start(&self.setting(&self.trial), first),
        }
    }

    fn advance(&self, state: &mut ImageState, progress: Progress) -> ControlFlow<()> {
        let setting = self.setting_of(state);
        let descent = &mut state.descent;
        let work = setting.blueprint.sites() + self.task.size.values();
        let end = setting
            .steps
            .min(descent.step + STRETCH_SITES.div_ceil(work));
        let mut room = setting.room(descent);
        while descent.step < end && !cancel::is_requested() {
            descent.take_step(&setting, &mut room);
        }
        let stage = match state.is_final {
            true => "descent".into(),
            false => format!("trial {}", state.trials.done + 1),
        };
        progress(Update {
            stage: &stage,
            done: descent.step,
            total: setting.steps,
            detail: &format!(
                "augmentation {}, error {:.3}",
                descent.variation.kinds, descent.error
            ),
        });
        if descent.step >= setting.steps {
            if state.is_final {
                return ControlFlow::Break(());
            }
            self.move_on(state);
        }
        ControlFlow::Continue(())
    }

    fn finish(self, state: ImageState) -> Result<Design> {
        self.model(state)
    }
}
