//! The options that `build`, `emit` and `synth` share.

use super::{Reply, Request};
use gatefold::emit::Goal;
use gatefold::emit::verilog::{Architecture, Updates};
use gatefold::flow::{BuildChoices, StartSource};
use gatefold::grid::{Boundary, Chance, Size};
use gatefold::model::Design;
use gatefold::opt::Effort;
use gatefold::report::Summary;
use gatefold::train::{Recipe, RecipeKind};
use std::path::{Path, PathBuf};

/// What is compiled, as far as that decides which options take effect. A recipe tells it before it
/// is trained.
#[derive(Clone, Copy)]
pub struct Subject {
    pub is_automaton: bool,
    is_for_graphs: bool,
    has_several_rules: bool,
    /// Whether its task says which channels are visible.
    knows_visible: bool,
}

impl Subject {
    pub fn of(design: &Design) -> Self {
        let automaton = design.circuit.ports().automaton().ok();
        Self {
            is_automaton: automaton.is_some(),
            is_for_graphs: design.circuit.ports().is_for_graphs(),
            has_several_rules: automaton.is_some_and(|automaton| automaton.rules > 1),
            knows_visible: design.task.visible().is_some(),
        }
    }

    pub fn of_recipe(recipe: &Recipe) -> Self {
        Self {
            is_automaton: recipe.kind.is_automaton(),
            is_for_graphs: recipe.task.graph.is_some(),
            has_several_rules: matches!(recipe.kind, RecipeKind::Nuca(_)),
            knows_visible: matches!(
                recipe.kind,
                RecipeKind::Grow(_) | RecipeKind::Picture(_) | RecipeKind::Compute(_)
            ),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct Compiling {
    /// The grid in Verilog, such as 32x32; `grow` shrinks its picture to fit
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// What lies past the edge [default: the model's, else wrap]
    #[arg(long)]
    pub boundary: Option<Boundary>,
    /// The edge list of a rule for graphs
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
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
    /// How the cells are laid out [default: grid, or stream for a filter; synth takes what fits]
    #[arg(long)]
    arch: Option<Architecture>,
    /// Cells a clock in a stream or frame
    #[arg(long, default_value_t = 1, value_name = "P")]
    lanes: usize,
    /// Ticks chained in a stream or frame, and those of a computation that is learned [default: a
    /// filter's own, else 1]
    #[arg(long, value_name = "K")]
    pub ticks: Option<usize>,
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
    /// The options as the library takes them.
    pub fn choices(&self, request: &mut Request) -> BuildChoices {
        BuildChoices {
            size: self.size,
            boundary: self.boundary,
            graph: self.graph.clone().map(Into::into),
            alloc: self.alloc.clone().map(Into::into),
            init: self.init.clone().map(Into::into),
            seed: self.seed,
            effort: self.effort,
            goal: self.goal,
            architecture: self.arch,
            lanes: Some(self.lanes),
            ticks: self.ticks,
            updates: self.updates,
            chance: self.update_probability,
            load_rules: self.load_rules,
            read_visible: self.read_visible,
            pipeline: self.pipeline,
            prefix: self.prefix.clone(),
            outputs: request.outputs().clone(),
            ..BuildChoices::default()
        }
    }

    /// Accepts and gathers the options of `build` and `synth`, which give every automaton a grid.
    pub fn for_build(
        &self,
        request: &mut Request,
        mut subject: Subject,
        visible: Option<Vec<usize>>,
    ) -> BuildChoices {
        subject.knows_visible |= visible.is_some();
        let choices = BuildChoices {
            visible,
            ..self.choices(request)
        };
        request.accept(&["effort"]);
        request.accept_if(
            &["visible", "boundary"],
            subject.is_automaton && !subject.is_for_graphs,
            "is for an automaton on a grid",
        );
        let extent = if subject.is_automaton {
            VerilogExtent::Grid
        } else {
            VerilogExtent::Logic
        };
        accept_for_verilog(request, &choices, subject, extent);
        choices
    }
}

/// How much Verilog a command writes.
#[derive(Clone, Copy, PartialEq)]
pub enum VerilogExtent {
    Nothing,
    /// A classifier, or one cell of an automaton.
    Logic,
    Grid,
}

/// Accepts the options that shape the Verilog, if there is any, and its grid, if it has one.
pub fn accept_for_verilog(
    request: &mut Request,
    choices: &BuildChoices,
    subject: Subject,
    extent: VerilogExtent,
) {
    let is_verilog = extent != VerilogExtent::Nothing;
    let is_grid = extent == VerilogExtent::Grid;
    request.accept_if(&["goal", "prefix", "seed"], is_verilog, "is for Verilog");
    request.accept_if(
        &["graph"],
        is_verilog && subject.is_for_graphs,
        "is for the Verilog of a rule such as N9:B3/S23",
    );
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
        is_grid && subject.knows_visible,
        "is for a grid whose visible channels are known",
    );
    request.accept_if(
        &["update_probability"],
        is_grid && matches!(choices.updates, None | Some(Updates::Generator)),
        "is for the Verilog of a grid with --updates generator",
    );
    let has_state = is_grid && choices.architecture != Some(Architecture::Stream);
    request.accept_if(
        &["init"],
        has_state && choices.init != Some(StartSource::Random),
        "is for a grid or a frame, which cannot power on at random",
    );
}

/// The reply of a command that filled `folder`.
pub fn reply_of_folder(summary: &Summary, folder: &Path) -> Reply {
    let text = format!("{summary}wrote {}", folder.display());
    Reply::new(text, summary).succeeding_if(summary.succeeded())
}
