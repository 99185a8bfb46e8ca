//! Which signal a pin reads, and the candidates that could take its place.

use crate::random::Random;
use serde::{Deserialize, Serialize};

/// Signals that a pin compares, its own among them.
pub const CANDIDATES: usize = 8;
/// Those that give way to new ones at a time.
const REDRAWN: usize = 3;
/// How far a new candidate starts behind, so that noise alone seldom moves a wire.
const HANDICAP: f32 = 0.3;
/// The share of a step's gains in the running mean of their squares.
const FORGETTING: f32 = 0.02;

/// Where the pins of a layer may be wired.
pub trait WireSources: Sync {
    /// A signal that may be read. Those close to `near`, if there is one, are likelier.
    fn draw(&self, near: Option<u32>, random: &mut Random) -> u32;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LearnedPin {
    /// The pin reads the first.
    pub taps: [u32; CANDIDATES],
    /// How far each is ahead of the first.
    leads: [f32; CANDIDATES],
    /// The mean square of what a candidate gains in a step.
    variance: f32,
}

impl LearnedPin {
    pub fn new(taps: [u32; CANDIDATES]) -> Self {
        let mut leads = [-HANDICAP; CANDIDATES];
        leads[0] = 0.0;
        Self {
            taps,
            leads,
            variance: 0.0,
        }
    }

    /// The signal that it reads.
    #[inline(always)]
    pub fn tap(&self) -> u32 {
        self.taps[0]
    }

    /// How much the loss depends on this pin.
    pub fn importance(&self) -> f32 {
        self.variance.sqrt()
    }

    /// Takes a step. `losses` has, for each candidate, the sum of the pin's gradient over the
    /// images in which that is 1.
    #[inline(always)]
    pub fn learn(&mut self, losses: &[i32; CANDIDATES], rate: f32, least_forgetting: f32) {
        let gains = losses.map(|loss| (losses[0] - loss) as f32);
        let square = gains.iter().map(|gain| gain * gain).sum::<f32>() / CANDIDATES as f32;
        // The 1 keeps an idle pin's variance from decaying without end.
        self.variance += FORGETTING.max(least_forgetting) * (square + 1.0 - self.variance);
        let scale = rate / self.variance.sqrt();
        for (lead, gain) in self.leads.iter_mut().zip(gains) {
            *lead += scale * gain;
        }
        if self.leads.iter().any(|&lead| lead > 0.0) {
            self.take_best();
        }
    }

    fn take_best(&mut self) {
        let best = crate::circuit::winner(&self.leads);
        let lead = self.leads[best];
        self.taps.swap(0, best);
        self.leads.swap(0, best);
        for other in &mut self.leads {
            *other -= lead;
        }
    }

    /// Gives the places of the worst candidates to those that `draw` finds.
    pub fn redraw(&mut self, mut draw: impl FnMut() -> Option<u32>) {
        let mut places: [usize; CANDIDATES - 1] = std::array::from_fn(|place| place + 1);
        places.sort_unstable_by(|&a, &b| self.leads[a].total_cmp(&self.leads[b]));
        for &place in &places[..REDRAWN] {
            if let Some(tap) = draw() {
                self.taps[place] = tap;
                self.leads[place] = -HANDICAP;
            }
        }
    }

    /// Exchanges each candidate for which `substitute` has another, and then reads the best.
    pub fn give_up(&mut self, substitute: impl Fn(u32) -> Option<u32>) {
        let last = self.leads.iter().copied().fold(0.0, f32::min);
        for (tap, lead) in self.taps.iter_mut().zip(&mut self.leads) {
            if let Some(other) = substitute(*tap) {
                *tap = other;
                *lead = last - HANDICAP;
            }
        }
        self.take_best();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_candidate_that_keeps_gaining_takes_the_pin_and_a_banned_one_loses_it() {
        let mut pin = LearnedPin::new([10, 11, 12, 13, 14, 15, 16, 17]);
        let losses = [0, 50, 50, -100, 50, -10, 50, 50];
        pin.learn(&losses, 0.1, 1.0);
        assert_eq!(pin.tap(), 10);
        pin.learn(&losses, 0.1, 1.0);
        assert_eq!(pin.tap(), 13);
        pin.give_up(|tap| [13, 10].contains(&tap).then_some(0));
        assert_eq!(pin.tap(), 15);
    }
}
