//! Labelled rows: finding the labels, holding some rows out, and fitting the encoder.

use super::ClassifierPlan;
use crate::error::{Locate, Result, bail, ensure, error};
use crate::formats::dataset::{Categories, LABELS, Rows};
use crate::formats::files;
use crate::model::Design;
use crate::random;
use crate::task::{Column, Encoder};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::path::{Path, PathBuf};

/// Rows that a column's thresholds are taken from, at most.
const QUANTILE_ROWS: usize = 8192;

/// Raw values in row-major order, and each row's class.
#[derive(Default)]
pub struct Samples {
    pub values: Vec<f64>,
    pub classes: Vec<usize>,
}

pub struct Data {
    pub encoder: Encoder,
    pub class_names: Vec<String>,
    /// In shuffled order.
    pub training: Samples,
    pub held_out: Samples,
    pub note: String,
}

/// A table, and where its labels are.
struct Labelled {
    rows: Rows,
    /// A table of their own, if they are not in `rows`.
    apart: Option<Rows>,
    column: usize,
}

impl Labelled {
    fn new(rows: Rows, apart: Option<Rows>, label: Option<&str>) -> Result<Self> {
        let column = match (&apart, label) {
            (Some(labels), _) => {
                ensure!(
                    (labels.count, labels.width) == (rows.count, 1),
                    "there are {} rows, but the labels are {} by {}",
                    rows.count,
                    labels.count,
                    labels.width
                );
                0
            }
            (None, Some(label)) => {
                let numbered = label
                    .parse()
                    .ok()
                    .filter(|number| (1..=rows.width).contains(number))
                    .map(|number: usize| number - 1);
                rows.column(label).or(numbered).ok_or_else(|| error!("there is no column `{label}`"))?
            }
            (None, None) => LABELS.iter().find_map(|name| rows.column(name)).unwrap_or(rows.width - 1),
        };
        ensure!(
            rows.count > 0 && (apart.is_some() || rows.width > 1),
            "the table has no rows, or no column beside the label"
        );
        Ok(Self { rows, apart, column })
    }

    /// The rows of a file, and the test rows that come with it.
    fn read(path: &Path, labels: Option<&Path>, label: Option<&str>) -> Result<(Self, Option<Self>)> {
        let read_labels = |labels: &Path| Rows::read(labels).in_file(labels);
        if files::extension(path) == "npz" {
            let arrays = Rows::from_npz(path, &["x", "y", "x_train", "y_train", "x_test", "y_test"])?;
            let Ok([x, y, x_train, y_train, x_test, y_test]) = <[_; 6]>::try_from(arrays) else { unreachable!() };
            let rows =
                x.or(x_train).ok_or_else(|| error!("the file needs the arrays x and y, or x_train and y_train"))?;
            return Ok((
                Self::new(rows, labels.map(read_labels).transpose()?.or(y).or(y_train), label)?,
                x_test.map(|rows| Self::new(rows, y_test, label)).transpose()?,
            ));
        }
        let rows = Rows::read(path)?;
        let labels = labels
            .map(PathBuf::from)
            .or_else(|| renamed(path, "images-idx3", "labels-idx1"))
            .or_else(|| renamed(path, "images.idx3", "labels.idx1"));
        Ok((Self::new(rows, labels.as_deref().map(read_labels).transpose()?, label)?, None))
    }

    fn own_label(&self) -> Option<usize> {
        self.apart.is_none().then_some(self.column)
    }

    fn labels(&self) -> &Rows {
        self.apart.as_ref().unwrap_or(&self.rows)
    }

    fn classes(&self, names: &[String]) -> Result<Vec<usize>> {
        Ok(self.labels().values(&[(self.column, Some(names))])?.into_iter().map(|class| class as usize).collect())
    }
}

/// The file beside `path` whose name has `to` for `from`, if the name has that.
fn renamed(path: &Path, from: &str, to: &str) -> Option<PathBuf> {
    path.file_name()?
        .to_str()
        .filter(|name| name.contains(from))
        .map(|name| path.with_file_name(name.replace(from, to)))
}

impl Data {
    pub fn read(path: &Path, plan: &ClassifierPlan, seed: u64) -> Result<Self> {
        let label = plan.label.as_deref();
        let (table, mut test) = Labelled::read(path, plan.labels.as_deref(), label).in_file(path)?;
        let test_path =
            plan.test.clone().or_else(|| renamed(path, "train-images", "t10k-images").filter(|test| test.exists()));
        if let Some(path) = &test_path {
            let own =
                table.own_label().map(|column| table.rows.name(column).map_or((column + 1).to_string(), String::from));
            test = Some(Labelled::read(path, plan.test_labels.as_deref(), own.as_deref()).in_file(path)?.0);
        }
        let read = || -> Result<Self> {
            let features = (0..table.rows.width).filter(|&column| Some(column) != table.own_label());
            let kinds: Vec<(usize, Categories)> =
                features.map(|column| Ok((column, table.rows.categories(column)?))).collect::<Result<_>>()?;
            let values = table
                .rows
                .values(&kinds.iter().map(|(column, kind)| (*column, kind.as_deref())).collect::<Vec<_>>())?;
            let class_names = table.labels().distinct(table.column)?;
            let name =
                |(index, (column, kind))| (table.rows.name(column).map_or(format!("x{index}"), String::from), kind);
            let samples = Samples { values, classes: table.classes(&class_names)? };
            Self::new(
                kinds.into_iter().enumerate().map(name).collect(),
                samples,
                class_names,
                test.is_none(),
                plan,
                seed,
            )
        };
        let mut data = read().in_file(path)?;
        if let Some(mut test) = test {
            let path = test_path.as_deref().unwrap_or(path);
            let label = test.own_label();
            let unlabelled = label.is_some() && test.rows.width == data.encoder.columns.len();
            ensure!(!unlabelled, "{}: the test rows have no labels", path.display(); "add a label column, or use --test-labels");
            let values = test.rows.raw_values(&data.encoder, label).in_file(path)?;
            data.held_out = Samples { values, classes: test.classes(&data.class_names).in_file(path)? };
            data.note = format!(
                "trained on {} rows; tested on {} of {}",
                data.training.classes.len(),
                test.rows.count,
                path.file_name().unwrap_or_default().display()
            );
        }
        Ok(data)
    }

