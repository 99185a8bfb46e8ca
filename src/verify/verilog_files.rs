//! The Verilog among a design's artefacts.

use super::manifest::Artefacts;
use crate::emit::verilog::Plan;
use crate::task::Task;

/// One file that a simulator reads.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    /// Its name, without its folder.
    pub name: &'a str,
    pub text: &'a [u8],
}

/// The Verilog files of one design.
pub struct DesignSources<'a> {
    pub modules: Vec<SourceFile<'a>>,
    pub testbench: Option<SourceFile<'a>>,
    /// The file that holds a large frame's start.
    pub memories: Vec<SourceFile<'a>>,
    pub plan: &'a Plan,
    pub task: &'a Task,
}

impl<'a> DesignSources<'a> {
    pub fn of(artefacts: &'a Artefacts) -> Self {
        let mut sources = Self {
            modules: Vec::new(),
            testbench: None,
            memories: Vec::new(),
            plan: &artefacts.manifest.plan,
            task: &artefacts.manifest.task,
        };
        for (path, text) in &artefacts.files {
            let name = path.rsplit('/').next().unwrap_or(path);
            let file = SourceFile { name, text };
            if name.ends_with("_tb.v") {
                sources.testbench = Some(file);
            } else if name.ends_with(".v") {
                sources.modules.push(file);
            } else if name.ends_with(".hex") {
                sources.memories.push(file);
            }
        }
        sources
    }

    /// The same modules, for a part of the design that has this `task` and `plan`.
    pub fn of_part<'b>(&'b self, task: &'b Task, plan: &'b Plan) -> DesignSources<'b> {
        DesignSources {
            modules: self.modules.clone(),
            testbench: None,
            memories: Vec::new(),
            plan,
            task,
        }
    }

    /// The file of `module`, which is named without the prefix.
    pub fn find(&self, module: &str) -> Option<SourceFile<'a>> {
        let name = format!("{}{module}.v", self.plan.prefix);
        self.modules.iter().copied().find(|file| file.name == name)
    }
}
