//! Discrete repair and pruning: simulated annealing on the hard circuit, with edits that a trace
//! suggests.
//!
//! It starts from mere wires, or from where gradient descent ended, and works in rounds:
//!
//! 1. [`chain`] anneals on the cost *area + price × wrong bits*, which it counts on a small
//!    *working set* of stimuli. The [area](Candidate::area) is the live gates, and half a gate for
//!    each live channel.
//! 2. Its edits come from [`moves`], which picks a site in the circuit. The [trace](super::trace)
//!    says in which cells and ticks the site's value should flip and in which it must stay. That is
//!    its [`care_set`], and [`resubstitute`] or [`patch`] builds a signal to fit it from those that
//!    the circuit has.
//! 3. A circuit that is exact on the working set is checked on many more stimuli. If one fails, it
//!    joins the set.
//!
//! Suppose that a cell should copy its left neighbour, but computes `left AND centre`. The gate
//! should flip where `left` is 1 and `centre` is 0, and stay elsewhere. Of all signals only `left`
//! fits that, so it takes the gate's place, and the circuit becomes exact and smaller at once.
//!
//! *Repair* raises the price of a wrong bit from round to round until none is left. *Pruning* then
//! goes on at a price that no edit can pay, so that only the area changes.
//!
//! Step 2 follows Lee, Riener, Mishchenko, Brayton and De Micheli, "A simulation-guided paradigm
//! for logic synthesis and verification" (2022). Step 3 is counterexample-guided synthesis, from
//! Solar-Lezama and others, "Combinatorial sketching for finite programs" (2006).

mod care_set;
mod chain;
mod edit;
mod moves;
mod pace;
mod patch;
mod resubstitute;
mod spares;
#[cfg(test)]
mod tests;

use super::specification::{Specification, StimulusId};
use super::stimulus::Stimulus;
use super::trace::{Candidate, Trace};
use crate::circuit::Logic;
use crate::random::{self, hash};
pub(super) use chain::{Annealing, Chain, PROPOSALS};
pub(super) use pace::RepairPace;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Independent chains in a round. It is fixed, so that the thread count changes no result.
const CHAINS: u64 = 2;
/// From this size on, a new stimulus of the working set replaces an old one.
const FULL_WORKING_SET: usize = 6;

/// So high that no chain leaves the exact circuits.
const PRUNING_PRICE: f64 = 1e6;
const LAST_PRUNING_TEMPERATURE: f64 = 0.1;
/// How much hotter the first round of pruning is.
const PRUNING_COOLS_BY: f64 = 0.15;

/// A search between two rounds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Search {
    seed: u64,
    /// Where the next round starts.
    pub current: Logic,
    /// Wrong bits of `current` when its chain ended, and of any circuit that then failed a check.
    /// It ranks attempts; the next chain counts afresh.
    pub wrong: usize,
    /// The smallest circuit that passed every check.
    pub best: Option<Logic>,
    working_set: Vec<StimulusId>,
    pub repair_rounds: usize,
    pub prune_rounds: usize,
    /// Edits that lowered the number of wrong bits, in the chain that won each round of repair.
    pub mends: usize,
}

impl Search {
    pub fn new(logic: Logic, spec: &Specification, seed: u64) -> Self {
        let candidate = spec.candidate(logic.clone());
        let mut search = Self {
            seed,
            current: logic,
            wrong: 0,
            best: None,
            working_set: spec.first_working_set(seed),
            repair_rounds: 0,
            prune_rounds: 0,
            mends: 0,
        };
        let wrong = Trace::default().count_wrong(&candidate, &search.stimuli(spec), usize::MAX);
        search.wrong = wrong.unwrap_or(usize::MAX);
        if search.wrong == 0 {
            search.check_and_keep(&candidate, spec);
        }
        search
    }

    /// One round towards a first exact circuit.
    pub fn repair(&mut self, spec: &Specification, pace: RepairPace) {
        let annealing = Annealing {
            price_of_wrong_bit: pace.price(self.repair_rounds),
            temperature: pace.temperature(),
            stop_when_exact: true,
        };
        self.repair_rounds += 1;
        let chains = self.run_chains(spec, annealing);
        self.mends += chains[0].mends;
        self.move_on(&chains, spec);
    }

    /// One of `rounds` rounds towards a smaller circuit.
    pub fn prune(&mut self, spec: &Specification, rounds: usize) {
        let share_left = 1.0 - self.prune_rounds as f64 / rounds as f64;
        let annealing = Annealing {
            price_of_wrong_bit: PRUNING_PRICE,
            temperature: LAST_PRUNING_TEMPERATURE + PRUNING_COOLS_BY * share_left,
            stop_when_exact: false,
        };
        self.prune_rounds += 1;
        let chains = self.run_chains(spec, annealing);
        self.move_on(&chains, spec);
    }

    fn stimuli(&self, spec: &Specification) -> Vec<Stimulus> {
        self.working_set
            .iter()
            .map(|&id| spec.stimulus(id))
            .collect()
    }

    /// The chains of one round, with the one that ended at the lowest cost first.
    fn run_chains(&self, spec: &Specification, annealing: Annealing) -> Vec<Chain> {
        let stimuli = self.stimuli(spec);
        let start = spec.candidate(self.current.clone());
        let run = |number: u64| {
            let mut random = random::stream(&[
                self.seed,
                self.repair_rounds as u64,
                self.prune_rounds as u64,
                number,
            ]);
            Chain::run(&start, &stimuli, annealing, &mut random)
        };
        let mut chains: Vec<Chain> = (0..CHAINS).into_par_iter().map(run).collect();
        chains.sort_by(|a, b| a.cost(annealing).total_cmp(&b.cost(annealing)));
        chains
    }

    /// Goes on from the first of `chains`, and checks the smallest exact circuit that any of them
    /// met.
    fn move_on(&mut self, chains: &[Chain], spec: &Specification) {
        self.current = chains[0].candidate.logic.clone();
        self.wrong = chains[0].wrong;

        let earlier_best = self.best.clone().map(|best| spec.candidate(best));
        let area_to_beat = earlier_best.as_ref().map_or(f64::MAX, Candidate::area);
        let exact = chains
            .iter()
            .filter_map(|chain| chain.smallest_exact.as_ref());
        let smallest = exact.min_by(|a, b| a.area().total_cmp(&b.area()));
        let Some(challenger) = smallest.filter(|smallest| smallest.area() < area_to_beat) else {
            return;
        };

        let has_passed = self.check_and_keep(challenger, spec);
        let next_start = match earlier_best {
            // Repair is over, and pruning starts from its result.
            None if has_passed => challenger.logic.clone(),
            // Pruning fitted the working set too closely, and goes back to what is known to be
            // right.
            Some(best) if !has_passed => best.logic,
            _ => return,
        };
        self.current = next_start;
        self.wrong = 0;
    }

    /// Makes `candidate` the best if it passes every check. If not, the stimulus that it fails
    /// joins the working set.
    fn check_and_keep(&mut self, candidate: &Candidate, spec: &Specification) -> bool {
        let rounds = self.repair_rounds + self.prune_rounds;
        let Some(failure) = spec.find_failure(candidate, hash(&[self.seed, rounds as u64])) else {
            self.best = Some(candidate.logic.clone());
            return true;
        };
        if self.working_set.len() >= FULL_WORKING_SET {
            // The oldest goes, but for the first, which is the task's own setting.
            self.working_set.remove(1);
        }
        self.working_set.push(failure.stimulus);
        self.wrong += failure.wrong;
        false
    }
}
