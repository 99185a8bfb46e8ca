//! A tape run one instruction at a time.
//!
//! Calling an instruction costs more than a gate does, so each call covers a *strip* of columns. A
//! strip is short enough for all its intermediate values to stay in the first-level cache.

mod assembler;
mod operations;

pub use operations::TABLE_INPUTS;

use crate::circuit::Ports;
use crate::lanes::batch::{Batch, predict};
use crate::lanes::convolve::{ConvolutionJob, convolve};
use crate::lanes::nodes::{NodeJob, tick};
use crate::lanes::sweep::{SweepJob, sweep};
use crate::lanes::word::{MOST_ROWS, Path, Reach, RowRule, Word};
use crate::map::Tape;
use crate::map::places::Strides;
use crate::simd;
use assembler::{Instruction, RunBase, StripProgram};

/// Words of each input of a batch that are computed together.
const BATCH_COLUMNS: usize = 8;

/// A tape, ready for one path.
pub struct Interpreter {
    path: Path,
    strides: Strides,
    program: StripProgram,
}

impl Interpreter {
    /// `tape` has tables of up to [`TABLE_INPUTS`] inputs.
    pub fn new(ports: &Ports, tape: &Tape, path: Path) -> Self {
        assert!(path.is_available(), "this CPU lacks the path");
        let strides = Strides::of(ports, tape);
        Self {
            path,
            strides,
            program: StripProgram::new(tape, strides, path),
        }
    }

    pub fn worker(&self) -> InterpreterWorker<'_> {
        InterpreterWorker {
            interpreter: self,
            scratch: vec![Word::default(); self.program.scratch],
            bases: [std::ptr::null_mut(); RunBase::COUNT],
        }
    }
}

/// An interpreter with one thread's memory.
pub struct InterpreterWorker<'a> {
    interpreter: &'a Interpreter,
    scratch: Vec<Word>,
    /// Where each [`RunBase`] points in the present strip.
    bases: [*mut Word; RunBase::COUNT],
}

impl InterpreterWorker<'_> {
    /// # Safety
    /// `job` must come from a grid with this circuit's channels and rules.
    pub unsafe fn sweep(&mut self, job: &SweepJob) {
        // SAFETY: the interpreter checked its path, and the caller vouches for the rest.
        unsafe {
            simd::run_on(
                self.interpreter.path,
                self,
                job,
                #[inline(always)]
                |rule, job| sweep(job, rule),
            );
        }
    }

    /// # Safety
    /// `job` must come from a graph with this circuit's resolution and rules.
    pub unsafe fn tick_nodes(&mut self, job: NodeJob) {
        // SAFETY: the interpreter checked its path, and the caller vouches for the rest.
        unsafe {
            simd::run_on(
                self.interpreter.path,
                self,
                job,
                #[inline(always)]
                |rule, job| tick(job, rule),
            );
        }
    }

    /// # Safety
    /// The circuit must be the rule of the convolution that `job` describes.
    pub unsafe fn convolve(&mut self, job: ConvolutionJob) {
        // SAFETY: the interpreter checked its path, and the caller vouches for the rest.
        unsafe {
            simd::run_on(
                self.interpreter.path,
                self,
                job,
                #[inline(always)]
                |rule, job| convolve(job, rule),
            );
        }
    }

    /// # Safety
    /// `batch` must describe this circuit.
    pub unsafe fn predict(&mut self, batch: Batch) {
        // SAFETY: the interpreter checked its path, and the caller vouches for the rest.
        unsafe {
            simd::run_on(
                self.interpreter.path,
                self,
                batch,
                #[inline(always)]
                |rule, batch| predict(batch, rule, BATCH_COLUMNS),
            );
        }
    }
}

impl RowRule for InterpreterWorker<'_> {
    #[inline(always)]
    fn stride(&self) -> usize {
        self.interpreter.strides.out
    }

    #[inline(always)]
    fn reach(&self) -> Reach {
        self.interpreter.strides.reach
    }

    #[inline(always)]
    unsafe fn row(
        &mut self,
        rows: &[*const Word; MOST_ROWS],
        parameters: *const Word,
        out: *mut Word,
        columns: usize,
    ) {
        let strides = &self.interpreter.strides;
        let program = &self.interpreter.program;
        let mut x = 0;
        while x < columns {
            let at_x = |base: *const Word, stride: usize| base.wrapping_add(x * stride).cast_mut();
            let bases = &mut self.bases;
            for (base, &row) in bases.iter_mut().zip(&rows[..strides.reach.height()]) {
                *base = at_x(row, strides.out);
            }
            bases[RunBase::PARAMETERS.index()] = at_x(parameters, strides.parameters);
            bases[RunBase::OUT.index()] = at_x(out, strides.out);
            bases[RunBase::SCRATCH.index()] = self.scratch.as_mut_ptr();
            let cells = (columns - x).min(program.strip);
            let columns_read = cells + 2 * strides.reach.columns;
            // SAFETY: the caller vouches for the rows, and each slot of the scratch has room for
            // all the columns that a strip reads.
            unsafe {
                execute(&program.column, bases, columns_read);
                execute(&program.cell, bases, cells);
            }
            x += cells;
        }
    }
}

/// # Safety
/// Every run of `instructions`, counted from `bases`, must have `count` words.
#[inline(always)]
unsafe fn execute(instructions: &[Instruction], bases: &[*mut Word; RunBase::COUNT], count: usize) {
    for instruction in instructions {
        let [a, b, c, result] = std::array::from_fn(|run| {
            let base = bases[instruction.bases[run].index()];
            base.wrapping_add(instruction.starts[run] as usize)
        });
        // SAFETY: as above.
        unsafe { (instruction.operation)(a, b, c, result, &instruction.steps, count) };
    }
}
