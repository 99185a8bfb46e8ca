//! Words for classes and categories.

use crate::formats::words::Vocabulary;
use crate::task::Encoder;
use crate::train::recipe::Given;

/// Classes or columns that a note names.
const LISTED_CLASSES: usize = 12;

/// Says so if two of `words`, which are of this `kind`, differ only in how they are written.
pub fn describe_twins(words: &[String], kind: &str) -> Option<String> {
    let [one, other] = Vocabulary::new(words).twins()?;
    Some(format!(
        "`{one}` and `{other}` count as different {kind}; if they are one, spell them alike"
    ))
}

/// Names the columns that had gaps in training, if there are any.
pub fn describe_gaps(encoder: &Encoder) -> Option<String> {
    let marked = encoder
        .columns
        .iter()
        .filter(|column| column.field().marks_gaps());
    let names: Vec<String> = marked.map(|column| column.name().into()).collect();
    let note = || {
        format!(
            "a value that is missing is an input of its own in: {}",
            listed(&names)
        )
    };
    (!names.is_empty()).then(note)
}

pub fn describe_classes(names: &[String]) -> String {
    format!("{} classes: {}", names.len(), listed(names))
}

fn listed(names: &[String]) -> String {
    let first = names.iter().take(LISTED_CLASSES);
    let mut listed: Vec<String> = first.map(|name| name.escape_debug().to_string()).collect();
    if names.len() > LISTED_CLASSES {
        listed.push("…".into());
    }
    listed.join(", ")
}

/// Says how many rows were `trained` on, and how many of `source` were `tested`.
pub fn describe_test_rows<T>(source: &Given<T>, [trained, tested]: [usize; 2]) -> String {
    let name = match source.path() {
        Some(path) => path.file_name().unwrap_or_default().display().to_string(),
        None => "the test rows".into(),
    };
    format!("trained on {trained} rows; tested on {tested} of {name}")
}

pub fn describe_unlabelled(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("{rows} rows have no label, and are left out"))
}
