//! The layers of a network, and how a budget is divided among them.

use super::levels::Levels;
use crate::circuit::{Head, Score, WIDEST_TABLE};
use crate::emit::verilog::stream_luts;
use crate::error::{Locate, Result, Setting, ensure, error};
use crate::lanes::convolve::MapSize;
use crate::limits::LUTS;
use crate::map::head_tables;
use crate::train::engine::tables::{LayerShape, PaddedMap};
use crate::train::recipe::{ConvolutionPlan, ImagePlan};
use crate::train::tasks::labelled::ImageTask;

/// No design is larger.
const MOST_LUTS: usize = 1 << 16;
/// Without a budget, a design has a table for every so many images, and so many for each class,
/// within a bound.
const IMAGES_A_LUT: usize = 30;
const LUTS_A_CLASS: usize = 100;
const MOST_USUAL_LUTS: usize = 8000;
/// A convolutional one has so many times as many.
const CONVOLUTIONAL_FACTOR: usize = 3;
/// The budget that is advised, as a share of the least that works. Comparisons grow with it.
const ADVISED_SHARE: f32 = 1.25;
/// The share of a budget that comparisons of pixels may take, and the most for each value of an image.
const COMPARISON_SHARE: f32 = 0.15;
const COMPARISONS_A_VALUE: usize = 2;
/// How far the search for the most votes looks past the first number that does not fit.
const UNEVEN_VOTES: usize = 4;
/// The convolution of a plan that names none.
const USUAL_CONVOLUTION: ConvolutionPlan = ConvolutionPlan {
    tables: 32,
    window: 5,
    stride: 1,
    pool: 3,
};
/// The same for images that are narrower than [`LARGE_SIDE`].
const SMALL_CONVOLUTION: ConvolutionPlan = ConvolutionPlan {
    window: 3,
    pool: 2,
    ..USUAL_CONVOLUTION
};
const LARGE_SIDE: usize = 20;
/// Its stride grows, to leave at most so many windows along a side.
const MOST_USUAL_WINDOWS: usize = 40;
/// The bits of all maps together. A step holds some hundred bytes for each.
const MOST_MAP_BITS: usize = 1 << 21;

#[derive(Clone, Debug)]
pub struct Blueprint {
    /// The convolutions, and last the votes.
    pub layers: Vec<LayerShape>,
    pub classes: usize,
    /// The inputs of a table.
    pub width: usize,
    /// How many comparisons the first layer may read.
    pub comparisons: usize,
}

impl Blueprint {
    /// The largest network for `task` whose whole design fits `budget` tables of `width` inputs.
    pub fn new(
        task: &ImageTask,
        levels: &Levels,
        plan: &ImagePlan,
        budget: Option<usize>,
        width: usize,
    ) -> Result<Self> {
        let classes = task.class_names.len();
        let mut layers = convolutions(plan, levels.size())?;
        let usual = usual_budget(task, !layers.is_empty());
        let comparisons = most_comparisons(task, levels, &layers, budget.unwrap_or(usual));
        let fixed = comparisons + convolution_luts(&layers, levels, width);
        let least = fixed + voting_luts(&task.class_names, 1, width);
        let budget = budget.unwrap_or(usual + least).min(MOST_LUTS);
        ensure!(
            budget >= least,
            error!("{budget} LUTs are too few for this network and {classes} classes").suggest(
                "it needs about {} or more",
                [Setting::Luts.to((ADVISED_SHARE * least as f32) as usize)]
            )
        );

        let counts = Vec::from_iter(1..=budget / classes);
        let fits = |&votes: &usize| fixed + voting_luts(&task.class_names, votes, width) <= budget;
        // Adders grow unevenly, so a few more votes may fit again.
        let first_misfit = counts.partition_point(fits) + 1;
        let votes = (1..first_misfit + UNEVEN_VOTES).rfind(fits).unwrap_or(1);
        let spare = budget - fixed - voting_luts(&task.class_names, votes, width);
        let no_margin = PaddedMap {
            size: levels.size(),
            margin: 0,
        };
        layers.push(LayerShape {
            source: layers
                .last()
                .and_then(|last| last.output(0))
                .unwrap_or(no_margin),
            sliding: None,
            tables: classes * votes,
        });
        Ok(Self {
            layers,
            classes,
            width,
            comparisons: comparisons + spare,
        })
    }

