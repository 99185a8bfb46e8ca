//! The vectors of a testbench, with the source's own answers.

use super::raw_rows::raw_rows;
use super::rounds::rounds;
use super::witness::Witness;
use crate::circuit::{Automaton, Network, Ports};
use crate::emit::verilog::{Architecture, Plan, Vectors, bits_of, result_bits};
use crate::error::Result;
use crate::grid::{Size, World};
use crate::map::Digits;
use crate::random::hash;
use crate::task::{Computation, Encoder, Start, Task};

/// Batches of random patterns for a lone cell, and for a network that reads plain bits.
const WINDOW_BATCHES: usize = 4;
const NETWORK_BATCHES: usize = 2;
/// Samples for a classifier that reads fields.
const FIELD_SAMPLES: usize = 128;
/// The same if each takes a clock for every pixel.
const STREAMED_SAMPLES: usize = 6;
/// A serial link is slow to simulate, so its samples have about this many bits in all.
const LINK_BITS: usize = 8192;
const FEWEST_LINK_SAMPLES: usize = 2;
/// A stream gets this many frames, or only one if each has more cells than a small one.
const STREAM_FRAMES: usize = 3;
const SMALL_FRAME_CELLS: usize = 1 << 15;

/// An input, and the output that it should give.
type GivenAndWanted = [Vec<bool>; 2];

impl Witness<'_> {
    /// What the testbench of `plan` checks.
    pub fn vectors(&self, task: &Task, plan: &Plan) -> Result<Vectors> {
        let automaton = match self.ports {
            Ports::Automaton(automaton) => automaton,
            Ports::Network(network) => {
                let mut pairs = self.sample_pairs(network, task);
                if plan.board {
                    let [first_row, _] = &pairs[0];
                    pairs.truncate((LINK_BITS / first_row.len()).max(FEWEST_LINK_SAMPLES));
                }
                return Ok(Vectors::Pairs(pairs));
            }
        };
        Ok(match plan.size {
            None => Vectors::Pairs(self.window_pairs(automaton)),
            Some(size) if plan.architecture == Architecture::Stream => {
                let size = plan.shortened_frame(automaton).unwrap_or(size);
                Vectors::Pairs(self.stream_pairs(automaton, plan, plan.filter(task), size)?)
            }
            Some(size) => Vectors::Rounds(rounds(self, task, plan, size)?),
        })
    }

    /// Windows and next states. The testbench takes a window position by position, then the rule.
    fn window_pairs(&self, automaton: &Automaton) -> Vec<GivenAndWanted> {
        let neighbourhood = &automaton.neighbourhood;
        let mut order = Vec::new();
        for position in 0..neighbourhood.cells() {
            for channel in 0..automaton.channels.len() {
                order.push(neighbourhood.input(channel, position));
            }
        }
        order.extend(automaton.taps()..self.ports.inputs());

        let rows = self.rows(WINDOW_BATCHES);
        let mut pairs = Vec::new();
        for (row, next) in rows.chunks(order.len()).zip(self.predict(&rows)) {
            let given = order.iter().map(|&input| row[input] == 1).collect();
            pairs.push([given, bits_of(&next, 1)]);
        }
        pairs
    }

    /// The words of random frames, and those of their results, each with `tlast` on top. The cells of
    /// a `filter` are the numbers of states.
    fn stream_pairs(
        &self,
        automaton: &Automaton,
        plan: &Plan,
        filter: Option<&Computation>,
        size: Size,
    ) -> Result<Vec<GivenAndWanted>> {
        let is_small = size.cells() <= SMALL_FRAME_CELLS;
        let frames = if is_small { STREAM_FRAMES } else { 1 };
        let world = World {
            boundary: plan.boundary,
            ..World::default()
        };
        let [given, results] = match filter {
            Some(computation) => {
                let inputs = random_states(computation, frames * size.cells());
                let end = self.run(
                    &world,
                    computation.starts_for(automaton, size, &inputs),
                    plan.ticks,
                )?;
                [inputs, computation.answers_in(&end)]
                    .map(|states| bits_of(&states, computation.state_bits()))
            }
            None => {
                let start = Start::Random.states(automaton, frames, size, 0)?;
                let end = self.run(&world, start.clone(), plan.ticks)?;
                [start, end].map(|states| bits_of(&states.values, 1))
            }
        };

        let words_a_line = size.width / plan.lanes;
        let word_bits = given.len() / (frames * size.height * words_a_line);
        let words = given.chunks(word_bits).zip(results.chunks(word_bits));
        let mut pairs = Vec::new();
        for (index, (given, result)) in words.enumerate() {
            let ends_line = (index + 1).is_multiple_of(words_a_line);
            pairs.push([given.into(), [result, &[ends_line]].concat()]);
        }
        Ok(pairs)
    }

    /// Words of `in_data`, and their results with the class on top.
    fn sample_pairs(&self, network: &Network, task: &Task) -> Vec<GivenAndWanted> {
        let samples = match &task.encoder {
            Some(encoder) => SampleWords::of_fields(encoder),
            None => SampleWords::of_bits(self.rows(NETWORK_BATCHES), network.inputs.len()),
        };
        let width = result_bits(&network.head);
        let class_bits = Digits::of_head(&network.head).class;
        let mut pairs = Vec::new();
        for (given, results) in samples.words.into_iter().zip(self.predict(&samples.rows)) {
            let mut wanted = bits_of(&results, width);
            let answer = network.head.answer(&results).unwrap_or(0);
            wanted.extend(bits_of(&[answer as u32], class_bits));
            pairs.push([given, wanted]);
        }
        pairs
    }
}

/// So many states that `computation` takes.
pub fn random_states(computation: &Computation, count: usize) -> Vec<u8> {
    let state = |cell: usize| hash(&[cell as u64]) % computation.states() as u64;
    (0..count).map(|cell| state(cell) as u8).collect()
}

/// The same samples as the hardware and as the network take them.
struct SampleWords {
    /// The bits of `in_data`.
    words: Vec<Vec<bool>>,
    /// The network's inputs, one byte a bit.
    rows: Vec<u8>,
}

impl SampleWords {
    fn of_bits(rows: Vec<u8>, width: usize) -> Self {
        let words = rows.chunks(width).map(|row| bits_of(row, 1)).collect();
        Self { words, rows }
    }

    fn of_fields(encoder: &Encoder) -> Self {
        let samples = match encoder.convolutions.is_empty() {
            true => FIELD_SAMPLES,
            false => STREAMED_SAMPLES,
        };
        let values: Vec<f64> = raw_rows(encoder, samples)
            .into_iter()
            .map(f64::from)
            .collect();
        let fields = encoder.fields();
        let word_of = |row: &[f64]| Encoder::packed(&fields, row);
        Self {
            words: values.chunks(fields.len()).map(word_of).collect(),
            rows: encoder.encode(&values),
        }
    }
}
