//! The modules of an automaton: its cell, and the grid, stream, frame or board around it.

use super::literal::{bits_of, constant, hexadecimal};
use super::plan::{Architecture, Plan, Updates, WIDEST_VECTOR};
use super::template::{HdlFile, hdl};
use super::{cell, nodes, window};
use crate::cancel;
use crate::circuit::{Automaton, Circuit, Lit, Ports, Space};
use crate::error::Result;
use crate::grid::{Boundary, Size, States, UpdateMasks};
use crate::lanes::chance::{DRAW_BITS, REGISTER_BITS};
use crate::map::{Tape, Target};
use crate::task::{Computation, Start, Task};
use minijinja::{Value, context};

/// Sites in a block of a grid. Verilator unrolls 1,024 turns of a loop, and Quartus 5,000.
const LONGEST_BLOCK: usize = 1000;

/// The files of an automaton, or of its rule alone.
pub struct AutomatonFiles {
    pub files: Vec<HdlFile>,
    /// The tables in the smallest cell.
    pub fewest_tables: usize,
    /// How many values of a column its cells share.
    shared: usize,
    /// The positions of the window for which its cells have ports.
    positions: Vec<usize>,
}

/// Every file of the design but its testbench.
pub fn modules(
    circuit: &Circuit,
    task: &Task,
    plan: &Plan,
    target: Target,
) -> Result<AutomatonFiles> {
    let automaton = circuit.ports().automaton()?;
    let is_for_graphs = automaton.space == Space::Graph;
    let design = match plan.fixed_rules(automaton, task) {
        _ if is_for_graphs => AutomatonFiles {
            files: nodes::modules(circuit, task, plan, target)?,
            fewest_tables: 1,
            positions: Vec::new(),
            shared: 0,
        },
        Some(_) => cell_for_each_rule(circuit, plan, target)?,
        None => cell_for_all_rules(automaton, &Tape::new(circuit, target), plan),
    };
    add_lattice(circuit, task, plan, design)
}

/// The same for a uniform automaton whose cell is `tape`, and that has no task.
pub fn modules_of_tape(circuit: &Circuit, tape: &Tape, plan: &Plan) -> Result<Vec<HdlFile>> {
    let cell = cell_for_all_rules(circuit.ports().automaton()?, tape, plan);
    Ok(add_lattice(circuit, &Task::default(), plan, cell)?.files)
}

/// `design`, which has the modules of a cell, with those around them.
fn add_lattice(
    circuit: &Circuit,
    task: &Task,
    plan: &Plan,
    mut design: AutomatonFiles,
) -> Result<AutomatonFiles> {
    let automaton = circuit.ports().automaton()?;
    let is_for_graphs = automaton.space == Space::Graph;
    let nodes = is_for_graphs
        .then(|| nodes::instances(circuit, task, plan))
        .transpose()?;
    let values = context! {
        shared => design.shared,
        positions => design.positions.clone(),
        nodes,
        // A node's module has its fixed rule built in.
        has_rule_numbers => plan.loads_rules(automaton, task) || (automaton.rules > 1 && !is_for_graphs),
        ..features(automaton, task, plan)
    };
    let Some(size) = plan.size else {
        let window = HdlFile::module(plan, "rule_window", hdl!("rule_window"), values);
        design.files.push(window);
        return Ok(design);
    };
    let lattice = Lattice {
        automaton,
        task,
        plan,
        size,
    };
    design.files.extend(lattice.files(values)?);
    Ok(design)
}

/// One cell, which reads its rule's number if there are several rules.
fn cell_for_all_rules(automaton: &Automaton, tape: &Tape, plan: &Plan) -> AutomatonFiles {
    let positions = window::cell_positions(automaton, tape);
    AutomatonFiles {
        files: cell::modules(automaton, tape, &positions, "rule_cell", plan),
        positions,
        fewest_tables: tape.operations(),
        shared: tape.column.outputs.len(),
    }
}

/// A cell for each rule, and one that picks among them as the design is elaborated.
fn cell_for_each_rule(circuit: &Circuit, plan: &Plan, target: Target) -> Result<AutomatonFiles> {
    let automaton = circuit.ports().automaton()?;
    let mut files = Vec::new();
    let mut fewest_tables = usize::MAX;
    let positions = window::all_positions(automaton);
    for rule in 0..automaton.rules {
        cancel::check()?;
        let single = single_rule(circuit, rule)?;
        let tape = Tape::unshared(&single, target);
        fewest_tables = fewest_tables.min(tape.operations());
        let name = format!("rule_cell_{rule}");
        let uniform = single.ports().automaton()?;
        files.extend(cell::modules(uniform, &tape, &positions, &name, plan));
    }
    files.push(cell::selector(automaton, plan));
    Ok(AutomatonFiles {
        files,
        fewest_tables,
        positions,
        shared: 0,
    })
}

