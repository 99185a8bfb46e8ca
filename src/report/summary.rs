//! What a job did, for the terminal, for `--json` and for the page.

use super::stats::by_kind;
use crate::circuit::Circuit;
use crate::grid::{Boundary, Size};
use crate::model::{Design, Record};
use crate::verify::Check;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// One stage of a job.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    /// Its name.
    pub name: &'static str,
    /// How long it took.
    pub seconds: f64,
    /// What came of it.
    pub result: String,
}

/// How training went.
#[derive(Clone, Debug, Serialize)]
pub struct TrainingSummary {
    /// Gates in the saved model.
    pub gates: usize,
    /// Its channels, if it is an automaton.
    pub channels: Option<usize>,
    /// The model's record, without the long histories.
    #[serde(flatten)]
    pub record: Record,
}

impl TrainingSummary {
    /// The training of `design`, if gatefold trained it.
    pub fn of(design: &Design) -> Option<Self> {
        let record = Record {
            history: Vec::new(),
            neighbourhood_errors: Vec::new(),
            ..design.record()?.clone()
        };
        let channels = design
            .circuit
            .ports()
            .automaton()
            .ok()
            .map(|automaton| automaton.channels.len());
        Some(Self {
            gates: design.circuit.gate_count(),
            channels,
            record,
        })
    }
}

impl fmt::Display for TrainingSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Record {
            attempts,
            steps,
            wrong_before_repair,
            repair_edits,
            gates_before_pruning,
            wrong,
            succeeded,
            ..
        } = self.record;
        match &self.record.accuracy {
            Some(accuracy) => write!(
                out,
                "{} accuracy {:.2}% hardened, {:.2}% soft",
                accuracy.basis(),
                100.0 * accuracy.hard,
                100.0 * accuracy.soft
            )?,
            None if wrong > 0 => write!(out, "NOT exact: {wrong} wrong bits")?,
            None if steps == 0 && gates_before_pruning == 0 => write!(out, "fitted")?,
            None => write!(out, "exact")?,
        }
        if !succeeded && wrong == 0 {
            write!(out, ", but stopped early")?;
        }
        if steps > 0 {
            write!(
                out,
                "; {attempts} attempt{}, {steps} gradient steps",
                if attempts == 1 { "" } else { "s" }
            )?;
        }
        if repair_edits > 0 {
            write!(
                out,
                "; repair took {wrong_before_repair} wrong bits to {wrong} in {repair_edits} edits"
            )?;
        }
        match gates_before_pruning {
            0 => write!(out, "; {} gates", self.gates)?,
            before => write!(out, "; pruned from {before} to {} gates", self.gates)?,
        }
        self.channels
            .iter()
            .filter(|&&channels| channels > 1)
            .try_for_each(|channels| write!(out, ", {channels} channels"))?;
        self.record
            .notes
            .iter()
            .try_for_each(|note| write!(out, "\n  {note}"))
    }
}

/// What synthesis gave.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fpga {
    /// The chip or family.
    pub part: String,
    /// The top module and what is in it.
    pub design: String,
    /// Look-up tables, everything included.
    pub luts: usize,
    /// How those divide between the learned logic and the rest.
    pub lut_shares: BTreeMap<&'static str, usize>,
    /// Flip-flops.
    pub flip_flops: usize,
    /// Block RAMs.
    pub block_rams: usize,
    /// The clock rate by the timing report, if the design was routed.
    pub fmax_mhz: Option<f64>,
    /// Cell updates a second at that rate.
    pub cell_updates_per_second: Option<f64>,
    /// Clocks from a sample to its result.
    pub latency: Option<usize>,
    /// The bitstream's file name.
    pub bitstream: Option<String>,
}

impl fmt::Display for Fpga {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares: Vec<String> = self
            .lut_shares
            .iter()
            .map(|(name, luts)| format!("{name} {luts}"))
            .collect();
        write!(
            out,
            "{} on {}\n  {} LUTs ({})",
            self.design,
            self.part,
            self.luts,
            shares.join(", ")
        )?;
        write!(
            out,
            ", {} flip-flops, {} block RAMs",
            self.flip_flops, self.block_rams
        )?;
        self.fmax_mhz
            .iter()
            .try_for_each(|mhz| write!(out, "\n  {mhz:.1} MHz"))?;
        self.cell_updates_per_second
            .iter()
            .try_for_each(|rate| write!(out, ", {:.3} G cell updates/s", rate / 1e9))?;
        self.latency
            .iter()
            .try_for_each(|clocks| write!(out, "\n  latency {clocks} clocks"))?;
        if self.fmax_mhz.is_some() && self.bitstream.is_none() {
            write!(
                out,
                "\n  no bitstream, as the pins are not chosen (--pins gives yours)"
            )?;
        }
        Ok(())
    }
}

/// The result of `build` or `synth`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// The stages in order.
    pub stages: Vec<Stage>,
    /// How training went.
    pub training: Option<TrainingSummary>,
    /// Gates before optimisation.
    pub gates_before: usize,
    /// Gates after it.
    pub gates: usize,
    /// Gates of each kind, before and after.
    pub by_kind: [BTreeMap<&'static str, usize>; 2],
    /// AVX-512 logic operations a vector.
    pub kernel_ops: Option<usize>,
    /// An automaton's boundary.
    pub boundary: Option<Boundary>,
    /// The grid of the Verilog.
    pub size: Option<Size>,
    /// What synthesis gave.
    #[serde(flatten)]
    pub fpga: Option<Fpga>,
    /// The checks that ran or could not.
    pub checks: Vec<Check>,
    /// Files of an earlier design that are still in the folder.
    pub left_over: Vec<String>,
}

impl Summary {
    /// Notes the circuit before and after optimisation.
    pub fn set_gates(&mut self, before: &Circuit, after: &Circuit) {
        (self.gates_before, self.gates, self.by_kind) = (
            before.gate_count(),
            after.gate_count(),
            [before, after].map(by_kind),
        );
    }

    /// Whether training reached its goal and every check that could run holds.
    pub fn succeeded(&self) -> bool {
        self.training
            .as_ref()
            .is_none_or(|training| training.record.succeeded)
            && crate::verify::all_hold(&self.checks)
    }
}

/// One line for each check.
pub fn checks_text(checks: &[Check]) -> String {
    checks
        .iter()
        .map(|check| {
            format!(
                "  {:10}{}: {}\n",
                check.outcome.parts().0,
                check.name,
                check.outcome.parts().1
            )
        })
        .collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Stage {
            name,
            seconds,
            result,
        } in &self.stages
        {
            writeln!(out, "{name:9}{seconds:6.2} s  {result}")?;
        }
        out.write_str(&checks_text(&self.checks))?;
        out.write_str(&left_over_text(&self.left_over))
    }
}

/// A line that names the files which an earlier design left in a folder, if there are any.
pub fn left_over_text(names: &[String]) -> String {
    match names {
        [] => String::new(),
        _ => format!(
            "kept from an earlier design, and no part of this one: {}\n",
            names.join(", ")
        ),
    }
}
