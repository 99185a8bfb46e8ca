//! Finding a table's labels, and the classes that they name.

use crate::error::{Advice, Locate, Result, Setting, bail, ensure, error};
use crate::formats::dataset::Rows;
use crate::formats::header::{LABELS, Labels};
use crate::formats::words::Vocabulary;
use crate::model::Method;
use crate::random::hash;
use crate::train::recipe::ClassifierRecipe;
use rustc_hash::FxHashSet;

const MOST_CLASSES: usize = 1024;
/// More different numbers than these are measurements, unless they number the classes.
const MOST_WHOLE_LABELS: usize = 20;
const MOST_FRACTIONAL_LABELS: usize = 10;
/// Class numbers start at 0 or 1, leave few out, and each has several rows.
const HIGHEST_CLASS_NUMBER_PER_CLASS: f64 = 1.1;
const ROWS_PER_CLASS_NUMBER: usize = 5;
const FEWEST_ROWS: usize = 5;
/// In a shorter table, most classes may have one row.
const FEWEST_ROWS_THAT_REPEAT_LABELS: usize = 20;

/// Tables whose headers are not yet settled.
pub struct Unsettled {
    pub rows: Rows,
    /// The labels, if they are not a column of `rows`.
    pub labels: Option<Rows>,
    /// The same for the groups, if there are any.
    pub groups: Option<Rows>,
    /// What the summary should say of where the rows came from.
    pub note: Option<String>,
}

impl Unsettled {
    pub fn new(rows: Rows, labels: Option<Rows>) -> Self {
        Self {
            rows,
            labels,
            groups: None,
            note: None,
        }
    }
}

/// A table, and where its labels are.
pub struct Labelled {
    pub rows: Rows,
    /// A table of their own, if they are not in `rows`.
    apart: Option<Rows>,
    column: usize,
    groups: GroupPlace,
}

/// Where the groups of a table's rows are.
enum GroupPlace {
    Nowhere,
    Column(usize),
    Apart(Box<Rows>),
}

/// A label as the table spells it, and its value if it is a number.
struct Class {
    name: String,
    number: Option<f64>,
}

impl Labelled {
    /// The table to learn from.
    pub fn for_training(tables: Unsettled, recipe: &ClassifierRecipe) -> Result<Self> {
        let Unsettled {
            rows,
            labels,
            groups,
            ..
        } = tables;
        let mut table = Self::find_labels(rows, labels, recipe)?;
        if let Some(name) = &recipe.group {
            table.groups = GroupPlace::Column(chosen_column(&table.rows, name)?);
        } else if let Some(groups) = groups {
            let groups = one_for_each(&table.rows, groups, recipe, "group")?;
            table.groups = GroupPlace::Apart(Box::new(groups));
        }
        Ok(table)
    }

    fn find_labels(
        mut rows: Rows,
        labels: Option<Rows>,
        recipe: &ClassifierRecipe,
    ) -> Result<Self> {
        let label = recipe.label.as_deref();
        let place = match (&labels, label) {
            (Some(_), Some(label)) => {
                bail!("the labels are no column of the table, so the label `{label}` has no effect")
            }
            (Some(_), None) => Labels::Elsewhere,
            (None, Some(label)) => Labels::Named(label),
            (None, None) => Labels::Usual,
        };
        // What the user says of a header is about the labels if only they can have one.
        let is_said_of_labels = !rows.is_csv() && labels.as_ref().is_some_and(Rows::is_csv);
        rows.find_header(recipe.header.filter(|_| !is_said_of_labels), place)?;
        ensure!(rows.count > 0, "the table has no rows");
        if let Some(labels) = labels {
            return Self::apart(rows, labels, recipe);
        }
        ensure!(rows.width > 1, "the table has no column beside the label");
        let column = match label {
            Some(label) => chosen_column(&rows, label)?,
            None => usual_column(&rows)?,
        };
        Ok(Self::within(rows, column))
    }

    /// Rows whose header is settled, and whose labels are in `column`.
    pub fn within(rows: Rows, column: usize) -> Self {
        Self {
            rows,
            apart: None,
            column,
            groups: GroupPlace::Nowhere,
        }
    }

    /// Rows whose header is settled, and a table with a label for each.
    pub fn apart(rows: Rows, labels: Rows, recipe: &ClassifierRecipe) -> Result<Self> {
        Ok(Self {
            apart: Some(one_for_each(&rows, labels, recipe, "label")?),
            ..Self::within(rows, 0)
        })
    }

