//! A feed-forward design on rows, in memory or in a file: one result for each row.

mod predictions;
mod result_file;
mod samples;

pub use predictions::Predictions;
pub(super) use result_file::ResultFile;
pub(super) use samples::{RowReader, RowValues};

use crate::cancel;
use crate::emit::verilog::hexadecimal;
use crate::error::{Locate, Result, ensure, error};
use crate::formats::array::Array;
use crate::formats::dataset::{PictureFiles, Rows, quantise_bytes};
use crate::formats::files;
use crate::link::RowLink;
use crate::model::Design;
use crate::output::{Destination, Outputs};
use crate::progress::Progress;
use crate::sim::{Predictor, Settings};
use crate::task::{Decoder, Encoder, ValueSpan};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Raw rows that are encoded at once.
const ENCODED_ROWS: usize = 1 << 12;
/// Bytes of rows of bits that go through the circuit at once.
const BATCH_BYTES: usize = 1 << 25;
/// The same for the bytes of images, on each thread.
const IMAGE_BATCH_BYTES: usize = 3 << 20;
/// However long the rows, a batch fills the widest vector.
const LEAST_BATCH_ROWS: usize = 512;

/// How to classify rows. They are bits, or raw values if the design has an encoder.
///
/// Columns that have names are matched to the design's by name, and others by their order.
#[derive(Clone, Debug, Default)]
pub struct Predict {
    /// Whether the first line of a text table is a header; by default the design's names decide.
    pub header: Option<bool>,
    /// Whether to take pixels that are on another scale than in training.
    pub any_range: bool,
    /// Whether a file gets each class's probability in place of its score.
    pub probabilities: bool,
    /// A further file for [`Predict::file`], which gets each row as the hardware's `in_data`.
    pub packed: Option<PathBuf>,
    /// How to run it.
    pub settings: Settings,
}

impl Predict {
    /// The results of `design` for each of `rows`.
    ///
    /// ```no_run
    /// use gatefold::flow::Predict;
    /// use gatefold::formats::dataset::Rows;
    ///
    /// let model = gatefold::formats::load("model.json")?;
    /// let rows = Rows::from_columns([
    ///     ("length", vec![5.1, 7.0].into()),
    ///     ("colour", vec!["blue", "white"].into()),
    /// ])?;
    /// let predictions = Predict::default().rows(&model, rows, &|_| {})?;
    /// println!("{:?} from {:?}", predictions.class(0), predictions.row(0));
    /// # Ok::<(), gatefold::Error>(())
    /// ```
    pub fn rows(&self, design: &Design, rows: Rows, progress: Progress) -> Result<Predictions> {
        let job = PredictJob::new(self, design, progress)?;
        let scores = job.scores(&job.reader.read(rows)?)?;
        Predictions::new(design, scores)
    }

    /// The same for the rows in the file `inputs`, with the results written to `output`: a `.npy`,
    /// `.csv` or `.tsv` file. `outputs` knows the job's other files.
    pub fn file(
        &self,
        design: &Design,
        inputs: &Path,
        output: &Path,
        outputs: &Outputs,
        progress: Progress,
    ) -> Result<Predictions> {
        let job = PredictJob::new(self, design, progress)?;
        let has_odds = matches!(design.task.decoder, Some(Decoder::Odds(_)));
        ensure!(
            has_odds || !self.probabilities,
            error!("this model has no calibrated probabilities")
                .with_help("a classifier that is learned as look-up tables has them")
        );
        let mut outputs = outputs.clone();
        note_inputs(&mut outputs, inputs)?;
        let mut file = ResultFile::claim(&mut outputs, output)?;
        let packed = self
            .packed
            .as_deref()
            .map(|path| outputs.file(path))
            .transpose()?;

        let is_array = packed.is_none() && files::extension(inputs) == "npy";
        let scores = if is_array && design.task.encoder.is_none() {
            job.scores_of_bit_array(inputs).in_file(inputs)?
        } else if is_array
            && let Some(scores) = job.scores_of_byte_images(design, inputs).in_file(inputs)?
        {
            scores
        } else {
            let (values, names) = job.reader.read_file(inputs).in_file(inputs)?;
            file.row_names = names;
            let scores = job.scores(&values)?;
            if let Some(packed) = packed {
                let link = RowLink::of(job.reader.network, &design.task);
                write_packed(&packed, job.reader.words(&values)?, link.word_bits())?;
            }
            scores
        };
        let predictions = Predictions::new(design, scores)?;
        file.write(&predictions, self.probabilities)?;
        Ok(predictions)
    }
}

/// Tells `outputs` that the job reads `inputs`, and the pictures in it if it is a folder.
pub(super) fn note_inputs(outputs: &mut Outputs, inputs: &Path) -> Result<()> {
    if inputs.is_dir() {
        for path in PictureFiles::at(inputs).in_file(inputs)?.paths {
            outputs.reads(&path)?;
        }
    }
    outputs.reads(inputs)
}

