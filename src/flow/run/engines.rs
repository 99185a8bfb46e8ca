//! Taking the ticks of a run, and writing what they give.

use super::Ran;
use super::setup::Setup;
use crate::circuit::{Space, counting_word};
use crate::error::{Result, ensure};
use crate::flow::state_file::{Continuation, Format, life_like};
use crate::formats::array::{write_npy, write_npy_header};
use crate::grid::{Allocation, Chance, Size, States};
use crate::progress::{Progress, Update};
use crate::sim::{Rings, Simulation};
use std::time::Instant;

/// Cell updates times gates between two reports of progress.
const STRETCH: usize = 1 << 40;

impl Setup<'_> {
    pub fn rings(&mut self) -> Result<()> {
        let Ran {
            size: Size { width, .. },
            samples,
            steps,
            ..
        } = self.ran;
        let number = |rule: usize| {
            let window = (0..9).map(|position: usize| {
                if (3..6).contains(&position) {
                    counting_word(5 - position, 0)
                } else {
                    0
                }
            });
            let parameters = (0..self.automaton.parameter_bits())
                .map(|bit| ((rule >> bit & 1) as u64).wrapping_neg());
            self.design
                .circuit
                .logic()
                .evaluate(&window.chain(parameters).collect::<Vec<_>>())[0] as u8
        };
        let allocation = self
            .world
            .allocation
            .clone()
            .unwrap_or_else(|| Allocation::Fixed(vec![0; width]));
        let numbers: Vec<u8> = (0..self.automaton.rules).map(number).collect();
        let shared = match allocation {
            Allocation::PerSample(_) => None,
            _ => Some(Rings::new(&numbers, &allocation, self.world.boundary)?),
        };
        let (picture, axes) = (self.output(&[Format::Png, Format::Gif]), self.axes());
        let history = picture.is_some() || self.options.history;
        let batch = ((1 << 26) / width.saturating_mul(if history { steps + 1 } else { 1 })).max(1);
        self.ran.engine = "rings";
        let run = |setup: &mut Self, first: usize| {
            let batch = first..samples.min(first + batch);
            let own;
            let rings = match &shared {
                Some(rings) => rings,
                None => {
                    own = Rings::new(
                        &numbers,
                        &allocation.of_samples(batch.clone()),
                        setup.world.boundary,
                    )?;
                    &own
                }
            };
            let starts = setup.start_states(batch)?.values;
            let began = Instant::now();
            let values = if history {
                rings.diagrams(&starts, steps)
            } else {
                rings.last_rows(&starts, steps)
            };
            setup.ran.seconds += began.elapsed().as_secs_f64();
            values
        };
        match (picture, self.output(&[Format::Npy]), self.file) {
            (Some(output), ..) => output.diagram(
                Size::new(width, steps + 1)?,
                1,
                &run(self, 0)?,
                self.world.allocation.as_ref(),
            ),
            (_, Some(output), _) => output.destination.write_with(|out| {
                write_npy_header::<u8>(out, &axes)?;
                (0..samples)
                    .step_by(batch)
                    .try_for_each(|first| Ok(out.write_all(&run(self, first)?)?))
            }),
            (.., Some(output)) => output.write(
                &States {
                    size: self.shape.size,
                    channels: 1,
                    values: run(self, 0)?,
                },
                self.shape,
                Space::Row,
                None,
            ),
            _ => (0..samples)
                .step_by(batch)
                .try_for_each(|first| run(self, first).map(drop)),
        }
    }

    pub fn grids(&mut self, progress: Progress) -> Result<()> {
        let Ran {
            size,
            samples,
            steps,
            ..
        } = self.ran;
        let channels = self.automaton.channels.len();
        let mut simulation = Simulation::new(
            &self.design.circuit,
            self.world.clone(),
            size,
            samples,
            steps,
            self.options.settings,
        )?;
        let mut row = vec![0; size.width * channels];
        let places = || (0..samples).flat_map(|sample| (0..size.height).map(move |y| (sample, y)));
        for (sample, y) in places() {
            self.start_row((sample, y), &mut row)?;
            simulation.set_row(sample, y, &row);
        }
        self.ran.engine = if simulation.is_compiled() {
            "compiled"
        } else {
            "interpreter"
        };
        let (npy, axes, is_row) = (
            self.output(&[Format::Npy]),
            self.axes(),
            self.automaton.space == Space::Row,
        );
        let (film, diagram) = (
            self.output(&[Format::Gif]).filter(|_| !is_row),
            self.output(&[Format::Png, Format::Gif]).filter(|_| is_row),
        );
        let stretch = if self.options.errors {
            1
        } else {
            (STRETCH
                / (size.cells() * samples * (self.design.circuit.gate_count().min(30) + channels))
                    .max(1))
            .max(1)
        };
        let (mut tick, mut counted) = (0, None);
        // Brings the simulation to state `until`, counting wrong bits on the way.
        let mut reach = |simulation: &mut Simulation, until: usize| loop {
            if let Some(target) = self.target.as_ref().filter(|_| {
                (self.options.errors || tick == steps) && counted.replace(tick) != Some(tick)
            }) {
                self.ran.wrong.push(simulation.count_wrong(target));
            }
            if tick == until {
                return Ok::<(), crate::Error>(());
            }
            progress(Update {
                stage: "run",
                done: tick,
                total: steps,
                detail: "ticks",
            });
            let (ticks, began) = (stretch.min(until - tick), Instant::now());
            simulation.advance(ticks)?;
            (tick, self.ran.seconds) = (
                tick + ticks,
                self.ran.seconds + began.elapsed().as_secs_f64(),
            );
        };
        if let Some(output) = film {
            return output.pictures(steps + 1, |state| {
                reach(&mut simulation, state).and_then(|()| {
                    output
                        .show
                        .draw(size, channels, &simulation.states()?.values)
                })
            });
        }
        if diagram.is_some() || (npy.is_some() && self.options.history && samples > 1) {
            // Samples come before ticks in the file, so these histories are put in order in memory.
            let mut all = States::zeros(samples.saturating_mul(steps + 1), size, channels)?;
            for state in 0..=steps {
                reach(&mut simulation, state)?;
                places().for_each(|(sample, y)| {
                    simulation.get_row(sample, y, all.row_mut(sample * (steps + 1) + state, y))
                });
            }
            return match diagram {
                Some(output) => output.diagram(
                    Size::new(size.width, steps + 1)?,
                    channels,
                    &all.values,
                    self.world.allocation.as_ref(),
                ),
                None => npy
                    .iter()
                    .try_for_each(|output| write_npy(&output.destination, &axes, &all.values)),
            };
        }
        if let Some(output) = npy {
            return output.destination.write_with(|out| {
                write_npy_header::<u8>(out, &axes)?;
                for state in if self.options.history { 0 } else { steps }..=steps {
                    reach(&mut simulation, state)?;
                    for (sample, y) in places() {
                        simulation.get_row(sample, y, &mut row);
                        out.write_all(&row)?;
                    }
                }
                Ok(())
            });
        }
        reach(&mut simulation, steps)?;
        let Some(file) = self.file else { return Ok(()) };
        let generation = self.generation + steps as u64;
        let rule = life_like(&self.design.circuit).filter(|_| self.world.chance == Chance::ALWAYS);
        let named = rule.map(|rule| Continuation {
            rule,
            boundary: self.world.boundary,
            generation,
        });
        file.write(
            &simulation.states()?,
            self.shape,
            self.automaton.space,
            named,
        )
    }

    pub fn soft(&mut self) -> Result<()> {
        let (start, began) = (self.start_states(0..self.ran.samples)?, Instant::now());
        let later = self
            .design
            .relaxed()
            .map(|relaxed| crate::train::soft::run(relaxed, &self.world, &start, self.ran.steps))
            .transpose()?;
        let states: Vec<Vec<f32>> =
            std::iter::once(start.values.iter().map(|&value| value.into()).collect())
                .chain(later.into_iter().flatten())
                .collect();
        (self.ran.engine, self.ran.seconds) = ("soft", began.elapsed().as_secs_f64());
        let from = |all: bool| &states[if all { 0 } else { self.ran.steps }..];
        if let Some(target) = &self.target {
            let wrong = |state: &Vec<f32>| {
                target.count_differences(
                    &state
                        .iter()
                        .map(|&value| u8::from(value > 0.5))
                        .collect::<Vec<_>>(),
                    start.channels,
                    0,
                )
            };
            self.ran.wrong = from(self.options.errors).iter().map(wrong).collect();
        }
        ensure!(
            self.output(&[Format::Rle]).is_none(),
            "a soft state cannot be written as RLE"
        );
        if let Some(output) = self.output(&[Format::Npy]) {
            let length = start.size.cells() * start.channels;
            let by_sample = (0..self.ran.samples).flat_map(|sample| {
                from(self.options.history)
                    .iter()
                    .flat_map(move |state| &state[sample * length..][..length])
            });
            return write_npy(
                &output.destination,
                &self.axes(),
                &by_sample.copied().collect::<Vec<f32>>(),
            );
        }
        self.file.iter().try_for_each(|output| {
            output.pictures(states.len(), |state| {
                output.show.draw(start.size, start.channels, &states[state])
            })
        })
    }
}