    /// For each row, a number that only the rows of its group share; or none, if there are no groups.
    pub fn groups(&self) -> Result<Vec<u64>> {
        let (table, column) = match &self.groups {
            GroupPlace::Nowhere => return Ok(Vec::new()),
            GroupPlace::Column(column) => (&self.rows, *column),
            GroupPlace::Apart(groups) => (&**groups, 0),
        };
        let number = |row: usize| {
            let name = table.text(row, column).at("the groups")?;
            Ok(hash(&Vec::from_iter(name.bytes().map(u64::from))))
        };
        (0..table.count).map(number).collect()
    }

    /// The column of the labels, if it is one of the table's.
    pub fn label_column(&self) -> Option<usize> {
        self.apart.is_none().then_some(self.column)
    }

    pub fn columns_beside_label(&self) -> usize {
        self.rows.width - usize::from(self.apart.is_none())
    }

    /// Where the labels are, in words.
    pub fn describe_labels(&self) -> String {
        let Some(column) = self.label_column() else {
            return "the labels are apart from the rows".into();
        };
        match self.rows.name(column) {
            Some(name) => format!("the label is the column `{name}`"),
            None => format!("the label is column {}", column + 1),
        }
    }

    fn labels(&self) -> &Rows {
        self.apart.as_ref().unwrap_or(&self.rows)
    }

    /// What a regression calls the label.
    pub fn name(&self) -> String {
        self.labels().name(self.column).unwrap_or(LABELS[0]).into()
    }

    /// The different labels as the table spells them, in sorted order: by size if all are numbers.
    /// There are none if the labels are amounts.
    pub fn class_names(&self, recipe: &ClassifierRecipe, method: Method) -> Result<Vec<String>> {
        let mut classes = self.different_labels()?;
        if recipe.regression && classes.len() > 1 {
            return Ok(Vec::new());
        }
        classes.sort_by(|a, b| a.name.cmp(&b.name));
        let numbers: Option<Vec<f64>> = classes.iter().map(|class| class.number).collect();
        if let Some(numbers) = numbers {
            if !recipe.classes && are_measurements(&numbers, self.labels().count) {
                return self
                    .accept_measurements(numbers.len(), method)
                    .map(|()| Vec::new());
            }
            let size = |class: &Class| class.number.unwrap_or_default();
            classes.sort_by(|a, b| size(a).total_cmp(&size(b)));
        }
        let names: Vec<String> = classes.into_iter().map(|class| class.name).collect();
        self.check_count(&names)?;
        Ok(names)
    }

    fn different_labels(&self) -> Result<Vec<Class>> {
        let labels = self.labels();
        let mut seen = FxHashSet::default();
        let mut classes = Vec::new();
        for row in (0..labels.count).filter(|&row| !labels.is_gap(row, self.column)) {
            let name = labels.text(row, self.column)?;
            if seen.insert(name.clone()) {
                classes.push(Class {
                    name: name.into_owned(),
                    number: labels.maybe_number(row, self.column).unwrap_or(None),
                });
            }
        }
        Ok(classes)
    }

    fn accept_measurements(&self, different: usize, method: Method) -> Result<()> {
        if method == Method::Anneal {
            return Ok(());
        }
        if method == Method::Tables {
            let error = error!(
                "the {different} different labels look like measurements, but images are sorted into classes"
            );
            let advice = "add {} if each number is a class; the preset `classifier` learns amounts";
            return Err(error.suggest(advice, [Setting::Classes]));
        }
        let error = error!(
            "{}, but its {different} different numbers look like measurements, and descent learns \
             only classes",
            self.describe_labels(),
        );
        let advice = "name the label column with {}, learn the amounts with {}, or add {} if each \
                      number is a class";
        let settings = [
            Setting::Label.alone(),
            Setting::Method.to("anneal"),
            Setting::Classes.alone(),
        ];
        Err(error.suggest(advice, settings))
    }

