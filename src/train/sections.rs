//! The sections of a recipe that only one learner reads.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How the network is trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// ReLU detectors and squared error, as published in 2024.
    #[serde(rename = "2024")]
    #[cfg_attr(feature = "cli", value(name = "2024"))]
    Published,
    /// The same, from the first of 32 short trials that goes well.
    Filtered,
    /// Inputs of ±1, softplus detectors and cross-entropy.
    #[default]
    Reliable,
}

/// The `[eca]` section of a recipe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EcaPlan {
    /// How the network is trained.
    pub method: Method,
}

/// The `[nuca]` section of a recipe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NucaPlan {
    /// Ticks from one recorded row to the next: 1 or 2. By default the data decides.
    pub gap: Option<usize>,
}

/// The `[classifier]` section of a recipe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassifierPlan {
    /// The header or number of the label column; by default `label`, `class` or `target`, else the
    /// last.
    pub label: Option<String>,
    /// A file of labels, if they are not a column.
    pub labels: Option<PathBuf>,
    /// Whether the first row of a table is a header; by default the table must show that.
    pub header: Option<bool>,
    /// Whether the labels are classes even if they look like measurements.
    pub classes: bool,
    /// Rows to test on; by default a fifth of the data is held out.
    pub test: Option<PathBuf>,
    /// Their labels, if they are not a column.
    pub test_labels: Option<PathBuf>,
    /// Thresholds for a column of numbers, at most.
    pub thresholds: Option<usize>,
    /// The width of each layer; by default chosen from the number of rows.
    pub layers: Vec<usize>,
    /// Whether to keep the first, random wiring.
    pub fixed_wiring: bool,
    /// Gradient steps; by default chosen from the number of rows.
    pub steps: Option<usize>,
    /// What a class's count is divided by in the loss.
    pub temperature: Option<f32>,
    /// For a truth table, how many of the last columns are outputs.
    pub outputs: Option<usize>,
}
