//! Learners: each takes a task, and returns a model.

mod calibrate;
pub mod classifier;
pub mod compute;
pub mod eca;
pub mod grow;
pub mod images;
pub mod logic;
pub mod luts;
pub mod nuca;
pub mod observe;
mod wiring;

use crate::error::Result;
use crate::model::Design;
use crate::progress::Progress;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::ops::ControlFlow;

/// A learner that works in steps, between which its state can be saved and its best model had.
pub trait Learner: Sync {
    /// Everything that changes while it learns.
    type State: Serialize + DeserializeOwned + Send;

    /// A description of everything that decides its course. A saved state belongs to one.
    fn job(&self) -> String;

    /// What the user should hear before the work begins.
    fn warnings(&self) -> &[String] {
        &[]
    }

    fn start(&self) -> Self::State;

    /// Does a fraction of a second's work, and breaks when none is left.
    fn advance(&self, state: &mut Self::State, progress: Progress) -> ControlFlow<()>;

    /// The best model so far, with its record.
    fn finish(self, state: Self::State) -> Result<Design>;
}
