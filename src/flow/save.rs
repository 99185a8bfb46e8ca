//! Saving a trained model, so that one which missed its goal never takes the place of something
//! better.

use crate::error::Result;
use crate::formats::{self, files, native};
use crate::model::Design;
use crate::output::{Destination, Files, Folder, Outputs};
use serde_json::Map;
use std::fmt;
use std::path::{Path, PathBuf};

/// The model in a build folder.
pub const MODEL_NAME: &str = "model.json";
/// The extension of a model that was set aside.
const MISSED: &str = "missed.json";

/// Where a model went.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Saved {
    /// The file that has it, unless even the place for a missed model was taken.
    pub model: Option<PathBuf>,
    /// The file or folder that it was meant for, if that was left as it was.
    pub kept: Option<PathBuf>,
}

impl fmt::Display for Saved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(kept) = &self.kept {
            writeln!(
                out,
                "kept {} as it was, since this model missed its goal; --force replaces it",
                kept.display()
            )?;
        }
        match &self.model {
            Some(model) => write!(out, "wrote {}", model.display()),
            None => write!(out, "wrote nothing"),
        }
    }
}

fn has_missed(design: &Design) -> bool {
    design.record().is_some_and(|record| !record.succeeded)
}

/// The model at `path`, if it missed its goal and is as gatefold wrote it.
fn missed_model(path: &Path) -> Option<Design> {
    let text = files::read_text(path).ok()?;
    native::parse(&text)
        .ok()
        .filter(|design| has_missed(design) && native::write(design).is_ok_and(|own| own == text))
}

/// Whether what is at `path` must stay, and `design`, which missed its goal, go elsewhere.
fn is_better(path: &Path, design: &Design) -> bool {
    let has_contents = path
        .metadata()
        .is_ok_and(|about| about.is_file() && about.len() > 0);
    let wrong = |design: &Design| design.record().map(|record| record.wrong);
    has_contents && missed_model(path).is_none_or(|old| wrong(&old) < wrong(design))
}

/// Saves `design` to its `destination`, or beside that if it missed its goal and the file there may
/// be better.
pub fn save_model(design: &Design, destination: &Destination, outputs: &Outputs) -> Result<Saved> {
    let path = destination.path();
    if !has_missed(design) || outputs.is_forced() || !is_better(path, design) {
        formats::write(design, destination)?;
        return Ok(Saved {
            model: Some(path.into()),
            kept: None,
        });
    }
    let aside = path.with_extension(MISSED);
    let aside = outputs
        .clone()
        .companion(&aside, &|path| !is_better(path, design))
        .ok();
    if let Some(aside) = &aside {
        formats::write(design, aside)?;
    }
    Ok(Saved {
        model: aside.map(|aside| aside.path().into()),
        kept: Some(path.into()),
    })
}

/// Saves `design`, which missed its goal, in a build folder. An earlier build stays whole, unless
/// `is_forced`.
pub fn save_missed_model(design: &Design, folder: &Folder, is_forced: bool) -> Result<Saved> {
    let contents = native::write(design)?.into_bytes();
    let model = folder.path().join(MODEL_NAME);
    if is_forced {
        folder.replace_design(
            Map::new(),
            &Files::from([(MODEL_NAME.into(), contents)]),
            &|_, _| true,
        )?;
        return Ok(Saved {
            model: Some(model),
            kept: None,
        });
    }
    let holds_more = !folder.ledger()?.design().is_empty() || is_better(&model, design);
    let name = if holds_more {
        format!("model.{MISSED}")
    } else {
        MODEL_NAME.into()
    };
    let model = Some(folder.path().join(&name));
    folder.add(&Files::from([(name, contents)]), Vec::new())?;
    Ok(Saved {
        model,
        kept: holds_more.then(|| folder.path().into()),
    })
}
