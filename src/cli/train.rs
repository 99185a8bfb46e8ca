use super::learning::Learning;
use super::training_reply::reply_of_training;
use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::flow::{ModelFile, Recovered, RecoveriesFile};
use gatefold::grid::{Boundary, Size};
use gatefold::report::plots;
use gatefold::train::RecipeKind;
use std::path::PathBuf;
use std::time::Instant;

/// Learn a model from a rule, a picture, diagrams or a data set
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold train lizard --target cat.png -o cat.json")]
pub struct TrainArgs {
    /// A preset or a .toml file
    recipe: String,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also draw the course of training, or a classifier's accuracy against its size
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Shrink the picture of `grow` to fit [default: 40x40, if it passes 96 a side]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// What lies past the edge, in place of the recipe's
    #[arg(long)]
    boundary: Option<Boundary>,
    /// A computation's answer stands after so many ticks [default: when the grid settles]
    #[arg(long, value_name = "K")]
    ticks: Option<usize>,
    /// The edge list of the graph whose states were observed
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Recover the rules of each diagram, or run of frames, by itself, and write them as a list
    #[arg(long, conflicts_with_all = ["plot", "method", "iterations", "paper", "from", "seeds", "resume", "time_limit"])]
    each: bool,
    /// The first seed
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    learning: Learning,
}

impl TrainArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let began = Instant::now();
        let mut recipe =
            self.learning
                .recipe(request, &self.recipe, self.boundary, self.graph.as_ref())?;
        Learning::fix_ticks(&mut recipe, self.ticks);
        Learning::fix_room(&mut recipe, self.size);
        let grows = matches!(recipe.kind, RecipeKind::Grow(_));
        request.accept_if(&["size"], grows, "is for the preset `grow`");
        let is_computation = matches!(recipe.kind, RecipeKind::Compute(_));
        request.accept_if(&["ticks"], is_computation, "is for the recipe `compute`");
        let options = self.learning.options(request, self.seed)?;
        request.accept(&["seed"]);
        request.accept_if(
            &["boundary"],
            recipe.kind.is_automaton() && !grows,
            "is for an automaton, except that `grow` always has a zero boundary",
        );
        let descends = match &recipe.kind {
            RecipeKind::Rule(rule) => !rule.counts(&options),
            other => !matches!(
                other,
                RecipeKind::Grow(_) | RecipeKind::Nuca(_) | RecipeKind::Compute(_)
            ),
        };
        request.accept_if(
            &["plot"],
            descends,
            "is for a learner that takes gradient steps; observed grids need --method descent",
        );

        request.accept_if(
            &["each"],
            recipe.observes(),
            "is for observed frames or diagrams",
        );
        if self.each {
            let file = RecoveriesFile::claim(request.outputs(), &self.output)?;
            return work(move |progress| {
                let recovered = file.recover(&recipe, &options, progress)?;
                let Recovered { samples, succeeded } = recovered;
                let path = self.output.display();
                let text = format!("rules fit {succeeded} of {samples} samples\nwrote {path}");
                Ok(Reply::new(text, recovered).succeeding_if(succeeded == samples))
            });
        }

        let file = ModelFile::claim(request.outputs(), &self.output)?;
        let plot = self
            .plot
            .as_deref()
            .map(|path| plots::claim(request.outputs(), path));
        let plot = plot.transpose()?;
        work(move |progress| {
            let learned = file.train(&recipe, options, progress)?;
            let mut reply = reply_of_training(&learned, began)?;
            let Some(plot) = plot else {
                return Ok(reply);
            };
            match plots::training(&learned.design) {
                Some(drawing) => plot.write(drawing)?,
                None => {
                    reply.text += "\nno plot was written, as this training took no gradient steps"
                }
            }
            Ok(reply)
        })
    }
}
