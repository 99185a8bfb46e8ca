//! The values of `--method`, and what each means to a kind of recipe.

use gatefold::model::Method;
use gatefold::train::{EcaMethod, PictureMethod, RuleMethod};

/// The methods of every kind of recipe.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum MethodName {
    /// A classifier's default: look-up tables, annealed to a budget
    Anneal,
    /// A picture's default: a search on hard gates, with no gradient steps
    Search,
    /// Two-input gates, by gradient descent; a picture then gets no repair
    Descent,
    /// The default for observed grids: a rule's table is read off them
    Counting,
    /// eca as published in 2024: ReLU detectors and squared error
    #[value(name = "2024")]
    Published,
    /// The same, from the first of 32 short trials that goes well
    Filtered,
    /// The default of eca: inputs of ±1, softplus detectors and cross-entropy
    Reliable,
}

impl MethodName {
    pub fn of_classifier(self) -> Option<Method> {
        match self {
            Self::Anneal => Some(Method::Anneal),
            Self::Descent => Some(Method::Descent),
            _ => None,
        }
    }

    pub fn of_picture(self) -> Option<PictureMethod> {
        match self {
            Self::Search => Some(PictureMethod::Search),
            Self::Descent => Some(PictureMethod::Descent),
            _ => None,
        }
    }

    pub fn of_rule(self) -> Option<RuleMethod> {
        match self {
            Self::Counting => Some(RuleMethod::Counting),
            Self::Descent => Some(RuleMethod::Descent),
            _ => None,
        }
    }

    pub fn of_eca(self) -> Option<EcaMethod> {
        match self {
            Self::Published => Some(EcaMethod::Published),
            Self::Filtered => Some(EcaMethod::Filtered),
            Self::Reliable => Some(EcaMethod::Reliable),
            _ => None,
        }
    }
}
