//! Whole jobs as library calls.

mod allocate;
mod board;
mod build;
mod dataset;
mod parts;
mod predict;
mod run;
mod save;
mod start;
mod state_file;
mod synth;

pub use allocate::allocate;
pub use board::{About, Board, start_of_board};
pub use build::{Build, Emitted, build, emit_kernel, emit_verilog};
pub use dataset::{Dataset, RuleChoice, Shard};
pub use parts::Part;
pub use predict::Predict;
pub use run::{AllocationAxis, Edge, Ran, Run};
pub use save::{MODEL_NAME, Saved, save_missed_model, save_model};
pub use start::{GridChoice, init};
pub use state_file::{Continuation, Output, StateFile};
pub use synth::{Synth, synth};
