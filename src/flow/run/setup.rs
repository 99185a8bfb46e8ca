//! Deciding a run's grid, start and setting from the options, the files and the task.

use super::{Ran, Run};
use crate::circuit::{Automaton, Circuit, Ports, Space};
use crate::error::{Locate, Result, ensure, error};
use crate::flow::inputs::{allocate, default_size, init};
use crate::flow::outputs::Output;
use crate::formats::array::Array;
use crate::formats::files;
use crate::formats::pattern::Shape;
use crate::grid::{States, World};
use crate::model::Design;
use crate::task::Start;

/// A run with everything decided.
pub struct Setup<'a> {
    pub options: &'a Run,
    pub design: Design,
    pub automaton: Automaton,
    pub world: World,
    /// The shape of the result.
    pub shape: Shape,
    /// A `.npy` start that is still to be read, with its channels.
    array: Option<(Array, usize)>,
    pub target: Option<States>,
    pub ran: Ran,
}

impl<'a> Setup<'a> {
    pub fn new(options: &'a Run, design: &Design) -> Result<Self> {
        let mut design = design.clone();
        if options.soft {
            // The relaxed network has the channels that pruning later dropped.
            design.circuit.ports().automaton()?;
            let logic =
                design.relaxed().ok_or_else(|| error!("only a model with logits can run soft"))?.harden().lower();
            let ports = Ports::Automaton(Automaton::new(Space::Plane, logic.outputs().len()));
            design.circuit = Circuit::new(logic, ports)?;
        }
        let automaton = design.circuit.ports().automaton()?.clone();
        let (mut chosen_size, mut samples, mut array) = (options.size, options.samples, None);
        let mut channels = Some(automaton.channels.len()).filter(|&channels| channels > 1);
        // An allocation file decides the grid before a pattern chooses its margin; a drawn one follows the pattern.
        let (read, drawn) = options.alloc.iter().partition::<Vec<_>, _>(|allocation| allocation.is_file());
        for allocation in read {
            allocate(&mut design, allocation, chosen_size, options.seed)?;
        }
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
        for allocation in drawn {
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

    pub fn start_row(&mut self, place: (usize, usize), row: &mut [u8]) -> Result<()> {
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

    pub fn start_states(&mut self, samples: std::ops::Range<usize>) -> Result<States> {
        let mut states = States::zeros(samples.len(), self.shape.size, self.automaton.channels.len())?;
        states.rows_mut().try_for_each(|(sample, y, row)| self.start_row((samples.start + sample, y), row))?;
        Ok(states)
    }

    pub fn output(&self, kinds: &[&str]) -> Option<&'a Output> {
        self.options.output.as_ref().filter(|output| output.kind().is_ok_and(|kind| kinds.contains(&kind.as_str())))
    }

    pub fn axes(&self) -> Vec<usize> {
        self.shape.axes(self.automaton.space, self.options.history.then_some(self.ran.steps + 1))
    }
}