/// Writes `rows` as words of so many bits, a word a line, as `$readmemh` takes them.
fn write_packed(
    file: &Destination,
    rows: impl Iterator<Item = Vec<bool>>,
    word_bits: usize,
) -> Result<()> {
    const BITS_A_DIGIT: usize = 4;
    let digits = word_bits.div_ceil(BITS_A_DIGIT);
    file.write_with(|out| {
        for row in rows {
            cancel::check()?;
            for text in row.chunks(word_bits).map(hexadecimal) {
                writeln!(out, "{}{text}", "0".repeat(digits - text.len()))?;
            }
        }
        Ok(())
    })
}

/// Some images of an array, once they are classified.
struct ScoredBatch {
    /// The position of their first value.
    start: usize,
    span: ValueSpan,
    scores: Vec<i32>,
}

/// A design that is ready for rows.
struct PredictJob<'a> {
    reader: RowReader<'a>,
    predictor: Predictor,
}

impl<'a> PredictJob<'a> {
    fn new(options: &'a Predict, design: &'a Design, progress: Progress<'a>) -> Result<Self> {
        Ok(Self {
            reader: RowReader::new(options, design, progress)?,
            predictor: Predictor::of_design(design, options.settings)?,
        })
    }

    fn scores(&self, values: &RowValues) -> Result<Vec<i32>> {
        let (encoder, values) = match values {
            RowValues::Bits(bits) => return self.scores_of_bits(bits),
            RowValues::Pixels { numbers, .. } => return self.predictor.predict_pixels(numbers),
            RowValues::Raw { encoder, values } => (encoder, values),
        };
        let batches = values.par_chunks(ENCODED_ROWS * encoder.columns.len());
        let scores = batches.map(|batch| self.scores_of_bits(&encoder.encode(batch)));
        Ok(scores.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Reads the array a batch at a time, as it may be large.
    fn scores_of_bit_array(&self, path: &Path) -> Result<Vec<i32>> {
        ensure!(
            self.reader.options.header != Some(true),
            "an array has no header"
        );
        let mut array = Array::open(path)?;
        let width = match &array.shape[..] {
            [one_row] => *one_row,
            shape => shape.iter().skip(1).product(),
        };
        let inputs = self.reader.network.inputs.len();
        ensure!(
            width == inputs,
            "the rows have {width} values, but the circuit has {inputs} inputs"
        );
        let mut scores = Vec::new();
        let mut bits = Vec::new();
        let mut unread = array.count();
        while unread > 0 {
            bits.resize(self.batch_length().min(unread), 0);
            array.read_small(&mut bits, 1)?;
            unread -= bits.len();
            scores.extend(self.scores_of_bits(&bits)?);
        }
        Ok(scores)
    }

    /// The same for an array of bytes, if it is one and holds images of the design's shape.
    fn scores_of_byte_images(&self, design: &Design, path: &Path) -> Result<Option<Vec<i32>>> {
        let encoder = design.task.encoder.as_ref();
        let Some((encoder, field)) = encoder.zip(encoder.and_then(Encoder::pixel_field)) else {
            return Ok(None);
        };
        // A pipe cannot be opened twice.
        if !path.is_file() || self.reader.options.header == Some(true) {
            return Ok(None);
        }
        let mut array = Array::open(path)?;
        if !array.holds_bytes() || array.shape.get(1..) != encoder.shape.as_deref() {
            return Ok(None);
        }
        let width = encoder.columns.len();
        let batch_length = width
            * (IMAGE_BATCH_BYTES / width)
                .next_multiple_of(LEAST_BATCH_ROWS)
                .max(LEAST_BATCH_ROWS);
        let total = array.count();
        // Each thread reads a batch and then classifies it, while that is in its cache.
        let starts = (0..total).step_by(batch_length);
        let batches = starts.map(|start| {
            let mut pixels = vec![0; batch_length.min(total - start)];
            array
                .read_small(&mut pixels, u8::MAX)
                .map(|()| (start, pixels))
        });
        let classify = |batch: Result<(usize, Vec<u8>)>| {
            let (start, mut pixels) = batch?;
            let span = ValueSpan::of_bytes(&pixels);
            quantise_bytes(&mut pixels, field);
            let scores = self.predictor.predict_pixels(&pixels)?;
            Ok(ScoredBatch {
                start,
                span,
                scores,
            })
        };
        let mut done = batches
            .par_bridge()
            .map(classify)
            .collect::<Result<Vec<_>>>()?;
        done.sort_unstable_by_key(|batch| batch.start);
        let spans = done.iter().map(|batch| batch.span);
        self.reader
            .check_span(encoder, spans.fold(ValueSpan::EMPTY, ValueSpan::joined))?;
        Ok(Some(
            done.into_iter().flat_map(|batch| batch.scores).collect(),
        ))
    }

    fn scores_of_bits(&self, bits: &[u8]) -> Result<Vec<i32>> {
        cancel::check()?;
        self.predictor.predict(bits)
    }

    /// Values in a batch of whole rows of bits.
    fn batch_length(&self) -> usize {
        let width = self.reader.network.inputs.len();
        width * (BATCH_BYTES / width).max(LEAST_BATCH_ROWS)
    }
}