    /// Refuses too few classes, and too many.
    fn check_count(&self, names: &[String]) -> Result<()> {
        let about = self.describe_labels();
        let count = names.len();
        let rows = self.labels().count;
        let lacks_repeats = count > rows / 2 && rows >= FEWEST_ROWS_THAT_REPEAT_LABELS;
        let error = if names.is_empty() {
            error!("{about}, and no row has a label")
        } else if let [only] = names {
            error!("{about}, and every row has the label `{only}`")
        } else if count > MOST_CLASSES {
            error!(
                Limit,
                "{about}, with {count} classes, but the limit is {MOST_CLASSES}"
            )
        } else if (rows < FEWEST_ROWS || lacks_repeats) && self.apart.is_some() {
            let error = error!("{rows} rows are too few for {count} classes");
            return Err(error.with_help(format!(
                "give at least {FEWEST_ROWS}, and two for each class"
            )));
        } else if rows < FEWEST_ROWS || lacks_repeats {
            error!("{about}, but {rows} rows are too few for {count} classes")
        } else {
            return Ok(());
        };
        let advice = Advice::naming("name the label column with {}", [Setting::Label]);
        Err(error.with_help(advice))
    }

    /// Each row's position among the classes `names`, or if there are none its amount. It is NaN
    /// where the label is missing.
    pub fn values(&self, names: &[String]) -> Result<Vec<f64>> {
        let labels = self.labels();
        let vocabulary = Vocabulary::new(names);
        let value = |row: usize| {
            if labels.is_gap(row, self.column) {
                return Ok(f64::NAN);
            }
            if names.is_empty() {
                return labels.number(row, self.column);
            }
            let name = labels.text(row, self.column)?;
            let Some(class) = vocabulary.position(&name) else {
                let place = labels.place(row, self.column);
                bail!("{place}: the label `{name}` never occurred in training")
            };
            Ok(class as f64)
        };
        (0..labels.count).map(value).collect()
    }
}

/// `values` with their header settled, if they are one for each of `rows`. Each is a `what`.
fn one_for_each(
    rows: &Rows,
    mut values: Rows,
    recipe: &ClassifierRecipe,
    what: &str,
) -> Result<Rows> {
    // A data frame heads its only column with 0, which looks like a value.
    let has_one_more = values.count == rows.count + 1;
    let is_numbered = has_one_more && values.text(0, 0).is_ok_and(|first| first == "0");
    let said = recipe.header.filter(|_| !rows.is_csv());
    let header = said.or(is_numbered.then_some(true));
    let header = header.filter(|_| values.is_csv());
    values
        .find_header(header, Labels::Usual)
        .at(format!("the {what}s"))?;

    if values.count != rows.count || values.width != 1 {
        let error = error!(
            "there are {} rows, but the {what}s are {} by {}",
            rows.count, values.count, values.width
        );
        if values.count == rows.count {
            return Err(
                error.with_help("give one for each row, as y.argmax(1) does for one-hot labels")
            );
        }
        let advice = "give one for each row; if the table starts with a header of numbers, add {}";
        return Err(error.suggest(advice, [Setting::Header.to("yes")]));
    }
    rows.check_in_step_with(&values)?;
    Ok(values)
}

/// The column with the header `label`, or else with that number.
pub fn chosen_column(rows: &Rows, label: &str) -> Result<usize> {
    if let Some(column) = rows.column(label)? {
        return Ok(column);
    }
    match label.parse::<usize>() {
        Ok(number) if (1..=rows.width).contains(&number) => Ok(number - 1),
        _ => bail!("there is no column `{label}`"),
    }
}

/// The column with one of the usual headers of a label, or else the last.
fn usual_column(rows: &Rows) -> Result<usize> {
    let mut found = None;
    for header in LABELS {
        found = found.or(rows.column(header)?);
    }
    Ok(found.unwrap_or(rows.width - 1))
}

/// Whether the different `numbers` among the labels of `rows` rows are a quantity, and not names of
/// classes.
fn are_measurements(numbers: &[f64], rows: usize) -> bool {
    let count = numbers.len();
    if numbers.iter().any(|number| number.fract() != 0.0) {
        return count > MOST_FRACTIONAL_LABELS;
    }
    let class_numbers = 0.0..=HIGHEST_CLASS_NUMBER_PER_CLASS * count as f64;
    let are_dense = numbers.iter().all(|number| class_numbers.contains(number));
    let are_class_numbers = are_dense && rows >= ROWS_PER_CLASS_NUMBER * count;
    count > MOST_WHOLE_LABELS && !are_class_numbers
}
