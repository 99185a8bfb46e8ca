//! The options that `build`, `emit` and `synth` share.

use gatefold::Result;
use gatefold::emit::verilog::{Architecture, Plan, Updates};
use gatefold::flow::{self, Build};
use gatefold::grid::{Boundary, Chance, Size};
use gatefold::map::Goal;
use gatefold::model::Design;
use gatefold::opt::Effort;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct Compiling {
    /// The grid in Verilog, such as 32x32
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// What lies past the edge [default: the model's, else wrap]
    #[arg(long)]
    pub boundary: Option<Boundary>,
    /// The rule of each cell: a .npy, .csv or .png file, `random` or `shifting`
    #[arg(long, value_name = "FILE")]
    alloc: Option<PathBuf>,
    /// The state at power-on: a file, `seed` or `zero` [default: the task's]
    #[arg(long, value_name = "FILE")]
    init: Option<PathBuf>,
    /// The seed of training, of a random allocation and of the on-chip generator
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// How hard to optimise and map
    #[arg(long, default_value = "default")]
    effort: Effort,
    /// What the Verilog's mapping makes small first
    #[arg(long, default_value = "area")]
    goal: Goal,
    /// How the cells are laid out [default: grid; synth takes what fits]
    #[arg(long)]
    pub arch: Option<Architecture>,
    /// Cells a clock in a stream or frame
    #[arg(long, default_value_t = 1, value_name = "P")]
    lanes: usize,
    /// Ticks chained in a stream or frame
    #[arg(long, default_value_t = 1, value_name = "K")]
    ticks: usize,
    /// Which cells of the grid take a tick [default: generator with --update-probability, else all]
    #[arg(long)]
    updates: Option<Updates>,
    /// The generator's probability [default: the task's]
    #[arg(long, value_name = "P")]
    update_probability: Option<Chance>,
    /// Load the allocation at run time, in place of building it into the cells
    #[arg(long)]
    load_rules: bool,
    /// Give only the visible channels a scan path
    #[arg(long)]
    read_visible: bool,
    /// Register stages of a classifier
    #[arg(long, value_name = "N")]
    pipeline: Option<usize>,
    /// Put before every module's name, so that two designs can share a project
    #[arg(long, default_value = "", hide_default_value = true, value_name = "TEXT")]
    prefix: String,
}

impl Compiling {
    /// The options for `design`, whose task takes on the chosen boundary, start and allocation.
    pub fn apply(&self, design: &mut Design, title: &str, visible: Option<Vec<usize>>) -> Result<Build> {
        design.task.boundary = self.boundary.unwrap_or(design.task.boundary);
        let mut size = self.size;
        if let Some(allocation) = &self.alloc {
            flow::allocate(design, allocation, size, self.seed)?;
            size = design.task.size;
        }
        if let Some(start) = &self.init {
            design.task = flow::init(&design.circuit, &design.task, start, (size, self.boundary), false)?;
            size = size.or(design.task.size);
        }
        let shown = visible.as_ref().map(Vec::len).or(design.task.visible());
        let plan = Plan {
            size: size.filter(|_| design.circuit.ports().automaton().is_ok()),
            boundary: design.task.boundary,
            architecture: self.arch.unwrap_or_default(),
            lanes: self.lanes,
            ticks: self.ticks,
            updates: self.updates.or(self.update_probability.map(|_| Updates::Generator)).unwrap_or(Updates::All),
            chance: self.update_probability.unwrap_or(design.task.update_probability),
            seed: self.seed,
            load_rules: self.load_rules,
            scanned: shown.filter(|_| self.read_visible),
            pipeline: self.pipeline,
            prefix: self.prefix.clone(),
            ..Plan::default()
        };
        let title = std::path::Path::new(title)
            .file_name()
            .filter(|_| title.contains('.'))
            .map_or(title.into(), |name| name.to_string_lossy().into());
        Ok(Build { title, effort: self.effort, goal: self.goal, visible, plan, ..Build::default() })
    }
}
