//! Labelled images, as bytes that are the numbers of one field.

use super::accuracy::Exam;
use super::labels::{Labelled, Unsettled};
use super::sources::Sources;
use super::split::RowMarks;
use super::{Measured, notes, shapes};
use crate::error::{Result, Setting, ensure, error};
use crate::formats::dataset::{PixelRows, Rows, keys_of};
use crate::lanes::convolve::MapSize;
use crate::limits::LUTS;
use crate::model::Method;
use crate::task::{Column, Encoder, Field, Missing, Scale, ValueSpan};
use crate::train::recipe::ClassifierRecipe;

/// The digits of a pixel, at most.
const PIXEL_DIGITS: usize = u8::BITS as usize;

/// Its measure of success is the share of the held-out images whose class is right.
pub struct ImageTask {
    pub encoder: Encoder,
    /// The channels are colours.
    pub size: MapSize,
    pub field: Field,
    pub class_names: Vec<String>,
    /// In shuffled order.
    pub training: Images,
    pub held_out: Images,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Images {
    /// Image after image.
    pub pixels: Vec<u8>,
    pub marks: RowMarks,
}

/// Images as they were given, and the rows of those that have a label.
struct GivenImages {
    pixels: PixelRows,
    marks: RowMarks,
    labelled: Vec<usize>,
}

impl Images {
    pub fn count(&self) -> usize {
        self.marks.count()
    }

    pub fn image(&self, row: usize) -> &[u8] {
        let values = self.pixels.len() / self.count();
        &self.pixels[row * values..][..values]
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        let images: Vec<&[u8]> = rows.iter().map(|&row| self.image(row)).collect();
        Self {
            pixels: images.concat(),
            marks: self.marks.pick(rows),
        }
    }
}

impl GivenImages {
    fn new(table: Labelled, class_names: &[String], groups: Vec<u64>) -> Result<Self> {
        let labels = table.values(class_names)?;
        let pixels = table.rows.into_pixels()?;
        let labelled = (0..labels.len()).filter(|&row| !labels[row].is_nan());
        Ok(Self {
            labelled: labelled.collect(),
            marks: RowMarks {
                labels,
                keys: pixels.keys(),
                are_amounts: false,
                groups,
            },
            pixels,
        })
    }

    /// All of them in `field`. Images count as equal if they are so there.
    fn quantised(self, field: Field, size: MapSize) -> Images {
        let pixels = self.pixels.into_numbers(field);
        let keys = keys_of(&pixels, size.values());
        Images {
            pixels,
            marks: RowMarks { keys, ..self.marks },
        }
    }
}

impl ImageTask {
    pub fn new(recipe: &ClassifierRecipe, seed: u64) -> Result<Self> {
        let Some(sources) = Sources::of(recipe)? else {
            return Self::split(shapes::draw()?, Measured::OnRowsHeldOut, recipe, seed);
        };
        let (training, test) = sources.read()?;
        let measured = Measured::given(&test);
        let data = &sources.training.rows;
        let mut task = data.blame(Self::split(training, measured, recipe, seed))?;
        if let Some(mut test) = test {
            let source = sources.test_rows();
            task.notes.extend(test.note.take());
            task.held_out = source.blame(task.test_images(test, recipe))?;
            let counts = [&task.training, &task.held_out].map(Images::count);
            task.notes.push(notes::describe_test_rows(source, counts));
        }
        Ok(task)
    }

