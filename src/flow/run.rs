//! Running an automaton from a start to a file.

use super::inputs::{allocate, default_size, init};
use super::outputs::{Output, life_like};
use crate::circuit::{Automaton, Space, counting_word};
use crate::error::{Locate, Result, ensure, error};
use crate::formats::array::{Array, write_npy, write_npy_header};
use crate::formats::files;
use crate::formats::pattern::Shape;
use crate::grid::{Allocation, Boundary, Chance, Damage, Size, States, World};
use crate::model::Design;
use crate::progress::{Progress, Update};
use crate::sim::{Engine, Rings, Settings, Simulation};
use crate::task::Start;
use serde::Serialize;
use std::path::PathBuf;
use std::time::Instant;

/// Cell updates times gates between two reports of progress.
const STRETCH: usize = 1 << 40;

/// A run. Whatever is left open comes from the design's task.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// `random`, `seed`, `zero` or a file.
    pub init: Option<PathBuf>,
    /// The grid.
    pub size: Option<Size>,
    /// Grids with their own random starts and updates.
    pub samples: Option<usize>,
    /// Ticks to take.
    pub steps: Option<usize>,
    /// What lies past the edge.
    pub boundary: Option<Boundary>,
    /// `random`, `shifting` or a file.
    pub alloc: Option<PathBuf>,
    /// How likely a cell is to take a tick.
    pub chance: Option<Chance>,
    /// Blocks that are cleared.
    pub damage: Vec<Damage>,
    /// The seed of everything random.
    pub seed: u64,
    /// Whether to run a pattern that names another rule.
    pub any_rule: bool,
    /// Whether a `.npy` gets every state, and not only the last.
    pub history: bool,
    /// Whether to count the wrong bits in every state, and not only in the last.
    pub errors: bool,
    /// Whether to run the relaxed network.
    pub soft: bool,
    /// How to run it.
    pub settings: Settings,
    /// Where the result goes.
    pub output: Option<Output>,
}

/// What a run did.
#[derive(Clone, Debug, Serialize)]
pub struct Ran {
    /// The grid.
    pub size: Size,
    /// Grids.
    pub samples: usize,
    /// Ticks.
    pub steps: usize,
    /// The boundary.
    pub boundary: Boundary,
    /// What ran it.
    pub engine: &'static str,
    /// The time that the ticks took.
    pub seconds: f64,
    /// The rate.
    pub cell_updates_per_second: f64,
    /// Visible bits that differ from the target, in each counted state and over all samples.
    pub wrong: Vec<usize>,
}

/// A run with everything decided.
struct Setup<'a> {
    options: &'a Run,
    design: Design,
    automaton: Automaton,
    world: World,
    /// The shape of the result.
    shape: Shape,
    /// A `.npy` start that is still to be read, with its channels.
    array: Option<(Array, usize)>,
    target: Option<States>,
    ran: Ran,
}

impl Run {
    /// Runs `design`.
    pub fn run(&self, design: &Design, progress: Progress) -> Result<Ran> {
        let mut setup = Setup::new(self, design)?;
        let plain = setup.world.chance == Chance::ALWAYS
            && setup.world.damage.is_empty()
            && self.settings.engine == Engine::Auto;
        match setup.automaton.space {
            _ if self.soft => setup.soft()?,
            Space::Row if plain && setup.automaton.channels.len() == 1 && setup.target.is_none() => setup.rings()?,
            _ => setup.grids(progress)?,
        }
        let Ran { size, samples, steps, seconds, .. } = setup.ran;
        Ok(Ran {
            cell_updates_per_second: (size.cells() * samples) as f64 * steps as f64 / seconds.max(1e-9),
            ..setup.ran
        })
    }
}

