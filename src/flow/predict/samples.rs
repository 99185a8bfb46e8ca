//! Reading a table as the rows that a feed-forward design takes.

use super::Predict;
use crate::cancel;
use crate::circuit::Network;
use crate::emit::verilog::bits_of;
use crate::error::{Result, Setting, bail, ensure, error};
use crate::formats::columns::Input;
use crate::formats::dataset::{PictureFiles, PictureForm, Rows, holds_pictures};
use crate::model::Design;
use crate::progress::{Progress, notify};
use crate::task::ValueSpan;
use crate::task::{Encoder, Field};
use std::path::Path;

/// Rows in the design's own order of columns.
pub enum RowValues<'a> {
    /// A byte for each input of the circuit.
    Bits(Vec<u8>),
    /// A byte for each value of an image: its number in the encoder's field.
    Pixels {
        encoder: &'a Encoder,
        numbers: Vec<u8>,
    },
    /// A value for each column of the encoder.
    Raw {
        encoder: &'a Encoder,
        values: Vec<f64>,
    },
}

pub struct RowReader<'a> {
    pub options: &'a Predict,
    pub network: &'a Network,
    encoder: Option<&'a Encoder>,
    progress: Progress<'a>,
}

impl<'a> RowReader<'a> {
    pub fn new(options: &'a Predict, design: &'a Design, progress: Progress<'a>) -> Result<Self> {
        Ok(Self {
            options,
            network: design.circuit.ports().network()?,
            encoder: design.task.encoder.as_ref(),
            progress,
        })
    }

    /// The rows in the file `path`, or the pictures at it. Those come with their names.
    pub fn read_file(&self, path: &Path) -> Result<(RowValues<'a>, Option<Vec<String>>)> {
        if !holds_pictures(path) {
            return Ok((self.read(Rows::read(path)?)?, None));
        }
        let Some(size) = self.encoder.and_then(Encoder::image_size) else {
            bail!("this model takes rows of a table, and not pictures");
        };
        let files = PictureFiles::at(path)?;
        let pictures = files.read(PictureForm::Fixed(size))?;
        if let Some(note) = &pictures.note {
            notify(self.progress, note);
        }
        let rows = match self.encoder.is_some_and(Encoder::takes_shares) {
            true => pictures.rows.into_shares()?,
            false => pictures.rows,
        };
        Ok((self.read(rows)?, Some(files.names())))
    }

