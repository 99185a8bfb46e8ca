//! A recipe as its TOML file spells it: the same sections for every kind of task.

use super::given::Given;
use super::grow::GrowRecipe;
use super::images::ImagePlan;
use super::keys::KindName;
use super::kinds::{
    ClassifierRecipe, ComputeRecipe, EcaMethod, NucaRecipe, PictureMethod, PictureRecipe,
    PictureSource, RecipeKind, RuleMethod, RuleRecipe, TableRecipe, needs_one_subject,
    picture_keys_without_picture,
};
use super::network::{DescentPlan, LogicPlan, NetworkPlan, PaperPlan, Training};
use super::weights::ClassWeights;
use super::{Recipe, TaskPlan};
use crate::error::{Error, Locate, Result, ensure};
use crate::formats::picture::Sprite;
use crate::grid::{Boundary, Chance, Size};
use crate::model::{Form, Method};
use crate::task::{Condition, Rule, Start};
use crate::train::engine::Objective;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RecipeFile {
    kind: KindName,
    task: TaskSection,
    network: NetworkPlan,
    training: TrainingSection,
    paper: Option<PaperSection>,
    observed: ObservedSection,
    grow: GrowSection,
    eca: EcaSection,
    nuca: NucaSection,
    classifier: ClassifierSection,
    images: Option<ImagePlan>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TaskSection {
    rule: Option<Rule>,
    data: Option<PathBuf>,
    graph: Option<PathBuf>,
    target: Option<PathBuf>,
    drawing: Option<String>,
    size: Option<Size>,
    tile: bool,
    visible: Option<usize>,
    boundary: Option<Boundary>,
    start: Option<PathBuf>,
    ticks: Option<usize>,
    update_probability: Option<Chance>,
    hold: bool,
    heal: Option<Size>,
    conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TrainingSection {
    method: Option<PictureMethod>,
    gate: Option<Form>,
    pass_logit: Option<f32>,
    noise: Option<f32>,
    loss: Option<Objective>,
    rate: Option<f32>,
    weight_decay: Option<f32>,
    batch: Option<usize>,
    steps: Option<usize>,
    attempts: Option<usize>,
    repair_rounds: Option<usize>,
    prune_rounds: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PaperSection {
    network: NetworkPlan,
    training: TrainingSection,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ObservedSection {
    method: Option<RuleMethod>,
    gap: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GrowSection {
    colours: Option<usize>,
    palette: BTreeMap<char, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EcaSection {
    method: EcaMethod,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NucaSection {
    gap: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ClassifierSection {
    label: Option<String>,
    labels: Option<PathBuf>,
    header: Option<bool>,
    classes: bool,
    regression: bool,
    ignore: Vec<String>,
    group: Option<String>,
    groups: Option<PathBuf>,
    method: Option<Method>,
    luts: Option<usize>,
    lut: Option<usize>,
    weights: Option<ClassWeights>,
    test: Option<PathBuf>,
    test_labels: Option<PathBuf>,
    thresholds: Option<usize>,
    layers: Vec<usize>,
    fixed_wiring: bool,
    steps: Option<usize>,
    temperature: Option<f32>,
    outputs: Option<usize>,
}

/// The recipe in `text`, whose file names are relative to `folder`.
pub fn parse(text: &str, folder: &Path) -> Result<Recipe> {
    let mut file: RecipeFile = toml::from_str(text).map_err(Error::caused_by)?;
    let keys: toml::Table = toml::from_str(text).map_err(Error::caused_by)?;
    file.kind.check_keys("", &keys)?;
    if keys.contains_key("network") || keys.contains_key("training") {
        file.observed.method.get_or_insert(RuleMethod::Descent);
    }
    let task = TaskPlan {
        graph: in_folder(folder, file.task.graph.clone()),
        rule: file.task.rule.clone(),
        boundary: file.task.boundary,
    };
    let kind = match file.kind {
        KindName::Automaton => {
            let kind = file.automaton(folder)?;
            let is_rule = matches!(kind, RecipeKind::Rule(_));
            ensure!(
                is_rule || !keys.contains_key("observed"),
                "[observed] has no effect on a picture"
            );
            kind
        }
        KindName::Grow => RecipeKind::Grow(file.grow(folder)?),
        KindName::Eca => RecipeKind::Eca(file.eca.method),
        KindName::Nuca => RecipeKind::Nuca(NucaRecipe {
            diagrams: in_folder(folder, file.task.data),
            gap: file.nuca.gap,
        }),
        KindName::Compute => RecipeKind::Compute(ComputeRecipe {
            data: in_folder(folder, file.task.data),
            ticks: file.task.ticks,
        }),
        KindName::Classifier => RecipeKind::Classifier(Box::new(file.classifier(folder)?)),
        KindName::Images => {
            file.images.get_or_insert_default();
            RecipeKind::Classifier(Box::new(file.classifier(folder)?))
        }
        KindName::Table => RecipeKind::Table(TableRecipe {
            data: in_folder(folder, file.task.data),
            header: file.classifier.header,
            outputs: file.classifier.outputs,
            layers: file.classifier.layers,
            training: file.training.or_defaults(),
        }),
    };
    Ok(Recipe { task, kind })
}

fn in_folder<T>(folder: &Path, name: Option<PathBuf>) -> Option<Given<T>> {
    name.map(|name| Given::File(folder.join(name)))
}

impl RecipeFile {
    /// A rule if it names one or data, and otherwise a picture, which may be given later. A rule
    /// beside a picture's keys is refused only in training, as a picture may yet take its place.
    fn automaton(self, folder: &Path) -> Result<RecipeKind> {
        let task = self.task;
        let has_picture = task.target.is_some() || task.drawing.is_some();
        let has_two_pictures = task.target.is_some() && task.drawing.is_some();
        let has_data_and_more = task.data.is_some() && has_picture;
        ensure!(!has_two_pictures && !has_data_and_more, needs_one_subject());
        let method = self.training.method;
        let logic = LogicPlan {
            network: self.network,
            training: self.training.or_defaults(),
            paper: self.paper.map(|paper| Box::new(paper.plan())),
        };
        let is_plain_rule = task.rule.is_some() && !has_picture && !task.has_picture_keys();
        if is_plain_rule || task.data.is_some() {
            ensure!(!task.has_picture_keys(), picture_keys_without_picture());
            ensure!(method.is_none(), "`training.method` is for a picture");
            return Ok(RecipeKind::Rule(RuleRecipe {
                observed: in_folder(folder, task.data),
                method: self.observed.method.unwrap_or_default(),
                gap: self.observed.gap,
                logic,
            }));
        }
        let target = in_folder(folder, task.target).map(PictureSource::Target);
        let start = match task.start.as_deref().and_then(Start::named) {
            Some(named) => Some(Given::Value(named)),
            None => in_folder(folder, task.start),
        };
        Ok(RecipeKind::Picture(PictureRecipe {
            picture: target.or(task.drawing.map(PictureSource::Drawing)),
            is_swapped: false,
            size: task.size,
            tile: task.tile,
            visible: task.visible,
            start,
            ticks: task.ticks,
            update_probability: task.update_probability.unwrap_or_default(),
            hold: task.hold,
            heal: task.heal,
            conditions: task.conditions,
            method: method.or(self.training.steps.map(|_| PictureMethod::Both)),
            logic,
        }))
    }

    fn grow(self, folder: &Path) -> Result<GrowRecipe> {
        let task = self.task;
        ensure!(
            task.target.is_none() || task.drawing.is_none(),
            needs_one_subject()
        );
        let palette = &self.grow.palette;
        ensure!(
            palette.is_empty() || task.drawing.is_some(),
            "a palette is for a drawing"
        );
        let drawn = task
            .drawing
            .map(|text| Sprite::of_drawing(&text, palette).at("the drawing"));
        Ok(GrowRecipe {
            picture: drawn
                .transpose()?
                .map(Given::Value)
                .or(in_folder(folder, task.target)),
            size: task.size,
            colours: self.grow.colours,
            update_probability: task.update_probability,
        })
    }

    fn classifier(self, folder: &Path) -> Result<ClassifierRecipe> {
        let section = self.classifier;
        ensure!(
            section.steps.is_none() || self.training.steps.is_none(),
            "`steps` is under both [classifier] and [training]"
        );
        let is_given = self.training != TrainingSection::default();
        Ok(ClassifierRecipe {
            data: in_folder(folder, self.task.data),
            label: section.label,
            labels: in_folder(folder, section.labels),
            header: section.header,
            classes: section.classes,
            regression: section.regression,
            ignore: section.ignore,
            group: section.group,
            groups: in_folder(folder, section.groups),
            images: self.images,
            method: section.method,
            luts: section.luts,
            lut: section.lut,
            weights: section.weights,
            test: in_folder(folder, section.test),
            test_labels: in_folder(folder, section.test_labels),
            thresholds: section.thresholds,
            layers: section.layers,
            fixed_wiring: section.fixed_wiring,
            steps: section.steps.or(self.training.steps),
            temperature: section.temperature,
            descent: is_given.then(|| self.training.descent_or(DescentPlan::CLASSIFIER)),
        })
    }
}

impl TaskSection {
    fn has_picture_keys(&self) -> bool {
        self.size.is_some()
            || self.tile
            || self.visible.is_some()
            || self.start.is_some()
            || self.ticks.is_some_and(|ticks| ticks != 1)
            || self
                .update_probability
                .is_some_and(|chance| chance != Chance::ALWAYS)
            || self.hold
            || self.heal.is_some()
            || !self.conditions.is_empty()
    }
}

impl TrainingSection {
    fn descent_or(self, default: DescentPlan) -> DescentPlan {
        DescentPlan {
            gate: self.gate.unwrap_or(default.gate),
            pass_logit: self.pass_logit.unwrap_or(default.pass_logit),
            noise: self.noise.unwrap_or(default.noise),
            rate: self.rate.unwrap_or(default.rate),
            weight_decay: self.weight_decay.unwrap_or(default.weight_decay),
            batch: self.batch,
        }
    }

    fn or_defaults(self) -> Training {
        let default = Training::default();
        Training {
            descent: self.descent_or(default.descent),
            loss: self.loss.unwrap_or(default.loss),
            steps: self.steps.unwrap_or(default.steps),
            attempts: self.attempts.unwrap_or(default.attempts),
            repair_rounds: self.repair_rounds.unwrap_or(default.repair_rounds),
            prune_rounds: self.prune_rounds.unwrap_or(default.prune_rounds),
        }
    }
}

impl PaperSection {
    fn plan(self) -> PaperPlan {
        let training = self.training.or_defaults();
        PaperPlan {
            network: self.network,
            descent: training.descent,
            loss: training.loss,
            steps: training.steps,
        }
    }
}
