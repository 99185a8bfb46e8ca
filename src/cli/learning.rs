//! The options of training.

use super::Request;
use super::method::MethodName;
use super::option_groups::{GROUPS, is_for_images};
use clap::builder::BoolishValueParser;
use gatefold::grid::{Boundary, Size};
use gatefold::task::Rule;
use gatefold::train::{
    Augmentations, ClassWeights, ClassifierRecipe, ConvolutionPlan, Given, Options, Recipe,
    RecipeKind, RuleMethod,
};
use gatefold::{Error, Result};
use std::path::PathBuf;
use std::time::Duration;

/// The options that `train` and `build` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct Learning {
    /// Learn this rule, such as B36/S23 or W54
    #[arg(long, group = "subject")]
    rule: Option<Rule>,
    /// Learn this picture; its size sets the grid
    #[arg(long, group = "subject", value_name = "IMAGE")]
    target: Option<PathBuf>,
    /// The colours that `grow` keeps of it, transparency among them [default: 8]
    #[arg(long, alias = "colors", value_name = "N")]
    colours: Option<usize>,
    /// Learn from these observed grids, diagrams, pairs of grids, or labelled rows or images
    #[arg(long, group = "subject", value_name = "FILE")]
    data: Option<PathBuf>,
    /// A classifier's label column, by header or number
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    label: Option<String>,
    /// A classifier's labels, if they have a file of their own
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Whether the first line of a CSV file is a header [default: what the table shows]
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    header: Option<bool>,
    /// The labels are classes, even though they look like measurements
    #[arg(long)]
    classes: bool,
    /// The labels are amounts, even though they look like classes
    #[arg(long, conflicts_with = "classes")]
    regression: bool,
    /// Columns to leave out, by header or number
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// A column whose equal values mark related rows, which stay on one side of every split
    #[arg(long, value_name = "COLUMN", conflicts_with = "groups")]
    group: Option<String>,
    /// The same, if the groups have a file of their own
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// How training images are varied: none, or some of shift, rotation, scale, distortion, hflip and
    /// vflip [default: those that help]
    #[arg(long, value_name = "KINDS")]
    augment: Option<Augmentations>,
    /// Bring PNG files to this size [default: their commonest, up to 64 a side]
    #[arg(long, value_name = "WxH")]
    resize: Option<Size>,
    /// Put convolutions before the votes; the hardware then takes a pixel a clock
    #[arg(long)]
    convolutional: bool,
    /// One of those, such as tables=32,window=3,stride=1,pool=2; repeat it for the next
    #[arg(long, value_name = "SHAPE")]
    convolution: Vec<ConvolutionPlan>,
    /// Look-up tables for the whole classifier, at most [default: by the data]
    #[arg(long, value_name = "N")]
    luts: Option<usize>,
    /// Inputs of each of those, or of the tables that a build maps to [default: 6 for a classifier]
    #[arg(long, value_name = "K")]
    pub lut: Option<usize>,
    /// How much a row of each class counts: `balanced`, or such as `fraud=20,other=2`
    #[arg(long, value_name = "WEIGHTS")]
    class_weights: Option<ClassWeights>,
    /// Rows to test a classifier on
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Their labels, if they have a file of their own
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,
    /// Ticks between observed frames [default: what the data shows]
    #[arg(long, value_name = "N")]
    gap: Option<usize>,
    /// How a picture, a classifier, the eca network or observed grids are learned
    #[arg(long, conflicts_with = "paper")]
    method: Option<MethodName>,
    /// Gradient steps in an attempt
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Run the published recipe: one attempt, all its steps, no repair or pruning
    #[arg(long)]
    paper: bool,
    /// Start from this model's logits
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    /// Train N seeds, report how many succeed, and keep the smallest circuit
    #[arg(long, value_name = "N", conflicts_with = "resume")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    seeds: Option<u32>,
    /// Stop after this long, save the best model so far, and exit with 1
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Refuse to start afresh beside the checkpoint of another job
    #[arg(long)]
    resume: bool,
}

pub fn seconds(text: &str) -> Result<Duration> {
    let number = text.trim_end_matches('s').parse();
    let number = number.map_err(Error::caused_by)?;
    Duration::try_from_secs_f64(number).map_err(Error::caused_by)
}

impl Learning {
    /// Says why these options do not apply to a source.
    pub fn refuse(request: &mut Request) {
        let reason = "is for a recipe; `gatefold recipe` lists the presets";
        for group in GROUPS {
            request.accept_if(group.ids, false, reason);
        }
        request.accept_if(&["method", "gap"], false, reason);
    }

