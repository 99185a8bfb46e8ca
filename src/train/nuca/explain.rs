//! Choosing how to explain diagrams: which boundary, and clean rows, every second row or noise.

use super::counts::WindowCounts;
use super::{Fit, exact, gapped, noisy};
use crate::grid::{Boundary, States};
use crate::progress::Progress;
use crate::train::Options;

/// A higher share of flipped bits is more likely a wrong model than noise.
const MOST_NOISE: f32 = 0.12;
/// Log-likelihood left unexplained for each conflict. Real noise leaves under 0.07; a wrong gap or
/// a moving allocation, usually over 0.3.
const MOST_UNEXPLAINED: f64 = 0.12;

/// Rules and a boundary, with how well they fit.
pub struct Explanation {
    pub fit: Fit,
    pub boundary: Boundary,
    /// Observations that it does not account for.
    pub wrong: usize,
    pub notes: Vec<String>,
}

/// The windows of some diagrams, under one boundary.
struct Windows {
    boundary: Boundary,
    /// Of three cells, and of five.
    near: WindowCounts,
    far: WindowCounts,
}

/// The simplest explanation that fits, or else the closest. `boundary` and `gap` are those that the
/// user fixed.
pub fn explain(
    diagrams: &States,
    boundary: Option<Boundary>,
    gap: Option<usize>,
    options: &Options,
    progress: Progress,
) -> Explanation {
    let count = |boundary: Boundary| {
        let [near, far] = [1, 2].map(|radius| {
            WindowCounts::new(diagrams, boundary, radius, 0..diagrams.size.height - 1)
        });
        Windows {
            boundary,
            near,
            far,
        }
    };
    let both = [Boundary::Wrap, Boundary::Zero].map(count);
    let allowed: Vec<&Windows> = both
        .iter()
        .filter(|own| boundary.is_none_or(|given| given == own.boundary))
        .collect();
    if gap != Some(2)
        && let Some(explanation) = of_clean_rows(&both, boundary)
    {
        return explanation;
    }

    // Whatever a zero boundary explains, a wrapping one explains with more rules. So zero is tried
    // first.
    let is_gapped = |windows: &&&Windows| gap.map_or(windows.far.conflicts() == 0, |gap| gap == 2);
    let mut explanations = Vec::new();
    for windows in allowed.iter().rev().filter(is_gapped) {
        let explanation = of_every_second_row(windows, options, progress);
        if explanation.wrong == 0 {
            return explanation;
        }
        explanations.push(explanation);
    }
    if explanations.is_empty() {
        explanations = allowed
            .iter()
            .map(|windows| of_noisy_rows(diagrams, windows))
            .collect();
    }
    let closest = explanations
        .into_iter()
        .min_by_key(|own| (own.wrong, own.fit.rules.len()));
    closest.expect("a boundary is always allowed")
}

fn of_clean_rows(both: &[Windows; 2], given: Option<Boundary>) -> Option<Explanation> {
    let clean = both.iter().filter(|windows| windows.near.conflicts() == 0);
    let mut fits: Vec<(Boundary, Fit)> = clean
        .map(|own| (own.boundary, exact::fit(&own.near.tables(), own.boundary)))
        .collect();
    fits.sort_by_key(|(boundary, fit)| {
        (
            given.is_some_and(|given| given != *boundary),
            fit.rules.len(),
        )
    });
    let mut fits = fits.into_iter();
    let (boundary, mut fit) = fits
        .next()
        .filter(|(boundary, _)| given.is_none_or(|given| given == *boundary))?;
    let mut notes = Vec::new();
    if let Some((other, rival)) = fits.next() {
        if rival.rules.len() < fit.rules.len() {
            notes.push(format!(
                "a {other} boundary fits with fewer rules: {}",
                rival.rules.len()
            ));
        } else if rival.rules.len() == fit.rules.len() && given.is_none() {
            notes.push(format!(
                "a {other} boundary fits as well, so the two end cells are guesses"
            ));
            fit.ambiguous.extend([0, fit.allocation.len() - 1]);
            fit.ambiguous.sort_unstable();
            fit.ambiguous.dedup();
        }
    }
    Some(Explanation {
        fit,
        boundary,
        wrong: 0,
        notes,
    })
}

fn of_every_second_row(windows: &Windows, options: &Options, progress: Progress) -> Explanation {
    let (fit, misses) = gapped::fit(&windows.far.tables(), windows.boundary, options, progress);
    let wrong = misses + windows.far.conflicts();
    let note = match wrong {
        0 => "the rows fit as two ticks apart; other rules may give the same recorded rows",
        _ => {
            "no elementary rules were found that give each row from the one before, in one tick or in two"
        }
    };
    let mut notes = vec![note.into()];
    if wrong > 0 && windows.far.conflicts() == 0 {
        notes.push(
            "each cell does follow from the five cells above it, as under a rule of radius 2"
                .into(),
        );
    }
    Explanation {
        fit,
        boundary: windows.boundary,
        wrong,
        notes,
    }
}

fn of_noisy_rows(diagrams: &States, windows: &Windows) -> Explanation {
    let (fit, noisy::Noise { rate, unexplained }) = noisy::fit(diagrams, windows.boundary);
    let conflicts = windows.near.conflicts();
    let is_noise = rate <= MOST_NOISE && unexplained <= MOST_UNEXPLAINED * conflicts as f64;
    let note = if is_noise {
        format!(
            "the rows contradict each other: about {:.2}% of the bits seem flipped",
            100.0 * rate
        )
    } else {
        "the rows contradict each other, and noise does not explain that; check the gap, and that the allocation is fixed".into()
    };
    Explanation {
        fit,
        boundary: windows.boundary,
        wrong: if is_noise { 0 } else { conflicts },
        notes: vec![note],
    }
}
