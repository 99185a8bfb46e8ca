//! The run-time half of a kernel: packed grids, the sweep over them, and batches.
//!
//! These files are compiled into gatefold and also copied into every emitted kernel, so they use only `std`.

pub mod batch;
pub mod chance;
pub mod layout;
pub mod packed;
pub mod passes;
pub mod seam;
pub mod sweep;
pub mod word;
