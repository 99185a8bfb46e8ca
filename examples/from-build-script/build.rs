//! Compiles a rule, or any other source, into a kernel whenever this crate is built.

use gatefold::emit::rust::Kernel;
use gatefold::opt::{Effort, optimise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let design = gatefold::formats::load("B3/S23")?;
    let circuit = optimise(&design.circuit, None, Effort::Default, &|_| {})?.circuit;
    let source = Kernel::new(&circuit, Effort::Default).source(design.task.boundary, false);
    println!("cargo::rerun-if-changed=build.rs");
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("kernel.rs"), source)?)
}
