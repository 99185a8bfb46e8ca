//! What a circuit must do: match a table of examples, or end some trials in a picture.

use super::stimulus::{BLOCK, CellBits, Stimulus, plane, planes};
use super::trace::{Candidate, Trace};
use crate::circuit::{Automaton, Logic, Neighbourhood, Ports};
use crate::error::Result;
use crate::grid::{Boundary, Reference, Size, World};
use crate::model::GateList;
use crate::random::{self, hash};
use crate::task::{Examples, Start, Trial};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A stimulus of a random trial has as many samples as fit in this many cells.
const RANDOM_CELLS: usize = 2 * 64 * BLOCK;
/// A trial is in the first working set if it costs at most this many times what the task's own
/// does.
const CHEAP_TRIAL: usize = 4;

/// A circuit is kept only after this many samples of each random trial, or as many as
/// `CHECK_WORK` allows.
const CHECK_SAMPLES: usize = 65536;
/// Cells times ticks, for a small circuit.
const CHECK_WORK: usize = 1 << 30;
/// This many gates cost as much as fetching a cell's taps does.
const GATES_PER_UNIT_OF_WORK: usize = 32;
const FEWEST_CHECK_DRAWS: usize = 8;

/// Fresh samples in the verdict on a random trial.
const VERDICT_SAMPLES: usize = 256;
/// Sets the verdict's seeds apart from those of training.
const VERDICT_STREAM: u64 = 7;

/// Names one draw of one trial.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StimulusId {
    trial: usize,
    seed: u64,
}

/// A stimulus on which a circuit is not exact.
pub struct FailedStimulus {
    pub stimulus: StimulusId,
    pub wrong: usize,
}

pub enum Specification {
    Table {
        examples: Examples,
        /// All the examples.
        stimulus: Stimulus,
    },
    Picture {
        /// The task's own setting, then its further conditions.
        trials: Vec<Trial>,
        /// One draw of each trial, which other draws start from.
        stimuli: Vec<Stimulus>,
        automaton: Automaton,
    },
}

impl Specification {
    pub fn table(examples: Examples) -> Self {
        let inputs: Vec<u8> = examples.rows.keys().flatten().copied().collect();
        let outputs: Vec<u8> = examples.rows.values().flatten().copied().collect();
        let stimulus = Stimulus::table(
            examples.rows.len(),
            planes(&inputs, examples.inputs()),
            planes(&outputs, examples.outputs()),
        );
        Self::Table { examples, stimulus }
    }

    pub fn picture(trials: &[Trial], automaton: &Automaton) -> Result<Self> {
        let reach = automaton.neighbourhood.reach();
        let trimmed = trials.iter().map(|trial| trial.trimmed(reach));
        let trials: Vec<Trial> = trimmed.collect::<Result<_>>()?;
        let first_draw = |trial: &Trial| {
            let samples = if trial.is_random() {
                RANDOM_CELLS / trial.target.size.cells()
            } else {
                1
            };
            Stimulus::of_trial(trial, automaton, samples.max(1), 0)
        };
        let stimuli = trials.iter().map(first_draw).collect();
        Ok(Self::Picture {
            trials,
            stimuli,
            automaton: automaton.clone(),
        })
    }

    fn first_draws(&self) -> &[Stimulus] {
        match self {
            Self::Table { stimulus, .. } => std::slice::from_ref(stimulus),
            Self::Picture { stimuli, .. } => stimuli,
        }
    }

    /// Whether the task's own setting has a random start or random updates.
    pub fn is_noisy(&self) -> bool {
        matches!(self, Self::Picture { trials, .. } if trials[0].is_random())
    }

    /// How many of the first outputs or channels are scored.
    pub fn visible(&self) -> usize {
        self.first_draws()[0].target.len()
    }

    /// The examples, if it is a table.
    pub fn examples(&self) -> Option<&Examples> {
        match self {
            Self::Table { examples, .. } => Some(examples),
            Self::Picture { .. } => None,
        }
    }

    /// `logic`, with the parts of it that this task can see.
    pub fn candidate(&self, logic: Logic) -> Candidate {
        match self {
            Self::Picture { automaton, .. } => {
                Candidate::new(logic, &automaton.neighbourhood, self.visible())
            }
            // All of a table's outputs are visible, so any neighbourhood gives the same parts.
            Self::Table { .. } => Candidate::new(logic, &Neighbourhood::default(), self.visible()),
        }
    }

