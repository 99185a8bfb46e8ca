//! Rows of raw values, with or without labels: from CSV, `.npy`, `.npz`, IDX and PNG files, or from memory.

mod archive;
mod memory;
mod pictures;
mod pixels;
mod rows;

pub(crate) use archive::Archive;
pub use memory::ColumnValues;
pub(crate) use pictures::{PictureFiles, PictureForm, holds_pictures, published_parts};
pub(crate) use pixels::{PixelRows, keys_of, quantise_bytes};
pub use rows::Rows;
pub(super) use rows::{ROWS_A_CHECK, is_missing};

use super::array::Array;
use super::files;
use super::sheet::Sheet;
use crate::error::{Result, error};
use std::path::Path;

impl Rows {
    /// Reads a table. An array's axes after the first are flattened; a `.npz` gives its `x` or its
    /// only array.
    pub fn read(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "csv" | "tsv" | "txt" | "data" | "train" | "test" => {
                let sheet = Sheet::parse(&files::read_text(path)?)?;
                Ok(Self::of_sheet(sheet))
            }
            "npy" => Self::of_array(Array::open(path)?),
            "npz" => {
                let rows = Archive::read(path)?.take(&["x"])?;
                rows.ok_or_else(|| error!("the file has several arrays, and none is `x`"))
            }
            _ => Self::of_array(Array::from_idx(files::read(path)?)?),
        }
    }
}
