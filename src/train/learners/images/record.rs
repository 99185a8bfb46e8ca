//! The finished model, and what is said of it.

use super::blueprint::{self, Blueprint};
use super::descent::TableDescent;
use super::tiled::TiledImages;
use super::warp::Variation;
use super::{ImageLearner, ImageState, export};
use crate::circuit::{Network, Ports, winner};
use crate::emit::verilog::{clocks_an_image, learned_luts};
use crate::error::Result;
use crate::model::{Body, Design, Method, Model, Record};
use crate::task::{Decoder, Odds, Task};
use crate::train::learners::calibrate;
use crate::train::recipe::ConvolutionPlan;
use crate::train::tasks::labelled::Guesses;

impl ImageLearner {
    /// The model that `state` has reached, with its record.
    pub(super) fn model(&self, mut state: ImageState) -> Result<Design> {
        let is_past_trials = state.is_final && state.descent.step >= self.trial.steps;
        if !is_past_trials && let Some(trial) = state.best_trial.take() {
            state.descent = trial;
            state.is_final = false;
        }
        let setting = self.setting_of(&state);
        // A descent that stopped early may still read more comparisons than the budget has.
        state.descent.thin(&setting, 1.0);
        let factor = state.trials.best.as_ref().map_or(1.0, |best| best.factor);
        let odds = calibrate::corrected(&self.odds(&setting), factor, &self.class_weights);
        let mut design = self.design(&state.descent, setting.blueprint, odds)?;

        let mut notes = self.task.notes.clone();
        notes.push(match state.is_final {
            true => self.describe_variation(&state.descent.variation),
            false => "this is the small network of a trial".into(),
        });
        notes.extend(describe_convolutions(&design));
        let held_out = &self.task.held_out;
        let tested = TiledImages::new(held_out, &Vec::from_iter(0..held_out.count()));
        let scores = state.descent.scores(&setting, &tested);
        let guesses = Guesses {
            hard: scores.iter().map(|scores| winner(scores)).collect(),
            soft: None,
        };
        let record = Record {
            seed: self.seed,
            attempts: 1,
            steps: state.descent.step,
            method: Some(Method::Tables),
            succeeded: state.is_final && state.descent.step == setting.steps,
            accuracy: Some(self.task.exam().measure(&guesses, &mut notes)),
            luts: learned_luts(&design.circuit, &design.task),
            clocks: clocks_an_image(&design.task),
            history: state.descent.history,
            notes,
            ..Record::default()
        };
        if let Some(model) = &mut design.model {
            model.record = Some(record);
        }
        Ok(design)
    }

    /// The model of `descent`, with no record.
    pub(super) fn design(
        &self,
        descent: &TableDescent,
        blueprint: &Blueprint,
        odds: Odds,
    ) -> Result<Design> {
        let (convolutions, network) =
            export::export(&descent.layers, &self.levels, blueprint.width);
        let mut encoder = self.task.encoder.clone();
        encoder.convolutions = convolutions;
        let ports = Ports::Network(Network {
            inputs: encoder.bit_names(),
            head: blueprint::head(&self.task.class_names, blueprint.votes()),
        });
        let model = Model {
            body: Body::Luts { ports, network },
            record: None,
        };
        let setting = Task {
            encoder: Some(encoder),
            decoder: Some(Decoder::Odds(odds)),
            ..Task::default()
        };
        Design::of_model(model, setting)
    }

    fn describe_variation(&self, variation: &Variation) -> String {
        let mut note = format!("augmentation: {}", variation.kinds);
        if variation.has_amounts() {
            note += &format!(", at strength {}", variation.strength);
        }
        if self.given.is_none() {
            let images = self.validation.count;
            note += &format!("; chosen on {images} of the training images");
        }
        note
    }
}

fn describe_convolutions(design: &Design) -> Option<String> {
    let encoder = design.task.encoder.as_ref()?;
    let shapes = encoder.convolution_shapes();
    let mut parts = Vec::new();
    for (convolution, shape) in encoder.convolutions.iter().zip(&shapes) {
        let plan = ConvolutionPlan {
            tables: shape.target.channels,
            window: convolution.sliding.window,
            stride: convolution.sliding.stride,
            pool: convolution.sliding.pool,
        };
        parts.push(plan.to_string());
    }
    let last = shapes.last()?.target;
    let parts = parts.join(" and ");
    Some(format!(
        "convolutions: {parts}; the votes read {}×{} cells",
        last.width, last.height
    ))
}
