//! A claimed folder, whose files change all together or not at all.
//!
//! A job holds its files back until it has them all. It then locks the folder, checks again what it
//! is about to replace, writes everything under temporary names, and renames. The ledger is renamed
//! first, listing the old contents beside the new, and again last. So even after a power cut the
//! same command runs again without `--force`.

use super::destination::Replacement;
use super::ledger::{self, Ledger, digest};
use super::{Destination, Outputs, scratch};
use crate::error::{Locate, Result, ensure};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The contents of files, by their names in a folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A folder that the job may write into.
#[derive(Clone, Debug)]
pub struct Folder {
    outputs: Outputs,
    path: PathBuf,
}

/// A file of a folder that is too large to be held back in memory.
pub struct Streamed {
    name: String,
    file: Replacement,
    sum: crc32fast::Hasher,
}

impl Streamed {
    /// Adds `bytes` to the file.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.sum.update(bytes);
        Ok(self.file.write_all(bytes)?)
    }
}

/// One change of a folder.
struct FolderChange<'a> {
    files: &'a Files,
    streams: Vec<Streamed>,
    obsolete: Vec<Destination>,
    /// The ledger while files are being renamed, and afterwards.
    during: Ledger,
    after: Ledger,
}

impl Folder {
    pub(super) fn claim(outputs: Outputs, path: &Path, names: &[&str]) -> Result<Self> {
        ensure!(
            path.is_dir() || !path.exists(),
            "{}: this is a file, and a folder is needed",
            path.display()
        );
        let folder = Self {
            outputs,
            path: path.into(),
        };
        let ledger = folder.ledger()?;
        for name in names {
            folder.destination(&ledger, name)?;
        }
        Ok(folder)
    }

    /// Its name, as the user spelled it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What gatefold wrote here earlier.
    pub fn ledger(&self) -> Result<Ledger> {
        let sound = Ledger::read(&self.path)
            .ok()
            .flatten()
            .filter(Ledger::is_unedited);
        self.outputs
            .inspect(&self.path.join(ledger::NAME), &|_| sound.is_some())?;
        Ok(sound.unwrap_or_default())
    }

    /// The file `name`, if it is still as gatefold wrote it.
    pub fn unedited(&self, name: &str) -> Option<Vec<u8>> {
        let ledger = self.ledger().ok()?;
        ledger
            .vouches_for(&self.path, name)
            .then(|| std::fs::read(self.path.join(name)).ok())?
    }

    /// Refuses now the `files` that [`Folder::replace_design`] would refuse later.
    pub fn check(&self, files: &Files) -> Result<()> {
        self.changed(&self.ledger()?, files).map(drop)
    }

    /// Starts a file for [`Folder::add`].
    pub fn stream(&self, name: &str) -> Result<Streamed> {
        // Whether it may replace a file is decided when the folder is claimed, and again when it is
        // added.
        let file = Destination::new(&self.path.join(name))?.open()?;
        Ok(Streamed {
            name: name.into(),
            file,
            sum: crc32fast::Hasher::new(),
        })
    }

    /// Writes files that are no part of the folder's design.
    pub fn add(&self, files: &Files, streams: Vec<Streamed>) -> Result<()> {
        let _lock = self.lock()?;
        let before = self.ledger()?;
        let mut digests = digests_of(files);
        for stream in &streams {
            self.destination(&before, &stream.name)?;
            digests.insert(stream.name.clone(), ledger::checksum(stream.sum.clone()));
        }
        let mut during = before.clone();
        for name in digests.keys().filter(|name| !self.path.join(name).exists()) {
            during.others.insert(name.clone(), digests[name].clone());
        }
        let mut after = before.clone();
        after.others.extend(digests);
        self.commit(
            &before,
            FolderChange {
                files,
                streams,
                obsolete: Vec::new(),
                during,
                after,
            },
        )
    }

    /// Makes `files` the folder's design, which was made with `design`.
    ///
    /// Of the earlier design's other files, those for which `is_obsolete` holds are removed, unless
    /// they were edited or are inputs. Returns the names of those that stay.
    pub fn replace_design(
        &self,
        design: Map<String, Value>,
        files: &Files,
        is_obsolete: &dyn Fn(&Ledger, &str) -> bool,
    ) -> Result<Vec<String>> {
        let _lock = self.lock()?;
        let before = self.ledger()?;
        let mut during = before.clone();
        during.release = crate::RELEASE.into();
        during.design = design;
        during.files = digests_of(files);
        during.others.extend(before.files.clone());

        let mut after = during.clone();
        after
            .others
            .retain(|name, _| !files.contains_key(name) && self.path.join(name).exists());
        let mut obsolete = Vec::new();
        let mut staying = Vec::new();
        for name in before.files.keys() {
            if !after.others.contains_key(name) {
                continue;
            }
            let file = Destination::new(&self.path.join(name))?;
            let is_input = self.outputs.input_at(&file).is_some();
            if is_obsolete(&before, name) && !is_input && before.vouches_for(&self.path, name) {
                after.others.remove(name);
                obsolete.push(file);
            } else {
                staying.push(name.clone());
            }
        }
        self.commit(
            &before,
            FolderChange {
                files,
                streams: Vec::new(),
                obsolete,
                during,
                after,
            },
        )?;
        Ok(staying)
    }

    /// Waits until no other gatefold is changing the folder. The lock ends with the handle.
    fn lock(&self) -> Result<Option<File>> {
        std::fs::create_dir_all(&self.path).in_file(&self.path)?;
        // Some systems cannot lock a folder, and refusing to write there would help nobody.
        Ok(File::open(&self.path)
            .ok()
            .filter(|folder| folder.lock().is_ok()))
    }

    fn destination(&self, ledger: &Ledger, name: &str) -> Result<Destination> {
        self.outputs.inspect(&self.path.join(name), &|_| {
            ledger.vouches_for(&self.path, name)
        })
    }

    /// The files whose contents are not yet in place, with where they go.
    fn changed<'a>(
        &self,
        ledger: &Ledger,
        files: &'a Files,
    ) -> Result<Vec<(Destination, &'a [u8])>> {
        let mut changed = Vec::new();
        for (name, contents) in files {
            let path = self.path.join(name);
            let is_in_place =
                path.is_file() && std::fs::read(&path).is_ok_and(|now| now == *contents);
            if !is_in_place {
                changed.push((self.destination(ledger, name)?, contents.as_slice()));
            }
        }
        Ok(changed)
    }

    fn commit(&self, before: &Ledger, mut change: FolderChange) -> Result<()> {
        let changed = self.changed(before, change.files)?;
        for stream in &mut change.streams {
            stream.file.flush()?;
        }
        let _uninterrupted = scratch::defer_interrupts();
        let ledger = Destination::new(&self.path.join(ledger::NAME))?;
        let mut staged = vec![ledger.stage(change.during.text().as_bytes())?];
        for (destination, contents) in changed {
            staged.push(destination.stage(contents)?);
        }
        let last_ledger = ledger.stage(change.after.text().as_bytes())?;

        for file in staged {
            file.commit()?;
        }
        for stream in change.streams {
            stream.file.commit()?;
        }
        for file in change.obsolete {
            file.remove()?;
        }
        last_ledger.commit()
    }
}

fn digests_of(files: &Files) -> BTreeMap<String, String> {
    files
        .iter()
        .map(|(name, contents)| (name.clone(), digest(contents)))
        .collect()
}
