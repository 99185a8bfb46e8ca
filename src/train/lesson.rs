//! What a learner is shown: a table of examples, or trials that must end in a picture.

use super::board::{BLOCK, Board, plane, planes};
use super::search::{Draft, Trace};
use crate::circuit::{Ports, WINDOW, offset_of};
use crate::error::Result;
use crate::grid::{Boundary, Reference, Size, World};
use crate::lanes::chance::hash;
use crate::model::GateList;
use crate::random;
use crate::task::{Examples, Trial};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Fresh trials in the verdict on a random task.
pub const VERDICT_TRIALS: usize = 256;
/// A circuit is kept only after this many random trials of each condition, or as many as `CHECK_WORK` allows.
const CHECK_TRIALS: usize = 65536;
/// Cells times ticks.
const CHECK_WORK: usize = 1 << 30;

/// Names one draw of one trial.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BoardId {
    trial: usize,
    seed: u64,
}

pub enum Lesson {
    Table { examples: Examples, board: Board },
    Picture { trials: Vec<Trial>, boards: Vec<Board>, channels: Vec<usize> },
}

impl Lesson {
    pub fn table(examples: Examples) -> Self {
        let (inputs, outputs) = examples.widths();
        let inputs = planes(&examples.rows.keys().flatten().copied().collect::<Vec<_>>(), inputs);
        let outputs = planes(&examples.rows.values().flatten().copied().collect::<Vec<_>>(), outputs);
        Lesson::Table { board: Board::table(examples.rows.len(), inputs, outputs), examples }
    }

    /// `channels` are numbers in the source.
    pub fn picture(trials: &[Trial], channels: &[usize]) -> Result<Self> {
        let trials: Vec<Trial> = trials.iter().map(Trial::trimmed).collect::<Result<_>>()?;
        let board = |trial: &Trial| {
            let samples = if trial.is_random() { 2 * 64 * BLOCK / trial.target.size.cells() } else { 1 };
            Board::of_trial(trial, channels, samples.max(1), 0)
        };
        Ok(Lesson::Picture { boards: trials.iter().map(board).collect(), trials, channels: channels.to_vec() })
    }

    fn boards(&self) -> &[Board] {
        match self {
            Lesson::Table { board, .. } => std::slice::from_ref(board),
            Lesson::Picture { boards, .. } => boards,
        }
    }

    /// Whether the task's own setting has a random start or random updates.
    pub fn is_noisy(&self) -> bool {
        matches!(self, Lesson::Picture { trials, .. } if trials[0].is_random())
    }

    pub fn visible(&self) -> usize {
        self.boards()[0].target.len()
    }

    pub fn board(&self, id: BoardId) -> Board {
        let mut board = self.boards()[id.trial].clone();
        if let Lesson::Picture { trials, .. } = self {
            board.redraw(&trials[id.trial], id.seed);
        }
        board
    }

    /// One draw of each trial that costs little more than the first. The others join when a circuit fails them.
    pub fn first_guides(&self, seed: u64) -> Vec<BoardId> {
        let work: Vec<usize> = self.boards().iter().map(|board| board.ticks * board.words()).collect();
        (0..work.len()).filter(|&trial| work[trial] <= 4 * work[0]).map(|trial| BoardId { trial, seed }).collect()
    }

    /// The first board on which `draft` fails, with its wrong bits.
    pub fn find_failure(&self, draft: &Draft, key: u64) -> Option<(BoardId, usize)> {
        self.boards().iter().enumerate().find_map(|(trial, board)| {
            let draws = match self {
                Lesson::Picture { trials, .. } if trials[trial].is_random() => {
                    let samples = board.cells / trials[trial].target.size.cells();
                    (CHECK_TRIALS / samples)
                        .min(CHECK_WORK / (board.cells * board.ticks * (1 + draft.gates / 32)))
                        .max(8)
                }
                _ => 1,
            };
            let check = |trace: &mut Trace, draw: usize| {
                let id = BoardId { trial, seed: hash(&[key, draw as u64]) };
                trace
                    .count_wrong(draft, &[self.board(id)], usize::MAX)
                    .filter(|&wrong| wrong > 0)
                    .map(|wrong| (id, wrong))
            };
            (0..draws).into_par_iter().map_init(Trace::default, check).find_map_first(|failure| failure)
        })
    }

