//! A long stage as data. It compiles some 40 times faster than straight-line code, and runs at two
//! thirds of its speed.
//!
//! Every value lives in a spill slot, so statements differ only in their numbers and in a few
//! *forms*. The list has *runs* of one form: an entry for the form and the count, and then an entry
//! with the numbers for each statement's blanks.
//!
//! ```text
//! form 3:   *spill.add(w) = and(*spill.add(x), *spill.add(y))
//!
//! [3, 2]          two statements of form 3 follow
//! [7, 0, 1]       *spill.add(7) = and(*spill.add(0), *spill.add(1))
//! [8, 2, 5]       *spill.add(8) = and(*spill.add(2), *spill.add(5))
//! ```
//!
//! A branch is taken once a run, so steps that do not depend on each other are sorted by form.

use super::statements::{BLANKS, StageCode, StageText, operation, read_input, spill_slot};
use crate::circuit::{Lit, Table};
use crate::map::places::allocate_in_order;
use std::fmt::Write;

/// Neighbouring steps that are sorted into runs. More make longer runs, but keep more values alive.
const SORTED_TOGETHER: usize = 2048;
const ENTRIES_IN_LINE: usize = 8;

/// The numbers for the blanks, as many as are used.
type ListEntry = Vec<usize>;

/// Loading an input, computing a table, or storing an output.
struct ListStep {
    /// Outputs are numbered as nodes after the tables.
    node: usize,
    /// Says which nodes it reads.
    table: Table,
    form: usize,
}

/// The body of the stage's function.
pub fn write(stage: &StageText) -> StageCode {
    let mut list = StepList::new(stage);
    list.sort_into_runs();
    let nodes = stage.tables.nodes();
    let order = list.steps.iter().map(|step| (step.node, &step.table));
    let (slot_of, spills) = allocate_in_order(list.nodes_and_outputs(), order, |node| node < nodes);

    let mut text = static_list(&list.entries(&slot_of));
    _ = writeln!(text, "        run_list!(LIST, [{}],", BLANKS.join(", "));
    for (index, form) in list.forms.iter().enumerate() {
        _ = writeln!(text, "            {index} => {form};");
    }
    text += "        );\n";
    StageCode { text, spills }
}

/// A stage's steps, in an order in which they can run.
struct StepList<'a> {
    stage: &'a StageText<'a>,
    steps: Vec<ListStep>,
    /// Statements with blanks.
    forms: Vec<String>,
    /// For each input's node, whether a step has loaded it.
    is_loaded: Vec<bool>,
}

impl<'a> StepList<'a> {
    /// The steps in the tape's order, with each load as late and each store as early as can be.
    fn new(stage: &'a StageText<'a>) -> Self {
        let tables = stage.tables;
        let mut list = Self {
            stage,
            steps: Vec::new(),
            forms: Vec::new(),
            is_loaded: vec![false; tables.first_table()],
        };
        let [output_number, ..] = BLANKS;
        let [result, operands @ ..] = BLANKS.map(spill_slot);
        for (node, outputs) in stage.outputs_by_node().into_iter().enumerate() {
            if let Some(table) = tables.table(node) {
                let expression = operation(table, &operands[..table.reads.len()]);
                list.load_inputs_of(table);
                list.push(node, table.clone(), format!("{result} = {expression}"));
            }
            for output in outputs {
                let lit = tables.outputs[output];
                let copy = Table::wire(lit).through(Lit::of);
                let form = stage.store(output_number, lit, &operands[0]);
                list.load_inputs_of(&copy);
                list.push(tables.nodes() + output, copy, form);
            }
        }
        list
    }

    fn load_inputs_of(&mut self, table: &Table) {
        let [slot, input_number, ..] = BLANKS;
        for node in table.fanins() {
            let is_input = node < self.is_loaded.len();
            if is_input && !self.is_loaded[node] {
                self.is_loaded[node] = true;
                let input = read_input(self.stage.place_of(node), input_number);
                let form = format!("{} = {input}", spill_slot(slot));
                self.push(node, Table::default(), form);
            }
        }
    }

    fn push(&mut self, node: usize, table: Table, statement: String) {
        let known = self.forms.iter().position(|form| *form == statement);
        let form = known.unwrap_or(self.forms.len());
        if known.is_none() {
            self.forms.push(statement);
        }
        self.steps.push(ListStep { node, table, form });
    }

    fn nodes_and_outputs(&self) -> usize {
        self.stage.tables.nodes() + self.stage.tables.outputs.len()
    }

    /// Sorts each stretch of steps by their level in it, and then by form.
    fn sort_into_runs(&mut self) {
        let mut levels = vec![0; self.nodes_and_outputs()];
        for stretch in self.steps.chunks_mut(SORTED_TOGETHER) {
            for step in stretch.iter() {
                let deepest_fanin = step.table.fanins().map(|fanin| levels[fanin]).max();
                levels[step.node] = 1 + deepest_fanin.unwrap_or(0);
            }
            stretch.sort_by_key(|step| (levels[step.node], step.form));
            // To later stretches these values are as ready as inputs.
            for step in stretch.iter() {
                levels[step.node] = 0;
            }
        }
    }

    fn entries(&self, slot_of: &[Option<usize>]) -> Vec<ListEntry> {
        let mut entries = Vec::new();
        for stretch in self.steps.chunks(SORTED_TOGETHER) {
            for run in stretch.chunk_by(|a, b| a.form == b.form) {
                entries.push(vec![run[0].form, run.len()]);
                entries.extend(run.iter().map(|step| self.entry(step, slot_of)));
            }
        }
        entries
    }

    /// The slot or output that `step` writes, then the input or slots that it reads.
    fn entry(&self, step: &ListStep, slot_of: &[Option<usize>]) -> ListEntry {
        let tables = self.stage.tables;
        let written = slot_of[step.node].unwrap_or_else(|| step.node - tables.nodes());
        let mut entry = vec![written];
        if step.node < tables.first_table() {
            entry.push(self.stage.place_of(step.node).number());
        }
        entry.extend(step.table.fanins().filter_map(|fanin| slot_of[fanin]));
        entry
    }
}

/// The declaration of `LIST`. An entry is one integer, with its first number in the lowest bits.
fn static_list(entries: &[ListEntry]) -> String {
    let largest = entries.iter().flatten().copied().max().unwrap_or(0);
    let number_bits = match u16::try_from(largest) {
        Ok(_) => u16::BITS as usize,
        Err(_) => u32::BITS as usize,
    };
    let entry_bits = BLANKS.len() * number_bits;
    let count = entries.len();
    let mut text = format!("        static LIST: [u{entry_bits}; {count}] = [\n");
    for line in entries.chunks(ENTRIES_IN_LINE) {
        text += "           ";
        for entry in line {
            let mut packed = 0;
            for (blank, &number) in entry.iter().enumerate() {
                packed |= (number as u128) << (number_bits * blank);
            }
            _ = write!(text, " {packed:#x},");
        }
        text += "\n";
    }
    text + "        ];\n"
}