    pub fn read(&self, mut rows: Rows) -> Result<RowValues<'a>> {
        cancel::check()?;
        if let Some(encoder) = self.encoder
            && let Some(shape) = &encoder.shape
        {
            rows = rows.or_one_image(shape);
            rows.check_shape(encoder)?;
        }
        match self.encoder {
            Some(encoder)
                if rows.holds_only_numbers()
                    && rows.width == encoder.columns.len()
                    && let Some(field) = encoder.pixel_field() =>
            {
                self.read_pixels(rows, encoder, field)
            }
            Some(encoder) => self.read_raw(&mut rows, encoder),
            None => self.read_bits(&mut rows),
        }
    }

    /// Each row as the hardware's `in_data`, lowest bit first.
    pub fn words<'b>(
        &self,
        values: &'b RowValues,
    ) -> Result<Box<dyn Iterator<Item = Vec<bool>> + 'b>> {
        match values {
            RowValues::Bits(bits) => {
                ensure!(
                    self.encoder.is_none(),
                    "these rows are encoded already, but the hardware takes raw ones"
                );
                let rows = bits.chunks(self.network.inputs.len());
                Ok(Box::new(rows.map(|row| bits_of(row, 1))))
            }
            RowValues::Raw { encoder, values } => {
                encoder.check_fields()?;
                let fields = encoder.fields();
                let rows = values.chunks(fields.len());
                Ok(Box::new(rows.map(move |row| Encoder::packed(&fields, row))))
            }
            RowValues::Pixels { encoder, numbers } => {
                let digits = encoder.columns[0].field().digits;
                let rows = numbers.chunks(encoder.columns.len());
                Ok(Box::new(rows.map(move |row| bits_of(row, digits))))
            }
        }
    }

    fn read_pixels(
        &self,
        mut rows: Rows,
        encoder: &'a Encoder,
        field: Field,
    ) -> Result<RowValues<'a>> {
        rows.set_header(self.options.header == Some(true))?;
        let count = rows.count;
        let pixels = rows.into_pixels()?;
        self.check_span(encoder, pixels.span(0..count))?;
        let numbers = pixels.into_numbers(field);
        Ok(RowValues::Pixels { encoder, numbers })
    }

    /// Refuses images whose values have this `span`, if that is on another scale than in training.
    pub fn check_span(&self, encoder: &Encoder, span: ValueSpan) -> Result<()> {
        if span == ValueSpan::EMPTY {
            return Ok(());
        }
        self.check_range(encoder, &[span.least, span.greatest])
    }

    fn read_raw(&self, rows: &mut Rows, encoder: &'a Encoder) -> Result<RowValues<'a>> {
        let inputs = Input::of_encoder(encoder);
        // The columns that training left out may be there or not.
        let has_all_columns = rows.width == inputs.len() + encoder.left_out.len();
        let mut width = inputs.len();
        let mut in_order: Vec<usize> = (0..width).collect();
        if has_all_columns {
            width = rows.width;
            in_order = inputs.iter().map(|input| input.position).collect();
        }
        if rows.width != width
            && let Some(bits) = self.as_encoded(rows, encoder)
        {
            rows.check_no_row_is_lost()?;
            return Ok(RowValues::Bits(bits));
        }

        let columns = rows.match_columns(&inputs, &in_order, width, self.options.header)?;
        rows.check_no_row_is_lost()?;
        let values = rows.raw_values(&inputs, &columns)?;
        self.check_range(encoder, &values)?;
        self.tell_of_gaps(encoder, &values);
        if let Some(field) = encoder.pixel_field() {
            let numbers = values
                .iter()
                .map(|&value| field.number(value) as u8)
                .collect();
            return Ok(RowValues::Pixels { encoder, numbers });
        }
        Ok(RowValues::Raw { encoder, values })
    }

    /// The bits of rows that hold a gate network's comparisons already.
    fn as_encoded(&self, rows: &Rows, encoder: &Encoder) -> Option<Vec<u8>> {
        if encoder.gives_fields || rows.width != encoder.bits() || self.options.header == Some(true)
        {
            return None;
        }
        let columns: Vec<usize> = (0..rows.width).collect();
        rows.bits(&columns).ok()
    }

    /// A few rows of a table can lie anywhere, so they only get a notice. The pixels of even one
    /// picture show their scale.
    fn check_range(&self, encoder: &Encoder, values: &[f64]) -> Result<()> {
        if self.options.any_range {
            return Ok(());
        }
        let Some(mismatch) = encoder.other_scale(values) else {
            return Ok(());
        };
        if encoder.is_image() {
            let advice = "scale them as in training, or add {} if they are";
            return Err(error!("{mismatch}").suggest(advice, [Setting::AnyRange]));
        }
        notify(self.progress, &mismatch);
        Ok(())
    }

    /// A misspelt category is a gap too, and should not pass unnoticed.
    fn tell_of_gaps(&self, encoder: &Encoder, values: &[f64]) {
        if let Some(gaps) = encoder.describe_gaps(values, "rows") {
            notify(self.progress, &gaps);
        }
    }

    fn read_bits(&self, rows: &mut Rows) -> Result<RowValues<'a>> {
        let mut inputs = Vec::new();
        for (position, name) in self.network.inputs.iter().enumerate() {
            inputs.push(Input {
                name,
                position,
                categories: None,
                takes_gaps: false,
            });
        }
        let in_order: Vec<usize> = (0..inputs.len()).collect();
        let columns = rows.match_columns(&inputs, &in_order, inputs.len(), self.options.header)?;
        rows.check_no_row_is_lost()?;
        Ok(RowValues::Bits(rows.bits(&columns)?))
    }
}
