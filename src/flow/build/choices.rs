//! What a user chooses of a build, and how the design's task decides the rest.

use super::options::Build;

use crate::emit::verilog::{Architecture, Plan, Updates};
use crate::error::{Result, bail};
use crate::flow::allocate::{AllocationSource, allocate};
use crate::flow::graph::{GraphSource, extend_graph};
use crate::flow::start::{GridChoice, StartSource, starting_from};
use crate::grid::{Allocation, Boundary, Chance, Size};
use crate::map::Goal;
use crate::model::Design;
use crate::opt::Effort;
use crate::output::Outputs;
use crate::task::{Computation, Start, Task};
use std::path::Path;

/// What a user chooses when a design is compiled. Whatever is left open comes from its task.
///
/// ```no_run
/// use gatefold::flow::{self, BuildChoices};
///
/// let mut life = gatefold::formats::load("B3/S23")?;
/// let choices = BuildChoices { size: Some("32x32".parse()?), ..BuildChoices::default() };
/// let options = choices.settle(&mut life, "Life")?;
/// let summary = flow::build(&life, &options, "out".as_ref(), &|_| {})?;
/// assert!(summary.succeeded());
/// # Ok::<(), gatefold::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BuildChoices {
    /// The grid in Verilog.
    pub size: Option<Size>,
    /// What lies past the edge.
    pub boundary: Option<Boundary>,
    /// The graph of a rule for graphs.
    pub graph: Option<GraphSource>,
    /// The rule of each cell.
    pub alloc: Option<AllocationSource>,
    /// The state at power-on.
    pub init: Option<StartSource>,
    /// The seed of a random allocation and of the on-chip generator.
    pub seed: u64,
    /// How hard to optimise and map.
    pub effort: Effort,
    /// What the Verilog's mapping makes small first.
    pub goal: Goal,
    /// The channels that matter, if others may be dropped.
    pub visible: Option<Vec<usize>>,
    /// How the cells are laid out; by default as a grid, or as a stream if it is a filter.
    pub architecture: Option<Architecture>,
    /// Cells a clock in a stream or frame; by default 1.
    pub lanes: Option<usize>,
    /// Ticks chained in a stream or frame; by default 1, or all those of a filter's stream.
    pub ticks: Option<usize>,
    /// Which cells take a tick; by default the generator's if there is a `chance`, else all.
    pub updates: Option<Updates>,
    /// The generator's probability.
    pub chance: Option<Chance>,
    /// Whether the allocation is loaded at run time, in place of being built into the cells.
    pub load_rules: bool,
    /// Whether only the visible channels get a scan path.
    pub read_visible: bool,
    /// Register stages of a classifier.
    pub pipeline: Option<usize>,
    /// Inputs of the FPGA's tables; by default as a classifier was learned or 6, and otherwise 4.
    pub lut: Option<usize>,
    /// Whether to put the automaton or classifier behind a serial link.
    pub board: bool,
    /// Put before every module's name.
    pub prefix: String,
    /// Whether the kernel gets a C interface and header.
    pub c_abi: bool,
    /// The job's other files.
    pub outputs: Outputs,
}

/// What the allocation and the start make of the grid.
struct ChosenGrid {
    size: Option<Size>,
    power_on: Option<Start>,
}

impl BuildChoices {
    /// Whether they give a grid its size.
    pub fn gives_size(&self) -> bool {
        let start_has_size = self.init.as_ref().is_some_and(StartSource::has_size);
        self.size.is_some() || self.alloc.is_some() || self.graph.is_some() || start_has_size
    }

    /// The options for `design`, whose task takes on the chosen allocation and boundary. `name` is
    /// what the user calls it: a rule, a preset or a path.
    pub fn settle(&self, design: &mut Design, name: &str) -> Result<Build> {
        let mut options = self.settle_all_but_boundary(design, name)?;
        let task = &mut design.task;
        task.boundary = task.boundary_or(self.boundary)?;
        task.boundary_is_unknown = false;
        options.plan.boundary = task.boundary;
        Ok(options)
    }

