//! The kinds of task, each with the settings that apply to it.

use super::given::Given;
use super::grow::GrowRecipe;
use super::images::ImagePlan;
use super::network::{DescentPlan, LogicPlan, Training};
use super::weights::ClassWeights;
use crate::circuit::{LutNetwork, WIDEST_TABLE};
use crate::error::{Error, Result, ensure, error};
use crate::formats::dataset::Rows;
use crate::grid::{Chance, Size, States};
use crate::model::Method;
use crate::task::{Condition, Frames, PairSet, Start};
use serde::{Deserialize, Serialize};

/// A kind of task, and its settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RecipeKind {
    /// One tick of a plane automaton, from its rule or from observed grids.
    Rule(RuleRecipe),
    /// A plane automaton that forms a picture.
    Picture(PictureRecipe),
    /// One whose picture grows from a seed under random updates, stays, and heals.
    Grow(GrowRecipe),
    /// An elementary rule, by the 41-parameter network.
    Eca(EcaMethod),
    /// A non-uniform row automaton, from diagrams.
    Nuca(NucaRecipe),
    /// An automaton that takes input grids to their answers.
    Compute(ComputeRecipe),
    /// A feed-forward network with a score for each class.
    Classifier(Box<ClassifierRecipe>),
    /// A feed-forward network with bits as outputs.
    Table(TableRecipe),
}

impl RecipeKind {
    /// Whether the model is an automaton, and not a feed-forward network.
    pub fn is_automaton(&self) -> bool {
        !matches!(self, RecipeKind::Classifier(_) | RecipeKind::Table(_))
    }
}

/// How one tick of a plane automaton is learned.
#[derive(Clone, Debug, Default)]
pub struct RuleRecipe {
    /// Successive grids, if the recipe has no rule.
    pub observed: Option<Given<Frames>>,
    /// How those are learned from.
    pub method: RuleMethod,
    /// Ticks from one of them to the next: 1, 2 or 3. By default the data decides.
    pub gap: Option<usize>,
    /// The network and its training.
    pub logic: LogicPlan,
}

/// How a rule is learned from observed grids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleMethod {
    /// Its table is read off them. Descent takes over if they have channels, or an option is for it.
    #[default]
    Counting,
    /// A network of gates on 3×3 cells is trained.
    Descent,
}

/// Where a picture comes from.
#[derive(Clone, Debug)]
pub enum PictureSource {
    /// A picture of any size. The recipe's ticks grow if it needs more.
    Target(Given<States>),
    /// A picture in text, which the recipe's ticks were chosen for.
    Drawing(String),
}

/// How a picture is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PictureMethod {
    /// A search on hard gates, with no gradient steps.
    Search,
    /// Gradient descent and hardening, with restarts and pruning but no repair.
    Descent,
    /// Some descent, and then repair by the search.
    Both,
}

/// A picture, the setting in which it must form, and how that is learned.
#[derive(Clone, Debug, Default)]
pub struct PictureRecipe {
    /// The picture.
    pub picture: Option<PictureSource>,
    /// Whether the picture replaces the one that the ticks and conditions were written for. Those
    /// that do not suit it then give way.
    pub is_swapped: bool,
    /// The grid, if it is larger than the picture.
    pub size: Option<Size>,
    /// Whether the picture repeats to fill `size`; otherwise it is centred.
    pub tile: bool,
    /// 1 to read the picture as dark and light, or 3 as colour; by default, what the picture has.
    pub visible: Option<usize>,
    /// State 0, by default the seed. A file holds a pattern.
    pub start: Option<Given<Start>>,
    /// Ticks from start to picture.
    pub ticks: Option<usize>,
    /// How likely a cell is to take a tick.
    pub update_probability: Chance,
    /// Whether the picture must stay for good.
    pub hold: bool,
    /// The size of a block whose loss, anywhere, the picture must survive.
    pub heal: Option<Size>,
    /// Other settings in which the picture must form.
    pub conditions: Vec<Condition>,
    /// How it is learned; by default by search, or by both if any setting or option is for descent.
    pub method: Option<PictureMethod>,
    /// The network and its training.
    pub logic: LogicPlan,
}

/// How the 41-parameter network is trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum EcaMethod {
    /// ReLU detectors and squared error, as published in 2024.
    #[serde(rename = "2024")]
    #[cfg_attr(feature = "cli", value(name = "2024"))]
    Published,
    /// The same, from the first of 32 short trials that goes well.
    Filtered,
    /// Inputs of ±1, softplus detectors and cross-entropy.
    #[default]
    Reliable,
}

/// What a non-uniform row automaton is recovered from.
#[derive(Clone, Debug, Default)]
pub struct NucaRecipe {
    /// A grid for each sample, whose rows follow each other in time. By default, an example.
    pub diagrams: Option<Given<States>>,
    /// Ticks from one recorded row to the next: 1 or 2. By default the data decides.
    pub gap: Option<usize>,
}

/// What a computation is learned from.
#[derive(Clone, Debug, Default)]
pub struct ComputeRecipe {
    /// Inputs with their answers. By default, mazes.
    pub data: Option<Given<PairSet>>,
    /// The ticks to the answer. By default it is the state that no tick changes.
    pub ticks: Option<usize>,
}

