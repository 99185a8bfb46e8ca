//! The shape of a logic network, and how it is trained.

use crate::error::{Result, ensure};
use crate::model::Form;
use crate::train::engine::Objective;
use serde::Deserialize;

const HIGHEST_RATE: f32 = 10.0;
const HIGHEST_DECAY: f32 = 0.1;
const HIGHEST_LOGIT: f32 = 50.0;
const LARGEST_BATCH: usize = 65536;

/// The network of a plane automaton, and its training.
#[derive(Clone, Debug, Default)]
pub struct LogicPlan {
    /// Its shape.
    pub network: NetworkPlan,
    /// How it is trained.
    pub training: Training,
    /// What [`Options::paper`](crate::train::Options::paper) uses in place of those.
    pub paper: Option<Box<PaperPlan>>,
}

impl LogicPlan {
    /// Whether it gives the network another shape than the usual one, its channels aside.
    pub(crate) fn has_layers(&self) -> bool {
        let usual = NetworkPlan {
            channels: self.network.channels,
            ..NetworkPlan::default()
        };
        self.network != usual
    }

    /// Whether it has any setting that only descent reads.
    pub(crate) fn has_descent_settings(&self) -> bool {
        let Training {
            descent,
            loss,
            steps,
            ..
        } = Training::default();
        let own = self.training;
        self.has_layers() || own.descent != descent || own.loss != loss || own.steps != steps
    }
}

/// A published network and its training: one attempt, all its steps, no repair or pruning.
#[derive(Clone, Debug)]
pub struct PaperPlan {
    /// Its shape.
    pub network: NetworkPlan,
    /// The gates and their optimiser.
    pub descent: DescentPlan,
    /// The loss.
    pub loss: Objective,
    /// Gradient steps.
    pub steps: usize,
}

/// The shape of a plane automaton's network.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkPlan {
    /// Visible and hidden channels together; by default, chosen from the picture.
    pub channels: Option<usize>,
    /// Perception kernels.
    pub kernels: usize,
    /// The width of each layer of a kernel.
    pub perception: Vec<usize>,
    /// The width of each update layer. Halving layers follow until one has a gate for each output.
    pub update: Vec<usize>,
    /// Whether to wire as the article does, in place of at random.
    pub published_wiring: bool,
}

impl Default for NetworkPlan {
    fn default() -> Self {
        Self {
            channels: None,
            kernels: 2,
            perception: vec![8, 4, 2],
            update: Vec::new(),
            published_wiring: false,
        }
    }
}

/// Soft gates, their first logits and their optimiser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DescentPlan {
    /// What a gate's logits mean.
    pub gate: Form,
    /// How strongly each gate starts out passing its first operand on.
    pub pass_logit: f32,
    /// The half-width of the uniform noise on the first logits.
    pub noise: f32,
    /// AdamW's learning rate.
    pub rate: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// Samples in a step; by default one grid, a whole truth table, or 128 labelled rows.
    pub batch: Option<usize>,
}

impl Default for DescentPlan {
    fn default() -> Self {
        Self {
            gate: Form::Rows,
            pass_logit: 6.0,
            noise: 0.3,
            rate: 0.1,
            weight_decay: 0.01,
            batch: None,
        }
    }
}

impl DescentPlan {
    /// The default for a classifier.
    pub const CLASSIFIER: Self = Self {
        gate: Form::Rows,
        pass_logit: 1.0,
        noise: 0.3,
        rate: 0.05,
        weight_decay: 0.0,
        batch: None,
    };

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.rate > 0.0 && self.rate <= HIGHEST_RATE,
            "the rate must be above 0 and at most {HIGHEST_RATE}"
        );
        ensure!(
            (0.0..=HIGHEST_DECAY).contains(&self.weight_decay),
            "weight_decay must be 0 to {HIGHEST_DECAY}"
        );
        let logits = 0.0..=HIGHEST_LOGIT;
        ensure!(
            logits.contains(&self.pass_logit) && logits.contains(&self.noise),
            "pass_logit and noise must be 0 to {HIGHEST_LOGIT}"
        );
        let batches = 1..=LARGEST_BATCH;
        ensure!(
            self.batch.is_none_or(|batch| batches.contains(&batch)),
            "the batch must be 1 to {LARGEST_BATCH}"
        );
        Ok(())
    }
}

/// How a logic network is trained until it is exact, and then pruned.
#[derive(Clone, Copy, Debug)]
pub struct Training {
    /// The gates and their optimiser.
    pub descent: DescentPlan,
    /// The loss.
    pub loss: Objective,
    /// Gradient steps in an attempt, at most.
    pub steps: usize,
    /// Starts from fresh logits, at most.
    pub attempts: usize,
    /// Rounds of discrete repair in an attempt, at most.
    pub repair_rounds: usize,
    /// Rounds of task pruning.
    pub prune_rounds: usize,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            descent: DescentPlan::default(),
            loss: Objective::Sharp,
            steps: 300,
            attempts: 20,
            repair_rounds: 300,
            prune_rounds: 60,
        }
    }
}

impl Training {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.attempts > 0, "attempts must be at least 1");
        self.descent.check()
    }
}
