//! Whole jobs as library calls.

mod board;
mod build;
mod dataset;
mod inputs;
mod outputs;
mod parts;
mod run;
mod synth;

pub use board::{About, Board, start_of_board};
pub use build::{Build, build, emit_verilog};
pub use dataset::{Dataset, RuleChoice, Shard};
pub use inputs::{allocate, init, predict};
pub use outputs::Output;
pub use parts::Part;
pub use run::{Ran, Run};
pub use synth::{Synth, synth};
