//! An automaton running on packed grids.

use super::Settings;
use super::machine::Machine;
use crate::circuit::Circuit;
use crate::error::{Result, error};
use crate::grid::{Boundary, Size, States, World};
use crate::lanes::packed::Packed;
use crate::lanes::sweep::SweepJob;
use crate::limits;

/// Grids that move on under one circuit.
///
/// ```
/// use gatefold::grid::{Size, World};
/// use gatefold::sim::{Settings, Simulation};
///
/// let life = gatefold::formats::load("B3/S23")?;
/// let mut run = Simulation::new(&life.circuit, World::default(), Size::new(5, 5)?, 1, 1, Settings::default())?;
/// run.set_row(0, 2, &[0, 1, 1, 1, 0]);
/// run.advance(1)?;
/// assert_eq!(run.states()?.row(0, 1), [0, 0, 1, 0, 0]);
/// # Ok::<(), gatefold::Error>(())
/// ```
pub struct Simulation {
    machine: Machine,
    grid: Packed,
    world: World,
    size: Size,
    samples: usize,
    channels: usize,
    rules: usize,
    threads: usize,
    tick: usize,
}

impl Simulation {
    /// `samples` grids of zeros. `steps` says how long the run will be, which decides whether
    /// compiling pays.
    pub fn new(
        circuit: &Circuit,
        world: World,
        size: Size,
        samples: usize,
        steps: usize,
        settings: Settings,
    ) -> Result<Self> {
        let automaton = circuit.ports().automaton()?;
        let (channels, rules) = (automaton.channels.len(), automaton.rules);
        let bits = limits::product_within(
            [samples, size.width, size.height, channels],
            limits::STATE_BITS,
        );
        let bits = bits.ok_or_else(|| {
            error!("{samples} grids of {size} cells and {channels} channels pass the limit of 2^35 values")
        })?;
        world.check(rules, size, steps)?;
        world
            .allocation
            .iter()
            .try_for_each(|allocation| allocation.check_samples(samples))?;
        let machine = Machine::new(circuit, (bits / channels) as f64 * steps as f64, settings)?;
        let mut grid = Packed::new(
            size.width,
            size.height,
            samples,
            channels,
            automaton.parameter_bits(),
            world.boundary == Boundary::Wrap,
        );
        grid.set_updates(world.chance.level().into(), world.seed);
        Ok(Self {
            machine,
            grid,
            world,
            size,
            samples,
            channels,
            rules,
            threads: settings.threads,
            tick: 0,
        })
    }

    /// Whether rustc compiled the kernel that runs.
    pub fn is_compiled(&self) -> bool {
        self.machine.is_compiled()
    }

    /// Sets row `y` of one sample, ordered by column, then channel. Damage to the present state
    /// applies.
    pub fn set_row(&mut self, sample: usize, y: usize, values: &[u8]) {
        self.grid.set_row(sample, y, values);
        for block in self
            .world
            .damage
            .iter()
            .filter_map(|damage| damage.block(self.size, self.world.seed, sample, self.tick))
        {
            if block.rows.contains(&y) {
                self.grid.clear(sample, y, block.columns);
            }
        }
    }

    /// Sets every row.
    pub fn set_states(&mut self, states: &States) {
        (0..self.samples).for_each(|sample| {
            (0..self.size.height).for_each(|y| self.set_row(sample, y, states.row(sample, y)))
        });
    }

    /// Reads row `y` of one sample.
    pub fn get_row(&mut self, sample: usize, y: usize, values: &mut [u8]) {
        self.grid.get_row(sample, y, values);
    }

    /// Every row, as bytes.
    pub fn states(&mut self) -> Result<States> {
        let mut states = States::zeros(self.samples, self.size, self.channels)?;
        states
            .rows_mut()
            .for_each(|(sample, y, row)| self.grid.get_row(sample, y, row));
        Ok(states)
    }

    /// How many visible values differ from `target`, over all samples.
    pub fn count_wrong(&mut self, target: &States) -> usize {
        let (mut row, height) = (vec![0; self.size.width * self.channels], self.size.height);
        let wrong = |index: usize| {
            self.grid.get_row(index / height, index % height, &mut row);
            target.count_differences(&row, self.channels, index % height)
        };
        (0..self.samples * height).map(wrong).sum()
    }

    /// Takes `ticks` ticks.
    pub fn advance(&mut self, ticks: usize) -> Result<()> {
        let end = self.tick + ticks;
        while self.tick < end {
            // A stretch ends where a block is cleared or the allocation changes.
            let damaged = self
                .world
                .damage
                .iter()
                .map(|damage| damage.states())
                .filter(|states| states.end > self.tick + 1);
            let mut stop = damaged
                .map(|states| states.start.max(self.tick + 1))
                .fold(end, usize::min);
            if let Some(allocation) = self
                .world
                .allocation
                .as_ref()
                .filter(|allocation| self.tick == 0 || !allocation.is_fixed())
            {
                if let crate::grid::Allocation::PerTick(rows) = allocation
                    && rows.len() < end
                {
                    allocation.check(self.rules, self.size, end)?;
                }
                self.grid.set_rules(&allocation.at(self.tick));
                stop = if allocation.is_fixed() {
                    stop
                } else {
                    self.tick + 1
                };
            }
            // SAFETY: the grid was made for this circuit, and the path was checked.
            match &self.machine {
                Machine::Compiled(kernel) => {
                    self.grid.advance(stop - self.tick, self.threads, || {
                        |job: &SweepJob| unsafe { (kernel.sweep)(job) }
                    })
                }
                Machine::Interpreted(interpreter) => {
                    self.grid.advance(stop - self.tick, self.threads, || {
                        let mut worker = interpreter.worker();
                        move |job: &SweepJob| unsafe { worker.sweep(job) }
                    })
                }
            }
            self.tick = stop;
            for (damage, sample) in self
                .world
                .damage
                .iter()
                .flat_map(|damage| (0..self.samples).map(move |sample| (damage, sample)))
            {
                if let Some(block) = damage.block(self.size, self.world.seed, sample, stop) {
                    block
                        .rows
                        .for_each(|y| self.grid.clear(sample, y, block.columns.clone()));
                }
            }
        }
        Ok(())
    }
}
