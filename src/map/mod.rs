//! From a circuit to the tape of one target: resynthesis, sharing between cells, and covering with
//! tables.

mod cover;
mod head;
pub(crate) mod places;
mod share;

pub use head::{Digits, head, with_head};
pub(crate) use share::unfold;

use crate::circuit::{Circuit, Lit, Logic, Tables};
use crate::opt::{Effort, from_function, shrink};
use cover::cover;

/// What a mapping makes small first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Goal {
    /// The number of tables.
    #[default]
    Area,
    /// The longest path.
    Depth,
}

impl Goal {
    fn cost(self, tables: usize, depth: usize) -> (usize, usize) {
        if self == Goal::Area {
            (tables, depth)
        } else {
            (depth, tables)
        }
    }
}

/// What to map for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Inputs of a table: 2 for plain gates, 3 for AVX-512, 4 or 6 for an FPGA.
    pub width: usize,
    /// What comes first.
    pub goal: Goal,
    /// How hard to search.
    pub effort: Effort,
}

impl Target {
    /// The fewest tables of `width` inputs.
    pub fn area(width: usize, effort: Effort) -> Self {
        Self {
            width,
            goal: Goal::Area,
            effort,
        }
    }

    /// `logic` as tables, with nothing shared.
    pub fn tables(self, logic: &Logic) -> Tables {
        self.stage(logic, None)
    }

    fn stage(self, logic: &Logic, sources: Option<&Logic>) -> Tables {
        let covered = cover(logic, self.width, self.goal);
        // Gates were already searched in windows by the optimiser.
        let searched = self.width == 2 && sources.is_none();
        let level_cost = if self.goal == Goal::Depth { 3 } else { 0 };
        let shrunk = if searched {
            covered.clone()
        } else {
            shrink(&covered, sources, self.width, level_cost, self.effort)
        };
        std::cmp::min_by_key(shrunk, covered, |tables| {
            self.goal.cost(tables.tables.len(), tables.depth())
        })
    }
}

/// A circuit as one target runs it.
///
/// `column` computes values from one column of the window, once for the three cells that see it.
/// Its input `3 * channel + dy + 1` is a tap. `cell` has the circuit's inputs, then value `v` of
/// the column at `dx` as input `3 * v + dx + 1` after those. A feed-forward circuit has an empty
/// column, and its cell is [`with_head`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    /// The shared stage.
    pub column: Tables,
    /// Each cell's own stage.
    pub cell: Tables,
}

impl Tape {
    /// Maps `circuit`.
    pub fn new(circuit: &Circuit, target: Target) -> Self {
        Self::best(circuit, target, true)
    }

    /// Maps `circuit` for a cell whose neighbours may follow other rules.
    pub fn unshared(circuit: &Circuit, target: Target) -> Self {
        Self::best(circuit, target, false)
    }

    fn best(circuit: &Circuit, target: Target, may_share: bool) -> Self {
        let logic = with_head(circuit);
        let mut starts = from_function(&logic);
        starts.retain(|start| *start != logic && start.gates().len() <= 3 * logic.gates().len());
        starts.push(logic);
        let mut plans: Vec<(Option<Logic>, Logic)> = Vec::new();
        for start in starts {
            let shared = circuit
                .ports()
                .automaton()
                .ok()
                .filter(|_| may_share)
                .and_then(|automaton| share::split(&start, automaton.channels.len()));
            plans.extend(
                shared
                    .map(|(column, cell)| (Some(column), cell))
                    .into_iter()
                    .chain([(None, start)]),
            );
        }
        let cost = |tape: &Tape| {
            target
                .goal
                .cost(tape.operations(), tape.column.depth() + tape.cell.depth())
        };
        let build = |(column, cell): &(Option<Logic>, Logic), target: Target| match column {
            Some(column) => Self::shared(column, cell, target),
            None => Self {
                column: Tables {
                    inputs: taps(circuit) / 3,
                    ..Tables::default()
                },
                cell: target.tables(cell),
            },
        };
        // A quick look ranks the plans; only the best get the full search.
        let mut ranked: Vec<(Tape, _)> = plans
            .into_iter()
            .map(|plan| {
                (
                    build(
                        &plan,
                        Target {
                            effort: Effort::Low,
                            ..target
                        },
                    ),
                    plan,
                )
            })
            .collect();
        ranked.sort_by_key(|(tape, _)| cost(tape));
        ranked.truncate(if ranked[0].0.operations() > 100 { 1 } else { 3 });
        let searched = ranked.into_iter().map(|(quick, plan)| {
            if target.effort == Effort::Low {
                quick
            } else {
                build(&plan, target)
            }
        });
        let best = searched.min_by_key(cost).unwrap_or_default();
        // Plain gates have no form that absorbs an inversion.
        if target.width == 2 {
            best
        } else {
            Self {
                cell: best.cell.with_plain_outputs(),
                ..best
            }
        }
    }

    fn shared(column: &Logic, cell: &Logic, target: Target) -> Self {
        let inputs = cell.inputs() - 3 * column.outputs().len();
        let cell = target.stage(cell, Some(&share::cell_inputs(column, inputs)));
        let mut used: Vec<usize> = cell
            .live_inputs()
            .into_iter()
            .filter_map(|input| Some(input.checked_sub(inputs)? / 3))
            .collect();
        used.dedup();
        let column = target.tables(
            &column.with_outputs(
                &used
                    .iter()
                    .map(|&value| column.outputs()[value])
                    .collect::<Vec<_>>(),
            ),
        );
        // The cell's tables absorb the column's inversions.
        let source = |input: usize| match input
            .checked_sub(inputs)
            .map(|import| (used.binary_search(&(import / 3)), import % 3))
        {
            Some((Ok(value), x)) => {
                Lit::input(inputs + 3 * value + x) ^ column.outputs[value].inverted()
            }
            Some(_) => Lit::FALSE,
            None => Lit::input(input),
        };
        let cell = cell.with_inputs(inputs + 3 * used.len(), source);
        Self {
            column: Tables {
                outputs: column
                    .outputs
                    .iter()
                    .map(|output| Lit::of(output.node()))
                    .collect(),
                ..column
            },
            cell,
        }
    }

    /// Tables for each cell.
    pub fn operations(&self) -> usize {
        self.column.tables.len() + self.cell.tables.len()
    }

    /// The tape as one function of the circuit's inputs, for proofs.
    pub fn unfold(&self) -> Logic {
        unfold(&self.column.to_logic(), &self.cell.to_logic())
    }
}

fn taps(circuit: &Circuit) -> usize {
    circuit
        .ports()
        .automaton()
        .map_or(0, |automaton| automaton.taps())
}
