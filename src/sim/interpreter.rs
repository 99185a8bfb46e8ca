//! A tape run one operation at a time, each over a strip of words.

use super::operations::{Operation, Steps, operation};
use crate::circuit::{Lit, Ports, Table, Tables};
use crate::lanes::batch::{Batch, predict};
use crate::lanes::sweep::{SweepJob, sweep};
use crate::lanes::word::{Path, Rule, Word};
use crate::map::Tape;
use crate::map::places::{Place, Strides, allocate};

/// Words of intermediate values that should stay in the first-level cache.
const SCRATCH_WORDS: usize = 400;

/// Indices of a strip's base pointers: the three rows come first.
const PARAMETERS: u8 = 3;
const OUT: u8 = 4;
const SCRATCH: u8 = 5;

/// A run of words: where it starts in one of the bases, and the step from each to the next.
#[derive(Clone, Copy)]
struct Operand {
    base: u8,
    start: u32,
    step: u32,
}

/// Each array has the three operands, then the result.
struct Instruction {
    operation: Operation,
    bases: [u8; 4],
    starts: [u32; 4],
    steps: Steps,
}

/// A tape, ready for one path.
pub struct Interpreter {
    path: Path,
    strides: Strides,
    /// The column stage, then the cell stage.
    stages: [Vec<Instruction>; 2],
    strip: usize,
    scratch: usize,
}

/// An interpreter with one thread's memory.
pub struct Worker<'a> {
    interpreter: &'a Interpreter,
    scratch: Vec<Word>,
}

impl Interpreter {
    /// `tape` has tables of up to three inputs.
    pub fn new(ports: &Ports, tape: &Tape, path: Path) -> Self {
        assert!(path.is_available(), "this CPU lacks the path");
        let strides = Strides::of(ports, tape);
        let homes = |tables: &Tables| {
            let mut homes = vec![None; tables.nodes()];
            let plain = tables
                .outputs
                .iter()
                .enumerate()
                .filter(|(_, lit)| lit.node() >= tables.first_table());
            plain.for_each(|(output, lit)| homes[lit.node()] = Some(output));
            let (slots, count) = allocate(tables, |node| homes[node].is_none());
            (homes, slots, count)
        };
        let cell = tape.cell.with_plain_outputs();
        let stages = [&tape.column, &cell].map(|tables| (tables, homes(tables)));
        let shared = tape.column.outputs.len();
        let slots = shared + stages[0].1.2.max(stages[1].1.2);
        let strip = (SCRATCH_WORDS / slots.max(1)).clamp(8, 64);
        let slot = |slot: usize, skip: usize| Operand {
            base: SCRATCH,
            start: (slot * (strip + 3) + skip) as u32,
            step: 1,
        };
        let strided = |base: u8, start: usize, step: usize| Operand {
            base,
            start: start as u32,
            step: step as u32,
        };
        let stages = [0, 1].map(|stage| {
            let (tables, (homes, slots, _)) = &stages[stage];
            let output = |output: usize| {
                if stage == 0 {
                    slot(output, 0)
                } else {
                    strided(OUT, output, strides.out)
                }
            };
            let operand = |node: usize| match (homes[node], slots[node]) {
                (Some(home), _) => output(home),
                (_, Some(own)) => slot(shared + own, 0),
                _ => {
                    match if stage == 0 {
                        Strides::of_column_input(node - 1)
                    } else {
                        strides.of_cell_input(node - 1)
                    } {
                        Place::State { row, word } => strided(row as u8, word, strides.out),
                        Place::Parameter(word) => strided(PARAMETERS, word, strides.parameters),
                        Place::Shared { value, column } => slot(value, column),
                    }
                }
            };
            let instruction = |table: &Table, result: Operand| {
                let operands = [0, 1, 2, 3].map(|index| {
                    table
                        .reads
                        .get(index)
                        .map_or(result, |&read| operand(read as usize))
                });
                Instruction {
                    operation: operation(path, table.truth.rows(3) as u8),
                    bases: operands.map(|operand| operand.base),
                    starts: operands.map(|operand| operand.start),
                    steps: operands.map(|operand| operand.step * size_of::<Word>() as u32),
                }
            };
            let copies = tables
                .outputs
                .iter()
                .enumerate()
                .filter(|&(index, lit)| homes[lit.node()] != Some(index));
            let copies = copies.map(|(index, &lit)| {
                instruction(&Table::wire(lit).through(Lit::of), output(index))
            });
            tables
                .numbered()
                .map(|(node, table)| instruction(table, operand(node)))
                .chain(copies)
                .collect()
        });
        Self {
            path,
            strides,
            stages,
            strip,
            scratch: slots * (strip + 3),
        }
    }

    pub fn worker(&self) -> Worker<'_> {
        Worker {
            interpreter: self,
            scratch: vec![Word::default(); self.scratch],
        }
    }
}

impl Rule for Worker<'_> {
    #[inline(always)]
    fn stride(&self) -> usize {
        self.interpreter.strides.out
    }

    #[inline(always)]
    unsafe fn row(
        &mut self,
        rows: [*const Word; 3],
        parameters: *const Word,
        out: *mut Word,
        columns: usize,
    ) {
        let Interpreter {
            strides,
            stages,
            strip,
            ..
        } = self.interpreter;
        let mut x = 0;
        while x < columns {
            let at = |base: *const Word, stride: usize| base.wrapping_add(x * stride).cast_mut();
            let [above, here, below] = rows.map(|row| at(row, strides.out));
            let bases = [
                above,
                here,
                below,
                at(parameters, strides.parameters),
                at(out, strides.out),
                self.scratch.as_mut_ptr(),
            ];
            let count = (columns - x).min(*strip);
            for (stage, count) in stages.iter().zip([count + 2, count]) {
                for instruction in stage {
                    let [a, b, c, result] = std::array::from_fn(|run| {
                        bases[usize::from(instruction.bases[run])]
                            .wrapping_add(instruction.starts[run] as usize)
                    });
                    // SAFETY: the caller vouches for the rows, and each slot of the scratch has
                    // `strip + 3` words.
                    unsafe { (instruction.operation)(a, b, c, result, &instruction.steps, count) };
                }
            }
            x += count;
        }
    }
}

/// Runs `$work` compiled for the worker's path.
macro_rules! on_path {
    ($worker:expr, $argument:ident: $type:ty, |$rule:ident| $work:expr) => {{
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512f,avx512bw")]
        unsafe fn avx512($rule: &mut Worker, $argument: $type) {
            unsafe { $work }
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        unsafe fn avx2($rule: &mut Worker, $argument: $type) {
            unsafe { $work }
        }
        let $rule = $worker;
        // SAFETY: the interpreter checked its path, and the caller vouches for the rest.
        unsafe {
            match $rule.interpreter.path {
                #[cfg(target_arch = "x86_64")]
                Path::Avx512 => avx512($rule, $argument),
                #[cfg(target_arch = "x86_64")]
                Path::Avx2 => avx2($rule, $argument),
                _ => $work,
            }
        }
    }};
}

impl Worker<'_> {
    /// # Safety
    /// `job` must come from a grid with this circuit's channels and rules.
    pub unsafe fn sweep(&mut self, job: &SweepJob) {
        on_path!(self, job: &SweepJob, |rule| sweep(job, rule))
    }

    /// # Safety
    /// `batch` must describe this circuit.
    pub unsafe fn predict(&mut self, batch: Batch) {
        on_path!(self, batch: Batch, |rule| predict(batch, rule, 8))
    }
}
