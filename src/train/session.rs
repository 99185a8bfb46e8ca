//! Training from fresh logits to a pruned, exact model, in steps between which it can be saved.

use super::descent::Descent;
use super::plan::TrainingPlan;
use super::search::Search;
use super::specification::Specification;
use super::trace::Candidate;
use crate::circuit::{Circuit, Logic, Ports};
use crate::error::Result;
use crate::model::{Body, Design, GateList, Loss, Model, Record, Relaxed};
use crate::progress::{Progress, Update};
use crate::random;
use crate::random::hash;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
enum Phase {
    Fresh,
    Descent(Box<Descent>),
    Search(Box<Search>),
    Done,
}

/// Everything that changes while a plan is trained.
#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    record: Record,
    stage: Phase,
    /// The network of the present attempt, once descent has ended.
    relaxed: Option<Relaxed>,
    /// The circuit that the present attempt's search began with.
    unrepaired: Option<Logic>,
    best: Option<Best>,
}

/// The best circuit of all attempts.
#[derive(Serialize, Deserialize)]
struct Best {
    logic: Logic,
    /// On the search's own trials.
    wrong: usize,
    /// The circuit and the network that it came from.
    unrepaired: Option<Logic>,
    relaxed: Option<Relaxed>,
}

impl Session {
    pub fn new(seed: u64) -> Self {
        Self {
            record: Record {
                seed,
                ..Record::default()
            },
            stage: Phase::Fresh,
            relaxed: None,
            unrepaired: None,
            best: None,
        }
    }

    /// A session that starts at a hard circuit.
    pub fn from_circuit(logic: Logic, spec: &Specification, seed: u64) -> Self {
        let search = Search::new(logic.clone(), spec, seed);
        let record = Record {
            seed,
            wrong_before_repair: search.wrong,
            ..Record::default()
        };
        Self {
            record,
            stage: Phase::Search(Box::new(search)),
            unrepaired: Some(logic),
            ..Self::new(seed)
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Phase::Done)
    }

    /// Does a fraction of a second's work.
    pub fn advance(&mut self, plan: &TrainingPlan, progress: Progress) {
        self.stage = match std::mem::replace(&mut self.stage, Phase::Done) {
            Phase::Fresh if self.record.attempts < plan.training.attempts => {
                self.record.attempts += 1;
                let key = hash(&[self.record.seed, self.record.attempts as u64]);
                Phase::Descent(Box::new(Descent::new(
                    plan.network(self.record.attempts, &mut random::stream(&[key])),
                    key,
                )))
            }
            Phase::Descent(descent) => self.descend(descent, plan, progress),
            Phase::Search(search) => self.search(search, plan, progress),
            Phase::Fresh | Phase::Done => Phase::Done,
        };
    }

    fn descend(
        &mut self,
        mut descent: Box<Descent>,
        plan: &TrainingPlan,
        progress: Progress,
    ) -> Phase {
        let before = descent.step;
        let (soft, wrong) = descent.advance(&plan.spec, &plan.training);
        self.record.steps += descent.step - before;
        self.record.history.push(Loss {
            step: self.record.steps,
            soft,
            hard: wrong as f32,
        });
        let detail = format!(
            "attempt {}, soft loss {soft:.2}, hard loss {wrong}",
            self.record.attempts
        );
        progress(Update {
            stage: "descend",
            done: descent.step,
            total: plan.training.steps,
            detail: &detail,
        });
        let finished = descent.step >= plan.training.steps || (wrong == 0 && !plan.paper);
        let Some((logic, fewest)) = descent.closest.take_if(|_| finished) else {
            return Phase::Descent(descent);
        };
        self.record.wrong_before_repair = if plan.paper { wrong } else { fewest };
        self.unrepaired = Some(logic.clone());
        self.relaxed = Some(descent.network);
        match plan.paper {
            true => Phase::Done,
            false => Phase::Search(Box::new(Search::new(
                logic,
                &plan.spec,
                hash(&[self.record.seed, self.record.steps as u64]),
            ))),
        }
    }

