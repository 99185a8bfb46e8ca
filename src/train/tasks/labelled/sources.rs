//! Where a classifier's rows and labels come from: the recipe, an archive, or the files beside.

use super::labels::Unsettled;
use crate::error::{Locate, Result, Setting, bail, ensure, error};
use crate::formats::dataset::{Archive, PictureFiles, PictureForm, Rows, published_parts};
use crate::formats::files;
use crate::train::recipe::{ClassifierRecipe, Given};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The training rows, and the test rows if they are apart.
pub struct Sources<'a> {
    pub training: RowSource<'a>,
    test: Option<RowSource<'a>>,
    recipe: &'a ClassifierRecipe,
}

/// Rows, and their labels if those are apart.
pub struct RowSource<'a> {
    pub rows: Cow<'a, Given<Rows>>,
    labels: Option<Cow<'a, Given<Rows>>>,
}

/// The files that training reads.
pub fn files(recipe: &ClassifierRecipe) -> Vec<PathBuf> {
    let Ok(Some(sources)) = Sources::of(recipe) else {
        return Vec::new();
    };
    let mut files = Vec::new();
    for source in [Some(sources.training), sources.test].into_iter().flatten() {
        for given in [Some(source.rows), source.labels].into_iter().flatten() {
            files.extend(given.path().map(Path::to_owned));
            let pictures = folder_of(&given).and_then(|folder| PictureFiles::at(folder).ok());
            files.extend(pictures.into_iter().flat_map(|pictures| pictures.paths));
        }
    }
    let groups = recipe.groups.as_ref().and_then(Given::path);
    files.extend(groups.map(Path::to_owned));
    files
}

impl<'a> Sources<'a> {
    /// Those of `recipe`, if it has data.
    pub fn of(recipe: &'a ClassifierRecipe) -> Result<Option<Self>> {
        let Some(data) = &recipe.data else {
            let error = error!("labels, groups, sizes and test rows need data");
            ensure!(
                !describes_data(recipe),
                error.suggest("give it with {}", [Setting::Data])
            );
            return Ok(None);
        };
        let (training, test_beside) = match folder_of(data).map(published_parts) {
            Some((training, test)) => (Cow::Owned(Given::File(training)), test),
            // MNIST and its like come as four files with fixed names.
            None => (
                Cow::Borrowed(data),
                renamed(data, "train-images", "t10k-images"),
            ),
        };
        let test_beside = test_beside.filter(|path| path.exists());
        let test_rows = match &recipe.test {
            Some(test) => Some(Cow::Borrowed(test)),
            None => test_beside.map(|path| Cow::Owned(Given::File(path))),
        };
        Ok(Some(Self {
            training: RowSource::new(training, &recipe.labels),
            test: test_rows.map(|rows| RowSource::new(rows, &recipe.test_labels)),
            recipe,
        }))
    }

    /// The training rows, and the test rows if there are any.
    pub fn read(&self) -> Result<(Unsettled, Option<Unsettled>)> {
        let resize = self.recipe.resize();
        ensure!(
            resize.is_none() || folder_of(&self.training.rows).is_some(),
            "only a folder of PNG files is resized"
        );
        let (mut training, test_in_archive) = self.training.read(PictureForm::Own(resize))?;
        if let Some(groups) = &self.recipe.groups {
            ensure!(
                self.recipe.group.is_none(),
                "the groups are both a column and apart"
            );
            let marks = groups.load(Rows::read)?;
            groups.blame(marks.check_no_row_is_lost())?;
            training.groups = Some(marks);
        }
        let Some(source) = &self.test else {
            ensure!(
                self.recipe.test_labels.is_none(),
                "test labels have no effect without test rows"
            );
            return Ok((training, test_in_archive));
        };
        let size = training.rows.image_size();
        let (test, _) = source.read(size.map_or(PictureForm::Own(None), PictureForm::Fixed))?;
        Ok((training, Some(test)))
    }

    /// What holds the test rows, if there are any.
    pub fn test_rows(&self) -> &Given<Rows> {
        &self.test.as_ref().unwrap_or(&self.training).rows
    }
}

impl<'a> RowSource<'a> {
    fn new(rows: Cow<'a, Given<Rows>>, labels: &'a Option<Given<Rows>>) -> Self {
        let labels = match labels {
            Some(labels) => Some(Cow::Borrowed(labels)),
            None => renamed(&rows, "images-idx3", "labels-idx1")
                .or_else(|| renamed(&rows, "images.idx3", "labels.idx1"))
                .map(|path| Cow::Owned(Given::File(path))),
        };
        Self { rows, labels }
    }

    /// The rows, and the test rows that an archive holds beside them. Pictures get this `form`.
    fn read(&self, form: PictureForm) -> Result<(Unsettled, Option<Unsettled>)> {
        let labels = match &self.labels {
            Some(labels) => Some(labels.load(Rows::read)?),
            None => None,
        };
        if let Some(folder) = folder_of(&self.rows) {
            let pictures = read_folder(folder, labels, form).in_file(folder)?;
            return Ok((pictures, None));
        }
        if let Some(path) = self.rows.path()
            && files::extension(path) == "npz"
        {
            return read_archive(path, labels).in_file(path);
        }
        let rows = self.rows.load(Rows::read)?;
        Ok((Unsettled::new(rows, labels), None))
    }
}

/// Whether the recipe has settings that only make sense with data.
fn describes_data(recipe: &ClassifierRecipe) -> bool {
    recipe.label.is_some()
        || recipe.labels.is_some()
        || recipe.header.is_some()
        || recipe.classes
        || recipe.regression
        || !recipe.ignore.is_empty()
        || recipe.group.is_some()
        || recipe.groups.is_some()
        || recipe.test.is_some()
        || recipe.test_labels.is_some()
        || recipe.resize().is_some()
}

fn folder_of(given: &Given<Rows>) -> Option<&Path> {
    given.path().filter(|path| path.is_dir())
}

/// The pictures in `folder`. `labels` take the place of the names of their folders.
fn read_folder(folder: &Path, labels: Option<Rows>, form: PictureForm) -> Result<Unsettled> {
    let files = PictureFiles::at(folder)?;
    let labels = labels.map_or_else(|| files.classes(), Ok)?;
    let pictures = files.read(form)?;
    Ok(Unsettled {
        rows: pictures.rows,
        labels: Some(labels),
        groups: files.groups()?,
        note: pictures.note,
    })
}

/// The training and test rows of a `.npz` file. `labels` take the place of its own.
fn read_archive(path: &Path, labels: Option<Rows>) -> Result<(Unsettled, Option<Unsettled>)> {
    let mut archive = Archive::read(path)?;
    let Some(rows) = archive.take(&["x", "x_train"])? else {
        bail!("the file needs the arrays x and y, or x_train and y_train")
    };
    let labels = labels.or(archive.take(&["y", "y_train"])?);
    let test_labels = archive.take(&["y_test"])?;
    let test = archive.take(&["x_test"])?;
    let training = Unsettled {
        groups: archive.take(&["groups", "groups_train"])?,
        ..Unsettled::new(rows, labels)
    };
    Ok((training, test.map(|rows| Unsettled::new(rows, test_labels))))
}

/// The file beside `given` whose name has `to` for `from`, if it is a file whose name has that.
fn renamed(given: &Given<Rows>, from: &str, to: &str) -> Option<PathBuf> {
    let path = given.path()?;
    let name = path.file_name()?.to_str()?;
    let is_such = name.contains(from);
    is_such.then(|| path.with_file_name(name.replace(from, to)))
}
