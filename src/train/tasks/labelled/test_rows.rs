//! Matching a table of test rows to the training table.

use super::features::Feature;
use super::labels::{Labelled, Unsettled};
use super::{LabelledTask, Samples};
use crate::error::{Error, Result, Setting, ensure, error};
use crate::formats::columns::Input;
use crate::formats::dataset::Rows;
use crate::train::recipe::ClassifierRecipe;

impl LabelledTask {
    /// The rows of `test`, in the columns and classes of the `training` table.
    pub(super) fn test_samples(
        &self,
        test: Unsettled,
        training: &Labelled,
        features: &[Feature],
        recipe: &ClassifierRecipe,
    ) -> Result<Samples> {
        let Unsettled {
            mut rows, labels, ..
        } = test;
        let holds_labels = labels.is_none();
        ensure!(!holds_labels || rows.width != features.len(), no_labels());

        // Without a header, the columns stand as they did in training, less the label if it is now
        // apart.
        let dropped_label = training.label_column().filter(|_| !holds_labels);
        let usual_column = |feature: &Feature| match dropped_label {
            Some(label) if label < feature.column => feature.column - 1,
            _ => feature.column,
        };
        let usual_columns: Vec<usize> = features.iter().map(usual_column).collect();
        let usual_width = training.columns_beside_label() + usize::from(holds_labels);

        let inputs = Input::of_encoder(&self.encoder);
        let header = recipe.header.filter(|_| rows.is_csv());
        let columns = rows.match_columns(&inputs, &usual_columns, usual_width, header)?;
        ensure!(rows.count > 0, "the table has no rows");
        rows.check_shape(&self.encoder)?;
        let values = rows.raw_values(&inputs, &columns)?;
        if self.encoder.is_image()
            && let Some(mismatch) = self.encoder.other_scale(&values)
        {
            let advice = "scale the test rows as the training rows are";
            return Err(error!("{mismatch}").with_help(advice));
        }

        let test = match labels {
            Some(labels) => Labelled::apart(rows, labels, recipe)?,
            None => {
                let column = label_column(&rows, &columns, training)?;
                Labelled::within(rows, column)
            }
        };
        let labels = test.values(&self.class_names)?;
        let mut samples = Samples {
            values,
            labels,
            groups: Vec::new(),
        };
        samples.drop_unlabelled();
        ensure!(samples.count() > 0, no_labels());
        Ok(samples)
    }
}

/// The column of `test` that has the labels. Those in `read` are inputs.
fn label_column(test: &Rows, read: &[usize], training: &Labelled) -> Result<usize> {
    let has_header = test.name(0).is_some();
    let in_training = training.label_column();
    if has_header && let Some(name) = in_training.and_then(|column| training.rows.name(column)) {
        let column = test.column(name)?;
        return column.ok_or_else(|| error!("the column `{name}` is missing"));
    }
    // The labels stand where they did in training, or last if they were apart there.
    let column = in_training.unwrap_or(training.columns_beside_label());
    ensure!(column < test.width && !read.contains(&column), no_labels());
    Ok(column)
}

fn no_labels() -> Error {
    let error = error!("the test rows have no labels");
    error.suggest("add a label column, or use {}", [Setting::TestLabels])
}
