//! Saving a trained model, so that one which missed its goal never takes the place of something
//! better.
//!
//! Such a model goes to its usual place if that is empty, or holds a miss that is no nearer. If
//! not, it goes beside that, on the same terms.

use crate::cancel;
use crate::error::Result;
use crate::formats::{self, files, native};
use crate::model::Design;
use crate::output::names::MODEL_NAME;
use crate::output::{Destination, Files, Folder, Outputs};
use serde_json::Map;
use std::path::{Path, PathBuf};

/// The extension of a model that was set aside.
const MISSED: &str = "missed.json";

/// Where a model went.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Saved {
    /// The file that has it, unless even the place for a missed model was taken.
    pub model: Option<PathBuf>,
    /// The file or folder that it was meant for, if that was left as it was.
    pub kept: Option<PathBuf>,
    /// The file that has the picture which it grows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<PathBuf>,
}

impl Saved {
    fn as_meant(path: &Path) -> Self {
        Self {
            model: Some(path.into()),
            kept: None,
            target: None,
        }
    }
}

/// Saves `design` to its `destination`, or beside that.
pub fn in_file(design: &Design, destination: &Destination, outputs: &Outputs) -> Result<Saved> {
    let path = destination.path();
    if !has_missed(design) || outputs.is_forced() || may_take(path, design) {
        formats::write(design, destination)?;
        return Ok(Saved::as_meant(path));
    }
    let aside = path.with_extension(MISSED);
    let is_free = |path: &Path| may_take(path, design);
    let claimed = outputs.clone().companion(&aside, &is_free).ok();
    if let Some(destination) = &claimed {
        formats::write(design, destination)?;
    }
    Ok(Saved {
        model: claimed.map(|_| aside),
        kept: Some(path.into()),
        target: None,
    })
}

/// Saves `design`, which missed its goal, in a build folder. An earlier build stays whole, unless
/// `outputs` are forced.
pub fn miss_in_folder(design: &Design, folder: &Folder, outputs: &Outputs) -> Result<Saved> {
    let contents = native::write(design)?.into_bytes();
    let named = |name: &str| Files::from([(name.into(), contents.clone())]);
    let path = folder.path().join(MODEL_NAME);
    // A cancelled job removes nothing, but its model is still worth keeping.
    if outputs.is_forced() && !cancel::is_requested() {
        let everything_is_obsolete = |_: &_, _: &_| true;
        folder.replace_design(Map::new(), &named(MODEL_NAME), &everything_is_obsolete)?;
        return Ok(Saved::as_meant(&path));
    }
    let holds_build = !folder.ledger()?.design().is_empty();
    if !holds_build && may_take(&path, design) {
        folder.add(&named(MODEL_NAME), Vec::new())?;
        return Ok(Saved::as_meant(&path));
    }
    let name = format!("model.{MISSED}");
    let aside = Some(folder.path().join(&name)).filter(|aside| may_take(aside, design));
    if aside.is_some() {
        folder.add(&named(&name), Vec::new())?;
    }
    Ok(Saved {
        model: aside,
        kept: Some(folder.path().into()),
        target: None,
    })
}

pub fn has_missed(design: &Design) -> bool {
    design.record().is_some_and(|record| !record.succeeded)
}

/// Whether `design`, which missed its goal, may take the place of what is at `path`.
fn may_take(path: &Path, design: &Design) -> bool {
    let about = path.metadata();
    let has_contents = about.is_ok_and(|about| about.is_file() && about.len() > 0);
    let wrong = |design: &Design| design.record().map(|record| record.wrong);
    !has_contents || missed_model(path).is_some_and(|old| wrong(design) <= wrong(&old))
}

/// The model at `path`, if it missed its goal and is as gatefold wrote it.
fn missed_model(path: &Path) -> Option<Design> {
    let text = files::read_text(path).ok()?;
    let design = native::parse(&text).ok()?;
    let is_unedited = native::write(&design).is_ok_and(|own| own == text);
    (has_missed(&design) && is_unedited).then_some(design)
}
