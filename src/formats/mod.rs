//! Files, in and out.

pub mod aiger;
pub mod array;
pub mod blif;
pub mod checkpoint;
pub mod dataset;
pub mod files;
mod lif;
pub mod native;
pub(crate) mod netlist;
pub mod pattern;
pub mod picture;
pub mod rle;
pub mod sheet;
pub mod torchlogix;
pub mod verilog;

use crate::circuit::Circuit;
use crate::error::{Locate, Result, bail, ensure};
use crate::model::{Body, Design, Model};
use crate::task::{Rule, Task};
use std::path::Path;

const SOURCES: &str = "a source is a rule, or a .json, .blif, .aig, .aag, .v or .npz file";

/// Loads a source: a model, circuit, netlist or checkpoint file, a rule string, or a list of those between commas.
///
/// ```
/// let life = gatefold::formats::load("B3/S23")?;
/// assert_eq!(life.circuit.logic().inputs(), 9);
/// # Ok::<(), gatefold::Error>(())
/// ```
pub fn load(source: &str) -> Result<Design> {
    let path = Path::new(source);
    if path.is_file() || (source.contains('.') && !source.contains(',')) {
        return read(path).in_file(path);
    }
    if source.contains('.') {
        let rules = source.split(',').map(|part| Ok(load(part.trim())?.circuit)).collect::<Result<Vec<_>>>()?;
        return Design::of_circuit(Circuit::non_uniform(&rules)?, Task::default());
    }
    if path.is_dir() {
        bail!("{source} is a folder"; "name a file in it, such as {}", path.join("circuit.json").display());
    }
    let rules = Rule::list(source)
        .map_err(|error| error.with_help(format!("there is no file or folder of that name either; {SOURCES}")))?;
    Design::of_model(Model { body: Body::Rules(rules), record: None }, Task::default())
}

fn read(path: &Path) -> Result<Design> {
    let circuit = match files::extension(path).as_str() {
        "npz" => return Design::of_model(checkpoint::parse(files::read(path)?)?, Task::default()),
        "blif" => blif::parse(&files::read_text(path)?)?,
        "aig" | "aag" => aiger::parse(&files::read(path)?)?,
        "v" | "sv" => verilog::parse(&files::read_text(path)?)?,
        "pt" | "pth" | "ckpt" | "safetensors" => {
            bail!("a PyTorch checkpoint has no wiring"; "{}", checkpoint::WIRING_ADVICE)
        }
        extension => {
            let text = files::read_text(path)?;
            ensure!(extension == "json" || text.starts_with('{'), "{SOURCES}");
            return native::parse(&text);
        }
    };
    Design::of_circuit(circuit, Task::default())
}

/// Whether [`save`] would write a netlist, which has plain bits in place of scores, and no task.
pub fn is_netlist(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "blif" | "aig" | "aag")
}

/// Refuses a path that [`save`] would, before long work is spent on the design.
pub fn check_savable(path: &Path) -> Result<()> {
    let only_read = matches!(files::extension(path).as_str(), "v" | "sv" | "npz");
    ensure!(!only_read, "{}: a design is saved as .json, .blif, .aig or .aag", path.display(); "`gatefold emit` writes Verilog");
    files::check_writable(path)
}

/// Saves a design: as a netlist if the extension names one, else as JSON.
pub fn save(design: &Design, path: &Path) -> Result<()> {
    check_savable(path)?;
    match files::extension(path).as_str() {
        "blif" => files::write(path, blif::write(&design.circuit)),
        extension @ ("aig" | "aag") => files::write(path, aiger::write(&design.circuit, extension == "aag")),
        _ => files::write(path, native::write(design)?),
    }
}