    /// The same rows under an earlier model's thresholds, if its columns and classes are these.
    pub fn encoded_as(self, model: &Design) -> Result<Self> {
        let outline = |encoder: &Encoder| {
            encoder
                .columns
                .iter()
                .map(|column| (column.name().to_owned(), column.categories().map(Vec::from)))
                .collect::<Vec<_>>()
        };
        let same_classes = model.circuit.ports().network()?.head.names() == self.class_names;
        let encoder =
            model.task.encoder.clone().filter(|encoder| same_classes && outline(encoder) == outline(&self.encoder));
        Ok(Self {
            encoder: encoder.ok_or_else(|| error!("the --from model has other columns, categories or classes"))?,
            ..self
        })
    }

    /// Points in a square: inside a disc, in a ring round it, or outside.
    pub fn example(plan: &ClassifierPlan, seed: u64) -> Result<Self> {
        let mut random = random::stream(&[seed]);
        let values: Vec<f64> = (0..2 * 3000).map(|_| f64::from(random.random_range(0_u8..64))).collect();
        let classes =
            values.chunks(2).map(|point| (((point[0] - 31.5).hypot(point[1] - 31.5) / 15.0) as usize).min(2)).collect();
        let (columns, names) =
            (vec![("x".into(), None), ("y".into(), None)], ["centre", "middle", "outside"].map(String::from));
        let data = Self::new(columns, Samples { values, classes }, names.into(), true, plan, seed)?;
        Ok(Self { note: format!("no data was given, so these are points in three rings; {}", data.note), ..data })
    }

    fn new(
        columns: Vec<(String, Categories)>,
        all: Samples,
        class_names: Vec<String>,
        hold_out: bool,
        plan: &ClassifierPlan,
        seed: u64,
    ) -> Result<Self> {
        let (count, width) = (all.classes.len(), columns.len());
        ensure!(class_names.len() >= 2, "every row has the label `{}`", class_names[0]; "name the label column with --label");
        ensure!(count >= 5 && (class_names.len() <= count / 2 || count < 20), "{count} rows are too few for {} classes", class_names.len(); "name the label column with --label");
        let mut names = std::collections::BTreeSet::new();
        if let Some((name, _)) = columns.iter().find(|column| !names.insert(&column.0)) {
            bail!("two columns have the header `{name}`");
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut random::stream(&[seed, 1]));
        let pick = |rows: &[usize]| Samples {
            values: rows.iter().flat_map(|row| &all.values[row * width..][..width]).copied().collect(),
            classes: rows.iter().map(|&row| all.classes[row]).collect(),
        };
        let (held_out, training) = order.split_at(if hold_out { count / 5 } else { 0 });
        let (held_out, training) = (pick(held_out), pick(training));
        let thresholds = plan.thresholds.unwrap_or((512 / width).clamp(7, 63));
        let column = |(index, (name, categories)): (usize, (String, Categories))| match categories {
            Some(values) => Column::Category { name, values },
            None => numbers(name, training.values[index..].iter().step_by(width).copied().collect(), thresholds),
        };
        let encoder = Encoder { columns: columns.into_iter().enumerate().map(column).collect() };
        if encoder.bits() < 2 {
            bail!("the columns give fewer than two input bits");
        }
        let note = format!("trained on {} rows; tested on {} held out", training.classes.len(), held_out.classes.len());
        Ok(Self { encoder, class_names, training, held_out, note })
    }
}

/// Thresholds between the values: all of them if they are few, else at even quantiles of those above the least.
fn numbers(name: String, mut values: Vec<f64>, most: usize) -> Column {
    let range = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let whole = values.iter().all(|value| value.fract() == 0.0);
    values.truncate(QUANTILE_ROWS);
    values.extend([range.0, range.1]);
    values.sort_by(f64::total_cmp);
    let mut distinct = values.clone();
    distinct.dedup();
    let above = &values[values.partition_point(|&value| value == range.0)..];
    let mut cuts: Vec<f64> = if distinct.len() <= most + 1 {
        distinct[1..].into()
    } else {
        (0..most).map(|cut| above[cut * above.len() / most]).collect()
    };
    cuts.dedup();
    let midway = |cut: f64| {
        let below = distinct[distinct.partition_point(|&value| value < cut) - 1];
        Some(below.midpoint(cut)).filter(|&middle| middle < cut).unwrap_or(below)
    };
    Column::Number { name, thresholds: cuts.into_iter().map(midway).collect(), range, whole }
}
