//! The run-time half of a kernel: packed grids, the sweep over them, and batches.
//!
//! These files are compiled into gatefold and also copied into emitted kernels, so they use only
//! `std`. Start at [`layout`], which explains the words that the others use.

pub mod batch;
pub mod chance;
pub mod layout;
mod margin;
pub mod packed;
pub mod passes;
pub mod seam;
pub mod sweep;
pub mod word;

#[cfg(test)]
mod tests;
