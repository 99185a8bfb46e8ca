//! PNG files as rows of pixels: one file, or a folder that has a folder for each class.

use super::rows::{Cells, Rows};
use crate::cancel;
use crate::error::{Error, Locate, Result, bail, ensure, error};
use crate::formats::files;
use crate::formats::picture::DecodedPng;
use crate::grid::Size;
use crate::lanes::convolve::MapSize;
use crate::limits;
use image::imageops::{self, FilterType};
use image::{ImageBuffer, Rgb};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Folders within folders, at most.
const DEEPEST: usize = 8;
/// Larger pictures shrink to this side, unless a size is asked for.
const USUAL_SIDE: usize = 64;
/// Names of the folders that a data set is published in.
const TRAINING_FOLDERS: [&str; 2] = ["train", "training"];
const TEST_FOLDERS: [&str; 5] = ["test", "testing", "val", "valid", "validation"];
/// Pictures that would be left out without a word, if they were not refused.
const OTHER_PICTURES: [&str; 7] = ["jpg", "jpeg", "bmp", "gif", "tif", "tiff", "webp"];
/// With fewer different names, inner folders are no groups but only a way of filing.
const FEWEST_GROUPS: usize = 3;
const RGB: usize = 3;
/// Pictures are read with 16 bits. So many of their levels make one of a byte's.
const LEVELS_A_STEP: u16 = u16::MAX / u8::MAX as u16;

/// What pictures are made into.
#[derive(Clone, Copy)]
pub enum PictureForm {
    /// This size or else their commonest, within a bound; and grey if they all are.
    Own(Option<Size>),
    /// That of a model.
    Fixed(MapSize),
}

/// The PNG files at or below a path, in the order of their names.
pub struct PictureFiles {
    root: PathBuf,
    pub paths: Vec<PathBuf>,
}

/// Pictures as rows.
pub struct PictureRows {
    pub rows: Rows,
    /// What was changed about them.
    pub note: Option<String>,
}

/// Whether [`PictureFiles`] reads `path`.
pub fn holds_pictures(path: &Path) -> bool {
    path.is_dir() || files::extension(path) == "png"
}

