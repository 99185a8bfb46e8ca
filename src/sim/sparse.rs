//! A pattern on the open plane, or on one of Golly's bounded grids. Work and memory follow the live
//! cells.
//!
//! The plane is held as tiles of 48×48 cells. A tile and the 8 cells around it make a window of 64
//! rows, each one 64-bit word, so a row's left and right neighbours are a shift away. Wrong values
//! creep in from a window's edge at one cell a tick, so it can take a round of 8 ticks alone, and
//! its middle is still right. Eight windows share each vector.
//!
//! A window that is as it was a round ago gives what it gave then. So a tile is computed only if
//! something in its window changed in the last round, and still lifes and blinkers cost nothing.
//! Golly's QuickLife rests on the same idea.

use super::Settings;
use super::machine::Machine;
use crate::circuit::{Circuit, Lit, Space, WINDOW};
use crate::error::{Result, bail};
use crate::grid::{Background, Plane, Point, ROW_BITS, TILE_SIDE, Tile, Topology};
use crate::lanes::word::{Rule, Word, one_word_at_a_time};
use crate::simd::dispatch;
use rayon::prelude::*;

const WINDOW_SIDE: usize = 64;
/// Cells around a tile in its window, and so the ticks in a round.
const MARGIN: usize = (WINDOW_SIDE - TILE_SIDE) / 2;
/// Windows in a vector.
const SLOTS: usize = 8;
/// Tiles in one parallel job.
const SHARE: usize = 256;
const EMPTY: Tile = [0; TILE_SIDE];

type Windows = [Word; WINDOW_SIDE];

/// What decides the result of a round, beside the cells.
#[derive(Clone, Copy, PartialEq)]
struct RoundKey {
    ticks: usize,
    /// Whether the background is alive before it, and after it.
    before: bool,
    after: bool,
}

/// A pattern that moves on under a circuit of one channel.
///
/// ```
/// use gatefold::formats::{life::rle, load};
/// use gatefold::sim::{Settings, SparseSimulation};
///
/// let acorn = rle::parse("bo$3bo$2o2b3o!")?;
/// let life = load("B3/S23")?.circuit;
/// let mut run = SparseSimulation::new(&life, acorn.cells, acorn.topology, 0, 5206, Settings::default())?;
/// run.advance(5206)?;
/// assert_eq!(run.cells().population(), 633);
/// # Ok::<(), gatefold::Error>(())
/// ```
pub struct SparseSimulation {
    machine: Machine,
    /// Those that differ from the background.
    cells: Plane,
    topology: Topology,
    background: Background,
    generation: u64,
    threads: usize,
    /// The last round, and the tiles whose windows it changed.
    last_round: Option<RoundKey>,
    awake: Vec<Point>,
    tile_ticks: u64,
}

/// The background of `circuit`, if it is a plane automaton with one channel and one rule.
pub fn background_of(circuit: &Circuit) -> Option<Background> {
    let is_plain = circuit.ports().automaton().ok()?.space == Space::Plane
        && circuit.logic().inputs() == WINDOW;
    let next = |state: bool| circuit.logic().evaluate(&[u64::from(state); WINDOW])[0] & 1 == 1;
    is_plain.then(|| Background::of(next))
}

impl SparseSimulation {
    /// Starts at `generation`, in which `cells` differ from the background. `steps` decides whether
    /// compiling pays.
    pub fn new(
        circuit: &Circuit,
        cells: Plane,
        topology: Topology,
        generation: u64,
        steps: usize,
        settings: Settings,
    ) -> Result<Self> {
        let Some(background) = background_of(circuit) else {
            bail!("the open plane is for an automaton with one channel and one rule")
        };
        // A tape runs along a row of words, and here that is down the window.
        let transposed: Vec<Lit> = (0..WINDOW)
            .map(|position| Lit::input(position % 3 * 3 + position / 3))
            .collect();
        let circuit = circuit.with_logic(circuit.logic().with_inputs(WINDOW, &transposed));
        let cell_updates =
            (cells.tiles().count().max(SLOTS) * WINDOW_SIDE.pow(2)) as f64 * steps as f64;
        Ok(Self {
            machine: Machine::new(&circuit, cell_updates, settings)?,
            cells,
            topology,
            background,
            generation,
            threads: settings.threads,
            last_round: None,
            awake: Vec::new(),
            tile_ticks: 0,
        })
    }

    /// The cells that differ from the background.
    pub fn cells(&self) -> &Plane {
        &self.cells
    }

