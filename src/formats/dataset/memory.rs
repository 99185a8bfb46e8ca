//! Tables that a caller holds in memory.

use super::rows::{Cells, Rows};
use crate::error::{Result, bail, ensure};
use crate::limits;

/// The values of one column of a table in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnValues {
    /// Numbers. NaN is a missing value.
    Numbers(Vec<f64>),
    /// Words. One that spells a number counts as that number, as in a file.
    Text(Vec<String>),
}

impl From<Vec<f64>> for ColumnValues {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers)
    }
}

impl From<Vec<String>> for ColumnValues {
    fn from(words: Vec<String>) -> Self {
        Self::Text(words)
    }
}

impl From<Vec<&str>> for ColumnValues {
    fn from(words: Vec<&str>) -> Self {
        Self::Text(words.into_iter().map(String::from).collect())
    }
}

impl ColumnValues {
    fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text(words) => words.len(),
        }
    }

    fn into_cells(self) -> Cells {
        match self {
            Self::Numbers(numbers) => Cells::Numbers(numbers),
            Self::Text(words) => {
                Cells::Words(words.iter().map(|word| word.trim().into()).collect())
            }
        }
    }
}

impl Rows {
    /// Rows of `width` finite numbers, one row after another, as in a `.npy` file of two axes.
    ///
    /// ```
    /// use gatefold::formats::dataset::Rows;
    ///
    /// let rows = Rows::from_numbers(2, vec![0.5, 1.0, 2.5, 3.0, 4.5, 5.0])?;
    /// assert_eq!((rows.count(), rows.width()), (3, 2));
    /// assert_eq!(rows.number(1, 0)?, 2.5);
    /// assert!(Rows::from_numbers(2, vec![1.0]).is_err());
    /// # Ok::<(), gatefold::Error>(())
    /// ```
    pub fn from_numbers(width: usize, values: Vec<f64>) -> Result<Self> {
        Self::from_samples(&[width], values)
    }

    /// Samples of finite numbers that each have these `axes`, such as the height and width of a
    /// picture. They are in row-major order, as in a `.npy` file.
    pub fn from_samples(axes: &[usize], values: Vec<f64>) -> Result<Self> {
        let total = values.len();
        let width = sample_width(axes, total)?;
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            let entry = [index / width, index % width];
            bail!("entry {entry:?} is {}, not a finite number", values[index]);
        }
        Ok(Self::new(Cells::of_numbers(values), total / width, axes))
    }

    /// The same for bytes, such as the pixels of images.
    pub fn from_bytes(axes: &[usize], values: Vec<u8>) -> Result<Self> {
        let count = values.len() / sample_width(axes, values.len())?;
        Ok(Self::new(Cells::Bytes(values), count, axes))
    }

    /// Named columns of equal length, as in a CSV file with a header.
    ///
    /// ```
    /// use gatefold::formats::dataset::Rows;
    ///
    /// let rows = Rows::from_columns([
    ///     ("length", vec![5.1, 7.0].into()),
    ///     ("colour", vec!["blue", "white"].into()),
    /// ])?;
    /// assert_eq!(rows.column("colour")?, Some(1));
    /// assert_eq!(rows.text(0, 1)?, "blue");
    /// assert_eq!(rows.number(1, 0)?, 7.0);
    /// # Ok::<(), gatefold::Error>(())
    /// ```
    pub fn from_columns<Name: Into<String>>(
        named: impl IntoIterator<Item = (Name, ColumnValues)>,
    ) -> Result<Self> {
        let mut names: Vec<String> = Vec::new();
        let mut columns = Vec::new();
        let mut count = None;
        for (name, values) in named {
            let name = name.into().trim().to_owned();
            let own = values.count();
            let usual = *count.get_or_insert(own);
            if own != usual {
                let first = &names[0];
                bail!("the column `{name}` has {own} values, but `{first}` has {usual}");
            }
            names.push(name);
            columns.push(values.into_cells());
        }
        let Some(count) = count else {
            bail!("the table has no columns");
        };
        let width = names.len();
        Ok(Self::new(Cells::Named { names, columns }, count, &[width]))
    }

    /// One column with no name: the labels of another table, as numbers or as words.
    ///
    /// ```
    /// use gatefold::formats::dataset::Rows;
    ///
    /// let labels = Rows::from_labels(vec!["cat", "dog", "cat"])?;
    /// assert_eq!((labels.count(), labels.width()), (3, 1));
    /// assert_eq!(Rows::from_labels(vec![0.0, 1.0])?.text(1, 0)?, "1");
    /// # Ok::<(), gatefold::Error>(())
    /// ```
    pub fn from_labels(labels: impl Into<ColumnValues>) -> Result<Self> {
        match labels.into() {
            ColumnValues::Numbers(numbers) => Self::from_numbers(1, numbers),
            ColumnValues::Text(words) => {
                let count = words.len();
                Ok(Self::new(Cells::Words(words), count, &[1]))
            }
        }
    }
}

/// The values of a sample with these `axes`, if `total` values make whole samples.
fn sample_width(axes: &[usize], total: usize) -> Result<usize> {
    let Some(width) = limits::product_within(axes.iter().copied(), limits::BYTES) else {
        bail!(Limit, "the shape {axes:?} passes the limit of 2^32 values");
    };
    ensure!(width > 0, "the rows are empty");
    if !total.is_multiple_of(width) {
        bail!("{total} values do not fill rows of {width}");
    }
    Ok(width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::columns::Input;
    use crate::formats::header::Labels;

    #[test]
    fn malformed_tables_are_refused() {
        assert!(Rows::from_numbers(0, vec![]).is_err());
        assert!(Rows::from_numbers(1, vec![f64::NAN]).is_err());
        assert!(Rows::from_samples(&[usize::MAX, 2], vec![]).is_err());
        assert!(Rows::from_columns::<&str>([]).is_err());
        let ragged = [("a", vec![1.0].into()), ("b", vec![1.0, 2.0].into())];
        assert!(Rows::from_columns(ragged).is_err());
    }

    #[test]
    fn named_columns_keep_their_header_and_every_row() {
        let columns = [("0", vec![f64::NAN].into()), ("b", vec![" 2 "].into())];
        let mut rows = Rows::from_columns(columns).unwrap();
        rows.find_header(None, Labels::Usual).unwrap();
        let input = Input {
            takes_gaps: false,
            name: "B",
            position: 0,
            categories: None,
        };
        assert_eq!(rows.match_columns(&[input], &[0], 1, None).unwrap(), [1]);
        assert_eq!(rows.count, 1);
        assert_eq!(rows.number(0, 1).unwrap(), 2.0);
        let missing = rows.number(0, 0).unwrap_err();
        assert_eq!(missing.message(), "entry [0, 0] (0): the value is missing");
        assert!(rows.set_header(false).is_err());
    }
}
