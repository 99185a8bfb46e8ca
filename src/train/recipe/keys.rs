//! Which keys of a TOML recipe each kind reads. Any other is refused.

use crate::error::{Result, error};
use serde::{Deserialize, Serialize};

/// The value of the key `kind`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KindName {
    #[default]
    Automaton,
    Grow,
    Eca,
    Nuca,
    Compute,
    Classifier,
    Images,
    Table,
}

/// The keys of a `[classifier]` section that concern images too.
const FOR_IMAGES: [&str; 10] = [
    "labels",
    "header",
    "classes",
    "groups",
    "test",
    "test_labels",
    "luts",
    "lut",
    "weights",
    "steps",
];

/// The keys of a `[training]` section that concern only descent.
const DESCENT: [&str; 7] = [
    "gate",
    "pass_logit",
    "noise",
    "rate",
    "weight_decay",
    "batch",
    "steps",
];

impl KindName {
    /// Whether it reads `path`, which is a key such as `task.rule` or a whole section.
    fn reads(self, path: &str) -> bool {
        let key_in = |section: &str| path.strip_prefix(section)?.strip_prefix('.');
        let is_descent_in = |section| key_in(section).is_some_and(|key| DESCENT.contains(&key));
        match (self, path) {
            (_, "kind") => true,
            (Self::Automaton, "task" | "network" | "training" | "observed") => true,
            (Self::Automaton, "paper.network" | "paper.training.loss") => true,
            (Self::Automaton, _) => is_descent_in("paper.training"),
            (Self::Grow, "task.target" | "task.drawing" | "task.size" | "grow") => true,
            (Self::Grow, "task.update_probability") => true,
            (Self::Eca, "task.rule" | "task.boundary" | "eca") => true,
            (Self::Nuca, "task.data" | "task.boundary" | "task.graph" | "nuca") => true,
            (Self::Compute, "task.data" | "task.boundary" | "task.ticks") => true,
            (Self::Classifier | Self::Table, "task.data") => true,
            (Self::Classifier, "classifier.outputs") => false,
            (Self::Classifier, _) => key_in("classifier").is_some() || is_descent_in("training"),
            (Self::Images, "task.data" | "images") => true,
            (Self::Images, _) => key_in("classifier").is_some_and(|key| FOR_IMAGES.contains(&key)),
            (Self::Table, "classifier.header" | "classifier.layers") => true,
            (Self::Table, "classifier.outputs") => true,
            (Self::Table, _) => key_in("training").is_some_and(|key| key != "method"),
            _ => false,
        }
    }

    /// Refuses the first key of `table` that this kind does not read. `section` is where the table
    /// stands.
    pub fn check_keys(self, section: &str, table: &toml::Table) -> Result<()> {
        for (key, value) in table {
            let path = format!("{section}{key}");
            if self.reads(&path) {
                continue;
            }
            let Some(inner) = value.as_table() else {
                let kind = serde_json::json!(self);
                let error = error!("`{path}` has no effect in a recipe of kind {kind}");
                return Err(error.with_help("remove it"));
            };
            self.check_keys(&format!("{path}."), inner)?;
        }
        Ok(())
    }
}