impl<'a> Setup<'a> {
    fn new(options: &'a Run, design: &Design) -> Result<Self> {
        let mut design = design.clone();
        if options.soft {
            let channels =
                design.relaxed().ok_or_else(|| error!("only a model with logits can run soft"))?.outputs.len();
            design.circuit.ports().automaton()?;
            let ports = crate::circuit::Ports::Automaton(Automaton::new(Space::Plane, channels));
            design.circuit = crate::circuit::Circuit::new(
                design
                    .relaxed()
                    .map(|relaxed| relaxed.harden().lower())
                    .unwrap_or_else(|| design.circuit.logic().clone()),
                ports,
            )?;
        }
        let automaton = design.circuit.ports().automaton()?.clone();
        let (mut chosen_size, mut samples, mut array) = (options.size, options.samples, None);
        let mut channels = Some(automaton.channels.len()).filter(|&channels| channels > 1);
        match &options.init {
            Some(path) if files::extension(path) == "npy" => {
                let opened = Array::open(path).in_file(path)?;
                let given = Shape::of(&opened, &automaton).in_file(path)?;
                ensure!(
                    samples.is_none() || samples == given.samples,
                    "{}: the file decides the number of samples",
                    path.display()
                );
                let size = *chosen_size.get_or_insert(given.size);
                ensure!(
                    size.holds(given.size),
                    "{}: the pattern is {} cells, but the grid is {size}",
                    path.display(),
                    given.size
                );
                (samples, channels) = (given.samples, given.channels.map(|_| automaton.channels.len()));
                array = Some((opened, given));
            }
            Some(start) => {
                design.task =
                    init(&design.circuit, &design.task, start, (options.size, options.boundary), options.any_rule)?;
                chosen_size =
                    design.task.size.filter(|_| matches!(design.task.start, Start::Pattern(_))).or(chosen_size);
            }
            None => {}
        }
        if let Some(allocation) = &options.alloc {
            allocate(&mut design, allocation, chosen_size, options.seed)?;
        }
        let task = &design.task;
        let size = chosen_size.or(task.size).unwrap_or(default_size(automaton.space));
        ensure!(automaton.space == Space::Plane || size.height == 1, "a row automaton has one row"; "use --size {}", size.width);
        if array.is_none() {
            task.start.check_fits(size)?;
        }
        let world = World {
            boundary: options.boundary.unwrap_or(task.boundary),
            chance: options.chance.unwrap_or(task.update_probability),
            seed: options.seed,
            damage: options.damage.clone(),
            allocation: task.allocation.clone().filter(|_| automaton.rules > 1),
        };
        let steps = options.steps.or(task.ticks).unwrap_or(100);
        ensure!(steps < 1 << 48, "a run has fewer than 2^48 steps");
        world.check(automaton.rules, size, steps)?;
        let target = task.target_on(size);
        ensure!(target.is_some() || !options.errors, "there is no target for a grid of {size} cells"; "name a recipe with --task");
        let kind = options.output.as_ref().map(Output::kind).transpose()?;
        ensure!(
            kind.as_deref().is_none_or(|kind| kind == "npy") || samples.is_none_or(|samples| samples == 1),
            "several samples need a .npy file"
        );
        ensure!(
            !options.history
                || kind.as_deref() != Some("rle") && (kind.as_deref() != Some("png") || automaton.space == Space::Row),
            "a history needs a .npy or .gif file"
        );
        let ran = Ran {
            size,
            samples: samples.unwrap_or(1),
            steps,
            boundary: world.boundary,
            engine: "",
            seconds: 0.0,
            cell_updates_per_second: 0.0,
            wrong: Vec::new(),
        };
        // A plane with samples always has a channel axis, as three axes mean (H, W, C).
        let channels = channels.or((samples.is_some() && automaton.space == Space::Plane).then_some(1));
        let mut setup = Self {
            options,
            design,
            automaton,
            world,
            shape: Shape { samples, size, channels },
            array: None,
            target,
            ran,
        };
        if let Some((opened, given)) = array {
            setup.use_array(opened, given)?;
        }
        Ok(setup)
    }

