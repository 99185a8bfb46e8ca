//! Fitting a network to a task: defaults chosen, and shapes that cannot work refused.

use super::trees::{TreePlan, TreeShape};
use crate::circuit::{Automaton, Builder, Lit, Logic, Ports, Space};
use crate::error::{Result, bail, ensure, error};
use crate::grid::States;
use crate::limits;
use crate::model::Relaxed;
use crate::random::Random;
use crate::task::{Condition, Start, Trial};
use crate::train::engine::Objective;
use crate::train::learners::wiring;
use crate::train::options::Options;
use crate::train::recipe::{
    LogicPlan, NetworkPlan, PictureMethod, PictureRecipe, TableRecipe, Training,
};
use crate::train::search::RepairPace;
use crate::train::tasks::ExactTask;
use crate::train::tasks::picture::PictureTask;
use rand::RngExt;

/// Cells times ticks times channels in one gradient step; each takes four bytes.
const STEP_LIMIT: usize = 1 << 29;

/// Larger pictures need more hidden channels to tell their cells apart.
const CELLS_PER_CHANNEL: usize = 6;
const FEWEST_CHANNELS: usize = 32;
const MOST_CHANNELS: usize = 256;
const CHANNEL_STEP: usize = 8;

/// The default network of a truth table: its layers, and their gates for each input or output.
const TABLE_LAYERS: usize = 4;
const GATES_PER_INPUT: usize = 8;
const GATES_PER_OUTPUT: usize = 32;

/// A logic network's training, ready to start.
pub struct LogicLearner {
    pub(super) task: ExactTask,
    pub(super) origin: AttemptOrigin,
    pub(super) training: Training,
    pub(super) stages: LearningStages,
    /// What descent learns from, in turn: trials of a picture, or else the table.
    pub(super) lessons: Vec<Option<Trial>>,
    pub(super) seed: u64,
}

/// What comes before and after descent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LearningStages {
    /// Descent, if the origin is a network; then repair, and pruning.
    All,
    /// Descent until it is exact, and pruning.
    NoRepair,
    /// Descent to its last step, and nothing else.
    Published,
}

/// What attempts start from.
#[derive(Debug)]
pub(super) enum AttemptOrigin {
    /// A fresh automaton of this shape, or at first the network `from`.
    Automaton {
        automaton: Box<Automaton>,
        shape: NetworkPlan,
        from: Option<Relaxed>,
    },
    /// A fresh automaton with a tree for each channel, or at first the network `from`.
    Trees {
        automaton: Box<Automaton>,
        shape: TreeShape,
        from: Option<Relaxed>,
    },
    /// An automaton whose channels each copy a random tap, with no descent.
    Wires(Box<Automaton>),
    /// A fresh feed-forward network with layers of these widths.
    Layers { inputs: usize, widths: Vec<usize> },
    /// A hard circuit, with no descent.
    Circuit(Logic),
}

/// The part of a recipe and its options that a plane automaton's training follows.
struct Chosen {
    shape: NetworkPlan,
    training: Training,
    from: Option<Relaxed>,
}

impl Chosen {
    fn new(plan: &LogicPlan, options: &Options) -> Result<Self> {
        let mut shape = plan.network.clone();
        let mut training = plan.training;
        if options.paper {
            let Some(paper) = &plan.paper else {
                bail!("the recipe has no [paper] section")
            };
            shape = paper.network.clone();
            training = Training {
                descent: paper.descent,
                loss: paper.loss,
                steps: paper.steps,
                attempts: 1,
                ..Training::default()
            };
        }
        training.steps = options.iterations.unwrap_or(training.steps);
        training.check()?;
        ensure!(
            !matches!(training.loss, Objective::Temperature(_)),
            "an automaton's loss is `squared` or `sharp`"
        );
        let from = match &options.from {
            None => None,
            Some(model) => {
                let no_logits = || error!("the model to start from has no logits");
                let network = model.relaxed().ok_or_else(no_logits)?;
                network.validate()?;
                Some(network.clone())
            }
        };
        Ok(Self {
            shape,
            training,
            from,
        })
    }

    /// The channels of the model that training starts from, or else those that the recipe gives.
    fn channels(&self) -> Option<usize> {
        let of_model = self.from.as_ref().map(|from| from.outputs.len());
        of_model.or(self.shape.channels)
    }