    /// The batch of one gradient step. Without a `size` a table is shown whole.
    pub fn batch(&self, size: Option<usize>, previous: Option<Board>, seed: u64) -> Board {
        match (self, size, previous) {
            (Lesson::Picture { trials, .. }, _, Some(mut board)) => {
                board.redraw(&trials[0], seed);
                board
            }
            (Lesson::Picture { trials, channels, .. }, ..) => {
                Board::of_trial(&trials[0], channels, size.unwrap_or(1), seed)
            }
            (Lesson::Table { board, .. }, None, previous) => previous.unwrap_or_else(|| board.clone()),
            (Lesson::Table { examples, board }, Some(size), _) => {
                let mut random = random::stream(&[seed]);
                let bit = |plane: &[u64], row: usize| plane[row / 64] >> (row % 64) & 1 == 1;
                let rows: Vec<usize> = match examples.widths() == (WINDOW, 1) && board.cells == 1 << WINDOW {
                    // As published: each drawn window is a 3×3 torus, and all its nine cells count.
                    true => (0..size).flat_map(|_| torus_windows(random.random_range(0..board.cells))).collect(),
                    false => (0..size).map(|_| random.random_range(0..board.cells)).collect(),
                };
                let pick = |source: &Vec<u64>| plane(rows.len(), |cell| bit(source, rows[cell]));
                Board::table(
                    rows.len(),
                    board.start.iter().map(pick).collect(),
                    board.target.iter().map(pick).collect(),
                )
            }
        }
    }

    /// The wrong bits of `hard` by the model's own evaluator and the plain stepper, on trials that training never saw.
    pub fn verdict(&self, hard: &GateList, ports: &Ports, seed: u64) -> Result<usize> {
        let Lesson::Picture { trials, .. } = self else {
            let Board { start, target, real, .. } = &self.boards()[0];
            let wrong = |(word, real): (usize, &u64)| -> u32 {
                let outputs = hard.evaluate(&start.iter().map(|plane| plane[word]).collect::<Vec<_>>());
                outputs.iter().zip(target).map(|(output, target)| ((output ^ target[word]) & real).count_ones()).sum()
            };
            return Ok(real.iter().enumerate().map(wrong).sum::<u32>() as usize);
        };
        let automaton = ports.automaton()?;
        let run = |trial: &Trial, draw: usize| {
            let world = World { seed: hash(&[seed, 7, draw as u64]), ..trial.world.clone() };
            let start = trial.start.states(automaton, 1, trial.target.size, world.seed)?;
            let mut reference = Reference::new(automaton, &world, start);
            let end = reference.run(trial.ticks, |inputs| hard.evaluate(inputs)).clone();
            let mut wrong = trial.target.count_differences(&end.values, end.channels, 0);
            if trial.hold {
                let calm = World { boundary: world.boundary, ..World::default() };
                let mut later = Reference::new(automaton, &calm, end.clone());
                wrong += end.count_differences(&later.run(1, |inputs| hard.evaluate(inputs)).values, end.channels, 0);
            }
            Ok(wrong)
        };
        // Other conditions get as many trials as cost the same as the task's own.
        let work = |trial: &Trial| trial.target.size.cells() * trial.ticks;
        let draws = |trial: &Trial| {
            if trial.is_random() {
                (VERDICT_TRIALS * work(&trials[0]) / work(trial)).clamp(1, VERDICT_TRIALS)
            } else {
                1
            }
        };
        let runs: Vec<(&Trial, usize)> =
            trials.iter().flat_map(|trial| (0..draws(trial)).map(move |draw| (trial, draw))).collect();
        runs.into_par_iter().map(|(trial, draw)| run(trial, draw)).sum()
    }
}

/// The rows of the full table that the nine cells of a 3×3 torus see. Row numbers have position 0 in the top bit.
fn torus_windows(row: usize) -> [usize; WINDOW] {
    let torus = Size { width: 3, height: 3 };
    std::array::from_fn(|cell| {
        let sources = (0..WINDOW).filter_map(|position| Boundary::Wrap.neighbour(torus, cell, offset_of(position)));
        sources.fold(0, |window, source| window << 1 | row >> (WINDOW - 1 - source) & 1)
    })
}
