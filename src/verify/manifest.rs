//! The record of what gatefold wrote into a folder.

use crate::circuit::Ports;
use crate::emit::verilog::Plan;
use crate::error::{Error, Locate, Result, ensure};
use crate::formats::{files, native};
use crate::task::Task;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Component, Path};

const NAME: &str = "gatefold.json";

/// What is in a build folder, and what it was made with.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub(super) ports: Ports,
    pub(super) task: Task,
    pub(super) plan: Plan,
    /// Whether the Verilog went through Yosys.
    pub synthesised: bool,
    /// Each file, relative to the folder, with its SHA-256.
    pub(super) files: BTreeMap<String, String>,
}

impl Manifest {
    /// A manifest of no files.
    pub fn new(ports: &Ports, task: &Task, plan: &Plan) -> Self {
        Self {
            version: native::VERSION,
            ports: ports.clone(),
            task: task.clone(),
            plan: plan.clone(),
            synthesised: false,
            files: BTreeMap::new(),
        }
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        ensure!(
            path.exists(),
            "{}: this is not a folder that build, emit or synth wrote: it has no {NAME}",
            folder.display()
        );
        let read = || -> Result<Self> {
            let manifest: Self = serde_json::from_str(&files::read_text(&path)?).map_err(Error::new)?;
            ensure!(manifest.version == native::VERSION, "the format version is {}", manifest.version; "upgrade gatefold");
            let inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(manifest.files.keys().all(inside), "a listed file lies outside the folder");
            manifest.ports.validate()?;
            manifest.task.validate(&manifest.ports)?;
            manifest.plan.check(&manifest.ports, &manifest.task).map(|()| manifest)
        };
        read().in_file(&path)
    }

    /// Whether `build` or `synth` wrote `folder`.
    pub fn is_of_build(folder: &Path) -> bool {
        Self::read(folder).is_ok_and(|manifest| manifest.files.contains_key("circuit.json"))
    }

    /// The files that it lists.
    pub fn names(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    /// Writes a file into `folder`, and lists it.
    pub fn write(&mut self, folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        self.files.insert(name.into(), files::digest(&contents));
        files::write(&folder.join(name), contents)
    }

    /// Saves the manifest. Modules of an earlier design with the same prefix would be taken for this
    /// one's, so they are removed if they are still as gatefold wrote them.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let earlier = Self::read(folder).ok().filter(|earlier| earlier.plan.prefix == self.plan.prefix);
        for (name, digest) in
            earlier.iter().flat_map(|earlier| &earlier.files).filter(|(name, _)| !self.files.contains_key(*name))
        {
            let path = folder.join(name);
            if files::extension(&path) == "v" && files::read(&path).is_ok_and(|bytes| files::digest(bytes) == *digest) {
                std::fs::remove_file(&path).in_file(&path)?;
            }
        }
        files::write(&folder.join(NAME), serde_json::to_string(self).map_err(Error::new)? + "\n")
    }
}
