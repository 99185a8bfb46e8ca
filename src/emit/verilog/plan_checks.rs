//! The plans that cannot be built.

use super::convolutions::pause_after_image;
use super::plan::{Architecture, Plan, Updates, WIDEST_VECTOR};
use crate::circuit::{Automaton, LutNetwork, Network, Ports, Space};
use crate::error::{Result, Setting, ensure, error};
use crate::grid::{Boundary, Chance, Graph, Size};
use crate::lanes::chance::REGISTER_BITS;
use crate::link::RowLink;
use crate::task::Task;

/// A grid or frame, or one line of a stream, has at most 2 to this power bits of state.
const MOST_STATE_LOG2: u32 = 22;
/// Cells a clock; each is a turn of a loop, of which Quartus takes 5,000.
const MOST_LANES: usize = 4096;
/// Cells of a frame with a generator, each of whose noise is a line of Verilog.
const MOST_RANDOM_CELLS: usize = 1 << 18;
const MOST_CHAINED_TICKS: usize = 256;
const MOST_STAGES: usize = 256;
const LONGEST_PREFIX: usize = 64;
const NARROWEST_LUT: usize = 2;
const WIDEST_LUT: usize = 6;
/// The serial protocol gives a side in two bytes.
const LONGEST_BOARD_SIDE: usize = u16::MAX as usize;

/// The clocks of two bytes on a board's serial link. A pixel can wait so long before the next is there.
const LONGEST_PAUSE: usize = 2 * 10 * 104;

fn check_link(network: &Network, task: &Task) -> Result<()> {
    let pause = pause_after_image(task).unwrap_or(0);
    ensure!(
        pause <= LONGEST_PAUSE,
        Limit,
        "the design pauses for {pause} clocks after an image, but a serial link allows {LONGEST_PAUSE}"
    );
    RowLink::of(network, task).check()
}

impl Plan {
    /// Refuses choices that cannot be built.
    pub fn check(&self, ports: &Ports, task: &Task) -> Result<()> {
        self.check_for_any_circuit()?;
        let automaton = match ports {
            Ports::Automaton(automaton) => automaton,
            Ports::Network(network) if self.board => return check_link(network, task),
            Ports::Network(_) => return Ok(()),
        };
        if automaton.space == Space::Graph {
            self.check_graph(task)?;
        }
        let Some(size) = self.size else {
            if self.architecture != Architecture::Grid || self.board {
                let error = error!("this architecture needs a size");
                return Err(error.suggest("give {}", [Setting::Size]));
            }
            return Ok(());
        };
        self.check_size(automaton, task, size)?;
        self.check_scan_and_updates(automaton)?;
        if self.board {
            self.check_board(automaton, task, size)?;
        }
        match self.architecture {
            Architecture::Grid => self.check_grid(),
            Architecture::Stream | Architecture::Frame => self.check_stream(automaton, size),
        }
    }

    /// Refuses choices whose ports or loops would be too long for some tools.
    pub(super) fn check_widths(&self, ports: &Ports) -> Result<()> {
        // A stream's window has a word of each of its rows in one vector.
        let most_bits = WIDEST_VECTOR / ports.reach().height().max(3);
        let word_fits = self.lanes <= MOST_LANES
            && (self.lanes == 1 || self.lanes * ports.outputs() <= most_bits);
        if !word_fits {
            let error = error!(
                Limit,
                "a word has at most {MOST_LANES} cells and {most_bits} bits"
            );
            return Err(error.suggest("use fewer {}", [Setting::Lanes]));
        }
        let cells = self.size.map_or(0, Size::cells);
        if self.updates == Updates::Port && cells > WIDEST_VECTOR {
            let error = error!(Limit, "a mask port has at most {WIDEST_VECTOR} bits");
            return Err(error.suggest("use {}", [Setting::Updates.to("generator")]));
        }
        Ok(())
    }

    fn check_for_any_circuit(&self) -> Result<()> {
        ensure!(
            can_start_a_name(&self.prefix),
            "the prefix must be up to {LONGEST_PREFIX} letters, digits and underscores, \
             and not start with a digit"
        );
        ensure!(
            (NARROWEST_LUT..=WIDEST_LUT).contains(&self.lut),
            "a table has {NARROWEST_LUT} to {WIDEST_LUT} inputs, not {}",
            self.lut
        );
        ensure!(
            !self.keeps_luts || self.lut >= LutNetwork::NARROWEST,
            "tables that are kept have {} inputs or more",
            LutNetwork::NARROWEST
        );
        if self.pipeline.is_some_and(|stages| stages > MOST_STAGES) {
            return Err(error!(Limit, "a pipeline has at most {MOST_STAGES} stages"));
        }
        Ok(())
    }

    fn check_graph(&self, task: &Task) -> Result<()> {
        let graph = task.graph.as_ref().ok_or_else(Graph::missing)?;
        let nodes = graph.nodes();
        ensure!(
            self.size == Some(graph.size()),
            "the size is not that of the graph, which is {nodes}"
        );
        ensure!(
            self.architecture == Architecture::Grid,
            "a graph cannot be streamed"
        );
        let degrees = (0..nodes).map(|node| graph.neighbours(node).len());
        ensure!(
            degrees.max() <= Some(WIDEST_VECTOR / 2),
            Limit,
            "in Verilog a node has at most {} neighbours",
            WIDEST_VECTOR / 2
        );
        Ok(())
    }