/// The automaton with every cell on rule number `rule`.
pub fn single_rule(circuit: &Circuit, rule: usize) -> Result<Circuit> {
    let automaton = circuit.ports().automaton()?;
    let mut sources: Vec<Lit> = (0..automaton.taps()).map(Lit::input).collect();
    for bit in 0..automaton.parameter_bits() {
        sources.push(Lit::FALSE ^ (rule >> bit & 1 == 1));
    }
    let logic = circuit.logic().with_inputs(automaton.taps(), &sources);
    let uniform = Automaton {
        rules: 1,
        ..automaton.clone()
    };
    Circuit::new(logic, Ports::Automaton(uniform))
}

/// The state at power-on. Any state will do for a task that starts from noise, and zeros cost
/// least.
pub fn power_on(automaton: &Automaton, task: &Task, size: Size) -> Result<States> {
    let start = match task.start_on(size) {
        Start::Random => &Start::Zero,
        start => start,
    };
    start.states(automaton, 1, size, 0)
}

/// The values that decide the ports, on which modules and testbenches must agree.
pub fn features(automaton: &Automaton, task: &Task, plan: &Plan) -> Value {
    let channels = automaton.channels.len();
    let scanned = plan.scanned.unwrap_or(channels);
    context! {
        channels,
        scanned,
        restart => scanned < channels,
        rule_bits => automaton.parameter_bits(),
        window => window::values(automaton),
        fixed_rules => plan.fixed_rules(automaton, task).is_some(),
        loaded_rules => plan.loads_rules(automaton, task),
        mask_port => plan.updates == Updates::Port,
        generator => plan.updates == Updates::Generator,
        settled => task.computation.is_some() && plan.architecture == Architecture::Grid,
        answer_ticks => task.computation.as_ref().and_then(Computation::ticks),
        is_frame => plan.architecture == Architecture::Frame,
        is_stream => plan.architecture == Architecture::Stream,
    }
}

/// A grid's sites come in blocks of this many: a row, where that is short enough and the rows are
/// few enough.
pub fn block_length(automaton: &Automaton, size: Size) -> usize {
    let widest_site = automaton.channels.len().max(REGISTER_BITS);
    let longest = LONGEST_BLOCK.min(WIDEST_VECTOR / widest_site);
    if size.width <= longest && size.height <= LONGEST_BLOCK {
        size.width
    } else {
        longest
    }
}

/// An automaton on a grid of known size.
struct Lattice<'a> {
    automaton: &'a Automaton,
    task: &'a Task,
    plan: &'a Plan,
    size: Size,
}

