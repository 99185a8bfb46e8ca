//! How long jobs tell their caller where they are.

/// Where a job is.
#[derive(Clone, Copy, Debug)]
pub struct Update<'a> {
    /// What it is doing.
    pub stage: &'a str,
    /// Units of work done in this stage.
    pub done: usize,
    /// Units of work in this stage, at most.
    pub total: usize,
    /// The present figures, for people.
    pub detail: &'a str,
}

/// Receives updates. `&|_| {}` ignores them.
pub type Progress<'a> = &'a (dyn Fn(Update<'_>) + Sync);

/// The stage of an update that is no progress, but something that the user should know at once.
pub const NOTICE: &str = "note";

pub(crate) fn notify(progress: Progress, text: &str) {
    progress(Update {
        stage: NOTICE,
        done: 0,
        total: 0,
        detail: text,
    });
}
