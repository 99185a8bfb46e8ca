//! From a design to a bitstream, in whichever architecture fits.

mod fit;
mod parts;
mod shares;

pub use parts::Part;

use super::build::job::BuildJob;
use super::build::{Build, BuildChoices};
use crate::circuit::Ports;
use crate::emit::verilog::{Architecture, Plan, clocks_an_image};
use crate::error::{Error, ErrorKind, Locate, Result, Setting, error};
use crate::formats::files;
use crate::link::RowLink;
use crate::model::Design;
use crate::output::names::{CIRCUIT_NAME, REPORT_NAME};
use crate::progress::Progress;
use crate::report::{Fpga, Summary};
use fit::{Attempt, Fitter, describe};
use parts::{BOARD_MHZ, Chip, Routed};
use shares::lut_shares;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use parts::BOARD_HERTZ;

/// The port on which a serial link listens.
const LINK_INPUT: &str = "rx";

/// What a user chooses when a design is synthesised.
#[derive(Clone, Debug, Default)]
pub struct SynthChoices {
    /// How to compile it. Without an architecture, it gets the first that fits.
    pub build: BuildChoices,
    /// The chip.
    pub part: Part,
    /// Whether to find the largest square grid that fits.
    pub largest: bool,
    /// Whether to leave out the serial link, which a design otherwise gets if it can have one.
    pub bare: bool,
    /// A constraints file with the user's pins.
    pub pins: Option<PathBuf>,
}

impl SynthChoices {
    /// The options for `design`, as [`BuildChoices::settle`] gives those of a build.
    pub fn settle(&self, design: &mut Design, name: &str) -> Result<Synth> {
        let mut build = self.build.settle(design, name)?;
        let plan = &mut build.plan;
        let can_link = match design.circuit.ports() {
            Ports::Automaton(_) => {
                plan.architecture != Architecture::Stream && plan.lanes == 1 && plan.ticks == 1
            }
            Ports::Network(network) => RowLink::of(network, &design.task).check().is_ok(),
        };
        plan.board = can_link && self.part.is_routed() && !self.bare;
        if self.build.lut.is_none() {
            plan.lut = plan.lut.min(self.part.lut_inputs());
        }
        let choose_architecture =
            self.build.architecture.is_none() && plan.architecture == Architecture::Grid;
        Ok(Synth {
            build,
            part: self.part,
            choose_architecture,
            largest: self.largest,
            pins: self.pins.clone(),
        })
    }
}

/// How to synthesise a design, with everything decided.
#[derive(Clone, Debug, Default)]
pub struct Synth {
    /// How to compile it.
    pub build: Build,
    /// The chip.
    pub part: Part,
    /// Whether to turn to a frame, then a stream, if the plan's grid does not fit.
    pub choose_architecture: bool,
    /// Whether to find the largest square grid that fits, in place of the plan's size.
    pub largest: bool,
    /// A constraints file with the user's pins. Without one, only a design with the serial link
    /// gets a bitstream.
    pub pins: Option<PathBuf>,
}

/// Compiles `source`, runs Yosys and nextpnr, writes the bitstream into `folder`, and checks the
/// design.
pub fn synth(
    source: &Design,
    options: &Synth,
    folder: &Path,
    progress: Progress,
) -> Result<Summary> {
    let part = options.part;
    part.require_tools()?;
    let mut build = options.build.clone();
    let mut pins = None;
    if let Some(path) = &options.pins {
        if !part.is_routed() {
            return Err(suggest_routed_part(error!(
                "pins need a part that can be routed"
            )));
        }
        build.outputs.reads(path)?;
        let text = files::read_text(path).in_file(path)?;
        // Pins that are not the link's are for a classifier's own ports.
        if source.circuit.ports().network().is_ok() {
            build.plan.board &= text.split_whitespace().any(|word| word == LINK_INPUT);
        }
        pins = Some(text);
    }
    let folder = build.outputs.folder(folder, &[CIRCUIT_NAME, REPORT_NAME])?;
    let job = BuildJob::start(source, &build, folder, progress)?;

    let fitter = Fitter { job: &job, part };
    let attempt = fit(&fitter, options)?;
    let chip = part.chip();
    if pins.is_none() && attempt.plan.board {
        pins = chip.as_ref().map(|chip| chip.pins.into());
    }

    fitter.tell("nextpnr", &attempt.plan);
    let (routed, shares) = rayon::join(
        || route(chip.as_ref(), &attempt, pins.as_deref()),
        || lut_shares(&job, part, &attempt),
    );
    let routed = routed?;
    let fpga = figures(&job, part, &attempt, &routed, shares?);
    check_clock(&attempt.plan, &routed)?;
    finish(job, &attempt, fpga, routed, pins)
}

