//! The items by which a kernel takes raw rows, through gatefold's own quantiser.

use crate::emit::indent;
use crate::emit::template::render;
use crate::task::{Column, Encoder, Field};
use minijinja::context;

const QUANTISER: &str = include_str!("../../task/field.rs");

/// `predict_raw` and what it needs.
pub fn items(encoder: &Encoder) -> String {
    let limits_of = |column: &Column| format!("{:?}", column.limits().unwrap_or_default());
    let values = context! {
        fields => fields(&encoder.fields()),
        columns => columns(encoder),
        count => encoder.columns.len(),
        gives_fields => encoder.gives_fields,
        limits => Vec::from_iter(encoder.columns.iter().map(limits_of)),
    };
    render("raw", include_str!("parts/raw_api.rs.in"), values)
}

/// The quantiser as a module `field`.
pub fn quantiser() -> String {
    format!(
        "#[allow(dead_code)]\nmod field {{\n{}}}\n\n",
        indent(QUANTISER)
    )
}

/// That, and `FIELDS`.
pub fn fields(fields: &[Field]) -> String {
    let mut text = quantiser();
    text += "#[rustfmt::skip]\nstatic FIELDS: [field::Field; COLUMNS] = [\n";
    for field in fields {
        text += &format!("    field::{field:?},\n");
    }
    text + "];"
}

/// `COLUMN_NAMES` and `CATEGORIES`.
pub fn columns(encoder: &Encoder) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.escape_default());
    let categories_of = |column: &Column| {
        let categories = column.categories().unwrap_or_default().iter();
        let categories: Vec<String> = categories.map(|category| quoted(category)).collect();
        format!("&[{}]", categories.join(", "))
    };
    let names =
        Vec::from_iter(encoder.columns.iter().map(|column| quoted(column.name()))).join(", ");
    let categories = Vec::from_iter(encoder.columns.iter().map(categories_of)).join(", ");
    format!(
        "\
/// The name of each column.
#[allow(dead_code)]
#[rustfmt::skip]
pub static COLUMN_NAMES: [&str; COLUMNS] = [{names}];
/// The categories of each column, if it has any. A raw row holds a category's position here.
#[allow(dead_code)]
#[rustfmt::skip]
pub static CATEGORIES: [&[&str]; COLUMNS] = [{categories}];"
    )
}
