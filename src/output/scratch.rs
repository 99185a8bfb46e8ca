//! Temporary folders and the programs that work in them, kept on a list so that an interrupt leaves
//! none behind.

use crate::error::{Locate, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A dying program may still add a file while its folder is being removed.
const REMOVAL_TRIES: usize = 20;
const REMOVAL_PAUSE: Duration = Duration::from_millis(25);

pub(super) struct Work {
    folders: Vec<PathBuf>,
    processes: Vec<u32>,
}

static WORK: Mutex<Work> = Mutex::new(Work {
    folders: Vec::new(),
    processes: Vec::new(),
});

/// While the result lives, [`abandon_work`] waits.
pub(super) fn defer_interrupts() -> MutexGuard<'static, Work> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stops every outside program and removes every temporary folder, for a process that is about to
/// end.
///
/// A folder that is being changed is finished first. Afterwards, calls that need a folder or a
/// program never return.
pub fn abandon_work() {
    let work = defer_interrupts();
    #[cfg(unix)]
    for process in work
        .processes
        .iter()
        .filter_map(|&id| rustix::process::Pid::from_raw(id as i32))
    {
        _ = rustix::process::kill_process(process, rustix::process::Signal::KILL);
    }
    for folder in &work.folders {
        for _ in 0..REMOVAL_TRIES {
            if std::fs::remove_dir_all(folder).is_ok() {
                break;
            }
            std::thread::sleep(REMOVAL_PAUSE);
        }
    }
    std::mem::forget(work);
}

/// Runs `command` to its end.
pub(crate) fn wait_for(command: &mut Command) -> std::io::Result<Output> {
    let mut work = defer_interrupts();
    let process = command.spawn()?;
    let id = process.id();
    work.processes.push(id);
    drop(work);
    let output = process.wait_with_output();
    defer_interrupts().processes.retain(|&other| other != id);
    output
}

/// A private folder that is removed when it is dropped.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut work = defer_interrupts();
        let folder = tempfile::Builder::new()
            .prefix("gatefold-")
            .tempdir()?
            .keep();
        work.folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.join(name);
        let _uninterrupted = defer_interrupts();
        std::fs::write(&path, contents).in_file(&path)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.0.join(name);
        std::fs::read(&path).in_file(&path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut work = defer_interrupts();
        work.folders.retain(|folder| *folder != self.0);
        _ = std::fs::remove_dir_all(&self.0);
    }
}