    /// A file of the grid's size is read a row at a time; a smaller one is centred.
    fn use_array(&mut self, array: Array, given: Shape) -> Result<()> {
        let channels = given.channels.unwrap_or(1);
        if channels == self.automaton.channels.len() && channels != self.automaton.source_channels {
            self.automaton.channels = (0..channels).collect();
        }
        if given.size == self.shape.size && self.automaton.channels.iter().copied().eq(0..channels) {
            self.array = Some((array, channels));
        } else {
            let values = array.into_small(1).in_file(&self.options.init.clone().unwrap_or_default())?;
            self.design.task.start = Start::Pattern(States { size: given.size, channels, values });
        }
        Ok(())
    }

    fn start_row(&mut self, place: (usize, usize), row: &mut [u8]) -> Result<()> {
        match &mut self.array {
            Some((array, _)) => array
                .read_small(row, 1)
                .or_else(|error| Err(error).in_file(&self.options.init.clone().unwrap_or_default())),
            None => {
                self.design.task.start.fill_row(
                    &self.automaton.channels,
                    self.shape.size,
                    self.options.seed,
                    place,
                    row,
                );
                Ok(())
            }
        }
    }

    fn start_states(&mut self, samples: std::ops::Range<usize>) -> Result<States> {
        let mut states = States::zeros(samples.len(), self.shape.size, self.automaton.channels.len())?;
        states.rows_mut().try_for_each(|(sample, y, row)| self.start_row((samples.start + sample, y), row))?;
        Ok(states)
    }

