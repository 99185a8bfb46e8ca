//! Pictures in and out: PNG, animated GIF, and drawings in text.

mod canvas;
mod drawing;
mod film;
mod png;
mod reduce;
mod sprite;

pub use canvas::Canvas;
pub use drawing::parse_drawing;
pub(crate) use film::Film;
pub use png::read_png;
pub(crate) use png::{DecodedPng, lost_colours, one_pixel_a_cell};
pub(crate) use sprite::IndexedPicture;
pub use sprite::Sprite;