    /// The recipe `name`, with these options in it.
    pub fn recipe(
        &self,
        request: &mut Request,
        name: &str,
        boundary: Option<Boundary>,
        graph: Option<&PathBuf>,
    ) -> Result<Recipe> {
        let recipe = request.recipe(name, |recipe| {
            // What the recipe cannot take is refused below, by the name of its flag.
            _ = self.set_subject(recipe);
            recipe.task.boundary = boundary.or(recipe.task.boundary);
            if let Some(path) = graph.filter(|_| recipe.observes()) {
                recipe.task.graph = Some(Given::File(path.clone()));
            }
            self.edit(&mut recipe.kind);
            Ok(())
        })?;
        for group in GROUPS {
            request.accept_if(group.ids, (group.is_read_by)(&recipe.kind), group.reason);
        }
        request.accept_if(
            &["gap", "graph"],
            recipe.observes(),
            "is for observed frames or diagrams",
        );
        let has_descent_option =
            self.iterations.is_some() || self.from.is_some() || self.seeds.is_some() || self.resume;
        let is_own_method = match recipe.kind {
            RecipeKind::Rule(_) if recipe.observes() => {
                match self.method.and_then(MethodName::of_rule) {
                    Some(RuleMethod::Counting) => !has_descent_option,
                    other => other.is_some(),
                }
            }
            RecipeKind::Picture(_) => self.method.and_then(MethodName::of_picture).is_some(),
            RecipeKind::Eca(_) => self.method.and_then(MethodName::of_eca).is_some(),
            RecipeKind::Classifier(_) if is_for_images(&recipe.kind) => false,
            RecipeKind::Classifier(_) => self.method.and_then(MethodName::of_classifier).is_some(),
            _ => false,
        };
        let reason = "is `search` or `descent` for a picture, `anneal` or `descent` for a table's classifier, \
                      `descent` or else `counting` with no option of \
                      descent for observed grids, and one of the others for eca";
        request.accept_if(&["method"], is_own_method, reason);
        Ok(recipe)
    }

    /// Fixes the ticks of `recipe`, if it learns a computation.
    pub fn fix_ticks(recipe: &mut Recipe, ticks: Option<usize>) {
        if let RecipeKind::Compute(compute) = &mut recipe.kind {
            compute.ticks = ticks.or(compute.ticks);
        }
    }

    /// Gives `recipe` the size that its picture must fit, if it grows one. A lone number is both sides.
    pub fn fix_room(recipe: &mut Recipe, size: Option<Size>) -> Option<Size> {
        let RecipeKind::Grow(grow) = &mut recipe.kind else {
            return None;
        };
        let mut room = size?;
        if room.height == 1 {
            room.height = room.width;
        }
        grow.size = Some(room);
        Some(room)
    }

    /// Leaves `--lut` to the Verilog alone, if `recipe` learns gates.
    pub fn keep_lut_from_gates(&self, recipe: &mut Recipe) {
        if let RecipeKind::Classifier(classifier) = &mut recipe.kind
            && self.lut.is_some()
            && classifier.images.is_none()
            && (classifier.descends() || self.iterations.is_some() || self.from.is_some())
        {
            classifier.lut = None;
        }
    }

    pub fn options(&self, request: &mut Request, seed: u64) -> Result<Options> {
        let from = self.from.as_deref().map(|from| request.source(from));
        Ok(Options {
            seed,
            seeds: self.seeds.map(u64::from),
            iterations: self.iterations,
            paper: self.paper,
            from: from.transpose()?,
            time_limit: self.time_limit,
            checkpoint: None,
            resume: self.resume,
        })
    }

    fn set_subject(&self, recipe: &mut Recipe) -> Result<()> {
        if let Some(rule) = &self.rule {
            recipe.set_rule(rule.clone())?;
        }
        if let Some(path) = &self.target {
            recipe.set_target(Given::File(path.clone()))?;
        }
        if let Some(path) = &self.data {
            recipe.set_data(path.clone())?;
        }
        Ok(())
    }

    fn edit(&self, kind: &mut RecipeKind) {
        match kind {
            RecipeKind::Eca(method) => {
                *method = self.method.and_then(MethodName::of_eca).unwrap_or(*method)
            }
            RecipeKind::Rule(rule) => {
                rule.method = self
                    .method
                    .and_then(MethodName::of_rule)
                    .unwrap_or(rule.method);
                rule.gap = self.gap.or(rule.gap);
            }
            RecipeKind::Picture(picture) => {
                picture.method = self
                    .method
                    .and_then(MethodName::of_picture)
                    .or(picture.method)
            }
            RecipeKind::Grow(grow) => grow.colours = self.colours.or(grow.colours),
            RecipeKind::Nuca(nuca) => nuca.gap = self.gap.or(nuca.gap),
            RecipeKind::Table(table) => table.header = self.header.or(table.header),
            RecipeKind::Classifier(classifier) => self.edit_classifier(classifier),
            _ => {}
        }
    }

    fn edit_classifier(&self, classifier: &mut ClassifierRecipe) {
        classifier.header = self.header.or(classifier.header);
        if self.classes || self.regression {
            classifier.classes = self.classes;
            classifier.regression = self.regression;
        }
        classifier.ignore.extend(self.ignore.iter().cloned());
        classifier.method = self
            .method
            .and_then(MethodName::of_classifier)
            .or(classifier.method);
        classifier.luts = self.luts.or(classifier.luts);
        classifier.lut = self.lut.or(classifier.lut);
        if self.class_weights.is_some() {
            classifier.weights = self.class_weights.clone();
        }
        if self.label.is_some() || self.labels.is_some() {
            classifier.label = self.label.clone();
            classifier.labels = self.labels.clone().map(Given::File);
        }
        if self.group.is_some() || self.groups.is_some() {
            classifier.group = self.group.clone();
            classifier.groups = self.groups.clone().map(Given::File);
        }
        if let Some(images) = &mut classifier.images {
            images.augment = self.augment.clone().or(images.augment.take());
            images.resize = self.resize.or(images.resize);
            images.convolutional |= self.convolutional;
            if !self.convolution.is_empty() {
                images.convolutions = self.convolution.clone();
            }
        }
        if self.test.is_some() {
            classifier.test = self.test.clone().map(Given::File);
            classifier.test_labels = self.test_labels.clone().map(Given::File);
        }
    }
}
