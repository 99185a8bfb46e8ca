//! From fresh logits to a pruned, exact model, in steps between which the work can be saved.
//!
//! ```text
//! Fresh ─→ Descent ─→ Search: repair ─→ Search: pruning ─→ Done
//!   ↑                        │
//!   └── out of rounds ───────┘
//! ```
//!
//! A picture leaves out either descent or repair, unless it asks for both.

use super::descent::{Descent, StrideLosses};
use super::plan::{AttemptOrigin, LearningStages, LogicLearner};
use crate::circuit::{Circuit, Logic, Ports};
use crate::error::{Result, error};
use crate::model::{Body, Design, GateList, Loss, Method, Model, Record, Relaxed, SearchRound};
use crate::progress::{Progress, Update};
use crate::random::{self, hash};
use crate::train::search::Search;
use serde::{Deserialize, Serialize};

/// Below this sum of squares, no value of the relaxed network is off by a half.
const SOFT_LOSS_OF_A_PICTURE: f32 = 0.25;

#[derive(Serialize, Deserialize)]
enum Phase {
    Fresh,
    Descent(Box<Descent>),
    Search(Box<Search>),
    Done,
}

/// Everything that changes while a logic network is trained.
#[derive(Serialize, Deserialize)]
pub struct Session {
    record: Record,
    phase: Phase,
    /// The network of the present attempt, once descent has ended.
    relaxed: Option<Relaxed>,
    /// The circuit that the present attempt's search began with.
    unrepaired: Option<Logic>,
    best: Option<BestAttempt>,
}

/// The best circuit of all attempts.
#[derive(Serialize, Deserialize)]
struct BestAttempt {
    logic: Logic,
    /// On the search's own trials.
    wrong: usize,
    /// The circuit and the network that it came from.
    unrepaired: Option<Logic>,
    relaxed: Option<Relaxed>,
}

/// A hard network, with its wrong bits in the verdict.
struct Judged {
    ports: Ports,
    hard: GateList,
    wrong: usize,
}

impl Session {
    pub fn new(learner: &LogicLearner) -> Self {
        let mut session = Self {
            record: Record {
                seed: learner.seed,
                ..Record::default()
            },
            phase: Phase::Fresh,
            relaxed: None,
            unrepaired: None,
            best: None,
        };
        if let AttemptOrigin::Circuit(source) = &learner.origin {
            let search = Search::new(source.clone(), &learner.task.spec, learner.seed);
            session.record.wrong_before_repair = search.wrong;
            session.phase = Phase::Search(Box::new(search));
            session.unrepaired = Some(source.clone());
        }
        session
    }