fn suggest_routed_part(error: Error) -> Error {
    error.suggest("use {} or up5k", [Setting::Part.to("hx8k")])
}

/// The hardware to route, after Yosys.
fn fit(fitter: &Fitter, options: &Synth) -> Result<Attempt> {
    let plan = fitter.job.sized_plan();
    match options.part.chip() {
        Some(chip) if options.largest => fitter.largest(&plan, &chip),
        Some(chip) => fitter.first_that_fits(&candidates(fitter.job, options, plan), &chip),
        None if options.largest => {
            let error = error!("the search for the largest size needs a part that can be routed");
            Err(suggest_routed_part(error))
        }
        None => fitter.synthesise(plan),
    }
}

/// The plans to try, fastest first. There is at least one.
fn candidates(job: &BuildJob, options: &Synth, plan: Plan) -> Vec<Plan> {
    if !options.choose_architecture || plan.size.is_none() {
        return vec![plan];
    }
    let frame = Plan {
        architecture: Architecture::Frame,
        ..plan.clone()
    };
    let mut plans = vec![plan.clone(), frame];
    // A stream has no state to power on in, and other ports than a user's pins were chosen for.
    if options.build.power_on.is_none() && options.pins.is_none() {
        plans.push(Plan {
            architecture: Architecture::Stream,
            board: false,
            ..plan.clone()
        });
    }
    plans.retain(|plan| plan.check(job.circuit.ports(), &job.task).is_ok());
    if plans.is_empty() {
        // Trying it tells the user what is wrong with it.
        plans.push(plan);
    }
    plans
}

fn route(chip: Option<&Chip>, attempt: &Attempt, pins: Option<&str>) -> Result<Routed> {
    let Some(chip) = chip else {
        return Ok(Routed::default());
    };
    let routed = chip.route(&attempt.folder, pins);
    routed.map_err(|error| match error.kind() {
        ErrorKind::Cancelled => error,
        _ => error.with_kind(ErrorKind::Miss),
    })
}

fn check_clock(plan: &Plan, routed: &Routed) -> Result<()> {
    match routed.fmax_mhz {
        Some(mhz) if plan.board && mhz < BOARD_MHZ => {
            let error = error!(
                Miss,
                "the design runs at {mhz:.1} MHz, below the board's {BOARD_MHZ}"
            );
            Err(error.suggest("try {}", [Setting::Goal.to("depth")]))
        }
        _ => Ok(()),
    }
}

fn figures(
    job: &BuildJob,
    part: Part,
    attempt: &Attempt,
    routed: &Routed,
    lut_shares: BTreeMap<&'static str, usize>,
) -> Fpga {
    let automaton = job.circuit.ports().automaton().ok();
    let updates = automaton.and_then(|automaton| attempt.plan.updates_a_clock(automaton));
    let rates = routed.fmax_mhz.zip(updates);
    let images = routed.fmax_mhz.zip(clocks_an_image(&job.task));
    let cell_updates_per_second = rates.map(|(mhz, updates)| 1e6 * mhz * updates);
    let plan = &attempt.plan;
    let streamed = plan
        .size
        .filter(|_| plan.architecture == Architecture::Stream);
    Fpga {
        part: part.name().into(),
        design: describe(job.circuit.ports(), &attempt.plan),
        luts: attempt.counts.luts,
        lut_shares,
        flip_flops: attempt.counts.flip_flops,
        block_rams: attempt.counts.block_rams,
        fmax_mhz: routed.fmax_mhz,
        cell_updates_per_second,
        frames_per_second: cell_updates_per_second
            .zip(streamed)
            .map(|(rate, size)| rate / (size.cells() * plan.ticks) as f64)
            .or(images.map(|(mhz, clocks)| 1e6 * mhz / clocks as f64)),
        latency: attempt.hardware.latency,
        bitstream: None,
    }
}

/// Verifies and writes the artefacts, with the bitstream and its pins if there are any.
fn finish(
    mut job: BuildJob,
    attempt: &Attempt,
    mut fpga: Fpga,
    routed: Routed,
    pins: Option<String>,
) -> Result<Summary> {
    let plan = &attempt.plan;
    let mut artefacts = job.artefacts(plan, &attempt.hardware)?;
    artefacts.manifest.synthesised = true;
    job.keep_software(&mut artefacts);
    if let Some((bitstream, pins)) = routed.bitstream.zip(pins) {
        let top = plan.top(job.circuit.ports());
        let name = format!("{top}.bin");
        artefacts.add(&format!("{top}.pcf"), pins);
        artefacts.add(&name, bitstream);
        fpga.bitstream = Some(name);
    }
    let mut result = fpga.to_string();
    if plan.size.is_some() {
        result += &format!("; {} boundary", plan.boundary);
    }
    job.end_stage("synth", result);
    job.summary.fpga = Some(fpga);
    job.finish(artefacts)
}
