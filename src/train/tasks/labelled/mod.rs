//! Labelled rows, split into those that training sees and those that measure it.

mod accuracy;
mod amounts;
mod encoding;
mod example;
mod features;
mod images;
mod labels;
mod linear;
mod notes;
mod samples;
mod scale;
mod shapes;
mod sources;
mod split;
mod test_rows;
mod thresholds;

pub use accuracy::{Guesses, accuracy_of};
pub use images::{ImageTask, Images};
pub use samples::Samples;
pub use sources::files;

use crate::error::{Result, bail, ensure};
use crate::formats::columns::Input;
use crate::model::{Design, Method};
use crate::random;
use crate::task::{Column, Encoder};
use crate::train::recipe::ClassifierRecipe;
use accuracy::Exam;
use encoding::Encoding;
use features::{Feature, read_features};
use labels::{Labelled, Unsettled};
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use sources::Sources;
use split::{HeldOutSplit, RowMarks};

/// Sets the order of the rows apart from the seed's other uses.
const SHUFFLE_STREAM: u64 = 1;

/// Its measure of success is the share of the held-out rows whose class is right, or how far their
/// amounts are missed.
pub struct LabelledTask {
    pub encoder: Encoder,
    /// There are none if the labels are amounts.
    pub class_names: Vec<String>,
    /// What the amounts are called, if the labels are such.
    pub amount_name: Option<String>,
    /// In shuffled order.
    pub training: Samples,
    pub held_out: Samples,
    pub notes: Vec<String>,
}

/// Where the rows that measure a model come from.
#[derive(Clone, Copy, PartialEq)]
enum Measured {
    OnRowsHeldOut,
    OnTestRows,
}

impl Measured {
    fn given(test: &Option<Unsettled>) -> Self {
        match test {
            Some(_) => Self::OnTestRows,
            None => Self::OnRowsHeldOut,
        }
    }

    /// The rows on either side, shuffled.
    fn split(self, rows: &RowMarks, seed: u64) -> HeldOutSplit {
        let mut order: Vec<usize> = (0..rows.count()).collect();
        order.shuffle(&mut random::stream(&[seed, SHUFFLE_STREAM]));
        match self {
            Self::OnRowsHeldOut => rows.split(&order),
            Self::OnTestRows => HeldOutSplit {
                training: order,
                held_out: Vec::new(),
            },
        }
    }

    /// What the summary says of `split`. Test rows are described once they are read.
    fn describe(self, rows: &RowMarks, split: &HeldOutSplit) -> Result<Option<String>> {
        (self == Self::OnRowsHeldOut)
            .then(|| rows.describe_split(split))
            .transpose()
    }
}

/// Rows with their columns and classes, before any is held out.
struct AllRows<'a> {
    features: &'a [Feature],
    samples: Samples,
    class_names: Vec<String>,
    amount_name: Option<String>,
}

impl LabelledTask {
    /// A model that training starts `from` keeps its own thresholds.
    pub fn new(
        recipe: &ClassifierRecipe,
        method: Method,
        from: Option<&Design>,
        seed: u64,
    ) -> Result<Self> {
        let encoding = Encoding::of(recipe, method)?;
        ensure!(
            !(recipe.classes && recipe.regression),
            "the labels cannot be both classes and amounts"
        );
        let task = match Sources::of(recipe)? {
            Some(sources) => Self::read(sources, recipe, encoding, seed)?,
            None => Self::example(encoding, seed)?,
        };
        match from {
            Some(model) => task.encoded_as(model),
            None => Ok(task),
        }
    }

    fn read(
        sources: Sources,
        recipe: &ClassifierRecipe,
        encoding: Encoding,
        seed: u64,
    ) -> Result<Self> {
        let data = &sources.training.rows;
        let (mut training, test) = sources.read()?;
        let mut column_notes = Vec::from_iter(training.note.take());
        let table = data.blame(Labelled::for_training(training, recipe))?;
        let left_out = Vec::from_iter(recipe.ignore.iter().chain(&recipe.group).cloned());
        let features = data.blame(read_features(&table, &left_out, &mut column_notes))?;
        let measured = Measured::given(&test);
        ensure!(
            measured == Measured::OnRowsHeldOut
                || recipe.groups.is_none()
                || encoding.method() != Method::Descent,
            "groups have no effect on descent if there are test rows"
        );
        let all = AllRows::of_table(
            &table,
            &features,
            recipe,
            encoding.method(),
            &mut column_notes,
        );
        let mut task = data.blame(all.and_then(|all| all.split(measured, encoding, seed)))?;
        task.note_layout(&table, &features);
        column_notes.extend(notes::describe_gaps(&task.encoder));

        if let Some(test) = test {
            let source = sources.test_rows();
            let samples = task.test_samples(test, &table, &features, recipe);
            task.held_out = source.blame(samples)?;
            let counts = [&task.training, &task.held_out].map(Samples::count);
            task.notes = vec![notes::describe_test_rows(source, counts)];
            column_notes.extend(
                task.encoder
                    .describe_gaps(&task.held_out.values, "test rows"),
            );
        }
        let classes = match task.amount_name {
            Some(_) => "its numbers are amounts, so this is a regression".into(),
            None => notes::describe_classes(&task.class_names),
        };
        let labels = format!("{}; {classes}", table.describe_labels());
        task.notes.insert(0, labels);
        task.notes.extend(column_notes);
        let twins = notes::describe_twins(&task.class_names, "classes");
        task.notes.extend(twins);
        Ok(task)
    }

