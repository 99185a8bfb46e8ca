//! The settings of a picture that grows, stays and heals.

use super::given::Given;
use crate::formats::picture::Sprite;
use crate::grid::{Chance, Size};

/// A picture in its own colours, which must grow from a seed under random updates, stay, and heal.
#[derive(Clone, Debug, Default)]
pub struct GrowRecipe {
    /// The picture.
    pub picture: Option<Given<Sprite>>,
    /// What it is shrunk to fit. By default one that passes 96 a side is shrunk to 40.
    pub size: Option<Size>,
    /// Its colours at most, transparency among them; by default 8.
    pub colours: Option<usize>,
    /// The update probability that the model's ticks are measured at; by default a half.
    pub update_probability: Option<Chance>,
}
