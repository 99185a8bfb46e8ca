//! The learner of labelled rows that counts what an FPGA counts: look-up tables, from the bits of
//! the raw columns to the answer.
//!
//! 1. Boosted trees, the [teacher], learn the training rows. They label a large pool of made-up
//!    rows, which are [blends](blend) of the real ones.
//! 2. A [survey] anneals quick designs of doubling size. Its teacher has not seen a fifth of the
//!    training rows, which judge them.
//! 3. The chosen size is [annealed](anneal) in full, on all rows, with two kinds of [votes]. The
//!    design that is nearer to the teacher is kept; or a large one is made of two halves that vote
//!    together. Its scores are [calibrated](super::calibrate).

mod anneal;
mod blend;

mod data;
mod examiner;
mod numbers;
mod student;
mod survey;
mod teacher;
mod teaching;
mod votes;

use super::Learner;
use crate::circuit::{LutNetwork, Network, Ports, Tables, WIDEST_TABLE};
use crate::error::{Result, ensure};
use crate::limits::LUTS;
use crate::model::{Body, Design, Method, Model, Record};
use crate::progress::{Progress, Update};
use crate::random::hash;
use crate::task::Task;
use crate::train::recipe::ClassifierRecipe;
use crate::train::tasks::labelled::LabelledTask;
use anneal::{LutChain, Pool};
use data::LearningRows;
use examiner::Examiner;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use student::Student;
use survey::{Survey, SurveyResult};
use teaching::{Stream, Teaching};
use votes::VoteLayout;

/// Chains that run side by side. It is fixed, so that the threads cannot change a result.
const CHAINS: usize = 2;
/// From a budget of so many tables, and so many for each class, one network gains little by
/// growing. The chains then take half each, and their mistakes average out.
const LARGE_BUDGET: usize = 500;
const LARGE_BUDGET_A_CLASS: usize = 50;
/// Work is in seconds of a typical core. A full run takes so much for each table, or for large
/// budgets so much times their root, within a bound. A quick design takes a share of that.
const WORK_A_TABLE: f64 = 0.04;
const WORK_A_ROOT: f64 = 0.42;
const MOST_WORK: f64 = 24.0;
const SURVEY_SHARE: f64 = 0.1;
/// Rows that the full runs learn from, at most. A large network has more entries to settle.
const POOL_ROWS: usize = 1 << 18;
const LARGE_POOL_ROWS: usize = 5 << 17;
/// The work of each chain in one call of `advance`.
const STRETCH: f64 = 0.15;

pub struct LutLearner {
    examiner: Examiner,
    survey: Survey,
    /// The inputs of a table.
    width: usize,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct LutState {
    /// The survey's results so far, from the smallest budget up.
    found: Vec<SurveyResult>,
    /// What the survey chose, once it has ended.
    choice: Option<SurveyResult>,
    /// The chains of the survey's next budgets, or of the full runs.
    chains: Vec<LutChain>,
    /// The survey's finished chains, up to its choice. The last may be the best design so far if
    /// training stops early.
    quick: Vec<LutChain>,
}

impl LutLearner {
    /// Trains the teachers.
    pub fn new(
        task: LabelledTask,
        recipe: &ClassifierRecipe,
        seed: u64,
        progress: Progress,
    ) -> Result<Self> {
        let bits = task.encoder.bits();
        ensure!(
            bits <= LUTS,
            Limit,
            "a row has {bits} bits, but the limit is {LUTS}"
        );
        let rows = LearningRows::new(&task, recipe.weights.as_ref())?;
        let width = recipe.lut.unwrap_or(WIDEST_TABLE);
        let survey = Survey::new(&rows.question, recipe.luts, width)?;
        let may_be_large = recipe.luts.is_none_or(|budget| budget >= LARGE_BUDGET);
        let pool_rows = if may_be_large {
            LARGE_POOL_ROWS
        } else {
            POOL_ROWS
        };
        let teaching = Teaching::new(&rows, pool_rows, seed, progress)?;
        Ok(Self {
            examiner: Examiner::new(task, rows, teaching),
            survey,
            width,
            seed,
        })
    }

    fn layouts(&self, budget: usize) -> Vec<VoteLayout> {
        self.examiner.rows.question.layouts(budget, self.width)
    }

    fn chain(&self, pool: &Pool, layout: VoteLayout, work: f64, number: usize) -> LutChain {
        let seed = hash(&[Stream::LutChain.seed(self.seed), number as u64]);
        LutChain::new(pool, layout, self.width, work, seed)
    }

    /// The chains for the survey's budgets from number `first` on. They get equal work, as they run
    /// side by side.
    fn survey_chains(&self, first: usize) -> Vec<LutChain> {
        let rest = &self.survey.budgets[first..];
        // An odd one out comes first, where it is cheap.
        let budgets = &rest[..=(rest.len() - 1) % CHAINS];
        let work = SURVEY_SHARE * full_work(budgets[budgets.len() - 1]);
        let pool = &self.examiner.teaching.survey_pool;
        let chain = |&budget: &usize| {
            let layout = self.layouts(budget).swap_remove(0);
            self.chain(pool, layout, work, budget)
        };
        budgets.iter().map(chain).collect()
    }

    /// The layout of each chain, if `budget` is so large that they share it.
    fn team_layout(&self, budget: usize) -> Option<VoteLayout> {
        let question = &self.examiner.rows.question;
        let is_large = budget >= LARGE_BUDGET.max(LARGE_BUDGET_A_CLASS * question.outputs());
        is_large.then(|| question.layout_of_a_member(budget, CHAINS, self.width))?
    }

