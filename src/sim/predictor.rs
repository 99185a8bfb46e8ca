//! A feed-forward circuit on batches of rows.

use super::Settings;
use super::interpreter::{Interpreter, TABLE_INPUTS};
use crate::circuit::Circuit;
use crate::error::{Result, ensure};
use crate::lanes::batch::{Batch, PixelInputs};
use crate::lanes::convolve::{ConvolutionJob, ConvolutionShape};
use crate::map::{Digits, Tape, Target};
use crate::model::Design;
use crate::opt::Effort;
use crate::{cancel, simd};
use rayon::prelude::*;

/// Rows in one parallel job.
const SHARE: usize = 1 << 14;
/// The same for images that pass through convolutions.
const CONVOLVED_SHARE: usize = 1 << 11;
/// Rows that a lone thread takes between two looks at whether it should stop.
const LONE_SHARE: usize = 1 << 18;

/// Gives the scores or output bits of rows of input bits, or of images.
pub struct Predictor {
    interpreter: Interpreter,
    images: Option<ImageFront>,
    inputs: usize,
    results: usize,
    digits: Digits,
    threads: usize,
}

/// What lies between an image and the circuit.
struct ImageFront {
    values: usize,
    digits: usize,
    digits_read: u8,
    shapes: Vec<ConvolutionShape>,
    convolutions: Vec<Interpreter>,
}

fn interpreter_of(circuit: &Circuit, settings: Settings) -> Interpreter {
    let tape = Tape::new(circuit, Target::area(TABLE_INPUTS, Effort::Low));
    Interpreter::new(circuit.ports(), &tape, settings.path)
}

impl Predictor {
    /// Prepares `circuit`.
    pub fn new(circuit: &Circuit, settings: Settings) -> Result<Self> {
        let network = circuit.ports().network()?;
        simd::require(settings.path)?;
        Ok(Self {
            interpreter: interpreter_of(circuit, settings),
            images: None,
            inputs: network.inputs.len(),
            results: network.head.names().len(),
            digits: Digits::of_head(&network.head),
            threads: settings.threads,
        })
    }

    /// Prepares the circuit of `design`, and also what it needs to take images if it does.
    pub fn of_design(design: &Design, settings: Settings) -> Result<Self> {
        let mut predictor = Self::new(&design.circuit, settings)?;
        if let Some(encoder) = &design.task.encoder
            && let Some(field) = encoder.pixel_field()
        {
            let mut convolutions = Vec::new();
            for convolution in &encoder.convolutions {
                let (rule, _) = convolution.rule();
                convolutions.push(interpreter_of(&rule, settings));
            }
            predictor.images = Some(ImageFront {
                values: encoder.columns.len(),
                digits: field.digits,
                digits_read: encoder.digits_read(&design.circuit.logic().live_inputs()),
                shapes: encoder.convolution_shapes(),
                convolutions,
            });
        }
        Ok(predictor)
    }

    /// The results of each row in turn. `rows` has one byte of 0 or 1 for each input of each row.
    pub fn predict(&self, rows: &[u8]) -> Result<Vec<i32>> {
        self.predict_rows(rows, None)
    }

    /// The results of each image in turn. `pixels` has a byte for each value: its number in the
    /// encoder's [field](crate::task::Encoder::pixel_field), which for bytes is the value itself.
    pub fn predict_pixels(&self, pixels: &[u8]) -> Result<Vec<i32>> {
        ensure!(self.images.is_some(), "this model does not take images");
        self.predict_rows(pixels, self.images.as_ref())
    }

    fn predict_rows(&self, rows: &[u8], images: Option<&ImageFront>) -> Result<Vec<i32>> {
        let values = rows.len();
        let width = images.map_or(self.inputs, |images| images.values);
        ensure!(
            values.is_multiple_of(width),
            "{values} values are not whole rows of {width}"
        );
        let count = values / width;
        let is_convolved = images.is_some_and(|images| !images.shapes.is_empty());
        let share = match self.threads {
            _ if is_convolved => CONVOLVED_SHARE,
            1 => LONE_SHARE,
            _ => SHARE,
        };
        let mut results = vec![0; count * self.results];
        let predict = |(rows, results)| self.predict_share(rows, images, results);
        if self.threads > 1 && count > share {
            let rooms = results.par_chunks_mut(share * self.results);
            rows.par_chunks(share * width)
                .zip(rooms)
                .try_for_each(predict)?;
        } else {
            let rooms = results.chunks_mut(share * self.results);
            rows.chunks(share * width)
                .zip(rooms)
                .try_for_each(predict)?;
        }
        Ok(results)
    }

    fn predict_share(
        &self,
        rows: &[u8],
        images: Option<&ImageFront>,
        into_results: &mut [i32],
    ) -> Result<()> {
        cancel::check()?;
        let interpreters = images.iter().flat_map(|images| &images.convolutions);
        let mut workers = Vec::from_iter(interpreters.map(Interpreter::worker));
        // SAFETY: each shape and its interpreter were made from the same convolution.
        let mut convolve =
            |number: usize, job: ConvolutionJob| unsafe { workers[number].convolve(job) };
        let pixels = images.map(|images| PixelInputs {
            values: images.values,
            digits: images.digits,
            digits_read: images.digits_read,
            convolutions: &images.shapes,
            convolve: &mut convolve,
        });
        let batch = Batch {
            inputs: self.inputs,
            results: self.results,
            digits: self.digits.score,
            bias: self.digits.bias,
            class_digits: self.digits.class,
            pixels,
            rows,
            into_results,
            into_classes: &mut [],
        };
        // SAFETY: the batch and the interpreter were made from the same circuit.
        unsafe { self.interpreter.worker().predict(batch) };
        Ok(())
    }
}
