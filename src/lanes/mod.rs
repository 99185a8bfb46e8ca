//! The run-time half of a kernel: packed grids, the sweep over them, and batches.
//!
//! These files are compiled into gatefold and also copied into emitted kernels. So they use only
//! `std` and each other, and must suit every edition from 2018 on. Read them in this order:
//!
//! | File | Job |
//! |---|---|
//! | [`word`] | 512 bits, and the [`RowRule`](word::RowRule) that computes with them |
//! | [`layout`] | Which bit of which word holds a cell. It explains the terms that the rest use. |
//! | [`seam`], [`margin`] | Copies of the cells beside a block, and of those above and below it |
//! | [`planes`] | The words of a layout, and moving bytes into and out of them |
//! | [`chance`], [`updates`] | Which cells take an asynchronous tick: singly, and by the word |
//! | [`sweep`] | Several ticks in one walk down the rows |
//! | [`passes`], [`barrier`] | Sweep after sweep, shared among threads |
//! | [`packed`] | The grid that callers hold |
//! | [`batch`], [`transpose`], [`convolve`] | Feed-forward circuits, and the way of rows to them. They need only [`word`]. |
//! | [`nodes`], [`network`] | A tick of a graph's nodes, and the graph that callers hold |

mod barrier;
pub mod batch;
pub mod chance;
pub mod convolve;
mod layout;
mod margin;
pub mod network;
pub mod nodes;
pub mod packed;
mod passes;
mod planes;
mod seam;
pub mod sweep;
mod transpose;
mod updates;
pub mod word;

// In an emitted kernel this module lies beside the others, so they find it as `super::hash`.
use crate::random::hash;

#[cfg(test)]
mod tests;
