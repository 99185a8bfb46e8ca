//! Tasks: what a recipe asks for, as data in memory with a measure of success.
//!
//! Making a task reads the recipe's files, chooses its defaults and refuses what cannot be done.
//! The learners never see a file.

pub mod diagrams;
mod exact;
pub mod grow;
pub mod labelled;
pub mod observed;
pub mod pairs;
pub mod picture;
pub mod rule;
pub mod table;

pub use exact::ExactTask;

use super::recipe::{Given, PictureSource, Recipe, RecipeKind};
use crate::formats::pairs::files_below;
use crate::formats::pattern::diagram_files;
use std::path::{Path, PathBuf};

impl Recipe {
    /// The files that training reads.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.files_of_kind();
        files.extend(file_of(&self.task.graph));
        files
    }

    fn files_of_kind(&self) -> Vec<PathBuf> {
        match &self.kind {
            RecipeKind::Rule(rule) => file_of(&rule.observed).into_iter().collect(),
            RecipeKind::Picture(recipe) => {
                let mut files = Vec::new();
                if let Some(PictureSource::Target(target)) = &recipe.picture {
                    files.extend(target.path().map(Path::to_owned));
                }
                files.extend(file_of(&recipe.start));
                files
            }
            RecipeKind::Grow(grow) => file_of(&grow.picture).into_iter().collect(),
            RecipeKind::Eca(_) => Vec::new(),
            RecipeKind::Nuca(nuca) => {
                let Some(path) = file_of(&nuca.diagrams) else {
                    return Vec::new();
                };
                let inside = diagram_files(&path).unwrap_or_default();
                [vec![path], inside].concat()
            }
            RecipeKind::Compute(compute) => {
                let Some(path) = file_of(&compute.data) else {
                    return Vec::new();
                };
                let inside = files_below(&path);
                [vec![path], inside].concat()
            }
            RecipeKind::Classifier(classifier) => labelled::files(classifier),
            RecipeKind::Table(table) => file_of(&table.data).into_iter().collect(),
        }
    }
}

fn file_of<T>(given: &Option<Given<T>>) -> Option<PathBuf> {
    given.as_ref()?.path().map(Path::to_owned)
}