    /// Holds images out if `measured` says so, and fits the field to the rest.
    fn split(
        mut given: Unsettled,
        measured: Measured,
        recipe: &ClassifierRecipe,
        seed: u64,
    ) -> Result<Self> {
        let size = given.rows.image_size()?;
        check_size(size)?;
        check_has_labels(&given, Setting::Labels)?;
        let has_text = [&given.labels, &given.groups]
            .into_iter()
            .flatten()
            .any(Rows::is_csv);
        ensure!(
            has_text || recipe.header.is_none(),
            "only labels or groups in a CSV file can have a header"
        );
        let shape = given.rows.shape.clone();
        let note = given.note.take();
        let table = Labelled::for_training(given, recipe)?;
        let class_names = table.class_names(recipe, Method::Tables)?;
        let groups = table.groups()?;
        let given = GivenImages::new(table, &class_names, groups)?;

        let marks = given.marks.pick(&given.labelled);
        let split = measured.split(&marks, seed);
        let mut notes = Vec::from_iter(note);
        notes.push(notes::describe_classes(&class_names));
        notes.extend(measured.describe(&marks, &split)?);
        notes.extend(notes::describe_unlabelled(
            given.marks.count() - marks.count(),
        ));
        notes.extend(notes::describe_twins(&class_names, "classes"));

        let in_given = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| given.labelled[row]));
        let training = in_given(&split.training);
        let held_out = match in_given(&split.held_out) {
            rows if rows.is_empty() && measured == Measured::OnRowsHeldOut => training.clone(),
            rows => rows,
        };
        let encoder = encoder_for(given.pixels.span(training.clone()), size, shape)?;
        let field = encoder.columns[0].field();
        let all = given.quantised(field, size);
        Ok(Self {
            encoder,
            size,
            field,
            class_names,
            training: all.pick(&training),
            held_out: all.pick(&held_out),
            notes,
        })
    }

    fn test_images(&self, test: Unsettled, recipe: &ClassifierRecipe) -> Result<Images> {
        check_has_labels(&test, Setting::TestLabels)?;
        test.rows.check_shape(&self.encoder)?;
        let values = test.rows.width;
        ensure!(
            values == self.size.values(),
            "a test image has {values} values, but a training image has {}",
            self.size.values()
        );
        let table = Labelled::for_training(test, recipe)?;
        let given = GivenImages::new(table, &self.class_names, Vec::new())?;
        let rows = given.labelled.clone();
        ensure!(!rows.is_empty(), "no test image has a label");
        let span = given.pixels.span(rows.clone());
        if let Some(mismatch) = self.encoder.other_scale(&[span.least, span.greatest]) {
            let advice = "scale the test images as the training images are";
            return Err(error!("{mismatch}").with_help(advice));
        }
        Ok(given.quantised(self.field, self.size).pick(&rows))
    }

    pub fn exam(&self) -> Exam<'_> {
        Exam {
            class_names: &self.class_names,
            training: self.training.marks.clone(),
            held_out: self.held_out.marks.clone(),
        }
    }
}

fn check_has_labels(given: &Unsettled, setting: Setting) -> Result<()> {
    ensure!(
        given.labels.is_some(),
        error!("the images have no labels").suggest("give them with {}", [setting])
    );
    Ok(())
}

fn check_size(size: MapSize) -> Result<()> {
    let most = LUTS / PIXEL_DIGITS;
    let values = size.values();
    ensure!(
        values <= most,
        error!(
            Limit,
            "an image has {values} values, but the limit is {most}"
        )
        .with_help("make the images smaller")
    );
    Ok(())
}

/// The encoder that gives every pixel the same field, for values in this `span`.
fn encoder_for(span: ValueSpan, size: MapSize, shape: Option<Vec<usize>>) -> Result<Encoder> {
    ensure!(
        span.least < span.greatest,
        "every pixel of every image is {}",
        span.least
    );
    let scale = pixel_scale(span);
    let column = |position: usize| Column::Number {
        name: format!("x{position}"),
        thresholds: Vec::new(),
        range: (span.least, span.greatest),
        whole: span.are_whole,
        scale: Some(scale),
        missing: Some(Missing {
            stand_in: span.least,
            is_marked: false,
        }),
    };
    Ok(Encoder {
        columns: (0..size.values()).map(column).collect(),
        shape,
        left_out: Vec::new(),
        gives_fields: true,
        convolutions: Vec::new(),
    })
}

/// Bytes stay as they are. Other values get a byte, whose last step may be cut short, so that the
/// range 0 to 1 fills it.
fn pixel_scale(span: ValueSpan) -> Scale {
    let bytes = 0.0..=f64::from(u8::MAX);
    if span.are_whole && bytes.contains(&span.least) && bytes.contains(&span.greatest) {
        return Scale::reaching(0.0, span.greatest, 1.0);
    }
    let steps = f64::from(1 << PIXEL_DIGITS);
    let fitting = span.greatest / steps - span.least / steps;
    let least_step = if span.are_whole {
        1.0
    } else {
        f64::MIN_POSITIVE
    };
    let step = fitting.log2().ceil().exp2().max(least_step);
    let offset = ((span.least / step).floor() * step).max(f64::MIN);
    let whole_range = Scale::reaching(offset, span.greatest, step);
    Scale {
        digits: whole_range.digits.min(PIXEL_DIGITS),
        ..whole_range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_digit_of_a_pixel_divides_the_usual_ranges_in_the_middle() {
        for (least, greatest, are_whole) in [
            (0.0, 255.0, true),
            (0.0, 1.0, false),
            (-1.0, 1.0, false),
            (0.0, 65535.0, true),
            (-128.0, 127.0, true),
        ] {
            let span = ValueSpan {
                least,
                greatest,
                are_whole,
            };
            let field = pixel_scale(span).field();
            let at = |share: f64| field.number(least + share * (greatest - least));
            assert_eq!(
                [at(0.0), at(0.49) >> 7, at(0.51) >> 7, at(1.0)],
                [0, 0, 1, 255]
            );
        }
    }
}
