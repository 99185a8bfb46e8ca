//! The run-time half of a kernel: packed grids, the sweep over them, and batches.
//!
//! The files of its public modules are compiled into gatefold and also copied into every emitted kernel, so they use only `std`.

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
