//! The options that `build`, `emit` and `synth` share.

use super::Request;
use gatefold::Result;
use gatefold::emit::verilog::{Architecture, Plan, Updates};
use gatefold::flow::{self, Build, GridChoice};
use gatefold::grid::{Boundary, Chance, Size};
use gatefold::map::Goal;
use gatefold::model::Design;
use gatefold::opt::Effort;
use gatefold::task::Start;
use gatefold::train::{Recipe, RecipeKind};
use std::path::PathBuf;

/// What is compiled, as far as that decides which options take effect. A recipe tells it before it
/// is trained.
#[derive(Clone, Copy)]
pub struct Subject {
    pub is_automaton: bool,
    has_several_rules: bool,
    /// Whether its task says which channels are visible.
    has_picture: bool,
}

impl Subject {
    pub fn of(design: &Design) -> Self {
        let automaton = design.circuit.ports().automaton().ok();
        Self {
            is_automaton: automaton.is_some(),
            has_several_rules: automaton.is_some_and(|automaton| automaton.rules > 1),
            has_picture: design.task.target.is_some(),
        }
    }

    pub fn of_recipe(recipe: &Recipe) -> Self {
        Self {
            is_automaton: matches!(
                recipe.kind,
                RecipeKind::Automaton | RecipeKind::Eca | RecipeKind::Nuca
            ),
            has_several_rules: recipe.kind == RecipeKind::Nuca,
            has_picture: recipe.task.target.is_some() || recipe.task.drawing.is_some(),
        }
    }
}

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
    #[arg(
        long,
        default_value = "",
        hide_default_value = true,
        value_name = "TEXT"
    )]
    prefix: String,
}

impl Compiling {
    /// Whether the options give a grid its size.
    pub fn gives_size(&self) -> bool {
        self.size.is_some()
            || self.alloc.is_some()
            || self
                .init
                .as_ref()
                .is_some_and(|start| Start::named(start).is_none())
    }

    /// Accepts the options of `build` and `synth`, which give every automaton a grid.
    pub fn accept_for_build(
        &self,
        request: &mut Request,
        mut subject: Subject,
        names_visible: bool,
    ) {
        request.accept(&["effort"]);
        request.accept_if(
            &["visible", "boundary"],
            subject.is_automaton,
            "is for an automaton",
        );
        subject.has_picture |= names_visible;
        self.accept_for_verilog(request, subject, true, subject.is_automaton);
    }

    /// Accepts the options that shape the Verilog, if there is any, and its grid, if it has one.
    pub fn accept_for_verilog(
        &self,
        request: &mut Request,
        subject: Subject,
        is_verilog: bool,
        is_grid: bool,
    ) {
        request.accept_if(&["goal", "prefix", "seed"], is_verilog, "is for Verilog");
        request.accept_if(
            &["pipeline"],
            is_verilog && !subject.is_automaton,
            "is for the Verilog of a classifier",
        );
        request.accept_if(
            &["size", "arch", "lanes", "ticks", "updates"],
            is_grid,
            "is for the Verilog of an automaton with a --size",
        );
        request.accept_if(
            &["alloc", "load_rules"],
            is_grid && subject.has_several_rules,
            "is for a grid with several rules",
        );
        request.accept_if(
            &["read_visible"],
            is_grid && subject.has_picture,
            "is for a grid whose visible channels are known",
        );
        let has_generator = is_grid
            && self
                .updates
                .is_none_or(|updates| updates == Updates::Generator);
        request.accept_if(
            &["update_probability"],
            has_generator,
            "is for the Verilog of a grid with --updates generator",
        );
        let has_state = is_grid && self.arch != Some(Architecture::Stream);
        let is_fixed = self
            .init
            .as_ref()
            .is_none_or(|start| Start::named(start) != Some(Start::Random));
        request.accept_if(
            &["init"],
            has_state && is_fixed,
            "is for a grid or a frame, which cannot power on at random",
        );
    }

    /// The options for `design`, whose task takes on the chosen allocation and, if it
    /// `has_boundary`, the boundary.
    pub fn apply(
        &self,
        design: &mut Design,
        title: &str,
        visible: Option<Vec<usize>>,
        has_boundary: bool,
    ) -> Result<Build> {
        let mut size = self.size;
        if let Some(allocation) = &self.alloc {
            flow::allocate(design, allocation, size, self.seed)?;
            size = design.task.size;
        }
        let mut power_on = None;
        if let Some(start) = &self.init {
            let started = flow::init(
                &design.circuit,
                &design.task,
                start,
                GridChoice {
                    size,
                    boundary: self.boundary,
                },
            )?;
            size = started.size;
            design.task.boundary = started.boundary;
            design.task.boundary_is_unknown = started.boundary_is_unknown;
            power_on = Some(started.start);
        }
        if has_boundary {
            design.task.boundary = design.task.boundary_or(self.boundary)?;
            design.task.boundary_is_unknown = false;
        }
        let shown = visible.as_ref().map(Vec::len).or(design.task.visible());
        let plan = Plan {
            size,
            boundary: design.task.boundary,
            architecture: self.arch.unwrap_or_default(),
            lanes: self.lanes,
            ticks: self.ticks,
            updates: self
                .updates
                .or(self.update_probability.map(|_| Updates::Generator))
                .unwrap_or(Updates::All),
            chance: self
                .update_probability
                .unwrap_or(design.task.update_probability),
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
        Ok(Build {
            title,
            effort: self.effort,
            goal: self.goal,
            visible,
            plan,
            power_on,
            ..Build::default()
        })
    }
}