    fn check_size(&self, automaton: &Automaton, task: &Task, size: Size) -> Result<()> {
        if automaton.space != Space::Plane && size.height != 1 {
            let error = error!("a row automaton has one row");
            return Err(error.suggest("use {}", [Setting::Size.to(size.width)]));
        }
        let channels = automaton.channels.len();
        let cells_on_chip = match self.architecture {
            Architecture::Stream => size.width,
            Architecture::Grid | Architecture::Frame => size.cells(),
        };
        if cells_on_chip.saturating_mul(channels) > 1 << MOST_STATE_LOG2 {
            let error = error!(
                Limit,
                "{size} cells of {channels} channels pass the limit of \
                 2^{MOST_STATE_LOG2} bits on chip"
            );
            return Err(error.suggest("use {}", [Setting::Architecture.to("stream")]));
        }
        task.start_on(size).check_fits(size)?;
        if let Some(allocation) = &task.allocation {
            allocation.check(automaton.rules, size, 0)?;
        }
        Ok(())
    }

    fn check_scan_and_updates(&self, automaton: &Automaton) -> Result<()> {
        let channels = automaton.channels.len();
        if let Some(scanned) = self.scanned {
            ensure!(
                (1..=channels).contains(&scanned),
                "the scan port reaches 1 to {channels} channels"
            );
        }
        if self.updates == Updates::Generator && self.chance == Chance::ALWAYS {
            let error = error!("the generator needs an update probability below 1");
            return Err(error.suggest("give {}", [Setting::UpdateProbability]));
        }
        Ok(())
    }

    fn check_board(&self, automaton: &Automaton, task: &Task, size: Size) -> Result<()> {
        ensure!(
            self.architecture != Architecture::Stream,
            "a board needs a grid or a frame"
        );
        ensure!(
            self.lanes == 1 && self.ticks == 1,
            "a board moves one cell and takes one tick at a time"
        );
        ensure!(
            size.width.max(size.height) <= LONGEST_BOARD_SIDE,
            Limit,
            "a board's grid has at most {LONGEST_BOARD_SIDE} cells a side"
        );
        if self.updates == Updates::Port {
            let error = error!("a board has no mask port");
            return Err(error.suggest("use {}", [Setting::Updates.to("generator")]));
        }
        if self.loads_rules(automaton, task) {
            let error = error!("a board needs a fixed allocation");
            return Err(error.suggest("give one with {}", [Setting::Allocation]));
        }
        Ok(())
    }

    fn check_grid(&self) -> Result<()> {
        if self.lanes == 1 && self.ticks == 1 {
            return Ok(());
        }
        let settings = [
            Setting::Lanes.alone(),
            Setting::Ticks.alone(),
            Setting::Architecture.to("stream"),
        ];
        let error = error!("a grid updates all its cells, one tick a clock");
        Err(error.suggest("{} and {} are for {} and frame", settings))
    }

    fn check_random_frame(&self, size: Size) -> Result<()> {
        if self.architecture == Architecture::Stream {
            let error = error!("asynchronous ticks need a grid or a frame");
            return Err(error.suggest("use {}", [Setting::Architecture.to("frame")]));
        }
        ensure!(
            self.ticks == 1,
            "a frame with asynchronous ticks takes one tick a pass"
        );
        ensure!(
            size.cells() <= MOST_RANDOM_CELLS && self.lanes * REGISTER_BITS <= WIDEST_VECTOR,
            Limit,
            "a frame with asynchronous ticks has at most {MOST_RANDOM_CELLS} cells, and {} lanes",
            WIDEST_VECTOR / REGISTER_BITS
        );
        Ok(())
    }

    /// A frame has a stream inside, and so the same limits.
    fn check_stream(&self, automaton: &Automaton, size: Size) -> Result<()> {
        let channels = automaton.channels.len();
        let scans_all = self.scanned.is_none_or(|scanned| scanned == channels);
        if automaton.rules != 1 || self.updates == Updates::Port || !scans_all {
            let error = error!("several rules, a mask port and a partial scan port need a grid");
            return Err(error.suggest("use {}", [Setting::Architecture.to("grid")]));
        }
        if self.updates == Updates::Generator {
            self.check_random_frame(size)?;
        }
        ensure!(
            (1..=MOST_CHAINED_TICKS).contains(&self.ticks),
            "a stream chains 1 to {MOST_CHAINED_TICKS} ticks"
        );
        let width = size.width;
        let lanes = self.lanes;
        ensure!(
            lanes > 0 && width.is_multiple_of(lanes) && width >= 2 * lanes,
            "a line of {width} cells is not two or more whole words of {lanes} lanes"
        );
        if self.architecture == Architecture::Stream && self.boundary == Boundary::Wrap {
            let settings = [
                Setting::Boundary.to("zero"),
                Setting::Architecture.to("frame"),
            ];
            let error = error!("a stream cannot wrap, as its first line would need its last");
            return Err(error.suggest("use {}, or {}", settings));
        }
        Ok(())
    }
}

/// Whether a module's name is still a plain identifier after `prefix`.
fn can_start_a_name(prefix: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    prefix.len() <= LONGEST_PREFIX
        && prefix.chars().all(is_allowed)
        && !prefix.starts_with(|first: char| first.is_ascii_digit())
}
