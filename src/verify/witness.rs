//! The source's own answers, as test vectors for whatever was compiled from it.

use crate::circuit::{Automaton, Head, Network, Ports, WINDOW, counting_word, winner};
use crate::emit::verilog::{self, Architecture, Field, Plan, Round, Updates, Vectors, bits_of};
use crate::error::Result;
use crate::grid::{Allocation, Chance, Rectangle, Reference, Size, States, UpdateMasks, World};
use crate::model::Design;
use crate::prove::random_patterns;
use crate::random;
use crate::task::{Column, Start, Task};
use rand::RngExt;

/// A source, seen through the ports of a circuit that may have dropped some of its channels.
pub struct Witness<'a> {
    source: &'a Design,
    pub(super) ports: &'a Ports,
    /// For each channel of `ports`, the source's.
    channels: Option<Vec<usize>>,
}

impl<'a> Witness<'a> {
    /// `ports` must be those of a circuit made from `source`.
    pub fn new(source: &'a Design, ports: &'a Ports) -> Result<Self> {
        let channels = match (source.circuit.ports(), ports) {
            (Ports::Automaton(all), Ports::Automaton(kept))
                if all.parameter_bits() == kept.parameter_bits() =>
            {
                let by_number = kept
                    .channels
                    .iter()
                    .map(|number| all.channels.iter().position(|other| other == number))
                    .collect::<Option<_>>();
                let in_order = (all.channels.len() == kept.channels.len())
                    .then(|| (0..all.channels.len()).collect());
                by_number
                    .filter(|_| all.source_channels == kept.source_channels)
                    .or(in_order)
                    .map(Some)
            }
            (Ports::Network(all), Ports::Network(kept)) => (all.inputs.len() == kept.inputs.len()
                && all.head.names().len() == kept.head.names().len())
            .then_some(None),
            _ => None,
        };
        Ok(Self {
            source,
            ports,
            channels: channels
                .ok_or_else(|| crate::error::error!("the source has other inputs or outputs"))?,
        })
    }

    /// An automaton's next state on 64 windows.
    pub(super) fn evaluate(&self, inputs: &[u64]) -> Vec<u64> {
        let Some(channels) = &self.channels else {
            return self.source.evaluate(inputs);
        };
        let (taps, parameters) = inputs.split_at(channels.len() * WINDOW);
        let mut all = [
            &vec![0; self.source.circuit.ports().inputs() - parameters.len()],
            parameters,
        ]
        .concat();
        channels
            .iter()
            .zip(taps.chunks(WINDOW))
            .for_each(|(channel, window)| {
                all[channel * WINDOW..][..WINDOW].copy_from_slice(window)
            });
        let outputs = self.source.evaluate(&all);
        channels.iter().map(|&channel| outputs[channel]).collect()
    }

    /// The results of 64 patterns: channels, bits or scores.
    pub(super) fn results(&self, inputs: &[u64]) -> Vec<Vec<i32>> {
        let outputs = self.evaluate(inputs);
        (0..64)
            .map(|lane| results_of(self.source.circuit.ports(), &outputs, lane))
            .collect()
    }

    /// The results of rows of bytes.
    pub(super) fn predict(&self, rows: &[u8]) -> Vec<Vec<i32>> {
        let width = self.ports.inputs();
        let word = |rows: &[u8], input: usize| {
            rows.chunks(width)
                .rev()
                .fold(0, |word, row| word << 1 | u64::from(row[input]))
        };
        let batch = |rows: &[u8]| {
            self.results(
                &(0..width)
                    .map(|input| word(rows, input))
                    .collect::<Vec<_>>(),
            )
        };
        rows.chunks(64 * width)
            .flat_map(batch)
            .take(rows.len() / width)
            .collect()
    }

    /// Batches of 64 patterns: every input if there are few, else `rounds` random ones.
    pub(super) fn patterns(&self, rounds: usize) -> Vec<Vec<u64>> {
        let (inputs, mut random) = (self.ports.inputs(), random::stream(&[2]));
        match inputs {
            ..=10 => (0..1 << inputs.saturating_sub(6))
                .map(|word| {
                    (0..inputs)
                        .map(|input| counting_word(input, word))
                        .collect()
                })
                .collect(),
            _ => (0..rounds)
                .map(|round| random_patterns(inputs, round, &mut random))
                .collect(),
        }
    }

