//! Passes that keep the function and remove gates.

mod anneal;
mod effort;
mod pass;
mod redundancy;
mod rows;
mod scores;
mod shrink;
mod staged;
mod symmetry;
#[cfg(test)]
mod tests;
mod walk;
mod windows;

pub use effort::Effort;
pub use pass::Pass;
pub(crate) use shrink::{TableCost, shrink};
pub(crate) use symmetry::from_function;
pub(crate) use walk::{RowTable, WalkPlan, decision_trees, walk};

use crate::circuit::Circuit;
use crate::error::Result;
use crate::progress::{Progress, Update};
use crate::prove::{self, Verdict};

/// How often high effort runs the script. Rewriting can bare a redundancy, and removing that can
/// open new rewrites.
const HIGH_EFFORT_ROUNDS: usize = 4;

/// The result of [`optimise`].
#[derive(Clone, Debug)]
pub struct Optimised {
    /// The smaller circuit.
    pub circuit: Circuit,
    /// Each pass with the gates that it saved.
    pub savings: Vec<(Pass, usize)>,
    /// Whether the result equals the input.
    pub verdict: Verdict,
}

/// Shrinks `source` and proves the result. With `visible`, channels that can never affect those are
/// dropped. A circuit of learned look-up tables stays as it is, since fewer gates would make more
/// tables.
pub fn optimise(
    source: &Circuit,
    visible: Option<&[usize]>,
    effort: Effort,
    progress: Progress,
) -> Result<Optimised> {
    if source.luts().is_some() && visible.is_none() {
        return Ok(Optimised {
            circuit: source.clone(),
            savings: Vec::new(),
            verdict: Verdict::Proved,
        });
    }
    let script = match effort {
        Effort::Low | Effort::Default => Pass::SCRIPT.to_vec(),
        Effort::High => Pass::SCRIPT.repeat(HIGH_EFFORT_ROUNDS),
    };
    let report = |done: usize, detail: &str| {
        progress(Update {
            stage: "optimise",
            done,
            total: script.len() + 1,
            detail,
        });
    };

    let mut tally = SavingsTally {
        circuit: source.clone(),
        savings: Vec::new(),
    };
    if let Some(visible) = visible {
        tally.keep_visible(visible)?;
    }
    for (done, &pass) in script.iter().enumerate() {
        let gates = tally.circuit.gate_count();
        report(done, &format!("{}, {gates} gates", pass.name()));
        tally.record(pass, staged::run(pass, &tally.circuit, effort)?);
        // A pass may find that a channel was read but never mattered.
        if let Some(visible) = visible {
            let now_first: Vec<usize> = (0..visible.len()).collect();
            tally.keep_visible(&now_first)?;
        }
    }
    report(script.len(), "proving");
    Ok(Optimised {
        verdict: prove::equivalent(source, &tally.circuit)?,
        circuit: tally.circuit,
        savings: tally.savings,
    })
}

/// The circuit so far, and the gates that each pass has saved.
struct SavingsTally {
    circuit: Circuit,
    savings: Vec<(Pass, usize)>,
}

impl SavingsTally {
    fn record(&mut self, pass: Pass, result: Circuit) {
        let saved = self.circuit.gate_count() - result.gate_count();
        match self.savings.iter_mut().find(|(other, _)| *other == pass) {
            Some((_, total)) => *total += saved,
            None => self.savings.push((pass, saved)),
        }
        self.circuit = result;
    }

    fn keep_visible(&mut self, visible: &[usize]) -> Result<()> {
        self.record(Pass::Channels, self.circuit.keep_visible(visible)?);
        Ok(())
    }
}
