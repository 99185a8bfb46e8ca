//! `gatefold.json`: the record of what gatefold wrote into a folder.

use crate::error::{Error, Locate, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path};

pub(super) const NAME: &str = "gatefold.json";
const VERSION: u32 = 2;
/// The version that has no release, other files or seal.
const FIRST_VERSION: u32 = 1;

/// The SHA-256 of `contents`, in hexadecimal.
pub fn digest(contents: impl AsRef<[u8]>) -> String {
    hexadecimal(Sha256::new_with_prefix(contents))
}

pub(super) fn hexadecimal(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn digest_of_file(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 18, std::fs::File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let bytes = file.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hexadecimal(hasher));
        }
        hasher.update(bytes);
        file.consume(length);
    }
}

/// Each file that gatefold wrote into a folder, by its name there, with its SHA-256.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    /// The gatefold that wrote the design.
    #[serde(default)]
    pub(super) release: String,
    /// What the design was made with. It is empty if the folder holds none.
    #[serde(flatten)]
    pub(super) design: Map<String, Value>,
    /// The design's files.
    pub(super) files: BTreeMap<String, String>,
    /// Files of other jobs.
    #[serde(default)]
    pub(super) others: BTreeMap<String, String>,
    /// The digest of all the rest, which shows an edit of the ledger itself.
    #[serde(default)]
    seal: String,
}

impl Ledger {
    /// The ledger of `folder`, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(NAME);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = std::fs::read(&path).in_file(&path)?;
        Self::parse(&bytes).in_file(&path).map(Some)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let ledger: Self = serde_json::from_slice(bytes).map_err(Error::new)?;
        let version = ledger.version;
        ensure!((FIRST_VERSION..=VERSION).contains(&version), "the format version is {version}"; "upgrade gatefold");
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(
            ledger.files.keys().chain(ledger.others.keys()).all(is_inside),
            "a listed file lies outside the folder"
        );
        Ok(ledger)
    }

    /// Whether it is as gatefold wrote it, as far as its version can tell.
    pub fn is_unedited(&self) -> bool {
        let has_no_seal = self.version == FIRST_VERSION && self.seal.is_empty() && self.release.is_empty();
        has_no_seal || self.seal == self.due_seal()
    }

    /// Whether this release of gatefold wrote the design.
    pub fn is_of_this_release(&self) -> bool {
        self.release == crate::RELEASE
    }

    /// What the design was made with; empty if the folder holds none.
    pub fn design(&self) -> &Map<String, Value> {
        &self.design
    }

    /// The name and digest of each of the design's files.
    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// Whether the file `name` in `folder` is still as gatefold wrote it.
    pub(super) fn vouches_for(&self, folder: &Path, name: &str) -> bool {
        let written = [self.files.get(name), self.others.get(name)];
        written != [None, None] && digest_of_file(&folder.join(name)).is_ok_and(|found| written.contains(&Some(&found)))
    }

    pub(super) fn text(&self) -> String {
        let mut sealed = Self { version: VERSION, ..self.clone() };
        sealed.seal = sealed.due_seal();
        format!("{}\n", serde_json::json!(sealed))
    }

    fn due_seal(&self) -> String {
        let unsealed = Self { seal: String::new(), ..self.clone() };
        digest(serde_json::json!(unsealed).to_string())
    }
}