impl Lattice<'_> {
    /// The files around the cell. `features` are the values that do not depend on the size.
    fn files(&self, features: Value) -> Result<Vec<HdlFile>> {
        let plan = self.plan;
        let common = context! {
            width => self.size.width,
            height => self.size.height,
            wrap => u8::from(plan.boundary == Boundary::Wrap),
            lanes => plan.lanes,
            words_behind => plan.words_behind(self.automaton),
            ticks => plan.ticks,
            words => self.size.width / plan.lanes,
            ..features
        };
        let mut files = Vec::new();
        let mut add = |name: &str, template: &str, own: Value| {
            let values = context! { ..own, ..common.clone() };
            files.push(HdlFile::module(plan, name, template, values));
        };
        if plan.architecture == Architecture::Grid {
            add("grid", hdl!("grid"), self.grid_values()?);
        } else {
            add("stream_tick", hdl!("stream_tick"), context! {});
            add("stream", hdl!("stream"), self.stream_values());
        }
        if plan.architecture == Architecture::Frame {
            add("frame", hdl!("frame"), self.frame_values()?);
        }
        if plan.updates == Updates::Generator {
            match plan.architecture {
                Architecture::Grid => add("byte_source", hdl!("byte_source"), context! {}),
                _ => add("update_mask", hdl!("update_mask"), self.mask_values()),
            }
        }
        if plan.board {
            add("uart", hdl!("uart"), context! {});
            add("board", hdl!("board"), context! {});
        }
        if let Some(name) = self.start_file_name() {
            let text = self.start_file_text()?;
            files.push(HdlFile { name, text });
        }
        Ok(files)
    }

    /// The bits of the state at power-on, unless the task leaves it blank.
    fn start_bits(&self) -> Result<Option<Vec<bool>>> {
        if matches!(self.task.start_on(self.size), Start::Random | Start::Zero) {
            return Ok(None);
        }
        let start = power_on(self.automaton, self.task, self.size)?;
        Ok(Some(bits_of(&start.values, 1)))
    }

    /// The constants of each block of sites.
    fn grid_values(&self) -> Result<Value> {
        let block = block_length(self.automaton, self.size);
        let start = self.start_bits()?.unwrap_or_default();
        let rule_bits = self.automaton.parameter_bits();
        let mut rules = Vec::new();
        if let Some(allocation) = &self.task.allocation {
            rules = bits_of(&allocation.at(0), rule_bits);
        }
        let mut noise = Vec::new();
        let mut seeds = Vec::new();
        if self.plan.updates == Updates::Generator {
            let masks = UpdateMasks::new(self.plan.chance, self.plan.seed, 1, self.size);
            noise = bits_of(&masks.noise, DRAW_BITS);
            seeds = bits_of(&[masks.columns, masks.rows].concat(), REGISTER_BITS);
        }
        Ok(context! {
            block,
            level => self.plan.chance.level(),
            start_of => cases(start, block * self.automaton.channels.len()),
            rules_of => cases(rules, block * rule_bits),
            noise_of => cases(noise, block * DRAW_BITS),
            seeds_of => cases(seeds, block * REGISTER_BITS),
        })
    }

    /// What the memories of a frame's generator hold at power-on.
    fn mask_values(&self) -> Value {
        let lanes = self.plan.lanes;
        let masks = UpdateMasks::new(self.plan.chance, self.plan.seed, 1, self.size);
        let words =
            |bits: Vec<bool>, width: usize| Vec::from_iter(bits.chunks(width).map(constant));
        let memories = [
            (
                "noises",
                words(bits_of(&masks.noise, DRAW_BITS), lanes * DRAW_BITS),
            ),
            (
                "columns",
                words(
                    bits_of(&masks.columns, REGISTER_BITS),
                    lanes * REGISTER_BITS,
                ),
            ),
            (
                "rows",
                words(bits_of(&masks.rows, REGISTER_BITS), REGISTER_BITS),
            ),
        ];
        let memories =
            memories.map(|(name, words)| Value::from_iter([Value::from(name), Value::from(words)]));
        context! { level => self.plan.chance.level(), memories => Value::from_iter(memories) }
    }

    /// The tables by which a filter starts its cells and reads their answers.
    fn stream_values(&self) -> Value {
        let Some(computation) = self.plan.filter(self.task) else {
            return context! { filter => false };
        };
        let state_bits = computation.state_bits();
        let mut starts = computation.starts_of(self.automaton);
        starts.resize(1 << state_bits, starts[0].clone());
        let filter = context! {
            state_bits,
            code_bits => computation.answer_channels(),
            starts => constant(&bits_of(&starts.concat(), 1)),
            answers => constant(&bits_of(&computation.answers, state_bits)),
        };
        context! { filter }
    }

    /// Where a frame finds its state at power-on.
    fn frame_values(&self) -> Result<Value> {
        if let Some(start_file) = self.start_file_name() {
            return Ok(context! { start_file });
        }
        let start = match self.start_bits()? {
            Some(bits) => constant(&bits),
            None => "0".into(),
        };
        Ok(context! { start, start_file => false })
    }

    /// The file that holds a frame's start, if that is too wide for a parameter.
    fn start_file_name(&self) -> Option<String> {
        let is_frame = self.plan.architecture == Architecture::Frame;
        let is_wide = self.size.cells() * self.automaton.channels.len() > WIDEST_VECTOR;
        (is_frame && is_wide).then(|| format!("{}frame.hex", self.plan.prefix))
    }

    fn start_file_text(&self) -> Result<String> {
        let start = power_on(self.automaton, self.task, self.size)?;
        let mut text = String::new();
        for word in start.values.chunks(self.plan.lanes * start.channels) {
            text += &hexadecimal(&bits_of(word, 1));
            // The two banks are interleaved.
            text += " 0\n";
        }
        Ok(text)
    }
}

/// The cases of a function that gives `bits` in blocks of `width`. Blocks of zeros are left to its
/// default.
fn cases(mut bits: Vec<bool>, width: usize) -> Vec<Value> {
    let mut cases = Vec::new();
    if bits.is_empty() {
        return cases;
    }
    bits.resize(bits.len().next_multiple_of(width), false);
    for (block, bits) in bits.chunks(width).enumerate() {
        if bits.contains(&true) {
            cases.push(context! { block, bits => constant(bits) });
        }
    }
    cases
}
