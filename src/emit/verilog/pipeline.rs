//! A feed-forward circuit as a pipeline: encoder, network and head, each cut into slices between
//! registers.
//!
//! The sections' levels of tables are counted end to end, and the stages are spread evenly over
//! them. With 2, 5 and 3 levels and three stages, registers follow levels 4, 7 and 10:
//!
//! ```text
//! level    1   2      3   4       5   6   7      8   9   10
//!        encoder_0  network_0  |  network_1  |    head_0    |
//! ```
//!
//! If the plan keeps its tables, each level is a slice that synthesis must leave apart, so that a
//! table stays one table. A network that was learned as tables is then one section with its head.

use super::convolutions::convolution_luts;
use super::plan::Plan;
use super::slices::Slicer;
use crate::cancel;
use crate::circuit::{Circuit, Logic, Tables};
use crate::emit::comparators::comparators;
use crate::error::Result;
use crate::map::{MappedLuts, Target, head, head_tables};
use crate::task::Task;

/// Tables on the longest path between two registers, by default.
const LEVELS_A_STAGE: usize = 4;

/// The encoder, the network or the head.
pub struct PipelineSection {
    pub name: &'static str,
    pub logic: Logic,
    /// The same function, if it has tables already.
    mapped: Option<MappedLuts>,
}

impl PipelineSection {
    fn map(self, target: Target) -> MappedLuts {
        let of_gates = || MappedLuts::of_tables(&target.tables(&self.logic));
        self.mapped.unwrap_or_else(of_gates)
    }
}

/// The sections that the circuit has, in order.
pub fn sections(circuit: &Circuit, task: &Task, plan: &Plan) -> Result<Vec<PipelineSection>> {
    circuit.ports().network()?;
    let mut sections = Vec::new();
    let mut add = |name, logic, mapped| {
        sections.push(PipelineSection {
            name,
            logic,
            mapped,
        })
    };
    if let Some(comparators) = comparators(task)? {
        add("encoder", comparators, None);
    }
    let network = circuit.logic().clone();
    let learned = circuit.luts().filter(|luts| luts.width() <= plan.lut);
    match (circuit.ports().scoring_head(), learned) {
        (None, _) => add("network", network, None),
        (Some(scoring), _) if !plan.keeps_luts => {
            add("network", network, None);
            add("head", head(scoring), None);
        }
        (Some(scoring), None) => {
            let mapped = head_tables(scoring, plan.lut);
            add("network", network, None);
            add("head", mapped.tables.to_logic(), Some(mapped));
        }
        (Some(scoring), Some(luts)) => {
            let head = head_tables(scoring, luts.width());
            let logic = network.followed_by(&head.tables.to_logic());
            add("network", logic, Some(head.after(luts.tables())));
        }
    }
    Ok(sections)
}

/// The look-up tables between the raw inputs and the answer.
pub fn count_luts(circuit: &Circuit, task: &Task, plan: &Plan, target: Target) -> Result<usize> {
    let sections = sections(circuit, task, plan)?.into_iter();
    let luts: usize = sections.map(|section| section.map(target).luts()).sum();
    Ok(luts + convolution_luts(task))
}

/// Some levels of one section, which become one module.
pub struct PipelineSlice {
    pub name: String,
    pub tables: Tables,
    /// The stages of registers that follow it.
    pub stages_after: usize,
    /// Whether synthesis must not merge it with others.
    pub is_kept: bool,
    is_first: bool,
}

impl PipelineSlice {
    /// The inputs for which it has a port. Most bits of an image are never read, and a port of a
    /// module that is kept would keep synthesis from removing their registers.
    pub fn input_ports(&self) -> Vec<usize> {
        match self.tables.live_inputs() {
            read if self.is_first && !read.is_empty() => read,
            _ => (0..self.tables.inputs).collect(),
        }
    }
}

/// The slices in order, each of which reads the outputs of the one before.
pub struct Pipeline {
    pub slices: Vec<PipelineSlice>,
    /// The stages of registers in all.
    pub stages: usize,
}

impl Pipeline {
    pub fn new(circuit: &Circuit, task: &Task, plan: &Plan, target: Target) -> Result<Self> {
        let mut slicers = Vec::new();
        for section in sections(circuit, task, plan)? {
            let name = section.name;
            let slicer = match plan.keeps_luts {
                true => Slicer::keeping(section.map(target)),
                false => Slicer::new(target.tables(&section.logic)),
            };
            slicers.push((name, slicer));
        }
        let levels: usize = slicers.iter().map(|(_, slicer)| slicer.depth()).sum();
        let stages = plan.pipeline.unwrap_or(levels.div_ceil(LEVELS_A_STAGE));
        let mut stages_after = vec![0; levels + 1];
        for stage in 1..=stages {
            stages_after[(stage * levels).div_ceil(stages)] += 1;
        }

        let mut slices = Vec::new();
        let mut levels_before = 0;
        for (name, mut slicer) in slicers {
            let depth = slicer.depth();
            let kept = slicer.kept_levels;
            let stages_after = &stages_after[levels_before..];
            let is_end =
                |&level: &usize| level == depth || level <= kept || stages_after[level] > 0;
            for (number, level) in (1..=depth).filter(is_end).enumerate() {
                cancel::check()?;
                slices.push(PipelineSlice {
                    name: format!("{name}_{number}"),
                    tables: slicer.take_up_to(level),
                    stages_after: stages_after[level],
                    is_kept: level <= kept,
                    is_first: slices.is_empty(),
                });
            }
            levels_before += depth;
        }
        Ok(Self { slices, stages })
    }
}