    /// As [`Witness::patterns`], one byte a bit.
    pub(super) fn rows(&self, rounds: usize) -> Vec<u8> {
        let rows = |words: Vec<u64>| {
            (0..64 * words.len())
                .map(move |at| (words[at % words.len()] >> (at / words.len()) & 1) as u8)
        };
        self.patterns(rounds).into_iter().flat_map(rows).collect()
    }

    pub(super) fn run(&self, world: &World, start: States, ticks: usize) -> Result<States> {
        Ok(Reference::new(self.ports.automaton()?, world, start)
            .run(ticks, |inputs| self.evaluate(inputs))
            .clone())
    }

    /// What the testbench of `plan` checks.
    pub fn vectors(&self, task: &Task, plan: &Plan) -> Result<Vectors> {
        match (self.ports, plan.size) {
            (Ports::Network(network), _) => Ok(self.classifier_vectors(network, task)),
            (Ports::Automaton(automaton), None) => {
                let (rows, taps) = (self.rows(4), automaton.taps());
                let pair = |(row, next): (&[u8], Vec<i32>)| {
                    let by_position = (0..WINDOW)
                        .flat_map(|position| (position..taps).step_by(WINDOW))
                        .chain(taps..row.len());
                    [
                        by_position.map(|input| row[input] == 1).collect(),
                        bits_of(&next, 1).collect(),
                    ]
                };
                Ok(Vectors::Pairs(
                    rows.chunks(self.ports.inputs())
                        .zip(self.predict(&rows))
                        .map(pair)
                        .collect(),
                ))
            }
            (Ports::Automaton(automaton), Some(size))
                if plan.architecture == Architecture::Stream =>
            {
                let start = Start::Random.states(
                    automaton,
                    if size.cells() > 1 << 16 { 1 } else { 3 },
                    size,
                    0,
                )?;
                let end = self.run(
                    &World {
                        boundary: plan.boundary,
                        ..World::default()
                    },
                    start.clone(),
                    plan.ticks,
                )?;
                let (length, words) = (plan.lanes * start.channels, size.width / plan.lanes);
                let pair = |(index, (given, wanted))| {
                    [
                        bits_of(given, 1).collect(),
                        bits_of(wanted, 1)
                            .chain([(index + 1) % words == 0])
                            .collect(),
                    ]
                };
                Ok(Vectors::Pairs(
                    start
                        .values
                        .chunks(length)
                        .zip(end.values.chunks(length))
                        .enumerate()
                        .map(pair)
                        .collect(),
                ))
            }
            (Ports::Automaton(automaton), Some(size)) => self
                .rounds(automaton, task, plan, size)
                .map(Vectors::Rounds),
        }
    }

