//! Recipes: what to learn, and how. `docs/recipes.md` lists the keys of their TOML form.

mod given;
mod grow;
mod images;
mod keys;
mod kinds;
mod network;
mod presets;
mod toml_form;
mod weights;

pub use given::Given;
pub use grow::GrowRecipe;
pub use images::{Augmentation, Augmentations, ConvolutionPlan, ImagePlan};
pub(super) use kinds::needs_one_subject;
pub use kinds::{
    ClassifierRecipe, ComputeRecipe, EcaMethod, NucaRecipe, PictureMethod, PictureRecipe,
    PictureSource, RecipeKind, RuleMethod, RuleRecipe, TableRecipe,
};
pub use network::{DescentPlan, LogicPlan, NetworkPlan, PaperPlan, Training};
pub use presets::{PRESETS, Preset};
pub use weights::ClassWeights;

use crate::error::{Error, Locate, Result, ensure, error};
use crate::formats::files;
use crate::formats::picture::Sprite;
use crate::grid::{Boundary, Graph, States};
use crate::task::Rule;
use std::path::{Path, PathBuf};

/// What to learn, and how.
///
/// Start from a preset or a TOML file, and put in a rule, a picture or data. Wherever a recipe
/// names a file, a value can be [`Given`] in its place:
///
/// ```
/// use gatefold::grid::{Size, States};
/// use gatefold::train::{Given, Options, Recipe, train};
///
/// let corner = States::new(Size::new(3, 3)?, 1, vec![1, 1, 0, 1, 1, 0, 0, 0, 0])?;
/// let mut recipe = Recipe::load("lizard")?;
/// recipe.set_target(Given::Value(corner))?;
/// let design = train(&recipe, &Options::default(), &|_| {})?;
/// assert!(design.record().is_some_and(|record| record.succeeded));
/// # Ok::<(), gatefold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recipe {
    /// What every kind of automaton shares.
    pub task: TaskPlan,
    /// The kind of task, with the settings that it has.
    pub kind: RecipeKind,
}

/// The rule, boundary and graph of a recipe. A kind of task that has no use for one refuses it.
#[derive(Clone, Debug, Default)]
pub struct TaskPlan {
    /// The rule to learn.
    pub rule: Option<Rule>,
    /// What lies past the edge; by default the opposite edge, or whichever fits observed states.
    pub boundary: Option<Boundary>,
    /// What joins the cells of observed states, if they are no grid.
    pub graph: Option<Given<Graph>>,
}

impl Recipe {
    /// A preset, or a TOML file whose file names are relative to itself.
    pub fn load(name: &str) -> Result<Self> {
        if let Some(text) = Self::preset_text(name) {
            return Self::parse(text);
        }
        let path = Path::new(name);
        if !path.exists() {
            let presets = PRESETS.map(|preset| preset.name).join(", ");
            let error = error!(Io, "no such recipe file or preset");
            return Err(error.with_help(format!("the presets are {presets}"))).in_file(path);
        }
        let text = files::read_text(path).in_file(path)?;
        let folder = path.with_file_name("");
        toml_form::parse(&text, &folder).in_file(path)
    }

    /// Reads TOML. File names in it stay as they are written.
    pub fn parse(text: &str) -> Result<Self> {
        toml_form::parse(text, Path::new(""))
    }