    /// The same, for keeps.
    pub fn into_cells(self) -> Plane {
        self.cells
    }

    /// Whether the background is alive now.
    pub fn background(&self) -> bool {
        self.background.at(self.generation)
    }

    /// The present generation.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Whether rustc compiled the kernel that runs.
    pub fn is_compiled(&self) -> bool {
        self.machine.is_compiled()
    }

    /// Cell updates that were computed so far.
    pub fn cell_updates(&self) -> f64 {
        self.tile_ticks as f64 * TILE_SIDE.pow(2) as f64
    }

    /// Goes back, or on, to a state.
    pub fn restart(&mut self, cells: Plane, generation: u64) {
        self.cells = cells;
        self.generation = generation;
        self.last_round = None;
    }

    /// Takes `ticks` ticks.
    pub fn advance(&mut self, ticks: usize) -> Result<()> {
        if !self.topology.is_open() {
            return (0..ticks).try_for_each(|_| self.tick_within_edges());
        }
        let mut left = ticks;
        while left > 0 {
            let mut length = left.min(MARGIN);
            self.round(length)?;
            if self.awake.is_empty() && length == MARGIN {
                // Every further whole round would be the same.
                length = left - left % MARGIN;
                self.generation += (length - MARGIN) as u64;
            }
            left -= length;
        }
        Ok(())
    }

    /// As Golly does it: the cells past each edge are copied in, and after one tick all that lies
    /// outside is cleared.
    fn tick_within_edges(&mut self) -> Result<()> {
        for cell in self
            .cells
            .bounds()
            .map_or(Vec::new(), |live| self.topology.border(live))
        {
            let is_alive = self.cells.get(self.topology.source(cell));
            self.cells.add_bits(cell, is_alive.into())?;
        }
        self.last_round = None;
        self.round(1)?;
        self.cells.clip(&self.topology.bounds());
        Ok(())
    }

    fn round(&mut self, ticks: usize) -> Result<()> {
        let after = self.background.at(self.generation + ticks as u64);
        let round = RoundKey {
            ticks,
            before: self.background(),
            after,
        };
        if self.last_round.replace(round) != Some(round) {
            // Only an empty window is known to stay as it is.
            self.awake.clear();
            for (place, tile) in self.cells.tiles() {
                Wakes::of(tile).add_to(&mut self.awake, place);
            }
        }
        let mut places = std::mem::take(&mut self.awake);
        if self.threads > 1 && places.len() > SHARE * SHARE {
            places.par_sort_unstable();
        } else {
            places.sort_unstable();
        }
        places.dedup();

        let parts: Vec<Vec<Change>> = match self.threads > 1 && places.len() > SHARE {
            true => places
                .par_chunks(SHARE)
                .map(|places| self.compute(round, places))
                .collect(),
            false => vec![self.compute(round, &places)],
        };
        for Change { place, tile, wakes } in parts.iter().flatten() {
            wakes.add_to(&mut self.awake, *place);
            self.cells.set_tile(*place, tile)?;
        }
        self.generation += ticks as u64;
        self.tile_ticks += (places.len() * ticks) as u64;
        Ok(())
    }

    /// What becomes of the tiles at `places`, where that is not what they are.
    fn compute(&self, round: RoundKey, places: &[Point]) -> Vec<Change> {
        let mut worker = match &self.machine {
            Machine::Interpreted(interpreter) => Some(interpreter.worker()),
            Machine::Compiled(_) => None,
        };
        let mut rule = |inputs: [&[Word]; 3], out: &mut [Word]| {
            assert!(inputs.iter().all(|words| words.len() == out.len() + 2));
            let (inputs, none) = (inputs.map(<[Word]>::as_ptr), std::ptr::null());
            // SAFETY: the circuit has one channel and no rule bits, so it reads two words more than
            // it writes. The machine has checked its instruction set.
            unsafe {
                match (&self.machine, &mut worker) {
                    (Machine::Compiled(kernel), _) => {
                        (kernel.row)(&inputs, none, out.as_mut_ptr(), out.len())
                    }
                    (_, worker) => worker
                        .iter_mut()
                        .for_each(|rule| rule.row(inputs, none, out.as_mut_ptr(), out.len())),
                }
            }
        };
        let mut buffers = [[Word::default(); WINDOW_SIDE]; 4];
        let [windows, next, left, right] = &mut buffers;
        let (mut windows, mut next) = (windows, next);
        let mut around = Around::new(&self.cells);
        let mut changes = Vec::with_capacity(places.len());
        dispatch!(_ => for places in places.chunks(SLOTS) {
            let mut before = [&EMPTY; SLOTS];
            for (slot, &place) in places.iter().enumerate() {
                before[slot] = around.move_to(place);
                around.gather(round.before, slot, windows);
            }
            for tick in 0..round.ticks {
                // The rows that the later ticks of the round still need.
                let spare = MARGIN + 1 + tick - round.ticks;
                let written = spare..WINDOW_SIDE - spare;
                let read = written.start - 1..written.end + 1;
                for row in read.clone() {
                    one_word_at_a_time();
                    left[row] = windows[row].map(|cells| cells << 1);
                    right[row] = windows[row].map(|cells| cells >> 1);
                }
                rule([&left[read.clone()], &windows[read.clone()], &right[read]], &mut next[written]);
                std::mem::swap(&mut windows, &mut next);
            }
            for (slot, &place) in places.iter().enumerate() {
                let mut tile = EMPTY;
                let mut changed = EMPTY;
                for row in 0..TILE_SIDE {
                    tile[row] = (windows[MARGIN + row].0[slot] ^ all_bits(round.after)) >> MARGIN & ROW_BITS;
                    changed[row] = tile[row] ^ before[slot][row];
                }
                let wakes = Wakes::of(&changed);
                if wakes.is_any() {
                    changes.push(Change { place, tile, wakes });
                }
            }
        });
        changes
    }
}