    /// The task from power-on; again after its middle is cleared; then noise.
    fn rounds(
        &self,
        automaton: &Automaton,
        task: &Task,
        plan: &Plan,
        size: Size,
    ) -> Result<Vec<Round>> {
        let recorded = if let Some(Allocation::PerTick(rows)) = &task.allocation {
            rows.len()
        } else {
            usize::MAX
        };
        let own = task
            .ticks
            .unwrap_or(0)
            .clamp(4, 256)
            .next_multiple_of(plan.ticks);
        // Shifting a state through the grid stirs every cell at every clock, which simulators find
        // slow.
        let is_large = size.cells().pow(2) * automaton.channels.len()
            > if plan.board { 1 << 16 } else { 1 << 20 };
        let lengths = [own, own, plan.ticks]
            [..3 - usize::from(is_large && !plan.is_tested_directly())]
            .to_vec();
        let chance = if plan.updates == Updates::Port && plan.chance == Chance::ALWAYS {
            Chance::try_from(0.5)?
        } else {
            plan.chance
        };
        let allocation = (automaton.rules > 1).then(|| {
            let given = task.allocation.clone().unwrap_or_else(|| {
                Allocation::Fixed(Allocation::random_cells(
                    automaton.rules,
                    size.cells(),
                    0,
                    0,
                ))
            });
            Allocation::PerTick(
                (0..lengths.iter().sum())
                    .map(|tick: usize| given.at(tick % recorded).into_owned())
                    .collect(),
            )
        });
        let chance = if plan.updates == Updates::All {
            Chance::ALWAYS
        } else {
            chance
        };
        let world = World {
            boundary: plan.boundary,
            chance,
            seed: plan.seed,
            damage: Vec::new(),
            allocation,
        };
        let power_on = verilog::power_on(automaton, task, size)?;
        let (mut reference, mut masks) = (
            Reference::new(automaton, &world, power_on.clone()),
            UpdateMasks::new(chance, plan.seed, 1, size),
        );
        let (scanned, mut tick) = (plan.scanned.unwrap_or(power_on.channels), 0);
        let round = |(index, ticks): (usize, usize)| {
            let result = reference.run(ticks, |inputs| self.evaluate(inputs)).clone();
            let mut loaded_next = match index {
                0 if task.target.is_some() => result.clone(),
                _ if index + 1 == lengths.len() => Start::Zero.states(automaton, 1, size, 0)?,
                _ => Start::Random.states(automaton, 1, size, index as u64)?,
            };
            loaded_next.clear(
                0,
                &Rectangle {
                    rows: size.height / 3..size.height * 2 / 3,
                    columns: size.width / 3..size.width * 2 / 3,
                },
            );
            // With a partial scan port, a board restarts before every load, and the grid's
            // testbench once after one.
            let partial = scanned < result.channels;
            if partial && (plan.board || index + 2 == lengths.len()) {
                reference.states = power_on.clone();
            }
            if !partial || plan.board || index + 2 != lengths.len() {
                let cells = reference
                    .states
                    .values
                    .chunks_mut(result.channels)
                    .zip(loaded_next.values.chunks(result.channels));
                cells
                    .for_each(|(cell, loaded)| cell[..scanned].copy_from_slice(&loaded[..scanned]));
            }
            let rules = world
                .allocation
                .iter()
                .flat_map(|allocation| {
                    (tick..tick + ticks).map(|tick| allocation.at(tick).into_owned())
                })
                .collect();
            tick += ticks;
            Ok(Round {
                ticks,
                masks: (0..ticks).map(|_| masks.next_tick()).collect(),
                rules,
                result,
                loaded_next,
            })
        };
        lengths.iter().copied().enumerate().map(round).collect()
    }

    fn classifier_vectors(&self, network: &Network, task: &Task) -> Vectors {
        let (given, rows): (Vec<Vec<bool>>, Vec<u8>) = match &task.encoder {
            None => (
                self.rows(2)
                    .chunks(network.inputs.len())
                    .map(|row| bits_of(row, 1).collect())
                    .collect(),
                self.rows(2),
            ),
            Some(encoder) => {
                let (fields, mut random): (Vec<Field>, _) = (
                    encoder.columns.iter().map(Field::of).collect(),
                    random::stream(&[3]),
                );
                let (mut given, mut values) = (vec![Vec::new(); 64], Vec::new());
                for bits in &mut given {
                    for (column, field) in encoder.columns.iter().zip(&fields) {
                        // Half of the values lie right at a threshold.
                        let number = match column {
                            Column::Number { thresholds, .. }
                                if !thresholds.is_empty() && random.random() =>
                            {
                                field.number(thresholds[random.random_range(0..thresholds.len())])
                                    + random.random_range(0..2)
                            }
                            _ => random.random_range(0..1 << field.bits),
                        };
                        let number = number.clamp(0, (1 << field.bits) - 1) as u32;
                        bits.extend(bits_of(&[number], field.bits));
                        values.push(field.value(number));
                    }
                }
                (given, encoder.encode(&values))
            }
        };
        let (width, class_bits) = (
            verilog::result_bits(&network.head),
            crate::map::Digits::of_head(&network.head).class,
        );
        let wanted = |results: Vec<i32>| {
            bits_of(&results, width)
                .chain(bits_of(&[winner(&results) as u32], class_bits))
                .collect()
        };
        Vectors::Pairs(
            given
                .into_iter()
                .zip(self.predict(&rows))
                .map(|(given, results)| [given, wanted(results)])
                .collect(),
        )
    }
}

/// The results in one lane of a circuit's output words.
pub(super) fn results_of(ports: &Ports, outputs: &[u64], lane: usize) -> Vec<i32> {
    ports
        .network()
        .map_or(&Head::Bits(Vec::new()), |network| &network.head)
        .results(outputs, lane)
}