    pub fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Done)
    }

    pub fn advance(&mut self, learner: &LogicLearner, progress: Progress) {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Fresh => self.begin_attempt(learner),
            Phase::Descent(descent) => self.descend(descent, learner, progress),
            Phase::Search(search) => self.search(search, learner, progress),
            Phase::Done => Phase::Done,
        };
    }

    fn begin_attempt(&mut self, learner: &LogicLearner) -> Phase {
        let attempt = self.record.attempts + 1;
        if attempt > learner.training.attempts {
            return Phase::Done;
        }
        let key = hash(&[learner.seed, attempt as u64]);
        let mut random = random::stream(&[key]);
        let phase = if let Some(network) = learner.network(attempt, &mut random) {
            Phase::Descent(Box::new(Descent::new(network, key)))
        } else if let Some(wires) = learner.wires(&mut random) {
            let search = Search::new(wires.clone(), &learner.task.spec, key);
            self.record.wrong_before_repair = search.wrong;
            self.keep_if_best(wires, search.wrong.max(1), 0);
            Phase::Search(Box::new(search))
        } else {
            return Phase::Done;
        };
        self.record.attempts = attempt;
        phase
    }

    fn descend(
        &mut self,
        mut descent: Box<Descent>,
        learner: &LogicLearner,
        progress: Progress,
    ) -> Phase {
        let spec = &learner.task.spec;
        let steps_before = descent.step;
        let losses = descent.advance(learner);
        self.record.steps += descent.step - steps_before;
        self.record.history.push(Loss {
            step: self.record.steps,
            soft: losses.soft,
            hard: losses.wrong as f32,
        });
        progress(Update {
            stage: "descend",
            done: descent.step,
            total: learner.training.steps,
            detail: &format!(
                "attempt {}, soft loss {:.2}, hard loss {}",
                self.record.attempts, losses.soft, losses.wrong
            ),
        });

        let seed = hash(&[learner.seed, self.record.steps as u64]);
        let is_out_of_steps = descent.step >= learner.training.steps;
        if learner.is_descent_alone() {
            return self.prune_if_exact(descent, losses, is_out_of_steps, learner, seed);
        }
        let is_published = learner.stages == LearningStages::Published;
        let is_finished = is_out_of_steps || (losses.wrong == 0 && !is_published);
        let Some(closest) = descent.closest.take_if(|_| is_finished) else {
            return Phase::Descent(descent);
        };
        self.relaxed = Some(descent.network);
        if is_published {
            return Phase::Done;
        }
        self.record.wrong_before_repair = closest.wrong;
        self.unrepaired = Some(closest.logic.clone());
        Phase::Search(Box::new(Search::new(closest.logic, spec, seed)))
    }

    /// What follows a stride that no repair may help: pruning, more descent, or another attempt.
    fn prune_if_exact(
        &mut self,
        descent: Box<Descent>,
        losses: StrideLosses,
        is_out_of_steps: bool,
        learner: &LogicLearner,
        seed: u64,
    ) -> Phase {
        let logic = descent.network.harden().lower();
        if self
            .best
            .as_ref()
            .is_none_or(|best| losses.wrong < best.wrong)
        {
            self.relaxed = Some(descent.network.clone());
            self.keep_if_best(logic.clone(), losses.wrong.max(1), 0);
        }
        if losses.wrong == 0 && losses.soft < SOFT_LOSS_OF_A_PICTURE {
            let search = Search::new(logic, &learner.task.spec, seed);
            if search.best.is_some() {
                self.relaxed = Some(descent.network);
                return Phase::Search(Box::new(search));
            }
        }
        if is_out_of_steps {
            Phase::Fresh
        } else {
            Phase::Descent(descent)
        }
    }

    fn search(
        &mut self,
        mut search: Box<Search>,
        learner: &LogicLearner,
        progress: Progress,
    ) -> Phase {
        let spec = &learner.task.spec;
        let (logic, wrong) = match &search.best {
            Some(exact) => (exact, 0),
            // It may be right on the working set, but it has failed some check.
            None => (&search.current, search.wrong.max(1)),
        };
        let candidate = spec.candidate(logic.clone());
        let gates = candidate.gates;
        let detail = format!(
            "{wrong} wrong, {gates} gates, {} channels",
            candidate.channels
        );
        self.keep_if_best(candidate.logic, wrong, search.mends);
        if learner.task.setting.target.is_some() {
            self.record.rounds.push(SearchRound { wrong, gates });
        }

        let report = |stage, done, total| {
            progress(Update {
                stage,
                done,
                total,
                detail: &detail,
            })
        };
        if wrong > 0 {
            let rounds = learner.training.repair_rounds;
            report("repair", search.repair_rounds, rounds);
            if search.repair_rounds >= rounds {
                return Phase::Fresh;
            }
            search.repair(spec, learner.pace());
        } else {
            if search.prune_rounds == 0 {
                self.record.gates_before_pruning = gates;
            }
            let rounds = learner.prune_rounds();
            report("prune", search.prune_rounds, rounds);
            if search.prune_rounds >= rounds {
                return Phase::Done;
            }
            search.prune(spec, rounds);
        }
        Phase::Search(search)
    }

    fn keep_if_best(&mut self, logic: Logic, wrong: usize, edits: usize) {
        if self.best.as_ref().is_some_and(|best| best.wrong < wrong) {
            return;
        }
        // An attempt hands its network over the first time that it is the best.
        let earlier = self.best.take().and_then(|best| best.relaxed);
        self.best = Some(BestAttempt {
            logic,
            wrong,
            unrepaired: self.unrepaired.clone(),
            relaxed: self.relaxed.take().or(earlier),
        });
        self.record.repair_edits = edits;
    }

    /// The best model so far, judged afresh by its own evaluator.
    pub fn design(mut self, learner: &LogicLearner) -> Result<Design> {
        let task = &learner.task;
        let (judged, relaxed) = match self.best.take() {
            Some(best) => {
                let is_searched = matches!(learner.origin, AttemptOrigin::Wires(_));
                let of_search =
                    is_searched.then(|| Relaxed::saturated(&GateList::raise(&best.logic)));
                (
                    self.judge_repair(&best, learner)?,
                    best.relaxed.or(of_search),
                )
            }
            None => {
                let network = self.unfinished_network()?;
                let judged = judge(task.ports.clone(), network.harden(), learner)?;
                self.record.wrong_before_repair = judged.wrong;
                (judged, Some(network))
            }
        };
        let has_descended = self.record.steps > 0 && self.record.repair_edits == 0;
        let method = if has_descended {
            Method::Descent
        } else {
            Method::Search
        };
        let record = Record {
            method: task.setting.target.is_some().then_some(method),
            wrong: judged.wrong,
            succeeded: judged.wrong == 0 && self.is_done(),
            notes: [task.warnings.as_slice(), &task.notes].concat(),
            ..self.record
        };
        let model = Model {
            body: Body::Gates {
                ports: judged.ports,
                hard: judged.hard,
                relaxed,
            },
            record: Some(record),
        };
        Design::of_model(model, task.setting.clone())
    }

    /// The repaired circuit, or the one before it if repair gained nothing.
    fn judge_repair(&mut self, best: &BestAttempt, learner: &LogicLearner) -> Result<Judged> {
        let repaired = judge_logic(&best.logic, learner)?;
        let Some(unrepaired) = best.unrepaired.as_ref().filter(|_| repaired.wrong > 0) else {
            return Ok(repaired);
        };
        // The search counted on a few trials of its own. A miss is told on the verdict's, before
        // and after.
        let unrepaired = judge_logic(unrepaired, learner)?;
        self.record.wrong_before_repair = unrepaired.wrong;
        if repaired.wrong < unrepaired.wrong {
            return Ok(repaired);
        }
        self.record.repair_edits = 0;
        Ok(unrepaired)
    }

    /// The network of a training that no search followed.
    fn unfinished_network(&mut self) -> Result<Relaxed> {
        if let Phase::Descent(descent) = &self.phase {
            return Ok(descent.network.clone());
        }
        let network = self.relaxed.take();
        network.ok_or_else(|| error!("training stopped before it began"))
    }
}

fn judge(ports: Ports, hard: GateList, learner: &LogicLearner) -> Result<Judged> {
    let wrong = learner.task.spec.verdict(&hard, &ports, learner.seed)?;
    Ok(Judged { ports, hard, wrong })
}

/// Judges `logic` as a model's gates, without the channels that no visible one reads.
fn judge_logic(logic: &Logic, learner: &LogicLearner) -> Result<Judged> {
    let mut circuit = Circuit::new(logic.clone(), learner.task.ports.clone())?;
    if learner.has_channels() {
        let visible: Vec<usize> = (0..learner.task.spec.visible()).collect();
        circuit = circuit.keep_visible(&visible)?;
    }
    let hard = GateList::raise(circuit.logic());
    judge(circuit.ports().clone(), hard, learner)
}