fn all_bits(bit: bool) -> u64 {
    u64::from(bit).wrapping_neg()
}

/// A tile and its eight neighbours. Tiles come in reading order, so most of these serve the next
/// one too.
struct Around<'a> {
    cells: &'a Plane,
    centre: Option<Point>,
    /// From west to east, each from north to south.
    columns: [[&'a Tile; 3]; 3],
}

impl<'a> Around<'a> {
    fn new(cells: &'a Plane) -> Self {
        Self {
            cells,
            centre: None,
            columns: [[&EMPTY; 3]; 3],
        }
    }

    /// Returns the tile at `place`.
    #[inline(always)]
    fn move_to(&mut self, place: Point) -> &'a Tile {
        let is_next = self.centre.replace(place) == Some(place.moved(-1, 0));
        let known = if is_next { 2 } else { 0 };
        self.columns.rotate_left(1);
        for (column, dx) in self.columns.iter_mut().zip(-1..).skip(known) {
            *column = [-1, 0, 1].map(|dy| self.cells.tile(place.moved(dx, dy)).unwrap_or(&EMPTY));
        }
        self.columns[1][1]
    }

    /// Puts the true states in the centre tile's window into one slot of `windows`.
    #[inline(always)]
    fn gather(&self, background: bool, slot: usize, windows: &mut Windows) {
        let mut window_rows = windows.iter_mut();
        for (band, rows) in [TILE_SIDE - MARGIN..TILE_SIDE, 0..TILE_SIDE, 0..MARGIN]
            .into_iter()
            .enumerate()
        {
            let [west, middle, east] = self.columns.map(|column| column[band]);
            for (row, window) in rows.zip(&mut window_rows) {
                let differing = west[row] >> (TILE_SIDE - MARGIN)
                    | middle[row] << MARGIN
                    | east[row] << (TILE_SIDE + MARGIN);
                window.0[slot] = differing ^ all_bits(background);
            }
        }
    }
}

/// A tile's next state.
struct Change {
    place: Point,
    tile: Tile,
    wakes: Wakes,
}

/// The columns in which a tile changed: in its top rows, anywhere, and in its bottom rows.
struct Wakes([u64; 3]);

impl Wakes {
    #[inline(always)]
    fn of(changed: &Tile) -> Self {
        let bands = [
            &changed[..MARGIN],
            &changed[..],
            &changed[TILE_SIDE - MARGIN..],
        ];
        Self(bands.map(|rows| rows.iter().fold(0, |any, row| any | row)))
    }

    fn is_any(&self) -> bool {
        self.0[1] != 0
    }

    /// Adds to `awake` each tile whose window holds a changed cell of the tile at `place`.
    fn add_to(&self, awake: &mut Vec<Point>, place: Point) {
        let west = (1 << MARGIN) - 1;
        let east = west << (TILE_SIDE - MARGIN);
        for (changed, dy) in self.0.into_iter().zip(-1..) {
            for (columns, dx) in [west, ROW_BITS, east].into_iter().zip(-1..) {
                if changed & columns != 0 {
                    awake.push(place.moved(dx, dy));
                }
            }
        }
    }
}
