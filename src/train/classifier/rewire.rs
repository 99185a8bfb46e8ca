//! Learned wiring: the operands that matter least are replaced, and gradient descent decides
//! whether the new ones stay.

use super::batches::Batches;
use crate::model::{Relaxed, SoftGate};
use crate::random::Random;
use crate::train::engine::Parameters;
use rand::RngExt;

/// Replaces `share` of the operands. A gate first stops reading the old one, so the function barely
/// moves.
pub fn rewire(
    network: &mut Relaxed,
    parameters: &mut Parameters,
    widths: &[usize],
    batches: &Batches,
    share: f32,
    random: &mut Random,
) {
    // The pairs of rows that differ only in `a`, and only in `b`.
    const PAIRS: [[[usize; 2]; 2]; 2] = [[[0, 2], [1, 3]], [[0, 1], [2, 3]]];
    let rows: &mut [[f32; 4]] = parameters.logits.as_flattened_mut().as_chunks_mut().0;
    let (mut sources, mut first) = (0..network.inputs, 0);
    for &width in widths {
        let weakest = |gate: usize| {
            let rows = rows[gate].map(|logit| 1.0 / (1.0 + (-logit).exp()));
            let [a, b] = PAIRS.map(|pairs| {
                pairs
                    .iter()
                    .map(|&[low, high]| (rows[low] - rows[high]).abs())
                    .fold(0.0, f32::max)
            });
            (a.min(b), gate, usize::from(b <= a))
        };
        let mut operands: Vec<(f32, usize, usize)> = (first..first + width).map(weakest).collect();
        operands.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &(_, gate, side) in &operands[..(share * width as f32) as usize] {
            for [low, high] in PAIRS[side] {
                let mean = rows[gate][low].midpoint(rows[gate][high]).clamp(-2.0, 2.0);
                (rows[gate][low], rows[gate][high]) = (mean, mean);
            }
            let SoftGate(_, a, b) = &mut network.gates[gate];
            let (replaced, kept) = if side == 0 { (a, *b) } else { (b, *a) };
            // Related inputs, such as nearby pixels, make more telling pairs than independent ones.
            let tries = if first == 0 {
                1 << random.random_range(0..6)
            } else {
                1
            };
            let rated = |source: usize| {
                (
                    if tries > 1 && source != kept as usize {
                        batches.correlation(source, kept as usize)
                    } else {
                        0.0
                    },
                    source,
                )
            };
            let best = (0..tries)
                .map(|_| random.random_range(sources.clone()))
                .map(rated)
                .max_by(|a, b| a.0.total_cmp(&b.0));
            *replaced = best.map_or(*replaced, |best| best.1 as u32);
        }
        (sources, first) = (
            network.inputs + first..network.inputs + first + width,
            first + width,
        );
    }
}
