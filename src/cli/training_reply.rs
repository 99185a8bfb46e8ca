//! What is said of a training's outcome.

use super::Reply;
use gatefold::flow::{Learned, Saved};
use gatefold::report::TrainingSummary;
use gatefold::{Error, ErrorKind, Result};
use serde_json::json;
use std::time::Instant;

/// Tells how a training went that started at `began`.
pub fn reply_of_training(learned: &Learned, began: Instant) -> Result<Reply> {
    let no_record = || Error::new(ErrorKind::Input, "the model has no record of its training");
    let training = TrainingSummary::of(&learned.design).ok_or_else(no_record)?;
    let seconds = began.elapsed().as_secs_f64();
    let mut json = json!(training);
    json["seconds"] = seconds.into();
    json["saved"] = json!(learned.saved);
    let text = format!(
        "{training}\n{} after {seconds:.1} s",
        describe(&learned.saved)
    );
    Ok(Reply::new(text, json).succeeding_if(training.record.succeeded))
}

fn describe(saved: &Saved) -> String {
    let wrote = match (&saved.model, &saved.target) {
        (Some(model), Some(target)) => {
            format!("wrote {} and {}", model.display(), target.display())
        }
        (Some(model), None) => format!("wrote {}", model.display()),
        (None, _) => {
            "wrote nothing, as the .missed.json file holds a nearer miss or is yours".into()
        }
    };
    match &saved.kept {
        Some(kept) => format!(
            "kept {} as it was, since this model missed its goal; --force replaces it\n{wrote}",
            kept.display()
        ),
        None => wrote,
    }
}
