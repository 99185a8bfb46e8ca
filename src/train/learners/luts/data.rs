//! The task's rows in the learner's terms, and the pools that the teacher makes of them.

use super::anneal::{Pool, ROWS};
use super::blend::blend;
use super::numbers::{Answers, Code, Numbers, Observed};
use super::student::Line;
use super::teacher::Teacher;
use super::votes::Question;
use crate::error::{Result, ensure};
use crate::task::{Decoder, Encoder, Field};
use crate::train::recipe::ClassWeights;
use crate::train::tasks::labelled::{LabelledTask, Samples};
use std::cmp::Reverse;

/// Training rows that are used, at most. They and a pool's rows also stay within so many values,
/// and so many of the teacher's outputs.
const MOST_ROWS: usize = 200_000;
const MOST_VALUES: usize = 1 << 25;
const MOST_OUTPUTS: usize = 1 << 23;
/// A pool has so many rows for each real one, within bounds.
const BLENDS_A_ROW: usize = 512;
const LEAST_POOL_ROWS: usize = 16 * ROWS;
/// One amount in this many, at either end, may lie beyond the scores' range.
const CLAMPED_ONE_IN: usize = 500;

/// The amounts that the lowest and the highest score stand for.
#[derive(Clone, Copy)]
struct AmountRange {
    low: f64,
    high: f64,
}

pub struct LearningRows {
    pub question: Question,
    /// The training rows.
    pub all: Observed,
    /// Four fifths of those, and the rest, by which choices are made.
    pub fitting: Observed,
    pub validation: Observed,
    /// How much a row of each class counts.
    pub class_weights: Vec<f32>,
    range: AmountRange,
}

impl LearningRows {
    pub fn new(task: &LabelledTask, weights: Option<&ClassWeights>) -> Result<Self> {
        let names = &task.class_names;
        let most_rows = most_rows(task.encoder.columns.len(), names.len()).min(MOST_ROWS);
        let order: Vec<usize> = (0..task.training.count().min(most_rows)).collect();
        let samples = task.training.pick(&order);
        let range = AmountRange::of(&samples.labels);

        let mut rows_of = vec![0; names.len()];
        let (question, answers) = if let Some(name) = &task.amount_name {
            ensure!(
                weights.is_none(),
                "the labels are amounts, so they have no class weights"
            );
            let amounts = samples.labels.iter().map(|&amount| range.share_of(amount));
            (
                Question::Amount(name.clone()),
                Answers::Amounts(amounts.collect()),
            )
        } else {
            let of_rows: Vec<usize> = order.iter().map(|&row| samples.class(row)).collect();
            for &class in &of_rows {
                rows_of[class] += 1;
            }
            let mut by_rows: Vec<usize> = (0..names.len()).collect();
            by_rows.sort_by_key(|&class| Reverse(rows_of[class]));
            let count = names.len();
            let names = names.clone();
            (
                Question::Class { names, by_rows },
                Answers::Classes { count, of_rows },
            )
        };
        let class_weights = match weights {
            Some(weights) => weights.of_classes(names, &rows_of)?,
            None => vec![1.0; names.len()],
        };

        let all = Observed {
            numbers: quantised(&task.encoder, &samples),
            answers,
        };
        let split = samples.marks(task.amount_name.is_some()).split(&order);
        // A handful of rows cannot be split.
        let validation = if split.held_out.is_empty() {
            &order
        } else {
            &split.held_out
        };
        Ok(Self {
            question,
            fitting: all.pick(&split.training),
            validation: all.pick(validation),
            all,
            class_weights,
            range,
        })
    }

    /// How much each of `rows` counts.
    pub fn row_weights(&self, rows: &Observed) -> Vec<f32> {
        match &rows.answers {
            Answers::Classes { of_rows, .. } => of_rows
                .iter()
                .map(|&class| self.class_weights[class])
                .collect(),
            Answers::Amounts(amounts) => vec![1.0; amounts.len()],
        }
    }

    /// What `teacher` says of `numbers`, in a world where each class is as common as its weight
    /// makes it.
    pub fn targets(&self, teacher: &Teacher, numbers: &Numbers) -> Result<Vec<f32>> {
        let mut targets = teacher.predict(numbers)?;
        let weights = &self.class_weights;
        if weights.is_empty() {
            return Ok(targets);
        }
        for shares in targets.chunks_mut(weights.len()) {
            let weighted = shares
                .iter()
                .zip(weights)
                .map(|(share, weight)| share * weight);
            let all: f32 = weighted.sum();
            for (share, weight) in shares.iter_mut().zip(weights) {
                *share *= weight / all;
            }
        }
        Ok(targets)
    }

    /// At most `most` blends of the `real` rows, with the answers of `teacher`.
    pub fn pool(&self, teacher: &Teacher, real: &Observed, most: usize, seed: u64) -> Result<Pool> {
        let most = most.min(most_rows(real.numbers.width(), real.answers.outputs()));
        let count = (BLENDS_A_ROW * real.count()).min(most).max(LEAST_POOL_ROWS);
        let importance = teacher.importance();
        let weights = self.row_weights(real);
        let count = count.next_multiple_of(ROWS);
        let numbers = blend(&real.numbers, &weights, &importance, count, seed);
        let targets = self.targets(teacher, &numbers)?;
        Ok(Pool::new(numbers, targets, importance))
    }

    /// `line` in the label's units.
    pub fn amount_decoder(&self, line: Line) -> Decoder {
        Decoder::Amount {
            offset: (self.range.low + line.offset * self.amount_span()).clamp(f64::MIN, f64::MAX),
            step: (line.step * self.amount_span()).clamp(f64::MIN, f64::MAX),
        }
    }

    /// What the amounts from 0 to 1 span, in the label's units.
    pub fn amount_span(&self) -> f64 {
        (self.range.high - self.range.low).min(f64::MAX)
    }
}

impl AmountRange {
    fn of(amounts: &[f64]) -> Self {
        let mut sorted = amounts.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let without = |extremes: usize| Self {
            low: sorted[extremes],
            high: sorted[sorted.len() - 1 - extremes],
        };
        let inner = without(sorted.len() / CLAMPED_ONE_IN);
        if inner.low < inner.high {
            inner
        } else {
            without(0)
        }
    }

    fn share_of(self, amount: f64) -> f32 {
        let share = (amount - self.low) / (self.high - self.low).max(f64::MIN_POSITIVE);
        // The teacher should know that an amount lies outside, but not be thrown by how far.
        if share.is_nan() {
            1.0
        } else {
            share.clamp(-1.0, 2.0) as f32
        }
    }
}

fn most_rows(columns: usize, outputs: usize) -> usize {
    (MOST_VALUES / columns)
        .min(MOST_OUTPUTS / outputs.max(1))
        .max(ROWS)
}

/// `samples` as the hardware gets them.
pub fn quantised(encoder: &Encoder, samples: &Samples) -> Numbers {
    let fields = encoder.fields();
    let code = |field: &Field| Code {
        digits: field.digits,
        marks_gaps: field.marks_gaps(),
        is_category: field.is_category,
    };
    let values = samples.values.iter().zip(fields.iter().cycle());
    Numbers {
        codes: fields.iter().map(code).collect(),
        values: values
            .map(|(&value, field)| field.number(value) as u16)
            .collect(),
    }
}
