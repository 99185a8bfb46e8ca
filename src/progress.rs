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
