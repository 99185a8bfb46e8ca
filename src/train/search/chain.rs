//! One round of simulated annealing on a hard circuit.

use super::moves::{Moves, with_fresh_spares};
use super::trace::{Draft, Trace};
use crate::circuit::Logic;
use crate::random::Random;
use crate::simd::dispatch;
use crate::train::board::Board;
use rand::RngExt;

/// Proposals after which the dead channels get something new to carry.
const SPARE_LIFE: usize = 50;

/// The terms of one round. Costs are in gates.
#[derive(Clone, Copy)]
pub struct Terms {
    pub proposals: usize,
    pub cost_of_wrong_bit: f64,
    pub temperature: f64,
    pub stop_when_exact: bool,
}

/// Where a round ended.
pub struct Walk {
    pub draft: Draft,
    pub wrong: usize,
    /// The smallest circuit on the way that had no wrong bit.
    pub exact: Option<Draft>,
    /// Edits that lowered the number of wrong bits.
    pub mends: usize,
}

/// A channel is a flip-flop in every cell, so it counts too.
pub fn size(draft: &Draft) -> f64 {
    draft.gates as f64 + 0.5 * draft.channels as f64
}

pub fn walk(logic: &Logic, boards: &[Board], terms: Terms, random: &mut Random) -> Walk {
    let visible = boards[0].target.len();
    let (mut trace, mut trial) = (Trace::default(), Trace::default());
    let mut walk = Walk { draft: Draft::new(logic.clone(), visible), wrong: 0, exact: None, mends: 0 };
    let mut moves = Moves::new(&walk.draft, visible);
    let mut stale = true;
    for proposal in 0..terms.proposals {
        if proposal % SPARE_LIFE == 0 && walk.draft.channels < walk.draft.live_channels.len() {
            (walk.draft, stale) = (Draft::new(with_fresh_spares(&walk.draft, random), visible), true);
        }
        if std::mem::take(&mut stale) {
            (walk.wrong, moves) = (trace.record(&walk.draft, boards), Moves::new(&walk.draft, visible));
            if walk.wrong == 0 && walk.exact.as_ref().is_none_or(|best| size(&walk.draft) < size(best)) {
                walk.exact = Some(walk.draft.clone());
            }
        }
        if terms.stop_when_exact && walk.wrong == 0 {
            break;
        }
        let (logic, mending) = (&walk.draft.logic, walk.wrong > 0);
        let edited = dispatch!(simd => moves.propose(simd, logic, &trace, mending, random));
        let Some(draft) = edited.filter(|edited| edited != logic).map(|edited| Draft::new(edited, visible)) else {
            continue;
        };
        let allowance = size(&walk.draft) - size(&draft) - terms.temperature * random.random::<f64>().max(1e-9).ln();
        let most = (walk.wrong as f64 + allowance / terms.cost_of_wrong_bit).floor();
        if most >= 0.0
            && let Some(wrong) = trial.count_wrong(&draft, boards, most as usize)
        {
            walk.mends += usize::from(wrong < walk.wrong);
            (walk.draft, walk.wrong, stale) = (draft, wrong, true);
        }
    }
    walk
}
