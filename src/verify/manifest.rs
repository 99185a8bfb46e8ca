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
    #[serde(skip)]
    unsaved: Vec<(String, Vec<u8>)>,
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
            unsaved: Vec::new(),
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

    /// Lists a file, for [`Manifest::save`] to write.
    pub fn add(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        let contents = contents.into();
        self.files.insert(name.into(), files::digest(&contents));
        self.unsaved.push((name.into(), contents));
    }

    /// Whether a listed file in `folder` is still as gatefold wrote it.
    pub(super) fn is_unedited(&self, folder: &Path, name: &str) -> bool {
        files::read(&folder.join(name)).is_ok_and(|bytes| self.files.get(name) == Some(&files::digest(bytes)))
    }

    /// Writes the new files and the manifest. What was made from an earlier design with the same prefix would be
    /// taken for this one's, so it is removed if unedited. A model cannot be made again, and stays.
    pub fn save(&mut self, folder: &Path) -> Result<()> {
        let earlier = Self::read(folder).ok().filter(|earlier| earlier.plan.prefix == self.plan.prefix);
        let own = (NAME.into(), (serde_json::to_string(self).map_err(Error::new)? + "\n").into());
        self.unsaved.push(own);
        files::write_together(folder, &std::mem::take(&mut self.unsaved))?;
        let Some(earlier) = earlier else { return Ok(()) };
        let same_circuit = earlier.files.get("circuit.json") == self.files.get("circuit.json");
        for name in earlier.files.keys().filter(|&name| !self.files.contains_key(name) && name != "model.json") {
            let path = folder.join(name);
            let is_hardware = matches!(files::extension(&path).as_str(), "v" | "bin" | "pcf");
            if (is_hardware || !same_circuit) && earlier.is_unedited(folder, name) {
                std::fs::remove_file(&path).in_file(&path)?;
            }
        }
        Ok(())
    }
}