    pub fn stimulus(&self, id: StimulusId) -> Stimulus {
        let mut stimulus = self.first_draws()[id.trial].clone();
        if let Self::Picture { trials, .. } = self {
            stimulus.redraw(&trials[id.trial], id.seed);
        }
        stimulus
    }

    /// One draw of each cheap trial. The others join when a circuit fails them.
    pub fn first_working_set(&self, seed: u64) -> Vec<StimulusId> {
        let stimuli = self.first_draws();
        let work = |trial: usize| stimuli[trial].ticks * stimuli[trial].words();
        let cheap = (0..stimuli.len()).filter(|&trial| work(trial) <= CHEAP_TRIAL * work(0));
        cheap.map(|trial| StimulusId { trial, seed }).collect()
    }

    /// The first stimulus on which `candidate` fails, among many draws of every trial.
    pub fn find_failure(&self, candidate: &Candidate, seed: u64) -> Option<FailedStimulus> {
        (0..self.first_draws().len()).find_map(|trial| {
            let check = |trace: &mut Trace, draw: usize| {
                let id = StimulusId {
                    trial,
                    seed: hash(&[seed, draw as u64]),
                };
                let wrong = trace.count_wrong(candidate, &[self.stimulus(id)], usize::MAX)?;
                (wrong > 0).then_some(FailedStimulus {
                    stimulus: id,
                    wrong,
                })
            };
            let draws = (0..self.draws_to_check(trial, candidate)).into_par_iter();
            draws
                .map_init(Trace::default, check)
                .find_map_first(|failure| failure)
        })
    }

    fn draws_to_check(&self, trial: usize, candidate: &Candidate) -> usize {
        match self {
            Self::Picture {
                trials, stimuli, ..
            } if trials[trial].is_random() => {
                let Stimulus { cells, ticks, .. } = stimuli[trial];
                let samples = cells / trials[trial].target.size.cells();
                let work = cells * ticks * (1 + candidate.gates / GATES_PER_UNIT_OF_WORK);
                let affordable = CHECK_WORK / work;
                (CHECK_SAMPLES / samples)
                    .min(affordable)
                    .max(FEWEST_CHECK_DRAWS)
            }
            _ => 1,
        }
    }

    /// What descent learns from if repair follows: a picture's own setting, or else the table.
    pub fn own_lesson(&self) -> Option<Trial> {
        match self {
            Self::Picture { trials, .. } => Some(trials[0].clone()),
            Self::Table { .. } => None,
        }
    }

    /// What it learns from in turn if it must be exact by itself: each cheap trial. From noise it is one
    /// quick trial, as what is right on every draw is then right in other settings too.
    pub fn all_lessons(&self) -> Vec<Option<Trial>> {
        match self {
            Self::Picture { trials, .. } if trials[0].start == Start::Random => {
                vec![Some(trials[0].quickened())]
            }
            Self::Picture { trials, .. } => {
                let cheap = self.first_working_set(0).into_iter();
                cheap.map(|id| Some(trials[id.trial].clone())).collect()
            }
            Self::Table { .. } => vec![None],
        }
    }

    /// Room for the batches of one `lesson`. Without a `size` a table is shown whole.
    pub fn batch(&self, lesson: Option<&Trial>, size: Option<usize>) -> Stimulus {
        match (self, lesson, size) {
            (Self::Picture { automaton, .. }, Some(trial), _) => {
                Stimulus::of_trial(trial, automaton, size.unwrap_or(1), 0)
            }
            (_, _, Some(size)) => draw_rows(&self.first_draws()[0], size, 0),
            _ => self.first_draws()[0].clone(),
        }
    }

    /// Makes `batch` that of another gradient step.
    pub fn redraw(
        &self,
        lesson: Option<&Trial>,
        size: Option<usize>,
        batch: &mut Stimulus,
        seed: u64,
    ) {
        match (lesson, size) {
            (Some(trial), _) => batch.redraw(trial, seed),
            (None, Some(size)) => *batch = draw_rows(&self.first_draws()[0], size, seed),
            (None, None) => {}
        }
    }

