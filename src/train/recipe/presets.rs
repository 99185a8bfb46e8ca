//! The recipes that are built in.

/// A built-in recipe.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// What [`Recipe::load`](super::Recipe::load) calls it.
    pub name: &'static str,
    /// Its TOML, with comments.
    pub text: &'static str,
}

impl Preset {
    /// What it learns: the first sentence of its text.
    pub fn summary(&self) -> &'static str {
        let sentence = self.text.split(['.', '\n']).next().unwrap_or_default();
        sentence.trim_start_matches("# ")
    }
}

macro_rules! preset {
    ($name:literal) => {
        Preset {
            name: $name,
            text: include_str!(concat!("../../../examples/", $name, ".toml")),
        }
    };
}

/// Every built-in recipe.
pub const PRESETS: [Preset; 13] = [
    preset!("life"),
    preset!("checkerboard"),
    preset!("checkerboard-async"),
    preset!("lizard"),
    preset!("colour"),
    preset!("hold"),
    preset!("heal"),
    preset!("grow"),
    preset!("eca"),
    preset!("nuca"),
    preset!("compute"),
    preset!("classifier"),
    preset!("images"),
];
