//! The host's side of the serial protocol in `hdl/row_board.v`.

use super::serial::{BoardKind, SerialLink};
use crate::cancel;
use crate::circuit::Head;
use crate::error::{Locate, Result, ensure, error};
use crate::flow::predict::{Predict, ResultFile, RowReader, RowValues, note_inputs};
use crate::formats::dataset::Rows;
use crate::link::{RowLink, fingerprint};
use crate::model::Design;
use crate::output::Outputs;
use crate::progress::{Progress, Update};
use std::path::Path;
use std::time::Duration;

const CLASSIFY: u8 = b'C';
/// Rows that are sent before their answers are read. Those fit any serial port's buffer.
const ROWS_AT_ONCE: usize = 64;

/// How to let a board classify rows. They are read as [`Predict`] reads them.
#[derive(Clone, Debug, Default)]
pub struct BoardPredict {
    /// Whether the first line of a text table is a header; by default the design's names decide.
    pub header: Option<bool>,
    /// Whether to take pixels that are on another scale than in training.
    pub any_range: bool,
    /// How late an answer may be.
    pub patience: Duration,
    /// The job's other files.
    pub outputs: Outputs,
}

impl BoardPredict {
    /// The answer of the board on `port`, which holds `design`, for each of `rows`: the number of a
    /// class, or the score of an amount.
    pub fn rows(
        &self,
        port: &str,
        design: &Design,
        rows: Rows,
        progress: Progress,
    ) -> Result<Vec<usize>> {
        let options = self.reading();
        let reader = RowReader::new(&options, design, progress)?;
        self.ask(port, design, &reader, &reader.read(rows)?, progress)
    }

    /// The same for the rows in the file `inputs`, with the classes or amounts written to `output`.
    pub fn file(
        &self,
        port: &str,
        design: &Design,
        inputs: &Path,
        output: &Path,
        progress: Progress,
    ) -> Result<Vec<usize>> {
        let options = self.reading();
        let reader = RowReader::new(&options, design, progress)?;
        let mut outputs = self.outputs.clone();
        note_inputs(&mut outputs, inputs)?;
        let mut file = ResultFile::claim(&mut outputs, output)?;
        let (values, names) = reader.read_file(inputs).in_file(inputs)?;
        file.row_names = names;
        let answers = self.ask(port, design, &reader, &values, progress)?;

        let head = &reader.network.head;
        let names: Vec<String> = head.names().into_iter().map(String::from).collect();
        if let Head::Scores(_) = head {
            file.write_classes(&names, &answers)?;
        } else {
            let amount = |&score: &usize| match &design.task.decoder {
                Some(decoder) => decoder.decode(&[score as i32])[0],
                None => score as f64,
            };
            file.write_columns(&names, &Vec::from_iter(answers.iter().map(amount)), None)?;
        }
        Ok(answers)
    }

    fn reading(&self) -> Predict {
        Predict {
            header: self.header,
            any_range: self.any_range,
            ..Predict::default()
        }
    }

    fn ask(
        &self,
        port: &str,
        design: &Design,
        reader: &RowReader,
        values: &RowValues,
        progress: Progress,
    ) -> Result<Vec<usize>> {
        let format = RowLink::of(reader.network, &design.task);
        format.check()?;
        let requests: Vec<Vec<u8>> = reader
            .words(values)?
            .map(|row| request(&row, format))
            .collect();
        let mut link = SerialLink::open(port, self.patience).at(port)?;
        let mut identity = (format.row_bytes() as u16).to_le_bytes().to_vec();
        identity.extend(fingerprint(&design.circuit, &design.task).to_le_bytes());
        if link.identify(BoardKind::Classifier).at(port)? != identity {
            let error = error!("the board holds another model");
            return Err(error.with_help("load the bitstream that `synth` made of this one"))
                .at(port);
        }

        let mut answers = Vec::new();
        for batch in requests.chunks(ROWS_AT_ONCE) {
            cancel::check()?;
            progress(Update {
                stage: "board",
                done: answers.len(),
                total: requests.len(),
                detail: "rows",
            });
            let bytes = link
                .ask(&batch.concat(), batch.len() * format.answer_bytes(), 0.0)
                .at(port)?;
            let number = |bytes: &[u8]| {
                bytes
                    .iter()
                    .rev()
                    .fold(0, |number, &byte| (number << u8::BITS) | usize::from(byte))
            };
            answers.extend(bytes.chunks(format.answer_bytes()).map(number));
        }
        if let Head::Scores(scores) = &reader.network.head {
            let are_classes = answers.iter().all(|&class| class < scores.len());
            ensure!(are_classes, Io, "{port}: the board's answer is garbled");
        }
        Ok(answers)
    }
}

fn request(row: &[bool], format: RowLink) -> Vec<u8> {
    let byte = |bits: &[bool]| {
        bits.iter()
            .rev()
            .fold(0, |byte, &bit| (byte << 1) | u8::from(bit))
    };
    let mut request = vec![CLASSIFY];
    for word in row.chunks(format.word_bits()) {
        request.extend(word.chunks(u8::BITS as usize).map(byte));
    }
    request
}