    fn full_chains(&self, budget: usize) -> Vec<LutChain> {
        let pool = &self.examiner.teaching.full_pool;
        let layouts = match self.team_layout(budget) {
            Some(layout) => vec![layout],
            None => self.layouts(budget),
        };
        let layouts = layouts.into_iter().cycle();
        let chain = |(number, layout)| self.chain(pool, layout, full_work(budget), number);
        layouts.take(CHAINS).enumerate().map(chain).collect()
    }

    /// The design in which the votes of all `members` count.
    fn student(&self, members: &[LutChain], pool: &Pool) -> Student {
        let votes = members[0].votes();
        let networks: Vec<Tables> = members.iter().map(LutChain::tables).collect();
        let tables = Tables::side_by_side(&networks, votes.weights.len());
        let network = LutNetwork::new(tables, self.width);
        let head = self
            .examiner
            .rows
            .question
            .head(&votes.pooled(members.len()));
        Student::new(network, head, &pool.numbers, &pool.targets)
    }

    /// Takes the results of the survey's finished chains, and starts the next or the full runs.
    fn move_on(&self, state: &mut LutState) {
        let budgets = &self.survey.budgets[state.found.len()..];
        let pool = &self.examiner.teaching.survey_pool;
        let judge = |(chain, &budget)| self.examiner.judge(&self.student(chain, pool), budget);
        let findings = state.chains.par_chunks(1).zip(budgets).map(judge);
        state.found.par_extend(findings);
        state.quick.append(&mut state.chains);

        let noise = self.examiner.teaching.noise;
        let Some(choice) = self.survey.choice(&state.found, noise) else {
            state.chains = self.survey_chains(state.found.len());
            return;
        };
        let no_larger = state
            .found
            .partition_point(|finding| finding.budget <= choice.budget);
        state.quick.truncate(no_larger);
        state.chains = self.full_chains(choice.budget);
        state.choice = Some(choice.clone());
    }

    /// The design so far that is nearest to the teacher.
    fn best_student(&self, state: &LutState) -> Student {
        let choice = state.choice.as_ref();
        let is_team = choice.is_some_and(|choice| self.team_layout(choice.budget).is_some());
        let members = if is_team { state.chains.len() } else { 1 };
        let last_quick = state.quick.last().map(std::slice::from_ref);
        let chains = state.chains.par_chunks(members).chain(last_quick);
        let pool = &self.examiner.teaching.full_pool;
        let students = chains.map(|chain| self.student(chain, pool));
        let rated = students.map(|student| (self.examiner.regret(&student), student));
        let best = rated.min_by(|(one, _), (other, _)| one.total_cmp(other));
        let (_, student) = best.expect("there is always a chain");
        student
    }
}

impl Learner for LutLearner {
    type State = LutState;

    fn job(&self) -> String {
        let Examiner { task, teaching, .. } = &self.examiner;
        let pools = [&teaching.survey_pool, &teaching.full_pool].map(Pool::digest);
        // A state holds figures of the test rows, though nothing is chosen by them.
        let tested = hash(&task.held_out.keys());
        let Self {
            survey,
            width,
            seed,
            ..
        } = self;
        format!("{pools:?} {tested} {survey:?} {width} {seed}")
    }

    fn start(&self) -> LutState {
        LutState {
            found: Vec::new(),
            choice: None,
            chains: self.survey_chains(0),
            quick: Vec::new(),
        }
    }

    fn advance(&self, state: &mut LutState, progress: Progress) -> ControlFlow<()> {
        let teaching = &self.examiner.teaching;
        let (stage, pool, budget) = match &state.choice {
            Some(choice) => ("anneal", &teaching.full_pool, choice.budget),
            None => (
                "survey",
                &teaching.survey_pool,
                self.survey.budgets[state.found.len()],
            ),
        };
        let chains = state.chains.par_iter_mut();
        chains.for_each(|chain| chain.advance(pool, STRETCH));
        progress(Update {
            stage,
            done: state.chains[0].percent_done(),
            total: 100,
            detail: &format!("{budget} LUTs"),
        });
        if state.chains.iter().all(LutChain::is_done) {
            if state.choice.is_some() {
                return ControlFlow::Break(());
            }
            self.move_on(state);
        }
        ControlFlow::Continue(())
    }

    fn finish(self, state: LutState) -> Result<Design> {
        let student = self.best_student(&state);
        let factor = state.choice.as_ref().map_or(1.0, |choice| choice.factor);
        let decoder = self.examiner.decoder(&student, factor);
        let mut record = Record {
            seed: self.seed,
            attempts: 1,
            method: Some(Method::Anneal),
            succeeded: state.choice.is_some() && state.chains.iter().all(LutChain::is_done),
            curve: state.found.iter().map(|finding| finding.point).collect(),
            ..Record::default()
        };
        self.examiner.report(&student, &mut record);

        let encoder = self.examiner.task.encoder;
        let Student { network, head, .. } = student;
        let inputs = encoder.bit_names();
        let ports = Ports::Network(Network { inputs, head });
        let model = Model {
            body: Body::Luts { ports, network },
            record: Some(record),
        };
        let setting = Task {
            encoder: Some(encoder),
            decoder: Some(decoder),
            ..Task::default()
        };
        Design::of_model(model, setting)
    }
}

fn full_work(budget: usize) -> f64 {
    let by_root = WORK_A_ROOT * (budget as f64).sqrt();
    (WORK_A_TABLE * budget as f64).min(by_root).min(MOST_WORK)
}
