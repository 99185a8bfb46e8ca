//! What a classifier's serial link and its host must agree on. `hdl/row_board.v` has the protocol.

use crate::circuit::{Circuit, Network, Ports};
use crate::error::{Result, ensure};
use crate::map::Digits;
use crate::prove::random_patterns;
use crate::random;
use crate::task::Task;
use serde_json::json;

/// The protocol gives a row's length in two bytes, and an answer must take no longer than a
/// request.
const MOST_ROW_BYTES: usize = u16::MAX as usize;
const MOST_ANSWER_BYTES: usize = 2;

/// Words of 64 random rows whose results go into a fingerprint.
const TRIED_WORDS: usize = 16;

/// A number for what a design's bits mean and what it makes of them, so that a host notices a board
/// with another model. Optimising the circuit leaves it as it is.
pub fn fingerprint(circuit: &Circuit, task: &Task) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(json!([task.encoder, task.decoder]).to_string().as_bytes());
    if let Ports::Network(Network { inputs, head }) = circuit.ports() {
        sum.update(json!([inputs, head.names()]).to_string().as_bytes());
        let mut random = random::stream(&[]);
        for word in 0..TRIED_WORDS {
            let outputs =
                circuit
                    .logic()
                    .evaluate(&random_patterns(inputs.len(), word, &mut random));
            let results = (0..u64::BITS as usize).flat_map(|lane| head.results(&outputs, lane));
            sum.update(&Vec::from_iter(results.flat_map(i32::to_le_bytes)));
        }
    }
    sum.finalize()
}

/// The rows and answers of one design on the wire.
#[derive(Clone, Copy)]
pub struct RowLink {
    pub row_bits: usize,
    /// The words of `in_data` that make a row: one, or for convolutions one for each pixel. Each
    /// fills whole bytes.
    pub words: usize,
    pub answer_bits: usize,
}

impl RowLink {
    pub fn of(network: &Network, task: &Task) -> Self {
        let row_bits = match &task.encoder {
            Some(encoder) => encoder.fields().iter().map(|field| field.bits()).sum(),
            None => network.inputs.len(),
        };
        let image = task.convolution_shapes().first().map(|first| first.source);
        let pixels = image.map(|image| image.height * image.width);
        Self {
            row_bits,
            words: pixels.unwrap_or(1),
            answer_bits: Digits::of_head(&network.head).class,
        }
    }

    pub fn word_bits(self) -> usize {
        self.row_bits / self.words
    }

    pub fn row_bytes(self) -> usize {
        self.words * self.word_bits().div_ceil(u8::BITS as usize)
    }

    pub fn answer_bytes(self) -> usize {
        self.answer_bits.div_ceil(u8::BITS as usize)
    }

    /// Refuses a design that the protocol cannot carry.
    pub fn check(self) -> Result<()> {
        ensure!(
            self.answer_bits > 0,
            "a serial link answers with a class, and this circuit has only bits"
        );
        ensure!(
            self.row_bytes() <= MOST_ROW_BYTES && self.answer_bytes() <= MOST_ANSWER_BYTES,
            Limit,
            "a serial link takes rows of up to {MOST_ROW_BYTES} bytes, and answers of \
             {MOST_ANSWER_BYTES}"
        );
        Ok(())
    }
}