    /// The text of the preset `name`, if there is one.
    pub fn preset_text(name: &str) -> Option<&'static str> {
        let preset = PRESETS.iter().find(|preset| preset.name == name)?;
        Some(preset.text)
    }

    /// Whether `name` means a recipe and not a source.
    pub fn is_named_by(name: &str) -> bool {
        Self::preset_text(name).is_some() || files::extension(Path::new(name)) == "toml"
    }

    /// Learns `rule` in place of the recipe's own rule, picture or data.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if !matches!(self.kind, RecipeKind::Eca(_)) {
            self.kind = RecipeKind::Rule(self.for_another_rule()?);
        }
        self.task.rule = Some(rule);
        Ok(())
    }

    /// Learns `target` in place of the recipe's own rule, picture or data. It sets the grid's size.
    pub fn set_target(&mut self, target: Given<States>) -> Result<()> {
        if let RecipeKind::Grow(grow) = &mut self.kind {
            grow.picture = Some(match target {
                Given::File(path) => Given::File(path),
                Given::Value(states) => Given::Value(Sprite::of_states(&states)?),
            });
            return Ok(());
        }
        let setting = match &self.kind {
            RecipeKind::Picture(picture) => picture.clone(),
            RecipeKind::Rule(rule) => PictureRecipe {
                logic: rule.logic.clone(),
                ..PictureRecipe::default()
            },
            _ => return Err(self.learns_otherwise()),
        };
        self.task.rule = None;
        self.kind = RecipeKind::Picture(PictureRecipe {
            picture: Some(PictureSource::Target(target)),
            size: None,
            tile: false,
            is_swapped: true,
            ..setting
        });
        Ok(())
    }

    /// Learns from the file `path` in place of the recipe's own rule, picture or data. The kind of
    /// recipe says what it holds: observed grids, diagrams, pairs of grids or rows.
    pub fn set_data(&mut self, path: PathBuf) -> Result<()> {
        match &mut self.kind {
            RecipeKind::Nuca(nuca) => nuca.diagrams = Some(Given::File(path)),
            RecipeKind::Compute(compute) => compute.data = Some(Given::File(path)),
            RecipeKind::Classifier(classifier) => classifier.data = Some(Given::File(path)),
            RecipeKind::Table(table) => table.data = Some(Given::File(path)),
            RecipeKind::Rule(_)
            | RecipeKind::Picture(_)
            | RecipeKind::Grow(_)
            | RecipeKind::Eca(_) => {
                self.kind = RecipeKind::Rule(RuleRecipe {
                    observed: Some(Given::File(path)),
                    ..self.for_another_rule()?
                });
            }
        }
        self.task.rule = None;
        Ok(())
    }

    /// This recipe's network and training, for a rule with channels of its own.
    fn for_another_rule(&self) -> Result<RuleRecipe> {
        let mut recipe = match &self.kind {
            RecipeKind::Rule(rule) => RuleRecipe {
                observed: None,
                ..rule.clone()
            },
            RecipeKind::Picture(picture) => RuleRecipe {
                method: RuleMethod::Descent,
                logic: picture.logic.clone(),
                ..RuleRecipe::default()
            },
            _ => return Err(self.learns_otherwise()),
        };
        let logic = &mut recipe.logic;
        logic.network.channels = None;
        if let Some(paper) = &mut logic.paper {
            paper.network.channels = None;
        }
        Ok(recipe)
    }

    /// Whether it has frames or diagrams to recover rules from.
    pub fn observes(&self) -> bool {
        match &self.kind {
            RecipeKind::Rule(rule) => rule.observed.is_some(),
            RecipeKind::Nuca(nuca) => nuca.diagrams.is_some(),
            _ => false,
        }
    }

    /// Refuses a rule, a boundary or a graph that this kind of recipe would not read.
    pub(super) fn check_task(&self) -> Result<()> {
        if self.task.graph.is_some() {
            ensure!(
                self.observes(),
                "a graph is for learning from the observed states of its nodes"
            );
            ensure!(self.task.boundary.is_none(), "a graph has no boundary");
        }
        let has_rule = self.task.rule.is_some();
        match &self.kind {
            RecipeKind::Picture(recipe) if has_rule => Err(match recipe.picture {
                Some(_) => needs_one_subject(),
                None => kinds::picture_keys_without_picture(),
            }),
            RecipeKind::Grow(_)
            | RecipeKind::Nuca(_)
            | RecipeKind::Compute(_)
            | RecipeKind::Classifier(_)
            | RecipeKind::Table(_)
                if has_rule =>
            {
                Err(self.learns_otherwise())
            }
            _ if self.task.boundary.is_some() && !self.kind.is_automaton() => {
                Err(error!("only an automaton has a boundary"))
            }
            _ => Ok(()),
        }
    }

    fn learns_otherwise(&self) -> Error {
        match self.kind {
            RecipeKind::Eca(_) => error!("this recipe learns only an elementary rule"),
            RecipeKind::Grow(_) => error!("this recipe learns only a picture"),
            _ => error!("this recipe learns only from data"),
        }
    }
}