/// What a classifier learns from, and how.
#[derive(Clone, Debug, Default)]
pub struct ClassifierRecipe {
    /// The rows. By default, an example.
    pub data: Option<Given<Rows>>,
    /// The header or number of the label column; by default `label`, `class` or `target`, else the
    /// last.
    pub label: Option<String>,
    /// The labels, if they are not a column.
    pub labels: Option<Given<Rows>>,
    /// Whether the first row of a table is a header; by default the table must show that.
    pub header: Option<bool>,
    /// Whether the labels are classes even if they look like measurements.
    pub classes: bool,
    /// Whether the labels are amounts even if they look like classes.
    pub regression: bool,
    /// The headers or numbers of columns to leave out.
    pub ignore: Vec<String>,
    /// The header or number of a column whose equal values mark related rows. Those stay on one side
    /// of every split.
    pub group: Option<String>,
    /// The same, if it is not a column.
    pub groups: Option<Given<Rows>>,
    /// Present if the rows are images, which are learned by descent on look-up tables.
    pub images: Option<ImagePlan>,
    /// Rows to test on; by default a fifth of the data is held out.
    pub test: Option<Given<Rows>>,
    /// Their labels, if they are not a column.
    pub test_labels: Option<Given<Rows>>,
    /// How it is learned; by default by annealing, unless a setting of descent is given.
    pub method: Option<Method>,
    /// Look-up tables for the whole design, at most; by default as few as lose no accuracy.
    pub luts: Option<usize>,
    /// The inputs of each of those; by default 6.
    pub lut: Option<usize>,
    /// How much a row of each class counts; by default all alike.
    pub weights: Option<ClassWeights>,
    /// Thresholds for a column of numbers, at most. This and the settings below are for descent.
    pub thresholds: Option<usize>,
    /// The width of each layer; by default chosen from the number of rows.
    pub layers: Vec<usize>,
    /// Whether to keep the first, random wiring.
    pub fixed_wiring: bool,
    /// Gradient steps; by default chosen from the number of rows.
    pub steps: Option<usize>,
    /// What a class's count is divided by in the loss.
    pub temperature: Option<f32>,
    /// The gates and their optimiser.
    pub descent: Option<DescentPlan>,
}

impl ClassifierRecipe {
    /// Whether it has a setting of descent.
    pub fn descends(&self) -> bool {
        self.thresholds.is_some()
            || !self.layers.is_empty()
            || self.fixed_wiring
            || self.steps.is_some()
            || self.temperature.is_some()
            || self.descent.is_some()
            || self.method == Some(Method::Descent)
    }

    /// The size that PNG files are brought to, if one is asked for.
    pub(crate) fn resize(&self) -> Option<Size> {
        self.images.as_ref()?.resize
    }

    /// Refuses settings that cannot work, before any data is read.
    pub(crate) fn check_tables(&self) -> Result<()> {
        let widths = LutNetwork::NARROWEST..=WIDEST_TABLE;
        ensure!(
            self.lut.is_none_or(|width| widths.contains(&width)),
            "a learned table has {} to {WIDEST_TABLE} inputs",
            LutNetwork::NARROWEST
        );
        ensure!(self.luts != Some(0), "the budget must be at least 1 LUT");
        Ok(())
    }

    /// The method that its settings ask for. `other_descent` says that descent has further ones.
    pub(crate) fn chosen_method(&self, other_descent: bool) -> Result<Method> {
        ensure!(
            self.method != Some(Method::Tables),
            "descent on look-up tables is for the preset `images`"
        );
        ensure!(
            !matches!(self.method, Some(Method::Search | Method::Coordinates)),
            "a classifier's method is `anneal` or `descent`"
        );
        let for_descent = other_descent || self.descends();
        let for_annealing = self.luts.is_some()
            || self.lut.is_some()
            || self.weights.is_some()
            || self.regression
            || self.method == Some(Method::Anneal);
        if for_descent && for_annealing {
            let error = error!(
                "the number and the inputs of look-up tables, class weights and regression need annealing, but \
                 layers, thresholds, gradient steps and a model to start from need descent"
            );
            return Err(error.with_help("give the settings of only one method"));
        }
        Ok(if for_descent {
            Method::Descent
        } else {
            Method::Anneal
        })
    }
}

/// A truth table, and how it is learned.
#[derive(Clone, Debug, Default)]
pub struct TableRecipe {
    /// Rows of bits: the inputs, then the outputs.
    pub data: Option<Given<Rows>>,
    /// Whether the first row is a header; by default the table must show that.
    pub header: Option<bool>,
    /// How many of the last columns are outputs; by default one.
    pub outputs: Option<usize>,
    /// The width of each layer. Halving layers follow until one has a gate for each output.
    pub layers: Vec<usize>,
    /// How the network is trained.
    pub training: Training,
}

/// The error of a plane automaton's recipe that has nothing to learn, or two things.
pub(crate) fn needs_one_subject() -> Error {
    error!("the task needs exactly one of rule, data, target and drawing")
}

/// The error of a recipe that learns a rule or observed grids, and has settings for a picture.
pub(super) fn picture_keys_without_picture() -> Error {
    error!(
        "a rule is learned one tick at a time: size, tile, visible, start, ticks, \
         update_probability, hold, heal and conditions are for pictures"
    )
}
