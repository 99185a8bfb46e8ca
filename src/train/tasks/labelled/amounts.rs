//! A regression's error, beside those of simpler models.

use super::LabelledTask;
use super::linear::LinearModel;
use crate::model::{AmountError, significant};

impl LabelledTask {
    /// The root of the mean squared error of an amount for each held-out row.
    pub fn rmse(&self, guesses: &[f64]) -> f64 {
        let errors = guesses
            .iter()
            .zip(&self.held_out.labels)
            .map(|(guess, amount)| guess - amount);
        errors.fold(0.0, f64::hypot) / (guesses.len() as f64).sqrt()
    }

    /// Measures an amount for each held-out row, and says in `notes` what one figure hides.
    pub fn measure_amounts(&self, guesses: &[f64], notes: &mut Vec<String>) -> AmountError {
        let rows = self.held_out.count();
        let linear = LinearModel::fit(&self.encoder, &self.training);
        let of_linear: Vec<f64> = (0..rows)
            .map(|row| linear.predict(self.held_out.row(row)))
            .collect();
        let errors = guesses
            .iter()
            .zip(&self.held_out.labels)
            .map(|(guess, amount)| guess - amount);
        let error = AmountError {
            rmse: self.rmse(guesses),
            mae: errors.map(|error| error.abs() / rows as f64).sum(),
            linear_rmse: self.rmse(&of_linear),
            baseline_rmse: self.rmse(&vec![linear.mean_label; rows]),
        };
        let mut note = format!(
            "the mean size of an error is {}; baseline: always answering the mean has a \
             root-mean-square error of {}",
            significant(error.mae),
            significant(error.baseline_rmse)
        );
        if error.rmse >= error.baseline_rmse {
            note += "; the model is NO BETTER than that";
        }
        notes.push(note);
        self.exam().note_repeats(notes);
        error
    }
}
