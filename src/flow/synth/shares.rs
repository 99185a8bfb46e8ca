//! How a design's LUTs divide between the learned logic and all that is around it.

use super::fit::Attempt;
use super::parts::Part;
use crate::emit::verilog::{Architecture, Hardware, Plan};
use crate::error::Result;
use crate::flow::build::job::BuildJob;
use crate::grid::Size;
use crate::output::Scratch;
use std::collections::BTreeMap;

const CELL_LOGIC: &str = "cell logic";
/// The modules of a classifier. Each is a share of its own.
const CLASSIFIER_MODULES: [&str; 3] = ["encoder", "network", "head"];

/// What a module of learned logic counts towards, and how often the design has it.
struct ModuleShare {
    name: &'static str,
    copies: usize,
}

/// The LUTs of each share, from each module of learned logic synthesised alone.
pub fn lut_shares(
    job: &BuildJob,
    part: Part,
    attempt: &Attempt,
) -> Result<BTreeMap<&'static str, usize>> {
    let plan = &attempt.plan;
    let automaton = job.circuit.ports().automaton().ok();
    let fixed_rules = automaton.and_then(|automaton| plan.fixed_rules(automaton, &job.task));
    let mut shares = BTreeMap::new();
    for (file, text) in &attempt.hardware.files {
        let Some(module) = file.strip_suffix(".v") else {
            continue;
        };
        let Some(share) = share_of(&module[plan.prefix.len()..], plan, fixed_rules) else {
            continue;
        };
        let alone = Hardware {
            files: vec![(file.clone(), text.clone())],
            ..attempt.hardware.clone()
        };
        let counts = part.synthesise(&Scratch::new()?, &alone, module)?;
        *shares.entry(share.name).or_default() += share.copies * counts.luts;
    }

    // Merging across modules can save tables; the learned logic gets the credit.
    let whole = attempt.counts.luts;
    let apart: usize = shares.values().sum();
    if apart > whole {
        for luts in shares.values_mut() {
            *luts = *luts * whole / apart;
        }
    }
    let learned: usize = shares.values().sum();
    shares.insert("overhead", whole - learned);
    Ok(shares)
}

/// The share of `module`, if it is learned logic. With `fixed_rules`, each rule has its own cell.
fn share_of(module: &str, plan: &Plan, fixed_rules: Option<&[u8]>) -> Option<ModuleShare> {
    if module.starts_with("convolution") && module.contains("_rule_") {
        let name = "convolutions";
        return Some(ModuleShare { name, copies: 1 });
    }
    let module = module.trim_start_matches("votes_");
    let (stem, suffix) = module.rsplit_once('_')?;
    if let Some(name) = CLASSIFIER_MODULES.into_iter().find(|&name| name == stem) {
        return Some(ModuleShare { name, copies: 1 });
    }
    let copies = match fixed_rules {
        Some(rules) if stem == "rule_cell" => {
            let number: u8 = suffix.parse().ok()?;
            rules.iter().filter(|&&rule| rule == number).count()
        }
        None if module == "rule_cell" || module == "rule_column" => match plan.architecture {
            Architecture::Grid => plan.size.map_or(1, Size::cells),
            Architecture::Frame | Architecture::Stream => plan.lanes * plan.ticks,
        },
        _ => return None,
    };
    Some(ModuleShare {
        name: CELL_LOGIC,
        copies,
    })
}