/// The folder of training pictures in `folder`, and that of test pictures if there is one.
pub fn published_parts(folder: &Path) -> (PathBuf, Option<PathBuf>) {
    let inside = entries(folder).unwrap_or_default();
    let named = |name: &&str| {
        let has_name = |path: &&PathBuf| {
            path.file_name()
                .is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        inside.iter().filter(|path| path.is_dir()).find(has_name)
    };
    let is_part = |path: &PathBuf| {
        let mut parts = TRAINING_FOLDERS
            .iter()
            .chain(&TEST_FOLDERS)
            .filter_map(named);
        !path.is_dir() || parts.any(|part| part == path)
    };
    // Beside other folders, `train` is a class of vehicles.
    match TRAINING_FOLDERS.iter().find_map(named) {
        Some(training) if inside.iter().all(is_part) => (
            training.clone(),
            TEST_FOLDERS.iter().find_map(named).cloned(),
        ),
        _ => (folder.to_owned(), None),
    }
}

/// What `folder` holds, but for what is hidden.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        if !name.as_encoded_bytes().starts_with(b".") && name != "__MACOSX" {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

impl PictureFiles {
    pub fn at(root: &Path) -> Result<Self> {
        let mut paths = vec![root.to_owned()];
        for _level in 0..DEEPEST {
            for folder in Vec::from_iter(paths.extract_if(.., |path| path.is_dir())) {
                paths.extend(entries(&folder).in_file(&folder)?);
            }
        }
        paths.sort();
        for path in &paths {
            let too_deep = || error!(Limit, "folders are nested more than {DEEPEST} deep");
            if path.is_dir() {
                return Err(too_deep()).in_file(path);
            }
            if OTHER_PICTURES.contains(&files::extension(path).as_str()) {
                let error = error!("this picture is not a PNG file");
                return Err(error.with_help("convert it, or move it away")).in_file(path);
            }
        }
        paths.retain(|path| files::extension(path) == "png");
        ensure!(!paths.is_empty(), "the folder has no PNG files");
        Ok(Self {
            root: root.to_owned(),
            paths,
        })
    }

    /// Each file's path below the folder, or the name of a lone file.
    pub fn names(&self) -> Vec<String> {
        let name = |path: &PathBuf| match path.strip_prefix(&self.root) {
            Ok(below) if *path != self.root => below.display().to_string(),
            _ => path.file_name().unwrap_or_default().display().to_string(),
        };
        self.paths.iter().map(name).collect()
    }

    /// The folder that each file is in, so many levels below the top.
    fn folders(&self, level: usize) -> impl Iterator<Item = Option<String>> {
        self.paths.iter().map(move |path| {
            let folders = path.strip_prefix(&self.root).ok()?.parent()?;
            Some(folders.iter().nth(level)?.display().to_string())
        })
    }

    /// The name of each file's top folder.
    pub fn classes(&self) -> Result<Rows> {
        let mut classes = Vec::new();
        for (class, path) in self.folders(0).zip(&self.paths) {
            let Some(class) = class else {
                let error = error!("this picture is in no folder of a class");
                let advice = "put the pictures of each class in a folder that has its name";
                return Err(error.with_help(advice)).in_file(path);
            };
            classes.push(class);
        }
        let mut labels = Rows::from_labels(classes)?;
        labels.holds_names = true;
        Ok(labels)
    }

    /// The folder within its class's that each file is in, if there are such. A file that is in none
    /// is a group of its own.
    pub fn groups(&self) -> Result<Option<Rows>> {
        let different: BTreeSet<String> = self.folders(1).flatten().collect();
        let classes: BTreeSet<_> = self.folders(0).collect();
        let places: BTreeSet<_> = self.folders(0).zip(self.folders(1)).collect();
        if different.len() < FEWEST_GROUPS || places.len() == classes.len() {
            return Ok(None);
        }
        let groups = self.folders(1).zip(self.names());
        let groups = groups.map(|(group, own_name)| format!("/{}", group.unwrap_or(own_name)));
        Rows::from_labels(groups.collect::<Vec<String>>()).map(Some)
    }

    /// The pixels of each file in this `form`.
    pub fn read(&self, form: PictureForm) -> Result<PictureRows> {
        let sizes = self.sizes()?;
        let size = match form {
            PictureForm::Own(Some(size)) => size,
            PictureForm::Own(None) => usual_size(&sizes),
            PictureForm::Fixed(map) if [1, RGB].contains(&map.channels) => {
                Size::new(map.width, map.height)?
            }
            PictureForm::Fixed(map) => {
                bail!(
                    "the model takes {} channels, but a PNG file gives 1 or 3",
                    map.channels
                )
            }
        };
        ensure!(
            size.width.min(size.height) >= 2,
            "pictures of {size} are too small: they need two pixels a side"
        );
        let count = self.paths.len();
        let most_values = limits::BYTES / size_of::<u16>();
        let Some(values) = limits::product_within([count, size.cells(), RGB], most_values) else {
            bail!(Limit, "{count} pictures of {size} pass the limit of 4 GiB");
        };
        let mut pixels = vec![0; values];
        let rooms = pixels.par_chunks_mut(size.cells() * RGB).zip(&self.paths);
        let read = rooms.map(|(room, path)| read_into(room, path, size).in_file(path));
        let mut are_bytes = true;
        for has_bytes in read.collect::<Vec<_>>() {
            are_bytes &= has_bytes?;
        }

        let colours = pixels.as_chunks::<RGB>().0;
        let is_coloured = colours
            .iter()
            .any(|[red, green, blue]| red != green || red != blue);
        let channels = match form {
            PictureForm::Fixed(map) => map.channels,
            PictureForm::Own(_) if is_coloured => RGB,
            PictureForm::Own(_) => 1,
        };
        let mut changes = Vec::new();
        let resized = sizes.iter().filter(|&&own| own != size).count();
        if resized > 0 {
            changes.push(format!(
                "{resized} of {count} pictures are resized to {size}"
            ));
        }
        if channels == 1 {
            pixels = colours.iter().map(grey_of).collect();
            changes.extend(is_coloured.then(|| "colours are read as grey".into()));
        }
        let axes = [size.height, size.width, channels];
        Ok(PictureRows {
            rows: Rows::new(in_steps_of_a_byte(&pixels, are_bytes), count, &axes),
            note: (!changes.is_empty()).then(|| changes.join(", and ")),
        })
    }

    fn sizes(&self) -> Result<Vec<Size>> {
        let size_of = |path: &PathBuf| {
            cancel::check()?;
            let sides = image::image_dimensions(path).map_err(Error::caused_by);
            let (width, height) = sides.at("this is not a whole PNG file").in_file(path)?;
            Size::new(width as usize, height as usize).in_file(path)
        };
        self.paths.iter().map(size_of).collect()
    }
}

/// The commonest of `sizes`, shrunk if it is large.
fn usual_size(sizes: &[Size]) -> Size {
    let mut counts = BTreeMap::new();
    for size in sizes {
        *counts.entry((size.width, size.height)).or_insert(0) += 1;
    }
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
    let (width, height) = commonest.unwrap_or_default().0;
    let longest = width.max(height).max(USUAL_SIDE);
    Size {
        width: (width * USUAL_SIDE).div_ceil(longest),
        height: (height * USUAL_SIDE).div_ceil(longest),
    }
}

/// Writes the picture at `path` as it looks on white, in red, green and blue. Returns whether its own
/// values fit bytes.
fn read_into(room: &mut [u16], path: &Path, size: Size) -> Result<bool> {
    cancel::check()?;
    let png = DecodedPng::at_full_depth(&files::read(path)?)?.into_rgba16();
    let has_bytes = png.iter().all(|level| level.is_multiple_of(LEVELS_A_STEP));
    let on_white = |&[red, green, blue, alpha]: &[u16; 4]| {
        let ink = |level: u16| u32::from(u16::MAX - level) * u32::from(alpha) / u32::from(u16::MAX);
        [red, green, blue].map(|level| u16::MAX - ink(level) as u16)
    };
    let pixels: Vec<u16> = png.as_chunks().0.iter().flat_map(on_white).collect();
    let whole = ImageBuffer::<Rgb<u16>, _>::from_raw(png.width(), png.height(), pixels);
    let whole = whole.expect("each pixel has three values");
    let sized = imageops::resize(
        &whole,
        size.width as u32,
        size.height as u32,
        FilterType::Triangle,
    );
    room.copy_from_slice(&sized);
    Ok(has_bytes)
}

/// `levels` as numbers from 0 to 255. They keep their fractions, unless the files' values `are_bytes`.
fn in_steps_of_a_byte(levels: &[u16], are_bytes: bool) -> Cells {
    let steps = levels
        .iter()
        .map(|&level| f64::from(level) / f64::from(LEVELS_A_STEP));
    match are_bytes {
        true => Cells::Bytes(steps.map(|steps| (steps + 0.5) as u8).collect()),
        false => Cells::Numbers(steps.collect()),
    }
}

/// The luma of ITU-R BT.601, which Pillow and OpenCV give too.
fn grey_of(colour: &[u16; RGB]) -> u16 {
    let [red, green, blue] = colour.map(u32::from);
    ((299 * red + 587 * green + 114 * blue + 500) / 1000) as u16
}
