//! Learning: a [`Recipe`] sets a task, and a learner turns the task into a model.
//!
//! | Kind of recipe | Task | Learner |
//! |---|---|---|
//! | rule, table | no wrong bit | descent, then search for repair and pruning |
//! | picture | no wrong bit | that search alone, or descent alone |
//! | grow | a picture that grows, stays and heals | coordinates, and annealing of a lookup |
//! | observed frames | frames | counting in each family of rules, or as above |
//! | classifier | labelled rows | annealing of look-up tables, or descent with learned wiring |
//! | images | labelled images | descent on look-up tables and their wiring |
//! | compute | pairs of grids | annealing of short programs, of tables, or of a filter's gates |
//! | eca | an elementary rule | descent on the 41-parameter network |
//! | nuca | diagrams | counting, likelihood or shortest paths |

// Each uses only those above it.
mod maths;
mod stimulus;

mod engine;
mod trace;

mod recipe;
mod specification;

mod search;
mod tasks;

mod checkpoint;
mod options;
mod recovery;

mod learners;

mod driver;
mod prune;
mod recover;
pub mod soft;
#[cfg(test)]
pub(crate) mod testing;

pub use checkpoint::Checkpoint;
pub use engine::Objective;
pub use learners::eca::{ECA_STEPS, Study};
pub use options::Options;
pub use prune::prune;
pub use recipe::{
    Augmentation, Augmentations, ClassWeights, ClassifierRecipe, ComputeRecipe, ConvolutionPlan,
    DescentPlan, EcaMethod, Given, GrowRecipe, ImagePlan, LogicPlan, NetworkPlan, NucaRecipe,
    PRESETS, PaperPlan, PictureMethod, PictureRecipe, PictureSource, Preset, Recipe, RecipeKind,
    RuleMethod, RuleRecipe, TableRecipe, TaskPlan, Training,
};
pub use recover::recover_each;
pub use recovery::Recovery;

use crate::cancel;
use crate::error::{ErrorKind, Result, Setting, ensure, error};
use crate::model::{Design, Method};
use crate::progress::{Progress, notify};
use crate::task::Task;
use driver::drive;
use learners::classifier::ClassifierLearner;
use learners::compute::ComputeLearner;
use learners::grow::GrowthLearner;
use learners::images::ImageLearner;
use learners::logic::LogicLearner;
use learners::luts::LutLearner;
use learners::{eca, observe};
use options::Deadline;
use tasks::grow::GrowthTask;
use tasks::labelled::{ImageTask, LabelledTask};

use tasks::picture::PictureTask;

/// Trains a model. Its record says whether it reached the recipe's goal.
///
/// If time runs out, or the job is [cancelled](crate::Cancel), the result is the best model so far,
/// if there is one yet.
///
/// ```
/// use gatefold::train::{Options, Recipe, train};
///
/// let design = train(&Recipe::load("life")?, &Options::default(), &|_| {})?;
/// assert!(design.record().is_some_and(|record| record.succeeded));
/// # Ok::<(), gatefold::Error>(())
/// ```
pub fn train(recipe: &Recipe, options: &Options, progress: Progress) -> Result<Design> {
    recipe.check_task()?;
    check_options(&recipe.kind, options)?;
    cancel::check()?;
    match options.seeds {
        Some(count) => best_of_seeds(recipe, options, count, progress),
        None => train_one(recipe, options, progress),
    }
}

impl RuleRecipe {
    /// Whether the rule is read off observed grids, unless those have channels.
    pub fn counts(&self, options: &Options) -> bool {
        self.observed.is_some()
            && self.method == RuleMethod::Counting
            && !options.asks_for_descent()
    }
}

/// The task that `recipe` sets, if it is a picture.
pub fn task_of(recipe: &Recipe) -> Result<Task> {
    let no_picture = PictureRecipe::default();
    let picture = match &recipe.kind {
        RecipeKind::Picture(picture) => picture,
        _ => &no_picture,
    };
    Ok(PictureTask::new(picture, recipe.task.boundary)?.setting)
}

/// Refuses the options that this kind of recipe would not read.
fn check_options(kind: &RecipeKind, options: &Options) -> Result<()> {
    use RecipeKind::{Classifier, Compute, Eca, Grow, Nuca, Picture, Rule};
    ensure!(
        options.from.is_none() || matches!(kind, Rule(_) | Picture(_) | Classifier(_)),
        "this recipe cannot start from a model"
    );
    ensure!(
        !options.paper || matches!(kind, Rule(_) | Picture(_) | Eca(_)),
        "the recipe has no [paper] section"
    );
    ensure!(
        options.iterations.is_none() || !matches!(kind, Grow(_) | Nuca(_) | Compute(_)),
        "this recipe takes no gradient steps"
    );
    ensure!(
        options.seeds.is_none() || !matches!(kind, Classifier(_)),
        error!("choosing among classifiers would need the test rows")
            .with_help("train one seed at a time")
    );
    Ok(())
}