    fn learner(self, task: ExactTask, options: &Options) -> Result<LogicLearner> {
        let automaton = task.ports.automaton()?.clone();
        let channels = automaton.channels.len();
        match &self.from {
            Some(from) => ensure!(
                from.inputs == automaton.taps() && from.outputs.len() == channels,
                "the model to start from is not an automaton of {channels} channels"
            ),
            None => wiring::check_automaton(&self.shape, &automaton)?,
        }
        Ok(LogicLearner {
            lessons: vec![task.spec.own_lesson()],
            task,
            origin: AttemptOrigin::Automaton {
                automaton: automaton.into(),
                shape: self.shape,
                from: self.from,
            },
            training: self.training,
            stages: if options.paper {
                LearningStages::Published
            } else {
                LearningStages::All
            },
            seed: options.seed,
        })
    }
}

impl LogicLearner {
    pub fn for_rule(task: ExactTask, plan: &LogicPlan, options: &Options) -> Result<Self> {
        let chosen = Chosen::new(plan, options)?;
        let channels = task.ports.outputs();
        ensure!(
            chosen.shape.channels.is_none_or(|given| given == channels),
            "a rule has no hidden channels, so `channels` can only be {channels}"
        );
        chosen.learner(task, options)
    }

    pub fn for_picture(
        mut task: PictureTask,
        recipe: &PictureRecipe,
        options: &Options,
    ) -> Result<Self> {
        let plan = &recipe.logic;
        let method = method_of(recipe, options)?;
        let chosen = Chosen::new(plan, options)?;
        if options.paper {
            task.setting.conditions.clear();
        }
        let own = task.setting.trial(&Condition::default())?;
        let channels = chosen.channels().unwrap_or(channels_for(&own.target));
        let visible = own.target.channels;
        ensure!(
            (visible..=limits::CHANNELS).contains(&channels),
            "the picture needs {visible} to {} channels, not {channels}",
            limits::CHANNELS
        );
        let automaton = Automaton::new(Space::Plane, channels);
        // A step keeps each tick's state, and the gradients of two ticks' taps.
        let planes = own.ticks + 2 * automaton.neighbourhood.cells();
        let batch = chosen.training.descent.batch.unwrap_or(1);
        let step = [batch, own.target.size.cells(), planes, channels];
        ensure!(
            limits::product_within(step, STEP_LIMIT).is_some(),
            Limit,
            "batch × cells × ticks × channels passes {STEP_LIMIT}"
        );
        let from = chosen.from.clone();
        let mut learner = chosen.learner(task.for_automaton(automaton.clone())?, options)?;
        match method {
            PictureMethod::Search => learner.origin = AttemptOrigin::Wires(automaton.into()),
            PictureMethod::Descent => {
                learner.stages = LearningStages::NoRepair;
                learner.lessons = learner.task.spec.all_lessons();
                if !plan.has_layers() {
                    let trees = match own.start {
                        Start::Random => TreePlan::for_noise(plan.training),
                        _ => TreePlan::for_fixed_start(plan.training),
                    };
                    if !plan.has_descent_settings() {
                        learner.training = trees.training;
                        learner.training.steps = options.iterations.unwrap_or(trees.training.steps);
                    }
                    learner.origin = AttemptOrigin::Trees {
                        automaton: automaton.into(),
                        shape: trees.shape,
                        from,
                    };
                }
            }
            PictureMethod::Both => {}
        }
        Ok(learner)
    }

    pub fn for_table(task: ExactTask, recipe: &TableRecipe, options: &Options) -> Result<Self> {
        let inputs = task.ports.inputs();
        let outputs = task.ports.outputs();
        let mut widths = recipe.layers.clone();
        if widths.is_empty() {
            let width = (GATES_PER_INPUT * inputs).max(GATES_PER_OUTPUT * outputs);
            widths = vec![width; TABLE_LAYERS];
        }
        let widths = wiring::halved_to(widths, inputs, outputs);
        wiring::check_layers("table", inputs, &widths, 1)?;
        let training = Training {
            steps: options.iterations.unwrap_or(recipe.training.steps),
            ..recipe.training
        };
        training.check()?;
        Ok(Self {
            task,
            origin: AttemptOrigin::Layers { inputs, widths },
            training,
            stages: LearningStages::All,
            lessons: vec![None],
            seed: options.seed,
        })
    }

