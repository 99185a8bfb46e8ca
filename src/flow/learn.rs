//! Training into a file or a build folder, with a checkpoint beside the model.

use super::build::{Build, BuildChoices, build};
use super::growth;
use super::save::{self, Saved};
use crate::error::Result;
use crate::formats;
use crate::model::Design;
use crate::output::names::{MODEL_NAME, TARGET_NAME};
use crate::output::{Destination, Folder, Outputs};
use crate::progress::Progress;
use crate::report::Summary;
use crate::train::{self, Checkpoint, Options, Recipe, RecipeKind};
use std::path::Path;
use std::time::Instant;

/// A model, and where it went.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The model. Its record says whether it reached its goal.
    pub design: Design,
    /// Its file.
    pub saved: Saved,
}

/// The file of a model that is about to be trained or pruned. It is claimed first, so that no work
/// is lost to a file that cannot be written.
pub struct ModelFile {
    destination: Destination,
    outputs: Outputs,
    /// A device has no place beside it.
    checkpoint: Option<Checkpoint>,
}

impl ModelFile {
    /// Claims `path` among `outputs`.
    pub fn claim(outputs: &mut Outputs, path: &Path) -> Result<Self> {
        let destination = formats::claim(outputs, path)?;
        let checkpoint = Checkpoint::beside(path, outputs);
        Ok(Self {
            checkpoint: (!destination.is_device()).then_some(checkpoint),
            destination,
            outputs: outputs.clone(),
        })
    }

    /// Does what [`train::train`] does, and saves the model.
    pub fn train(
        mut self,
        recipe: &Recipe,
        mut options: Options,
        progress: Progress,
    ) -> Result<Learned> {
        options.checkpoint = self.checkpoint.clone();
        let target_file = self.claim_target(recipe)?;
        let mut learned = self.save(train::train(recipe, &options, progress)?)?;
        if let Some(file) = target_file.filter(|_| learned.saved.kept.is_none())
            && let Some(png) = growth::target_png(&learned.design)?
        {
            file.write(png)?;
            learned.saved.target = Some(file.path().into());
        }
        Ok(learned)
    }

    /// Claims the place beside the model for the picture that it grows, if `recipe` has one.
    fn claim_target(&mut self, recipe: &Recipe) -> Result<Option<Destination>> {
        if !matches!(recipe.kind, RecipeKind::Grow(_)) || self.destination.is_device() {
            return Ok(None);
        }
        let model = self.destination.path();
        let is_ours = |path: &Path| growth::is_target_of(path, model);
        self.outputs
            .companion(&model.with_extension(TARGET_NAME), &is_ours)
            .map(Some)
    }

    /// Does what [`train::prune`] does, and saves the model.
    pub fn prune(
        self,
        source: &Design,
        recipe: &Recipe,
        mut options: Options,
        progress: Progress,
    ) -> Result<Learned> {
        options.checkpoint = self.checkpoint.clone();
        self.save(train::prune(source, recipe, &options, progress)?)
    }

    fn save(self, design: Design) -> Result<Learned> {
        let saved = save::in_file(&design, &self.destination, &self.outputs)?;
        if let (Some(checkpoint), Some(_)) = (&self.checkpoint, &saved.model) {
            checkpoint.discard()?;
        }
        Ok(Learned { design, saved })
    }
}

/// The folder of a model that is about to be trained and then built.
pub struct ModelFolder {
    folder: Folder,
    choices: BuildChoices,
}

/// How training into a folder ended.
pub enum LearnedBuild {
    /// The model reached its goal, and was built.
    Built(Box<Summary>),
    /// It missed its goal, and was only saved.
    Missed(Box<Learned>),
}

impl ModelFolder {
    /// Claims `path` for a build with these `choices`.
    pub fn claim(choices: BuildChoices, path: &Path) -> Result<Self> {
        let with_model = true;
        let folder = Build::claim(&choices.outputs, path, with_model, choices.c_abi)?;
        Ok(Self { folder, choices })
    }

    /// Trains `recipe`, and builds the model under `name` if it reaches its goal.
    pub fn train_and_build(
        self,
        name: &str,
        recipe: &Recipe,
        mut options: Options,
        progress: Progress,
    ) -> Result<LearnedBuild> {
        let began = Instant::now();
        let path = self.folder.path();
        let checkpoint = Checkpoint::beside(&path.join(MODEL_NAME), &self.choices.outputs);
        options.checkpoint = Some(checkpoint.clone());
        let mut design = train::train(recipe, &options, progress)?;
        let training_seconds = began.elapsed().as_secs_f64();

        if save::has_missed(&design) {
            let saved = save::miss_in_folder(&design, &self.folder, &self.choices.outputs)?;
            if saved.model.is_some() {
                checkpoint.discard()?;
            }
            return Ok(LearnedBuild::Missed(Box::new(Learned { design, saved })));
        }
        let mut options = self.choices.settle(&mut design, name)?;
        options.training_seconds = Some(training_seconds);
        let summary = build(&design, &options, path, progress)?;
        checkpoint.discard()?;
        Ok(LearnedBuild::Built(Box::new(summary)))
    }
}