/// Makes the recipe's task, and gives it to its learner.
fn train_one(recipe: &Recipe, options: &Options, progress: Progress) -> Result<Design> {
    let TaskPlan { rule, boundary, .. } = recipe.task.clone();
    match &recipe.kind {
        RecipeKind::Rule(plan) => train_rule(&recipe.task, plan, options, progress),
        RecipeKind::Picture(plan) => {
            ensure!(plan.picture.is_some(), recipe::needs_one_subject());
            let task = PictureTask::new(plan, boundary)?;
            let learner = LogicLearner::for_picture(task, plan, options)?;
            drive(learner, options, progress)
        }
        RecipeKind::Grow(plan) => {
            let task = GrowthTask::new(plan, boundary)?;
            for note in &task.notes {
                notify(progress, note);
            }
            drive(GrowthLearner::new(task, options.seed), options, progress)
        }
        RecipeKind::Table(plan) => {
            let task = tasks::table::task(plan)?;
            let learner = LogicLearner::for_table(task, plan, options)?;
            drive(learner, options, progress)
        }
        RecipeKind::Classifier(plan) => train_classifier(plan, options, progress),
        RecipeKind::Compute(plan) => {
            let task = tasks::pairs::task(plan, boundary, options.seed)?;
            drive(ComputeLearner::new(&task, options.seed)?, options, progress)
        }
        RecipeKind::Eca(method) => {
            let Some(crate::task::Rule::Elementary(number)) = rule else {
                let error = error!("this recipe learns an elementary rule");
                return Err(error.suggest("give one such as {}", [Setting::Rule.to("W54")]));
            };
            eca::learn(number, boundary.unwrap_or_default(), *method, options)
        }
        RecipeKind::Nuca(plan) => {
            let task = tasks::diagrams::task(&recipe.task, plan, options.seed)?;
            let recovery = recover::of_diagrams(&task, options, progress);
            match &plan.diagrams {
                Some(given) => given.blame(recovery)?.into_design(),
                None => recovery?.into_design(),
            }
        }
    }
}

fn train_rule(
    plan: &TaskPlan,
    recipe: &RuleRecipe,
    options: &Options,
    progress: Progress,
) -> Result<Design> {
    let frames = tasks::observed::load(plan, recipe)?;
    if let (Some(given), Some(frames)) = (&recipe.observed, &frames)
        && recipe.counts(options)
        && frames.has_numbers()
    {
        let task = tasks::observed::task(frames, plan, recipe)?;
        return given.blame(observe::learn(&task))?.into_design();
    }
    let task = tasks::rule::task(plan, recipe, frames.as_ref())?;
    let learner = LogicLearner::for_rule(task, &recipe.logic, options)?;
    drive(learner, options, progress)
}

fn train_classifier(
    recipe: &ClassifierRecipe,
    options: &Options,
    progress: Progress,
) -> Result<Design> {
    if let Some(images) = &recipe.images {
        ImageLearner::check(recipe, options)?;
        let task = ImageTask::new(recipe, options.seed)?;
        let learner = ImageLearner::new(task, recipe, images, options)?;
        return drive(learner, options, progress);
    }
    let method = recipe.chosen_method(options.from.is_some() || options.iterations.is_some())?;
    let task = || LabelledTask::new(recipe, method, options.from.as_ref(), options.seed);
    match method {
        Method::Descent => {
            ClassifierLearner::check(recipe)?;
            drive(
                ClassifierLearner::new(task()?, recipe, options)?,
                options,
                progress,
            )
        }
        _ => {
            recipe.check_tables()?;
            let learner = LutLearner::new(task()?, recipe, options.seed, progress)?;
            drive(learner, options, progress)
        }
    }
}

fn best_of_seeds(
    recipe: &Recipe,
    options: &Options,
    count: u64,
    progress: Progress,
) -> Result<Design> {
    let deadline = Deadline::after(options.time_limit);
    let mut best: Option<Design> = None;
    let mut tried = 0;
    let mut successes = 0;
    while tried < count && (best.is_none() || !deadline.has_passed()) {
        let one_seed = Options {
            seed: options.seed.wrapping_add(tried),
            time_limit: deadline.remaining(),
            checkpoint: None,
            ..options.clone()
        };
        let design = match train_one(recipe, &one_seed, progress) {
            Err(error) if error.kind() == ErrorKind::Cancelled && best.is_some() => break,
            result => result?,
        };
        let rank = Rank::of(&design);
        tried += 1;
        successes += u64::from(!rank.has_missed);
        if best.as_ref().is_none_or(|best| rank < Rank::of(best)) {
            best = Some(design);
        }
    }
    let mut best = best.ok_or_else(|| error!("at least one seed is needed"))?;
    if let Some(record) = best.record_mut() {
        let seed = record.seed;
        let note = format!("{successes} of {tried} seeds succeeded; this is seed {seed}");
        record.notes.push(note);
        record.succeeded &= tried == count;
    }
    Ok(best)
}

/// Orders models, with the best first.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    has_missed: bool,
    wrong: usize,
    gates: usize,
}

impl Rank {
    fn of(design: &Design) -> Self {
        let record = design.record();
        Self {
            has_missed: record.is_some_and(|record| !record.succeeded),
            wrong: record.map_or(0, |record| match record.training_pairs {
                Some(score) => score.wrong_cells,
                None => record.wrong,
            }),
            gates: design.circuit.gate_count(),
        }
    }
}
