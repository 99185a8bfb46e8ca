//! The learner of exact tasks: descent on a relaxed network, then repair and pruning by search. A
//! picture does without descent, unless it is asked to do without repair.

mod descent;
mod plan;
mod session;
mod trees;

pub use plan::LogicLearner;

use super::Learner;
use crate::error::Result;
use crate::model::Design;
use crate::progress::Progress;
use session::Session;
use std::ops::ControlFlow;

impl Learner for LogicLearner {
    type State = Session;

    fn job(&self) -> String {
        let task = &self.task;
        let what = (&task.setting, task.spec.examples(), &task.ports);
        let how = (&self.origin, &self.training, self.stages, self.seed);
        format!("{what:?} {how:?}")
    }

    fn warnings(&self) -> &[String] {
        &self.task.warnings
    }

    fn start(&self) -> Session {
        Session::new(self)
    }

    fn advance(&self, session: &mut Session, progress: Progress) -> ControlFlow<()> {
        session.advance(self, progress);
        if session.is_done() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn finish(self, session: Session) -> Result<Design> {
        session.design(&self)
    }
}
