//! Running a session to its end, with a checkpoint on the way.

use super::Options;
use crate::error::{Error, Locate, Result, ensure};
use crate::formats::files;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(2);
const FORMAT: &str = "gatefold-checkpoint";

#[derive(Serialize, Deserialize)]
struct Checkpoint<S> {
    format: String,
    /// Stands for the recipe, its files, the options and the gatefold version.
    fingerprint: String,
    state: S,
}

/// A digest of everything that decides a run's course.
pub(super) fn fingerprint(parts: &dyn std::fmt::Debug) -> String {
    files::digest(format!("{}{parts:?}", env!("CARGO_PKG_VERSION")))
}

/// Calls `advance` until it returns true or time is up, starting from `fresh` or from the checkpoint.
pub(super) fn drive<S: Serialize + DeserializeOwned + Send>(
    fresh: S,
    fingerprint: &str,
    options: &Options,
    mut advance: impl FnMut(&mut S) -> bool + Send,
) -> Result<S> {
    let mut state = fresh;
    if let Some(path) = options.checkpoint.as_ref().filter(|path| path.exists()) {
        let text = files::read_text(path).in_file(path)?;
        let ours = serde_json::from_str::<Checkpoint<serde::de::IgnoredAny>>(&text)
            .ok()
            .filter(|saved| saved.format == FORMAT);
        ensure!(ours.is_some(), "{}: this is not a gatefold checkpoint", path.display(); "move it away");
        if options.resume {
            ensure!(
                ours.is_some_and(|saved| saved.fingerprint == fingerprint),
                "{}: the checkpoint is of another recipe, seed or gatefold version", path.display();
                "repeat the first command with --resume, or leave --resume out to start afresh"
            );
            state = serde_json::from_str::<Checkpoint<S>>(&text).map_err(Error::new).in_file(path)?.state;
        }
    }
    let started = Instant::now();
    // Inside the pool, each of the many small parallel jobs starts without waking a thread.
    rayon::scope(|_| {
        let mut saved = started;
        while !advance(&mut state) {
            let out_of_time = options.time_limit.is_some_and(|limit| started.elapsed() >= limit);
            if let Some(path) = options.checkpoint.as_ref().filter(|_| out_of_time || saved.elapsed() >= INTERVAL) {
                let checkpoint = Checkpoint { format: FORMAT.into(), fingerprint: fingerprint.into(), state: &state };
                files::write_with(path, |out| serde_json::to_writer(out, &checkpoint).map_err(Error::new))?;
                saved = Instant::now();
            }
            if out_of_time {
                return Ok(state);
            }
        }
        if let Some(path) = options.checkpoint.as_ref().filter(|path| path.exists()) {
            std::fs::remove_file(path).in_file(path)?;
        }
        Ok(state)
    })
}
