//! Whole jobs as library calls. The command line only parses arguments for them, and prints.
//!
//! | To | Call |
//! |---|---|
//! | train into a file or a build folder, with a checkpoint | [`ModelFile`], [`ModelFolder`] |
//! | run an automaton, in memory or to a file | [`Run`] |
//! | classify rows, in memory or from a file | [`Predict`] |
//! | get the answers of a learned computation | [`Solve`] |
//! | shrink a design, with a proof | [`Shrink`] |
//! | prove two designs equal | [`compare`] |
//! | write a design in another form | [`emit()`] |
//! | compile it to a verified folder | [`BuildChoices`], [`build()`] |
//! | make a bitstream, and talk to the board | [`SynthChoices`], [`synth()`], [`Board`] |
//! | make networks and diagrams of elementary rules | [`HandSetNetwork`], [`Dataset`] |

mod allocate;
mod board;
mod build;
mod compare;
mod continuation;
mod dataset;
mod emit;
mod graph;
mod growth;
mod input;
mod learn;
mod network;
mod predict;
mod recoveries;
mod run;
mod save;
mod shrink;
mod solve;
mod start;
mod state_file;
mod synth;

pub use allocate::AllocationSource;
pub use board::{Board, BoardPredict, BoardRun, BoardShape};
pub use build::{Build, BuildChoices, build};
pub use compare::compare;
pub use dataset::{Dataset, RuleChoice, Shard};
pub use emit::{EmitAs, Emitted, emit};
pub use graph::GraphSource;

pub use learn::{Learned, LearnedBuild, ModelFile, ModelFolder};
pub use network::{HandSetNetwork, elementary_rules};
pub use predict::{Predict, Predictions};
pub use recoveries::{Recovered, RecoveriesFile};
pub use run::{AllocationAxis, Edge, Flip, Ran, Run, RunResult, with_task};
pub use save::Saved;
pub use shrink::{Shrink, Shrunk};
pub use solve::Solve;
pub use start::StartSource;
pub use state_file::{Output, OutputChoice};
pub use synth::{Part, Synth, SynthChoices, synth};