    /// The wrong bits of `hard` by the model's own evaluator and the plain stepper. Random trials
    /// get draws that training never saw; a table and a fixed trial are those of training.
    pub fn verdict(&self, hard: &GateList, ports: &Ports, seed: u64) -> Result<usize> {
        let trials = match self {
            Self::Table { stimulus, .. } => return Ok(wrong_in_table(hard, stimulus)),
            Self::Picture { trials, .. } => trials,
        };
        let automaton = ports.automaton()?;
        // Other conditions get as many draws as cost the same as the task's own.
        let work = |trial: &Trial| trial.target.size.cells() * trial.ticks;
        let mut runs = Vec::new();
        for trial in trials {
            let affordable = VERDICT_SAMPLES * work(&trials[0]) / work(trial);
            let draws = if trial.is_random() {
                affordable.clamp(1, VERDICT_SAMPLES)
            } else {
                1
            };
            for draw in 0..draws as u64 {
                runs.push((trial, hash(&[seed, VERDICT_STREAM, draw])));
            }
        }
        runs.into_par_iter()
            .map(|(trial, seed)| wrong_in_trial(hard, automaton, trial, seed))
            .sum()
    }
}

fn wrong_in_table(hard: &GateList, table: &Stimulus) -> usize {
    let mut wrong = 0;
    for (word, real) in table.real.iter().enumerate() {
        let inputs: Vec<u64> = table.start.iter().map(|plane| plane[word]).collect();
        for (output, target) in hard.evaluate(&inputs).iter().zip(&table.target) {
            wrong += ((output ^ target[word]) & real).count_ones() as usize;
        }
    }
    wrong
}

/// The wrong bits of `hard` in one draw of `trial`, by the plain stepper.
pub fn wrong_in_trial(
    hard: &GateList,
    automaton: &Automaton,
    trial: &Trial,
    seed: u64,
) -> Result<usize> {
    let rule = |inputs: &[u64]| hard.evaluate(inputs);
    let world = World {
        seed,
        ..trial.world.clone()
    };
    let start = trial.start.states(automaton, 1, trial.target.size, seed)?;
    let mut reference = Reference::new(automaton, &world, start);
    let end = reference.run(trial.ticks, rule);
    let mut wrong = trial.target.count_differences(&end.values, end.channels, 0);
    if trial.hold {
        // What a tick of all cells leaves unchanged, a tick of some cells does too.
        let calm = World {
            boundary: world.boundary,
            ..World::default()
        };
        let mut later = Reference::new(automaton, &calm, end.clone());
        wrong += end.count_differences(&later.run(1, rule).values, end.channels, 0);
    }
    Ok(wrong)
}

/// `size` random draws from the rows of `table`.
fn draw_rows(table: &Stimulus, size: usize, seed: u64) -> Stimulus {
    let window = Neighbourhood::moore();
    let is_whole_rule = table.start.len() == window.cells()
        && table.target.len() == 1
        && table.cells == 1 << window.cells();
    let mut random = random::stream(&[seed]);
    let mut rows = Vec::new();
    for _ in 0..size {
        let row = random.random_range(0..table.cells);
        if is_whole_rule {
            // As published: each drawn window is a 3×3 torus, and all its nine cells count.
            rows.extend(torus_windows(&window, row));
        } else {
            rows.push(row);
        }
    }
    let bit = |source: &CellBits, row: usize| (source[row / 64] >> (row % 64)) & 1 == 1;
    let pick = |source: &CellBits| plane(rows.len(), |cell| bit(source, rows[cell]));
    let inputs = table.start.iter().map(pick).collect();
    let target = table.target.iter().map(pick).collect();
    Stimulus::table(rows.len(), inputs, target)
}

/// The rows of the full table that the cells see, when the square `window` of row number `row` is
/// a torus. Row numbers have position 0 in the top bit.
fn torus_windows(window: &Neighbourhood, row: usize) -> impl Iterator<Item = usize> {
    let cells = window.cells();
    let torus = Size {
        width: window.extent().width(),
        height: window.extent().width(),
    };
    (0..cells).map(move |cell| {
        let mut seen = 0;
        for &offset in window.offsets() {
            let neighbour = Boundary::Wrap
                .neighbour(torus, cell, offset)
                .unwrap_or(cell);
            seen = (seen << 1) | ((row >> (cells - 1 - neighbour)) & 1);
        }
        seen
    })
}
