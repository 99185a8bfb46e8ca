//! Choosing augmentations by short trials.
//!
//! A trial switches some kinds on or off, and the change stays if the loss on validation images falls.
//! The gain from one slight warp is below the noise of a trial, so the warps are first tried together,
//! and then each kind alone. Last the strength grows while the loss falls further.
//!
//! A trial has few tables and few steps, and would never overfit all
//! the images, so that no augmentation could help it. It therefore learns from few images too.

use super::warp::Variation;
use crate::train::recipe::{Augmentation, Augmentations};
use serde::{Deserialize, Serialize};

/// The strength at which kinds are tried, and then the others.
const STRENGTHS: [f32; 3] = [1.0, 1.7, 2.5];

/// The share of the loss that a further kind must save. Trials differ by about as much by chance.
const LEAST_GAIN: f64 = 0.03;

/// What a trial showed.
#[derive(Clone, Serialize, Deserialize)]
pub struct TrialResult {
    pub variation: Variation,
    /// The mean cross-entropy of the validation images, once it is calibrated.
    pub loss: f64,
    /// The factor on the logits that calibrates it.
    pub factor: f64,
}

/// The trials so far.
#[derive(Serialize, Deserialize)]
pub struct Trials {
    /// The kinds that each coming trial switches, the next one last.
    untried: Vec<Vec<Augmentation>>,
    pub best: Option<TrialResult>,
    pub done: usize,
}

impl Trials {
    /// The trials, and the variation of the first. If the kinds are `given`, only their strength is
    /// sought.
    pub fn start(given: Option<&Augmentations>) -> (Self, Variation) {
        let mut untried = Vec::new();
        if given.is_none() {
            let kinds = Augmentation::ALL.into_iter();
            untried.extend(kinds.clone().rev().map(|kind| vec![kind]));
            untried.push(kinds.filter(|kind| kind.has_amount()).collect());
        }
        let trials = Self {
            untried,
            best: None,
            done: 0,
        };
        let first = Variation {
            kinds: given.cloned().unwrap_or_default(),
            strength: STRENGTHS[0],
        };
        (trials, first)
    }

    /// Whether `result` is better than all so far.
    pub fn would_lead(&self, result: &TrialResult) -> bool {
        let Some(best) = &self.best else { return true };
        let adds_a_kind = result.variation.kinds.0.len() > best.variation.kinds.0.len();
        let needed = if adds_a_kind {
            LEAST_GAIN * best.loss
        } else {
            0.0
        };
        best.loss - result.loss > needed
    }

    /// Takes the `result` of a trial, and returns the variation of the next if there is one.
    pub fn after(&mut self, result: TrialResult) -> Option<Variation> {
        self.done += 1;
        let tried_strength = result.variation.strength;
        if self.would_lead(&result) {
            self.best = Some(result);
        }
        let mut next = self.best.as_ref()?.variation.clone();
        if let Some(switched) = self.untried.pop() {
            let is_on =
                |kind: &Augmentation| next.kinds.0.contains(kind) != switched.contains(kind);
            next.kinds.0 = Augmentation::ALL.into_iter().filter(is_on).collect();
            return Some(next);
        }
        let can_grow = next.has_amounts() && next.strength == tried_strength;
        next.strength = STRENGTHS
            .into_iter()
            .find(|&strength| strength > tried_strength)?;
        can_grow.then_some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choice, if shifts help, most at the middle strength, a flip seems to by chance, and all
    /// else does some harm.
    fn choice(given: Option<&str>) -> (String, f32, usize) {
        let given = given.map(|kinds| kinds.parse().unwrap());
        let (mut trials, first) = Trials::start(given.as_ref());
        let mut next = Some(first);
        while let Some(variation) = next {
            let worth = |kind: &Augmentation| match kind {
                Augmentation::Shift => f64::from((variation.strength - STRENGTHS[1]).abs()) - 1.0,
                Augmentation::HorizontalFlip => -0.01,
                _ => 0.05,
            };
            next = trials.after(TrialResult {
                loss: 2.0 + variation.kinds.0.iter().map(worth).sum::<f64>(),
                factor: 1.0,
                variation,
            });
        }
        let best = trials.best.unwrap().variation;
        (best.kinds.to_string(), best.strength, trials.done)
    }

    #[test]
    fn only_what_helps_is_kept_unless_it_is_asked_for() {
        assert_eq!(choice(None), ("shift".into(), STRENGTHS[1], 10));
        assert_eq!(choice(Some("vflip")), ("vflip".into(), STRENGTHS[0], 1));
        assert_eq!(choice(Some("scale")), ("scale".into(), STRENGTHS[0], 2));
    }
}
