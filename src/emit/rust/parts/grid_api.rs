#[allow(unused_imports)]
pub use self::imp::word::Path;

/// Grids packed at one bit a value, for runs that go on or that read only some rows.
#[allow(dead_code)]
#[derive(Clone)]
pub struct Grid(imp::packed::Packed);

#[allow(dead_code)]
impl Grid {
    /// `samples` grids of zeros. Past the edge lies the opposite edge if `wrap`, else zeros.
    ///
    /// # Panics
    /// If `width` or `height` is 0.
    pub fn new(width: usize, height: usize, samples: usize, wrap: bool) -> Self {
        Self(imp::packed::Packed::new(width, height, samples, CHANNELS, imp::PARAMETER_STRIDE, wrap))
    }

    /// Sets row `y` of one sample from `width * CHANNELS` bytes of 0 and 1.
    pub fn set_row(&mut self, sample: usize, y: usize, values: &[u8]) {
        self.0.set_row(sample, y, values);
    }

    /// Reads row `y` of one sample into `width * CHANNELS` bytes.
    pub fn get_row(&mut self, sample: usize, y: usize, values: &mut [u8]) {
        self.0.get_row(sample, y, values);
    }

    /// Gives each cell its rule, as `width * height` positions in the list of `RULES` rules.
    ///
    /// # Panics
    /// If a position is out of range.
    pub fn set_rules(&mut self, allocation: &[u8]) {
        assert!(allocation.iter().all(|&rule| usize::from(rule) < RULES), "no such rule");
        self.0.set_rules(allocation);
    }

    /// From now on each cell takes a tick with probability `level / 256`, as `gatefold run --seed`
    /// draws it.
    pub fn set_updates(&mut self, level: u32, seed: u64) {
        self.0.set_updates(level, seed);
    }

    /// Takes `steps` ticks on one thread, with the best instructions that the CPU has.
    pub fn step(&mut self, steps: usize) {
        self.step_with(steps, 1, Path::best());
    }

    /// Takes `steps` ticks on up to `threads` threads. The result depends on neither `threads` nor
    /// `path`.
    ///
    /// # Panics
    /// If the CPU lacks `path`.
    pub fn step_with(&mut self, steps: usize, threads: usize, path: Path) {
        let sweep = imp::entry(path);
        // SAFETY: `entry` checked the CPU, and the grid was made for this circuit.
        self.0.advance(steps, threads, || move |job: &imp::sweep::SweepJob| unsafe { sweep(job) });
    }

    fn run(mut self, cells: &mut [u8], width: usize, height: usize, steps: usize) {
        assert_eq!(cells.len(), width * height * CHANNELS, "cells must have width * height * CHANNELS bytes");
        cells.chunks(width * CHANNELS).enumerate().for_each(|(y, row)| self.set_row(0, y, row));
        self.step(steps);
        cells.chunks_mut(width * CHANNELS).enumerate().for_each(|(y, row)| self.get_row(0, y, row));
    }
}
