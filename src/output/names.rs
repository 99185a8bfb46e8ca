//! The files of a build folder.

pub const LEDGER_NAME: &str = "gatefold.json";
pub const MODEL_NAME: &str = "model.json";
pub const CIRCUIT_NAME: &str = "circuit.json";
pub const DIAGRAM_NAME: &str = "circuit.dot";
pub const KERNEL_NAME: &str = "kernel.rs";
pub const HEADER_NAME: &str = "kernel.h";
pub const REPORT_NAME: &str = "report.html";
pub const TARGET_NAME: &str = "target.png";
pub const FILM_NAME: &str = "healing.gif";
