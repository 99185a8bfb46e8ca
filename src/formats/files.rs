//! Reading whole files, and writing them so that a failure damages nothing.

use crate::error::{Locate, Result, ensure};
use crate::limits;
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= limits::BYTES as u64, "the file is larger than the limit of 4 GiB");
    read_all(file)
}

pub(super) fn read_all(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limits::BYTES, "the data is larger than the limit of 4 GiB");
    Ok(bytes)
}

/// The SHA-256 of `contents`, in hexadecimal.
pub fn digest(contents: impl AsRef<[u8]>) -> String {
    <sha2::Sha256 as sha2::Digest>::digest(contents).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The text of a file, with every line ending as `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(text(&read(path)?))
}

pub(super) fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// Browsers unpack downloads and keep their names, so bytes that are not gzip stay as they are.
pub(super) fn gunzip(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(&[0x1f, 0x8b]) { read_all(flate2::read::GzDecoder::new(&bytes[..])) } else { Ok(bytes) }
}

/// Lets `fill` write a file, which replaces `path` only once it is whole. Missing folders are made.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let buffered = |file: &mut dyn Write| -> Result<T> {
        let mut out = Named { inner: BufWriter::with_capacity(1 << 18, file), path };
        let result = fill(&mut out)?;
        out.flush()?;
        Ok(result)
    };
    // A device or a pipe must be written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return buffered(&mut File::options().write(true).open(path).in_file(path)?);
    }
    let mut file = replacement(path).in_file(path)?;
    let result = buffered(&mut file)?;
    file.commit().in_file(path)?;
    Ok(result)
}

fn replacement(path: &Path) -> std::io::Result<AtomicWriteFile> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    AtomicWriteFile::open(path)
}

/// Replaces several files in `folder`, and none before all are whole.
pub fn write_together(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let prepare = |(name, contents): &(String, Vec<u8>)| {
        let path = folder.join(name);
        let file = replacement(&path).and_then(|mut file| file.write_all(contents).map(|()| file)).in_file(&path)?;
        Ok((file, path))
    };
    let prepared = files.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    prepared.into_iter().try_for_each(|(file, path)| file.commit().in_file(&path))
}

/// Refuses a path that cannot be written, before long work is spent on its contents.
pub fn check_writable(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "{}: this is a folder, and a file is needed", path.display());
    let existing = path.ancestors().skip(1).map(|folder| Path::new(".").join(folder)).find(|folder| folder.exists());
    existing.filter(|_| !path.exists()).map_or(Ok(()), |folder| tempfile::tempfile_in(folder).map(drop)).in_file(path)
}

/// Replaces `path` with `contents`, all at once.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(contents.as_ref())?))
}

/// Puts the file's name into write errors, and into no other error of the code that fills it.
struct Named<'a, W> {
    inner: W,
    path: &'a Path,
}

impl<W> Named<'_, W> {
    fn name(&self, error: std::io::Error) -> std::io::Error {
        std::io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
    }
}

impl<W: Write> Write for Named<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.inner.write(bytes).map_err(|error| self.name(error))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.inner.flush().map_err(|error| self.name(error))
    }
}
