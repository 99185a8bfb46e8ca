//! Gradient descent on look-up tables of up to six inputs, and on their wiring.
//!
//! The network always runs hard, so nothing is lost to hardening. Behind each entry of a table
//! stands a real number whose sign it is, and the gradient passes straight through to that. Only the
//! entry that a sample addresses gets one. The gradient of an input is the difference between the
//! two entries that it chooses from (Bacellar and others, "Differentiable weightless neural
//! networks", 2024).
//!
//! That also says what another wire would do. If a pin with the gradient d read the signal y in
//! place of x, the loss would change by the sum of d · (y − x) over the samples. So each pin keeps
//! a few candidates, and takes one whose gains have added up ([`wiring`]).
//!
//! A network is some convolutions and then the votes ([`layer`]). It runs on a [`tile`] of 128
//! images, with a byte for each signal of each image ([`bytes`]). Gradients are bytes too, and
//! their sums are exact, so the thread count never changes a result.

mod bytes;
mod gradient;
mod layer;
mod shape;
mod sites;
mod soft_table;
mod tile;
mod wiring;

pub use bytes::{ByteLanes, FULL_GRADIENT, TILE_IMAGES};
pub use layer::TableLayer;
pub use shape::{LayerShape, PaddedMap, Spot};
pub use soft_table::StepRates;
pub use tile::{BATCH_TILES, HardLayers, ImageTile};
pub use wiring::WireSources;
