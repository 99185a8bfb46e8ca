//! Discrete repair and task pruning: annealing on the hard circuit, guided by which values mattered.

mod chain;
mod moves;
mod trace;
mod wish;

pub(super) use trace::{Draft, Trace};

use super::board::Board;
use super::lesson::{BoardId, Lesson};
use crate::circuit::Logic;
use crate::random;
use chain::{Terms, size};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Independent walks in a round. It is fixed, so that the thread count changes no result.
const CHAINS: u64 = 2;
/// Edits that a walk tries in a round.
const PROPOSALS: usize = 1000;
/// Boards that steer the walks, at most.
const GUIDES: usize = 6;

/// A search between two rounds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Search {
    key: u64,
    pub current: Logic,
    /// Wrong bits of `current` on the guides.
    pub wrong: usize,
    /// The smallest circuit that passed every check.
    pub best: Option<Logic>,
    guides: Vec<BoardId>,
    pub repair_rounds: usize,
    pub prune_rounds: usize,
    pub mends: usize,
}

impl Search {
    pub fn new(logic: Logic, lesson: &Lesson, key: u64) -> Self {
        let guides = lesson.first_guides(key);
        let mut search =
            Self { key, current: logic, wrong: 0, best: None, guides, repair_rounds: 0, prune_rounds: 0, mends: 0 };
        let draft = Draft::new(search.current.clone(), lesson.visible());
        search.wrong = Trace::default().count_wrong(&draft, &search.boards(lesson), usize::MAX).unwrap_or(usize::MAX);
        if search.wrong == 0 {
            search.offer(&draft, lesson);
        }
        search
    }

    fn boards(&self, lesson: &Lesson) -> Vec<Board> {
        self.guides.iter().map(|&id| lesson.board(id)).collect()
    }

    /// Keeps a circuit that is exact on the guides if it passes every check; if not, the failure becomes a guide.
    fn offer(&mut self, draft: &Draft, lesson: &Lesson) -> bool {
        let key = crate::lanes::chance::hash(&[self.key, (self.repair_rounds + self.prune_rounds) as u64]);
        let Some((failed, wrong)) = lesson.find_failure(draft, key) else {
            self.best = Some(draft.logic.clone());
            return true;
        };
        if self.guides.len() >= GUIDES {
            self.guides.remove(1);
        }
        self.guides.push(failed);
        self.wrong += wrong;
        false
    }

    /// One round towards a first exact circuit. A wrong bit costs more each round, until any patch is worth its gates.
    pub fn repair(&mut self, lesson: &Lesson) {
        // Where the start is noise, only tiny circuits are right on every draw, and cheap errors keep the search among them.
        let first_cost = if lesson.is_noisy() { 0.01 } else { 1.0 };
        let cost_of_wrong_bit = first_cost * 1.05_f64.powi(self.repair_rounds as i32);
        self.repair_rounds += 1;
        let terms = Terms {
            proposals: PROPOSALS,
            cost_of_wrong_bit: cost_of_wrong_bit.min(20.0),
            temperature: 0.2,
            stop_when_exact: true,
        };
        self.mends += self.round(lesson, terms);
    }

    /// One of `rounds` rounds towards a smaller circuit.
    pub fn prune(&mut self, lesson: &Lesson, rounds: usize) {
        let left = 1.0 - self.prune_rounds as f64 / rounds as f64;
        self.prune_rounds += 1;
        let temperature = 0.1 + 0.15 * left;
        // Dear enough that no walk leaves the exact circuits.
        let cost_of_wrong_bit = 1e6;
        self.round(lesson, Terms { proposals: PROPOSALS, cost_of_wrong_bit, temperature, stop_when_exact: false });
    }

    fn round(&mut self, lesson: &Lesson, terms: Terms) -> usize {
        let boards = self.boards(lesson);
        let keys = |chain: u64| [self.key, self.repair_rounds as u64, self.prune_rounds as u64, chain];
        let walks = (0..CHAINS)
            .into_par_iter()
            .map(|chain| chain::walk(&self.current, &boards, terms, &mut random::stream(&keys(chain))));
        let mut walks: Vec<chain::Walk> = walks.collect();
        let cost = |walk: &chain::Walk| size(&walk.draft) + terms.cost_of_wrong_bit * walk.wrong as f64;
        walks.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        (self.current, self.wrong) = (walks[0].draft.logic.clone(), walks[0].wrong);
        let to_beat = self.best.clone().map_or(f64::MAX, |best| size(&Draft::new(best, lesson.visible())));
        let smallest = walks.iter().filter_map(|walk| walk.exact.as_ref()).min_by(|a, b| size(a).total_cmp(&size(b)));
        if let Some(draft) = smallest.filter(|draft| size(draft) < to_beat) {
            match (self.best.clone(), self.offer(draft, lesson)) {
                (None, true) => (self.current, self.wrong) = (draft.logic.clone(), 0),
                (Some(best), false) => (self.current, self.wrong) = (best, 0),
                _ => {}
            }
        }
        walks[0].mends
    }
}
