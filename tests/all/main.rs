//! One binary for all tests, so that the library is linked once.

// Tests set up files as a user would.
#![allow(clippy::disallowed_methods)]

mod accuracy;
mod bad_input;
mod circuits;
mod classifiers;
mod command_line;
mod common;
mod computations;
mod conformance;
mod documents;
mod formats;
mod golly;
mod graphs;
mod growth;
mod hardware;
mod images;
mod library;
mod library_training;
mod luts;
mod netlists;
mod non_uniform;
mod observation;
mod optimiser;
mod options;
mod outputs;
mod page;
mod patterns;
mod released;
mod rules;
mod snapshots;
mod tables;
mod tampering;
mod training;
