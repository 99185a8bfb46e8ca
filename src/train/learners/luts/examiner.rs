//! Measuring designs: on training rows for choices, and on test rows for the record alone.

use super::anneal::Pool;
use super::data::{LearningRows, quantised};
use super::numbers::{Answers, Numbers};
use super::student::{Student, mean_loss};
use super::survey::SurveyResult;
use super::teaching::Teaching;
use crate::circuit::{Head, winner};
use crate::model::{CurvePoint, Record};
use crate::task::{Decoder, Odds};
use crate::train::learners::calibrate;
use crate::train::tasks::labelled::{Guesses, LabelledTask, accuracy_of};

/// Rows of a pool on which designs are compared.
const COMPARED_ROWS: usize = 1 << 15;
/// Scores, over all classes, on which a design is calibrated.
const CALIBRATION_SCORES: usize = 1 << 15;

/// The weight of the validation rows beside the teacher's word, if there are so many. Fewer are
/// mostly noise, and count less.
const MOST_TRUST: f32 = 0.5;
const TRUSTED_ROWS: f32 = 500.0;

/// All the rows that a design can be measured on.
pub struct Examiner {
    pub task: LabelledTask,
    pub rows: LearningRows,
    pub teaching: Teaching,
    test_rows: Numbers,
}

enum TestAnswers {
    Classes(Vec<usize>),
    Amounts(Vec<f64>),
}

impl Examiner {
    pub fn new(task: LabelledTask, rows: LearningRows, teaching: Teaching) -> Self {
        Self {
            test_rows: quantised(&task.encoder, &task.held_out),
            task,
            rows,
            teaching,
        }
    }

    /// Judges a quick design by the validation rows, and by the teacher, who is steadier but can be
    /// wrong.
    pub fn judge(&self, student: &Student, budget: usize) -> SurveyResult {
        let validation = &self.rows.validation;
        let pool = &self.teaching.survey_pool;
        let scores = student.scores(&validation.numbers, usize::MAX);
        let predictions = scores.iter().flat_map(|scores| student.prediction(scores));
        let predictions: Vec<f32> = predictions.collect();
        let loss_by = |weights: &[f32]| mean_loss(&predictions, &validation.answers, weights);
        let own_loss = loss_by(&self.rows.row_weights(validation));
        let expected_loss = self.teaching.teacher_loss + regret(student, pool);

        let trust = MOST_TRUST * (scores.len() as f32 / TRUSTED_ROWS).min(1.0);

        let unweighted_loss = f64::from(loss_by(&vec![1.0; scores.len()]));
        let mut factor = 1.0;
        let quality = match &validation.answers {
            Answers::Classes { of_rows, .. } => {
                let odds = odds_on(student, pool);
                factor = calibrate::best_factor(&odds, &self.rows.class_weights, &scores, of_rows);
                1.0 - unweighted_loss
            }
            Answers::Amounts(_) => unweighted_loss.sqrt() * self.rows.amount_span(),
        };
        SurveyResult {
            budget,
            point: self.point_of(student, Some(quality)),
            loss: expected_loss + trust * (own_loss - expected_loss),
            factor,
        }
    }

    /// How far `student` falls short of the teacher of all training rows.
    pub fn regret(&self, student: &Student) -> f32 {
        regret(student, &self.teaching.full_pool)
    }

    /// What the scores of `student` stand for. `factor` calibrates a classifier's.
    pub fn decoder(&self, student: &Student, factor: f64) -> Decoder {
        if let Head::Amount(_) = &student.head {
            return self.rows.amount_decoder(student.line);
        }
        let odds = odds_on(student, &self.teaching.full_pool);
        let weights = &self.rows.class_weights;
        Decoder::Odds(calibrate::corrected(&odds, factor, weights))
    }

    /// Adds the size of `student` and its results on the test rows to `record`.
    pub fn report(&self, student: &Student, record: &mut Record) {
        record.luts = Some(student.luts());
        record.curve.push(self.point_of(student, None));
        let notes = &mut record.notes;
        notes.extend(self.task.notes.iter().cloned());
        let used = self.rows.all.count();
        if used < self.task.training.count() {
            notes.push(format!("it learned from a sample of {used} of those rows"));
        }
        match self.answers_on_test_rows(student) {
            TestAnswers::Classes(hard) => {
                let guesses = Guesses { hard, soft: None };
                record.accuracy = Some(self.task.exam().measure(&guesses, notes));
            }
            TestAnswers::Amounts(amounts) => {
                record.error = Some(self.task.measure_amounts(&amounts, notes));
            }
        }
    }

    fn point_of(&self, student: &Student, validation: Option<f64>) -> CurvePoint {
        let test = match self.answers_on_test_rows(student) {
            TestAnswers::Classes(classes) => accuracy_of(&classes, &self.task.held_out.labels),
            TestAnswers::Amounts(amounts) => self.task.rmse(&amounts),
        };
        CurvePoint {
            luts: student.luts(),
            validation,
            test,
        }
    }

    fn answers_on_test_rows(&self, student: &Student) -> TestAnswers {
        let scores = student.scores(&self.test_rows, usize::MAX);
        let Head::Amount(_) = &student.head else {
            return TestAnswers::Classes(scores.iter().map(|scores| winner(scores)).collect());
        };
        let decoder = self.rows.amount_decoder(student.line);
        let amounts = scores.iter().flat_map(|scores| decoder.decode(scores));
        TestAnswers::Amounts(amounts.collect())
    }
}

fn regret(student: &Student, pool: &Pool) -> f32 {
    student.regret(&pool.numbers, &pool.targets, COMPARED_ROWS)
}

fn odds_on(student: &Student, pool: &Pool) -> Odds {
    let rows = CALIBRATION_SCORES.div_ceil(pool.outputs);
    calibrate::fit(&student.scores(&pool.numbers, rows), &pool.targets)
}