    fn search(
        &mut self,
        mut search: Box<Search>,
        plan: &TrainingPlan,
        progress: Progress,
    ) -> Phase {
        let (training, visible) = (&plan.training, plan.spec.visible());
        let candidate = Candidate::new(
            search.best.as_ref().unwrap_or(&search.current).clone(),
            visible,
        );
        let wrong = if search.best.is_some() {
            0
        } else {
            search.wrong.max(1)
        };
        if self.best.as_ref().is_none_or(|best| wrong <= best.wrong) {
            let relaxed = self.relaxed.take().or_else(|| self.best.take()?.relaxed);
            self.best = Some(Best {
                logic: candidate.logic,
                wrong,
                unrepaired: self.unrepaired.clone(),
                relaxed,
            });
            self.record.repair_edits = search.mends;
        }
        let detail = format!(
            "{wrong} wrong, {} gates, {} channels",
            candidate.gates, candidate.channels
        );
        if wrong > 0 {
            progress(Update {
                stage: "repair",
                done: search.repair_rounds,
                total: training.repair_rounds,
                detail: &detail,
            });
            if search.repair_rounds >= training.repair_rounds {
                return Phase::Fresh;
            }
            search.repair(&plan.spec);
        } else {
            if search.prune_rounds == 0 {
                self.record.gates_before_pruning = candidate.gates;
            }
            progress(Update {
                stage: "prune",
                done: search.prune_rounds,
                total: training.prune_rounds,
                detail: &detail,
            });
            if search.prune_rounds >= training.prune_rounds {
                return Phase::Done;
            }
            search.prune(&plan.spec, training.prune_rounds);
        }
        Phase::Search(search)
    }

    /// The best model so far, judged afresh by its own evaluator.
    pub fn design(&self, plan: &TrainingPlan) -> Result<Design> {
        let mut record = self.record.clone();
        record.notes = [&plan.warnings[..], &plan.notes].concat();
        let judge =
            |ports: &Ports, hard: &GateList| plan.spec.verdict(hard, ports, self.record.seed);
        let body = match &self.best {
            Some(best) => {
                let (mut ports, mut hard) = raise(&best.logic, plan)?;
                record.wrong = judge(&ports, &hard)?;
                // The search counted on a few trials of its own. A miss is told on the verdict's,
                // before and after.
                if let Some(unrepaired) = best.unrepaired.as_ref().filter(|_| record.wrong > 0) {
                    let (first_ports, first_hard) = raise(unrepaired, plan)?;
                    record.wrong_before_repair = judge(&first_ports, &first_hard)?;
                    if record.wrong_before_repair <= record.wrong {
                        (ports, hard) = (first_ports, first_hard);
                        record.wrong = record.wrong_before_repair;
                        record.repair_edits = 0;
                    }
                }
                Body::Gates {
                    ports,
                    hard,
                    relaxed: best.relaxed.clone(),
                }
            }
            None => {
                let relaxed = self.unfinished_network(plan);
                let hard = relaxed.harden();
                record.wrong = judge(&plan.ports, &hard)?;
                record.wrong_before_repair = record.wrong;
                Body::Gates {
                    ports: plan.ports.clone(),
                    hard,
                    relaxed: Some(relaxed),
                }
            }
        };
        record.succeeded = record.wrong == 0 && self.is_done();
        Design::of_model(
            Model {
                body,
                record: Some(record),
            },
            plan.task.clone(),
        )
    }

    fn unfinished_network(&self, plan: &TrainingPlan) -> Relaxed {
        match &self.stage {
            Phase::Descent(descent) => descent.network.clone(),
            _ => self
                .relaxed
                .clone()
                .unwrap_or_else(|| plan.network(1, &mut random::stream(&[self.record.seed]))),
        }
    }
}

/// `logic` as a model's gates, without the channels that no visible one reads.
fn raise(logic: &Logic, plan: &TrainingPlan) -> Result<(Ports, GateList)> {
    let mut circuit = Circuit::new(logic.clone(), plan.ports.clone())?;
    if let Ports::Automaton(_) = plan.ports {
        circuit = circuit.keep_visible(&(0..plan.spec.visible()).collect::<Vec<_>>())?;
    }
    Ok((circuit.ports().clone(), GateList::raise(circuit.logic())))
}
