//! A feed-forward circuit on batches of rows.

use super::Settings;
use super::interpreter::Interpreter;
use crate::circuit::Circuit;
use crate::error::{Result, ensure};
use crate::lanes::batch::Batch;
use crate::map::{Digits, Tape, Target};
use crate::opt::Effort;
use rayon::prelude::*;

/// Rows in one parallel job.
const SHARE: usize = 1 << 14;

/// Gives the scores or output bits of rows of input bits.
pub struct Predictor {
    interpreter: Interpreter,
    inputs: usize,
    results: usize,
    digits: Digits,
    threads: usize,
}

impl Predictor {
    /// Prepares `circuit`.
    pub fn new(circuit: &Circuit, settings: Settings) -> Result<Self> {
        let network = circuit.ports().network()?;
        ensure!(
            settings.path.is_available(),
            "this CPU lacks {:?}",
            settings.path
        );
        Ok(Self {
            interpreter: Interpreter::new(
                circuit.ports(),
                &Tape::new(circuit, Target::area(3, Effort::Low)),
                settings.path,
            ),
            inputs: network.inputs.len(),
            results: network.head.names().len(),
            digits: Digits::of_head(&network.head),
            threads: settings.threads,
        })
    }

    /// The results of each row in turn. `rows` has one byte of 0 or 1 for each input of each row.
    pub fn predict(&self, rows: &[u8]) -> Result<Vec<i32>> {
        let Self {
            inputs,
            results,
            digits: Digits { bias, score, class },
            ..
        } = *self;
        ensure!(
            rows.len().is_multiple_of(inputs),
            "{} values are not whole rows of {inputs}",
            rows.len()
        );
        let mut all = vec![0; rows.len() / inputs * results];
        let work = |(rows, into_results): (&[u8], &mut [i32])| {
            let batch = Batch {
                inputs,
                results,
                digits: score,
                bias,
                class_digits: class,
                rows,
                into_results,
                into_classes: &mut [],
            };
            // SAFETY: the batch and the interpreter were made from the same circuit.
            unsafe { self.interpreter.worker().predict(batch) };
        };
        if self.threads > 1 && rows.len() > SHARE * inputs {
            rows.par_chunks(SHARE * inputs)
                .zip(all.par_chunks_mut(SHARE * results))
                .for_each(work);
        } else {
            work((rows, &mut all));
        }
        Ok(all)
    }
}
