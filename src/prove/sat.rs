//! The only use of the SAT solver: can two literals differ?

use crate::circuit::{Builder, Kind, Lit};
use batsat::{Callbacks, Solver, SolverInterface, lbool};
use rustc_hash::FxHashMap;

pub enum Answer {
    Equal,
    /// The inputs of a counterexample that are in the cone, with their values.
    Differ(Vec<(usize, bool)>),
    /// They differ when the part of the cone that was left out is taken to be free.
    CutShort,
    OutOfConflicts,
}

/// Stops the solver after a number of learnt clauses, which unlike time is the same on every
/// machine.
struct Budget(usize);

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: batsat::ClauseKind) {
        self.0 = self
            .0
            .saturating_sub(usize::from(kind == batsat::ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

/// Looks at the `most_gates` gates nearest to `a` and `b`. Also returns the work done.
pub fn compare(
    logic: &Builder,
    a: Lit,
    b: Lit,
    most_gates: usize,
    conflicts: usize,
) -> (Answer, usize) {
    let mut cone = Cone {
        solver: Solver::new(Default::default(), Budget(conflicts)),
        nodes: Vec::new(),
        variables: FxHashMap::default(),
    };
    let (a, b, zero) = (cone.literal(a), cone.literal(b), cone.literal(Lit::FALSE));
    cone.add(&[&[!zero], &[a, b], &[!a, !b]]);
    let (mut next, mut gates, mut whole) = (0, 0, true);
    while let Some(&node) = cone.nodes.get(next) {
        next += 1;
        let Some(gate) = logic.gate_at(node) else {
            continue;
        };
        if gates == most_gates {
            whole = false;
            break;
        }
        gates += 1;
        let (y, a, b) = (
            cone.literal(Lit::of(node)),
            cone.literal(gate.a),
            cone.literal(gate.b),
        );
        match gate.kind {
            Kind::And => cone.add(&[&[!y, a], &[!y, b], &[y, !a, !b]]),
            Kind::Xor => cone.add(&[&[!y, a, b], &[!y, !a, !b], &[y, !a, b], &[y, a, !b]]),
        }
    }
    let result = cone.solver.solve_limited(&[]);
    let answer = if result == lbool::FALSE {
        Answer::Equal
    } else if result != lbool::TRUE {
        Answer::OutOfConflicts
    } else if whole {
        let inputs = cone
            .nodes
            .iter()
            .filter(|&&node| node > 0 && logic.gate_at(node).is_none());
        Answer::Differ(
            inputs
                .map(|node| {
                    (
                        node - 1,
                        cone.solver.value_var(cone.variables[node]) == lbool::TRUE,
                    )
                })
                .collect(),
        )
    } else {
        Answer::CutShort
    };
    (answer, 10 * gates + cone.solver.num_propagations() as usize)
}

struct Cone {
    solver: Solver<Budget>,
    /// In the order in which they were met, which is breadth first.
    nodes: Vec<usize>,
    variables: FxHashMap<usize, batsat::Var>,
}

impl Cone {
    fn literal(&mut self, lit: Lit) -> batsat::Lit {
        let variable = self.variables.entry(lit.node()).or_insert_with(|| {
            self.nodes.push(lit.node());
            self.solver.new_var_default()
        });
        batsat::Lit::new(*variable, !lit.inverted())
    }

    fn add(&mut self, clauses: &[&[batsat::Lit]]) {
        let mut buffer = Vec::with_capacity(3);
        for clause in clauses {
            buffer.clear();
            buffer.extend_from_slice(clause);
            self.solver.add_clause_reuse(&mut buffer);
        }
    }
}