    /// The same for an artefact without an edge, whose design's boundary may be unknown.
    pub(in crate::flow) fn settle_all_but_boundary(
        &self,
        design: &mut Design,
        name: &str,
    ) -> Result<Build> {
        design.task.check_keeps_answer(self.visible.as_deref())?;
        let mut outputs = self.outputs.clone();
        let start_file = self.init.as_ref().and_then(StartSource::file);
        let allocation_file = self.alloc.as_ref().and_then(AllocationSource::file);
        let graph_file = self.graph.as_ref().and_then(GraphSource::file);
        for file in [start_file, allocation_file, graph_file]
            .into_iter()
            .flatten()
        {
            outputs.reads(file)?;
        }
        if let Some(graph) = &self.graph {
            graph.give_to(design)?;
        }
        let mut grid = self.settle_grid(design)?;
        if let Some(graph) = &design.task.graph {
            let size = *grid.size.get_or_insert(graph.size());
            extend_graph(design, size)?;
        }
        Ok(Build {
            title: title_of(name),
            effort: self.effort,
            goal: self.goal,
            visible: self.visible.clone(),
            plan: self.plan(design, grid.size),
            c_abi: self.c_abi,
            power_on: grid.power_on,
            training_seconds: None,
            outputs,
        })
    }

    fn settle_grid(&self, design: &mut Design) -> Result<ChosenGrid> {
        let mut size = self.size;
        if let Some(size) = size {
            size.check()?;
        }
        if let Some(AllocationSource::Value(Allocation::PerSample(_))) = &self.alloc {
            bail!("hardware has one allocation for all samples");
        }
        if let Some(allocation) = &self.alloc {
            allocate(design, allocation, size, self.seed)?;
            size = design.task.size;
        }
        let Some(start) = &self.init else {
            return Ok(ChosenGrid {
                size,
                power_on: None,
            });
        };
        let choice = GridChoice {
            size,
            boundary: self.boundary,
        };
        let started = starting_from(design, start, choice)?;
        design.task.boundary = started.boundary;
        design.task.boundary_is_unknown = started.boundary_is_unknown;
        Ok(ChosenGrid {
            size: started.size,
            power_on: Some(started.start),
        })
    }

    /// Whether `task` is a computation of fixed ticks, and nothing was chosen that a stream lacks.
    fn suits_a_filter(&self, task: &Task) -> bool {
        let has_fixed_ticks = task
            .computation
            .as_ref()
            .and_then(Computation::ticks)
            .is_some();
        let is_synchronous =
            self.chance.is_none() && self.updates.is_none_or(|updates| updates == Updates::All);
        let needs_state = self.init.is_some() || self.read_visible || self.board;
        has_fixed_ticks
            && is_synchronous
            && !needs_state
            && self.boundary.unwrap_or(task.boundary) == Boundary::Zero
    }

    fn plan(&self, design: &Design, size: Option<Size>) -> Plan {
        let task = &design.task;
        let usual = Plan::for_tables(&design.circuit, self.lut, self.goal);
        // A picture that grows is made for random updates, and is too large for a gate in every cell.
        let grows = task.inks.is_some();
        let is_random = grows
            && task.update_probability != Chance::ALWAYS
            && self.architecture != Some(Architecture::Stream);
        let usual_updates = match self.chance {
            Some(Chance::ALWAYS) if grows => Updates::All,
            Some(_) => Updates::Generator,
            None if is_random => Updates::Generator,
            None => Updates::All,
        };
        let needs_grid = self.read_visible || self.updates == Some(Updates::Port);

        let architecture = self.architecture.unwrap_or(if self.suits_a_filter(task) {
            Architecture::Stream
        } else if grows && !needs_grid && size.or(task.size).is_some() {
            Architecture::Frame
        } else {
            usual.architecture
        });
        let own_ticks = task.computation.as_ref().and_then(Computation::ticks);
        let stream_ticks = own_ticks.filter(|_| architecture == Architecture::Stream);
        let visible_channels = self.visible.as_ref().map(Vec::len).or(task.visible());
        Plan {
            size,
            boundary: task.boundary,
            architecture,
            board: self.board,
            lanes: self.lanes.unwrap_or(usual.lanes),
            ticks: self.ticks.or(stream_ticks).unwrap_or(usual.ticks),
            updates: self.updates.unwrap_or(usual_updates),
            chance: self.chance.unwrap_or(task.update_probability),
            seed: self.seed,
            load_rules: self.load_rules,
            scanned: visible_channels.filter(|_| self.read_visible),
            pipeline: self.pipeline,
            prefix: self.prefix.clone(),
            ..usual
        }
    }
}

/// A file goes by its name without the folder. A rule such as `B3/S23` stays whole.
fn title_of(name: &str) -> String {
    match Path::new(name).file_name() {
        Some(file) if name.contains('.') => file.to_string_lossy().into(),
        _ => name.into(),
    }
}