    pub fn exam(&self) -> Exam<'_> {
        let are_amounts = self.amount_name.is_some();
        Exam {
            class_names: &self.class_names,
            training: self.training.marks(are_amounts),
            held_out: self.held_out.marks(are_amounts),
        }
    }

    /// Lets the encoder remember the shape of `table`, and the columns that are no `features`.
    fn note_layout(&mut self, table: &Labelled, features: &[Feature]) {
        if features.len() == table.rows.width {
            self.encoder.shape = table.rows.shape.clone();
        }
        let read: FxHashSet<usize> = features.iter().map(|feature| feature.position).collect();
        let positions = 0..table.columns_beside_label();
        self.encoder.left_out = positions.filter(|at| !read.contains(at)).collect();
    }

    /// The same rows under an earlier model's thresholds, if its columns and classes are these.
    fn encoded_as(mut self, model: &Design) -> Result<Self> {
        ensure!(
            model.circuit.luts().is_none(),
            "the model to start from was learned as look-up tables, and descent needs gates"
        );
        let has_same_classes = model.circuit.ports().network()?.head.names() == self.class_names;
        let encoder = match &model.task.encoder {
            Some(encoder) if has_same_classes && have_same_columns(encoder, &self.encoder) => {
                encoder.clone()
            }
            _ => bail!("the model to start from has other columns or classes"),
        };
        let categories: Vec<_> = self
            .encoder
            .columns
            .iter()
            .map(Column::categories)
            .collect();
        self.training.renumber(&categories, &encoder);
        self.held_out.renumber(&categories, &encoder);
        let note = "unless it learned from these same rows, the model that training started from \
                    may have seen the test rows";
        self.notes.push(note.into());
        Ok(Self { encoder, ..self })
    }
}

impl<'a> AllRows<'a> {
    fn of_table(
        table: &Labelled,
        features: &'a [Feature],
        recipe: &ClassifierRecipe,
        method: Method,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let class_names = table.class_names(recipe, method)?;
        let inputs: Vec<Input> = features.iter().map(Feature::input).collect();
        let columns: Vec<usize> = features.iter().map(|feature| feature.column).collect();
        let mut samples = Samples {
            values: table.rows.raw_values(&inputs, &columns)?,
            labels: table.values(&class_names)?,
            groups: table.groups()?,
        };
        notes.extend(notes::describe_unlabelled(samples.drop_unlabelled()));
        Ok(Self {
            features,
            samples,
            amount_name: class_names.is_empty().then(|| table.name()),
            class_names,
        })
    }

    /// Holds rows out, with equal rows on one side, and fits the encoder to the rest.
    fn split(self, measured: Measured, encoding: Encoding, seed: u64) -> Result<LabelledTask> {
        let marks = self.samples.marks(self.amount_name.is_some());
        let split = measured.split(&marks, seed);
        let note = measured.describe(&marks, &split)?;
        let mut training = self.samples.pick(&split.training);
        let mut held_out = self.samples.pick(&split.held_out);

        drop(self.samples);
        let encoder = encoding.fit(self.features, &training)?;
        let features = self.features.iter();
        let categories: Vec<_> = features.map(|own| own.categories.as_deref()).collect();
        training.renumber(&categories, &encoder);
        held_out.renumber(&categories, &encoder);

        if measured == Measured::OnRowsHeldOut && held_out.count() == 0 {
            held_out = training.clone();
        }
        Ok(LabelledTask {
            encoder,
            class_names: self.class_names,
            amount_name: self.amount_name,
            training,
            held_out,
            notes: Vec::from_iter(note),
        })
    }
}

fn have_same_columns(one: &Encoder, other: &Encoder) -> bool {
    let is_alike = |(a, b): (&Column, &Column)| {
        a.name() == b.name() && a.categories().is_some() == b.categories().is_some()
    };
    let mut pairs = one.columns.iter().zip(&other.columns);
    one.columns.len() == other.columns.len() && pairs.all(is_alike)
}
