use super::Outcome;
use gatefold::Result;
use gatefold::flow::{Output, Ran, Run};
use gatefold::formats::{self, files};
use gatefold::grid::{Boundary, Chance, Damage, Size};
use gatefold::model::Design;
use gatefold::progress::Progress;
use gatefold::report::{plots, render::Show};
use gatefold::sim::{Engine, Settings};
use gatefold::train::{self, Recipe};
use std::path::PathBuf;

/// Run an automaton. A trained model supplies its task's values as defaults
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold run B3/S23 --init gun.rle --size 128x96 --steps 300 -o gun.gif")]
pub struct Args {
    /// What to run
    source: String,
    /// The start: a .npy, .rle, .cells, .png or .csv file, `random`, `seed` or `zero`
    #[arg(long, value_name = "FILE")]
    init: Option<PathBuf>,
    /// The grid; a pattern is centred in it
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Ticks to take [default: the task's, else 100]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// What lies past the edge [default: the task's, else wrap]
    #[arg(long)]
    boundary: Option<Boundary>,
    /// The rule of each cell: a .npy, .csv or .png file, `random` or `shifting`
    #[arg(long, value_name = "FILE")]
    alloc: Option<PathBuf>,
    /// Run this many grids, each with its own random start and updates
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    /// The seed of everything random
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How likely a cell is to take a tick
    #[arg(long, value_name = "P")]
    update_probability: Option<Chance>,
    /// Clear a block: 20x20 for good, 20x20@4,8:0..80 until state 80, 10x10@random anew each tick
    #[arg(long, value_name = "BLOCK")]
    damage: Vec<Damage>,
    /// Take the defaults and the target from this recipe
    #[arg(long, value_name = "RECIPE")]
    task: Option<String>,
    /// The picture, in place of the recipe's
    #[arg(long, value_name = "IMAGE", requires = "task")]
    target: Option<PathBuf>,
    /// Report the wrong bits in every state
    #[arg(long)]
    errors: bool,
    /// Draw the wrong bits in every state
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Run the relaxed network, as gradient descent left it
    #[arg(long)]
    soft: bool,
    /// Run a pattern even if it names another rule
    #[arg(long)]
    any_rule: bool,
    /// What runs the circuit
    #[arg(long, default_value = "auto")]
    engine: Engine,
    /// The file to write: .npy, .rle, .png or an animated .gif
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write every state to the .npy file
    #[arg(long)]
    history: bool,
    /// What pictures show: one channel, three as colour, or `all` [default: the visible ones]
    #[arg(long, value_name = "CHANNELS")]
    show: Option<Show>,
    /// Pixels a cell in pictures
    #[arg(long, value_name = "N")]
    scale: Option<usize>,
}

impl Args {
    pub fn run(self, progress: Progress) -> Result<Outcome> {
        let mut design = formats::load(&self.source)?;
        if let Some(recipe) = &self.task {
            let mut recipe = Recipe::load(recipe)?;
            recipe.task.swap(None, self.target, None);
            design = Design { model: design.model, ..Design::of_circuit(design.circuit, train::task_of(&recipe)?)? };
        }
        let show = self.show.unwrap_or(Show::visible(design.task.visible()));
        let run = Run {
            init: self.init,
            size: self.size,
            samples: self.samples,
            steps: self.steps,
            boundary: self.boundary,
            alloc: self.alloc,
            chance: self.update_probability,
            damage: self.damage,
            seed: self.seed,
            any_rule: self.any_rule,
            history: self.history,
            errors: self.errors || self.plot.is_some(),
            soft: self.soft,
            settings: Settings { engine: self.engine, ..Settings::default() },
            output: self.output.map(|path| Output { path, show, scale: self.scale }),
        };
        let ran = run.run(&design, progress)?;
        let Ran { size, samples, steps, boundary, engine, seconds, cell_updates_per_second, wrong } = &ran;
        if let Some(path) = &self.plot {
            let points = wrong.iter().enumerate().map(|(tick, &wrong)| (tick as f32, wrong as f32)).collect();
            files::write(path, plots::chart("Error against the target", "tick", &[("wrong bits".into(), points)]))?;
        }
        let grids = if *samples == 1 { String::new() } else { format!("{samples} grids of ") };
        let mut text = format!(
            "{steps} steps on {grids}{size} cells, {boundary} boundary: {seconds:.3} s, {:.2} G cell updates/s ({engine})\n",
            cell_updates_per_second / 1e9
        );
        let shown = wrong.iter().zip(steps + 1 - wrong.len()..).skip(if self.errors {
            0
        } else {
            wrong.len().saturating_sub(1)
        });
        text.extend(shown.map(|(wrong, tick)| format!("tick {tick}: {wrong} wrong bits\n")));
        text.extend(run.output.iter().map(|output| format!("wrote {}", output.path.display())));
        Ok(Outcome::new(text, ran))
    }
}