    fn output(&self, kinds: &[&str]) -> Option<&'a Output> {
        self.options.output.as_ref().filter(|output| output.kind().is_ok_and(|kind| kinds.contains(&kind.as_str())))
    }

    fn axes(&self) -> Vec<usize> {
        self.shape.axes(self.automaton.space, self.options.history.then_some(self.ran.steps + 1))
    }

    fn rings(&mut self) -> Result<()> {
        let Ran { size: Size { width, .. }, samples, steps, .. } = self.ran;
        let number = |rule: usize| {
            let window = (0..9)
                .map(|position: usize| if (3..6).contains(&position) { counting_word(5 - position, 0) } else { 0 });
            let parameters = (0..self.automaton.parameter_bits()).map(|bit| ((rule >> bit & 1) as u64).wrapping_neg());
            self.design.circuit.logic().evaluate(&window.chain(parameters).collect::<Vec<_>>())[0] as u8
        };
        let allocation = self.world.allocation.clone().unwrap_or_else(|| Allocation::Fixed(vec![0; width]));
        let rings =
            Rings::new(&(0..self.automaton.rules).map(number).collect::<Vec<_>>(), &allocation, self.world.boundary)?;
        let (picture, axes) = (self.output(&["png", "gif"]), self.axes());
        let history = picture.is_some() || self.options.history;
        let batch = ((1 << 26) / width.saturating_mul(if history { steps + 1 } else { 1 })).max(1);
        self.ran.engine = "rings";
        let run = |setup: &mut Self, first: usize| {
            let (starts, began) = (setup.start_states(first..samples.min(first + batch))?.values, Instant::now());
            let values = if history { rings.diagrams(&starts, steps) } else { rings.last_rows(&starts, steps) };
            setup.ran.seconds += began.elapsed().as_secs_f64();
            values
        };
        match (picture, self.output(&["npy"]), &self.options.output) {
            (Some(output), ..) => {
                output.diagram(Size::new(width, steps + 1)?, 1, &run(self, 0)?, self.world.allocation.as_ref())
            }
            (_, Some(output), _) => files::write_with(&output.path, |out| {
                write_npy_header::<u8>(out, &axes)?;
                (0..samples).step_by(batch).try_for_each(|first| Ok(out.write_all(&run(self, first)?)?))
            }),
            (.., Some(output)) => output.write(
                &States { size: self.shape.size, channels: 1, values: run(self, 0)? },
                self.shape,
                Space::Row,
                None,
            ),
            _ => (0..samples).step_by(batch).try_for_each(|first| run(self, first).map(drop)),
        }
    }

    fn grids(&mut self, progress: Progress) -> Result<()> {
        let Ran { size, samples, steps, .. } = self.ran;
        let channels = self.automaton.channels.len();
        let mut simulation =
            Simulation::new(&self.design.circuit, self.world.clone(), size, samples, steps, self.options.settings)?;
        let mut row = vec![0; size.width * channels];
        let places = || (0..samples).flat_map(|sample| (0..size.height).map(move |y| (sample, y)));
        for (sample, y) in places() {
            self.start_row((sample, y), &mut row)?;
            simulation.set_row(sample, y, &row);
        }
        self.ran.engine = if simulation.is_compiled() { "compiled" } else { "interpreter" };
        let (npy, axes, is_row) = (self.output(&["npy"]), self.axes(), self.automaton.space == Space::Row);
        let (film, diagram) =
            (self.output(&["gif"]).filter(|_| !is_row), self.output(&["png", "gif"]).filter(|_| is_row));
        let stretch = if self.options.errors {
            1
        } else {
            (STRETCH / (size.cells() * samples * (self.design.circuit.gate_count().min(30) + channels)).max(1)).max(1)
        };
        let (mut tick, mut counted) = (0, None);
        // Brings the simulation to state `until`, counting wrong bits on the way.
        let mut reach = |simulation: &mut Simulation, until: usize| loop {
            if let Some(target) = self
                .target
                .as_ref()
                .filter(|_| (self.options.errors || tick == steps) && counted.replace(tick) != Some(tick))
            {
                self.ran.wrong.push(simulation.count_wrong(target));
            }
            if tick == until {
                return Ok::<(), crate::Error>(());
            }
            progress(Update { stage: "run", done: tick, total: steps, detail: "ticks" });
            let (ticks, began) = (stretch.min(until - tick), Instant::now());
            simulation.advance(ticks)?;
            (tick, self.ran.seconds) = (tick + ticks, self.ran.seconds + began.elapsed().as_secs_f64());
        };
        if let Some(output) = film {
            return output.pictures(steps + 1, |state| {
                reach(&mut simulation, state)
                    .and_then(|()| output.show.draw(size, channels, &simulation.states()?.values))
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
                None => npy.iter().try_for_each(|output| write_npy(&output.path, &axes, &all.values)),
            };
        }
        if let Some(output) = npy {
            return files::write_with(&output.path, |out| {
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
        let rule = || {
            life_like(&self.design.circuit)
                .filter(|_| self.world.chance == Chance::ALWAYS)
                .map(|rule| (rule, self.world.boundary))
        };
        self.options
            .output
            .iter()
            .try_for_each(|output| output.write(&simulation.states()?, self.shape, self.automaton.space, rule()))
    }

    fn soft(&mut self) -> Result<()> {
        let (start, began) = (self.start_states(0..self.ran.samples)?, Instant::now());
        let later = self
            .design
            .relaxed()
            .map(|relaxed| crate::train::soft::run(relaxed, &self.world, &start, self.ran.steps))
            .transpose()?;
        let states: Vec<Vec<f32>> = std::iter::once(start.values.iter().map(|&value| value.into()).collect())
            .chain(later.into_iter().flatten())
            .collect();
        (self.ran.engine, self.ran.seconds) = ("soft", began.elapsed().as_secs_f64());
        let from = |all: bool| &states[if all { 0 } else { self.ran.steps }..];
        if let Some(target) = &self.target {
            let wrong = |state: &Vec<f32>| {
                target.count_differences(
                    &state.iter().map(|&value| u8::from(value > 0.5)).collect::<Vec<_>>(),
                    start.channels,
                    0,
                )
            };
            self.ran.wrong = from(self.options.errors).iter().map(wrong).collect();
        }
        ensure!(self.output(&["rle"]).is_none(), "a soft state cannot be written as RLE");
        if let Some(output) = self.output(&["npy"]) {
            let length = start.size.cells() * start.channels;
            let by_sample = (0..self.ran.samples).flat_map(|sample| {
                from(self.options.history).iter().flat_map(move |state| &state[sample * length..][..length])
            });
            return write_npy(&output.path, &self.axes(), &by_sample.copied().collect::<Vec<f32>>());
        }
        self.options.output.iter().try_for_each(|output| {
            output.pictures(states.len(), |state| output.show.draw(start.size, start.channels, &states[state]))
        })
    }
}
