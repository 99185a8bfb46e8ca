//! What a job did, for the terminal, for `--json` and for the page.

use super::stats::by_kind;
use crate::circuit::Circuit;
use crate::grid::{Boundary, Size};
use crate::model::{Design, Method, Record, significant};
use crate::rule::Rule;
use crate::verify::{Check, all_hold};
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
    /// Its rules, if it consists of such.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<Rule>>,
    /// The model's record, without the long histories.
    #[serde(flatten)]
    pub record: Record,
}

impl TrainingSummary {
    /// The training of `design`, if gatefold trained it.
    pub fn of(design: &Design) -> Option<Self> {
        let record = Record {
            history: Vec::new(),
            rounds: Vec::new(),
            neighbourhood_errors: Vec::new(),
            ..design.record()?.clone()
        };
        let automaton = design.circuit.ports().automaton().ok();
        Some(Self {
            gates: design.circuit.gate_count(),
            channels: automaton.map(|automaton| automaton.channels.len()),
            rules: design.rules().map(Vec::from),
            record,
        })
    }

    /// How well the model does.
    fn verdict(&self) -> String {
        let record = &self.record;
        if let Some(accuracy) = &record.accuracy {
            let basis = accuracy.basis();
            let hard = 100.0 * accuracy.hard;
            match accuracy.soft.map(|soft| 100.0 * soft) {
                Some(soft) => format!("{basis} accuracy {hard:.2}% hardened, {soft:.2}% soft"),
                None => format!("{basis} accuracy {hard:.2}%"),
            }
        } else if let Some(error) = &record.error {
            let [own, linear] = [error.rmse, error.linear_rmse].map(significant);
            format!("root-mean-square error {own}, where a linear model has {linear}")
        } else if let Some(score) = &record.held_out_pairs {
            format!("held-out pairs: {score}")
        } else if let Some(score) = &record.training_pairs {
            format!("training pairs, as too few were given to hold any out: {score}")
        } else if record.wrong > 0 {
            format!("NOT exact: {} wrong bits", record.wrong)
        } else if record.steps == 0 && record.gates_before_pruning == 0 {
            "fitted".into()
        } else {
            "exact".into()
        }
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
        out.write_str(&self.verdict())?;
        if !succeeded && wrong == 0 && self.record.training_pairs.is_none() {
            write!(out, ", but stopped early")?;
        }
        match self.record.method {
            Some(Method::Anneal) => write!(out, "; method: annealed look-up tables")?,
            Some(Method::Descent) => write!(out, "; method: descent on two-input gates")?,
            Some(Method::Tables) => write!(out, "; method: descent on look-up tables")?,
            Some(Method::Search) => write!(out, "; method: search on hard gates")?,
            Some(Method::Coordinates) => {
                write!(out, "; method: coordinates and an annealed lookup")?
            }
            None => {}
        }
        if steps > 0 {
            let plural = if attempts == 1 { "" } else { "s" };
            write!(out, "; {attempts} attempt{plural}, {steps} gradient steps")?;
        }
        if repair_edits > 0 {
            write!(
                out,
                "; repair took {wrong_before_repair} wrong bits to {wrong} in {repair_edits} edits"
            )?;
        }
        match (self.record.luts, gates_before_pruning) {
            (Some(luts), _) => write!(out, "; {luts} LUTs")?,
            (None, 0) => write!(out, "; {} gates", self.gates)?,
            (None, before) => write!(out, "; pruned from {before} to {} gates", self.gates)?,
        }
        if let Some(clocks) = self.record.clocks {
            write!(out, ", {clocks} clocks an image")?;
        }
        if let Some(channels) = self.channels.filter(|&channels| channels > 1) {
            write!(out, ", {channels} channels")?;
        }
        if let (Some(score), Some(_)) = (self.record.training_pairs, self.record.held_out_pairs) {
            write!(out, "\n  training pairs: {score}")?;
        }
        for note in &self.record.notes {
            write!(out, "\n  {note}")?;
        }
        Ok(())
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
    /// Frames a second at that rate, if it is a stream.
    pub frames_per_second: Option<f64>,
    /// Clocks from a sample to its result.
    pub latency: Option<usize>,
    /// The bitstream's file name.
    pub bitstream: Option<String>,
}

impl fmt::Display for Fpga {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            part,
            design,
            luts,
            flip_flops,
            block_rams,
            ..
        } = self;
        let shares = self.lut_shares.iter();
        let shares = Vec::from_iter(shares.map(|(name, luts)| format!("{name} {luts}"))).join(", ");
        write!(out, "{design} on {part}\n  {luts} LUTs ({shares})")?;
        write!(out, ", {flip_flops} flip-flops, {block_rams} block RAMs")?;
        if let Some(mhz) = self.fmax_mhz {
            write!(out, "\n  {mhz:.1} MHz")?;
        }
        if let Some(rate) = self.cell_updates_per_second {
            write!(out, ", {:.3} G cell updates/s", rate / 1e9)?;
        }
        if let Some(frames) = self.frames_per_second {
            write!(out, ", {frames:.1} frames/s")?;
        }
        if let Some(clocks) = self.latency {
            write!(out, "\n  latency {clocks} clocks")?;
        }
        if self.fmax_mhz.is_some() && self.bitstream.is_none() {
            write!(out, "\n  no bitstream, as no file of pins was given")?;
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
    pub(crate) fn set_gates(&mut self, before: &Circuit, after: &Circuit) {
        self.gates_before = before.gate_count();
        self.gates = after.gate_count();
        self.by_kind = [before, after].map(by_kind);
    }

    /// Whether training reached its goal and every check that could run holds.
    pub fn succeeded(&self) -> bool {
        let training = self.training.as_ref();
        training.is_none_or(|training| training.record.succeeded) && all_hold(&self.checks)
    }
}

/// One line for each check.
pub fn checks_text(checks: &[Check]) -> String {
    let mut text = String::new();
    for check in checks {
        let (status, detail) = check.outcome.parts();
        text += &format!("  {status:10}{}: {detail}\n", check.name);
    }
    text
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stage in &self.stages {
            writeln!(
                out,
                "{:9}{:6.2} s  {}",
                stage.name, stage.seconds, stage.result
            )?;
        }
        out.write_str(&checks_text(&self.checks))?;
        out.write_str(&left_over_text(&self.left_over))
    }
}

/// A line that names the files which an earlier design left in a folder, if there are any.
pub fn left_over_text(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    let names = names.join(", ");
    format!("kept from an earlier design, and no part of this one: {names}\n")
}