    /// Search alone, from `source`.
    pub fn for_pruning(task: ExactTask, source: Logic, training: Training, seed: u64) -> Self {
        Self {
            task,
            origin: AttemptOrigin::Circuit(source),
            training,
            stages: LearningStages::All,
            lessons: Vec::new(),
            seed,
        }
    }

    /// The network that attempt number `attempt` starts from, counted from 1. A search has none.
    pub(super) fn network(&self, attempt: usize, random: &mut Random) -> Option<Relaxed> {
        let descent = &self.training.descent;
        match &self.origin {
            AttemptOrigin::Automaton {
                automaton,
                shape,
                from,
            } => match from {
                // The recipe's shape need not suit the channels of the model.
                Some(from)
                    if attempt == 1 || wiring::check_automaton(shape, automaton).is_err() =>
                {
                    Some(from.clone())
                }
                _ => Some(wiring::automaton(shape, automaton, descent, random)),
            },
            AttemptOrigin::Layers { inputs, widths } => {
                Some(wiring::feed_forward(*inputs, widths, descent, random))
            }
            AttemptOrigin::Trees {
                from: Some(from), ..
            } if attempt == 1 => Some(from.clone()),
            AttemptOrigin::Trees {
                automaton, shape, ..
            } => Some(shape.network(automaton, self.task.spec.visible(), descent, random)),
            AttemptOrigin::Wires(_) | AttemptOrigin::Circuit(_) => None,
        }
    }

    /// The circuit that an attempt starts from, if it is a search with no descent.
    pub(super) fn wires(&self, random: &mut Random) -> Option<Logic> {
        let AttemptOrigin::Wires(automaton) = &self.origin else {
            return None;
        };
        let taps = automaton.taps();
        let outputs = automaton
            .channels
            .iter()
            .map(|_| Lit::input(random.random_range(0..taps)));
        Some(Builder::new(taps).finish(outputs.collect()))
    }

    /// Whether descent draws idle leaves afresh. A model that it starts from may be no trees.
    pub(super) fn rewires(&self) -> bool {
        matches!(self.origin, AttemptOrigin::Trees { shape, from: None, .. } if shape.rewires)
    }

    /// A network to take those from, if so.
    pub(super) fn fresh_leaves(&self, key: u64) -> Option<Relaxed> {
        self.rewires()
            .then(|| self.network(1, &mut crate::random::stream(&[key])))?
    }

    pub(super) fn pace(&self) -> RepairPace {
        match self.origin {
            _ if self.task.spec.is_noisy() => RepairPace::InNoise,
            AttemptOrigin::Wires(_) => RepairPace::FromWires,
            _ => RepairPace::FromCircuit,
        }
    }

    /// What a search grows from a seed is nearly as small as pruning makes it, so it gets fewer rounds.
    pub(super) fn prune_rounds(&self) -> usize {
        const ONE_IN: usize = 6;
        let rounds = self.training.prune_rounds;
        if self.pace() == RepairPace::FromWires && self.task.setting.start == Start::Seed {
            return rounds.div_ceil(ONE_IN);
        }
        rounds
    }

    pub(super) fn is_descent_alone(&self) -> bool {
        self.stages == LearningStages::NoRepair
    }

    /// Whether the model's channels can be dropped when nothing visible reads them.
    pub(super) fn has_channels(&self) -> bool {
        matches!(self.task.ports, Ports::Automaton(_))
    }
}

/// The recipe's method, or the one that its settings and the options ask for.
fn method_of(recipe: &PictureRecipe, options: &Options) -> Result<PictureMethod> {
    let has_option = options.iterations.is_some() || options.from.is_some();
    let wants_descent = has_option || recipe.logic.has_descent_settings();
    match recipe.method {
        _ if options.paper => Ok(PictureMethod::Both),
        Some(PictureMethod::Search) if wants_descent => {
            bail!("a search has no layers, gradient steps or logits to start from")
        }
        Some(method) => Ok(method),
        None if wants_descent => Ok(PictureMethod::Both),
        None => Ok(PictureMethod::Search),
    }
}

fn channels_for(target: &States) -> usize {
    let by_area = target.size.cells() / CELLS_PER_CHANNEL;
    let within_bounds = by_area.clamp(FEWEST_CHANNELS, MOST_CHANNELS);
    within_bounds.next_multiple_of(CHANNEL_STEP)
}