    /// The votes of each class.
    pub fn votes(&self) -> usize {
        self.layers[self.layers.len() - 1].tables / self.classes
    }

    /// The same with at most so many `votes` for each class.
    pub fn with_at_most(&self, votes: usize) -> Self {
        let votes = votes.min(self.votes());
        let mut smaller = self.clone();
        if let Some(last) = smaller.layers.last_mut() {
            last.tables = self.classes * votes;
        }
        smaller
    }

    /// How often a table is applied to one image.
    pub fn sites(&self) -> usize {
        let of_layer = |layer: &LayerShape| match layer.sliding.zip(layer.output(0)) {
            Some((sliding, output)) => output.signals() * sliding.pool.pow(2),
            None => layer.tables,
        };
        self.layers.iter().map(of_layer).sum()
    }
}

/// The head in which each class has so many `votes`.
pub fn head(class_names: &[String], votes: usize) -> Head {
    let score = |name: &String| Score::counting(name, votes, 0);
    Head::Scores(class_names.iter().map(score).collect())
}

/// The tables of the votes, their adders and the choice of the class.
fn voting_luts(class_names: &[String], votes: usize, width: usize) -> usize {
    class_names.len() * votes + head_tables(&head(class_names, votes), width).luts()
}

fn usual_budget(task: &ImageTask, is_convolutional: bool) -> usize {
    let by_images = task.training.count() / IMAGES_A_LUT;
    let budget = by_images.max(LUTS_A_CLASS * task.class_names.len());
    let factor = if is_convolutional {
        CONVOLUTIONAL_FACTOR
    } else {
        1
    };
    factor * budget.min(MOST_USUAL_LUTS)
}

fn most_comparisons(
    task: &ImageTask,
    levels: &Levels,
    layers: &[LayerShape],
    budget: usize,
) -> usize {
    if !(0..levels.size().channels).any(|channel| levels.is_costly(channel)) {
        return 0;
    }
    let most = match layers.first() {
        Some(first) => first.tables * WIDEST_TABLE,
        None => COMPARISONS_A_VALUE * task.size.values(),
    };
    most.min((COMPARISON_SHARE * budget.min(MOST_LUTS) as f32) as usize)
}

/// The tables of the convolutions, and of the streams around them.
fn convolution_luts(layers: &[LayerShape], levels: &Levels, width: usize) -> usize {
    let mut luts = 0;
    for (number, layer) in layers.iter().enumerate() {
        let mut source = layer.source.size;
        if number == 0 {
            source.channels = levels.bits_read();
        }
        let stream = layer
            .sliding
            .map(|sliding| stream_luts(source, sliding, layer.tables, width));
        luts += layer.tables + stream.unwrap_or(0);
    }
    luts
}

/// The convolutions of `plan`, the first of which reads a map of this `size`.
fn convolutions(plan: &ImagePlan, mut size: MapSize) -> Result<Vec<LayerShape>> {
    let plans = match &plan.convolutions[..] {
        [] if plan.convolutional => vec![usual_convolution(size)],
        given => given.into(),
    };
    let mut layers = Vec::new();
    let mut bits = 0;
    for (number, plan) in plans.into_iter().enumerate() {
        let sliding = plan.sliding();
        let place = format!("convolution {}", number + 1);
        sliding.check(size, plan.tables).at(&place)?;
        let source = PaddedMap {
            size,
            margin: sliding.radius(),
        };
        layers.push(LayerShape {
            source,
            sliding: Some(sliding),
            tables: plan.tables,
        });
        size = sliding.output(size, plan.tables);
        bits += source.signals();
        ensure!(
            size.values() <= LUTS && bits <= MOST_MAP_BITS,
            error!(
                Limit,
                "{place} gives more than {LUTS} bits, or the maps pass {MOST_MAP_BITS} in all"
            )
            .with_help("use fewer tables, or a larger stride or pool")
        );
    }
    Ok(layers)
}

/// The convolution for images of this `size`. Several in a row learn no better than one.
fn usual_convolution(size: MapSize) -> ConvolutionPlan {
    let side = size.height.min(size.width);
    let plan = if side >= LARGE_SIDE {
        USUAL_CONVOLUTION
    } else {
        SMALL_CONVOLUTION
    };
    ConvolutionPlan {
        stride: side.div_ceil(MOST_USUAL_WINDOWS),
        ..plan
    }
}
