//! SAT sweeping: simulation proposes equal nodes, and the solver confirms them from the inputs up.

use super::sat::{Answer, compare};
use crate::circuit::{Builder, Lit, Logic};
use crate::random::hash;
use crate::random::{self, Random};
use rand::Rng;
use rustc_hash::FxHashMap;

const SIMULATIONS: usize = 48;
/// The cones that are tried in turn, in gates. Most equalities show in the smallest.
const CONES: [usize; 3] = [40, 400, 4000];
const CONFLICTS: usize = 1000;
/// Nodes around one in a crowded class that are searched for its twin, and those of them that are tried.
const NEIGHBOURHOOD: usize = 200;
const NEIGHBOURS: usize = 32;

/// 64 random patterns. Some rounds lean towards 0 or 1, to wake gates that even odds leave constant.
pub fn random_patterns(inputs: usize, round: usize, random: &mut Random) -> Vec<u64> {
    let word = |_| {
        let sparse = (0..=round % 8 / 2).fold(!0, |word, _| word & random.next_u64());
        if round.is_multiple_of(2) { sparse } else { !sparse }
    };
    (0..inputs).map(word).collect()
}

struct Classes<'a> {
    logic: &'a Logic,
    /// Each node's value on the pattern of zeros; signatures are taken with this divided out.
    phases: Vec<bool>,
    signatures: Vec<u64>,
    /// The earlier nodes with each signature that were not merged: the first, and the latest.
    members: FxHashMap<u64, [usize; 2]>,
    /// For each node that was not merged, those of that kind that it reads or that read it.
    links: Vec<Vec<u32>>,
}

impl Classes<'_> {
    fn simulate(&mut self, patterns: &[u64]) {
        for ((signature, value), &phase) in
            self.signatures.iter_mut().zip(self.logic.simulate(patterns)).zip(&self.phases)
        {
            *signature = hash(&[*signature ^ value ^ u64::from(phase).wrapping_neg()]);
        }
    }

    fn add(&mut self, node: usize) {
        self.members.entry(self.signatures[node]).or_insert([node; 2])[1] = node;
    }

    /// The nodes with the signature of `node` that lie nearest to its `fanins`. Values that simulation seldom reaches,
    /// such as the top bits of a long sum, all share one class, in which only their place tells them apart.
    fn neighbours(&self, node: usize, fanins: [usize; 2]) -> Vec<usize> {
        let (mut near, mut next) = (fanins.to_vec(), 0);
        while let Some(&from) = near.get(next).filter(|_| near.len() < NEIGHBOURHOOD) {
            for link in self.links[from].iter().take(NEIGHBOURHOOD / 10).map(|&link| link as usize) {
                near.extend((!near.contains(&link)).then_some(link));
            }
            next += 1;
        }
        near.into_iter().filter(|&other| self.signatures[other] == self.signatures[node]).take(NEIGHBOURS).collect()
    }
}

/// Copies `logic` with each node that is proved equal to an earlier one merged into it. Returns the outputs.
///
/// `work` bounds the search beyond the smallest cones.
pub fn sweep(logic: &Logic, mut work: usize) -> (Builder, Vec<Lit>) {
    let mut random = random::stream(&[0]);
    let phases = logic.simulate(&vec![0; logic.inputs()]).into_iter().map(|value| value != 0).collect();
    let mut classes = Classes {
        logic,
        phases,
        signatures: vec![0; logic.nodes()],
        members: FxHashMap::default(),
        links: vec![Vec::new(); logic.nodes()],
    };
    (0..SIMULATIONS).for_each(|round| classes.simulate(&random_patterns(logic.inputs(), round, &mut random)));
    let mut kept: Vec<usize> = (0..logic.first_gate()).collect();
    kept.iter().for_each(|&node| classes.add(node));
    let mut builder = Builder::with_capacity(logic.inputs(), logic.gates().len());
    let mut map: Vec<Lit> = (0..logic.first_gate()).map(Lit::of).collect();
    // What each node of the builder was merged into, or itself.
    let mut merged = map.clone();
    // The node of `logic` that first gave each node of the builder.
    let mut origins = kept.clone();
    // Counterexamples wait here until they have cost as much as simulating them will.
    let (mut patterns, mut lanes, mut wasted) = (random_patterns(logic.inputs(), 0, &mut random), 0, 0);
    for (node, gate) in logic.numbered_gates() {
        let lit = builder.gate(gate.kind, gate.a.through(&map), gate.b.through(&map));
        if lit.node() < merged.len() {
            map.push(lit.through(&merged));
            continue;
        }
        origins.push(node);
        let fanins = gate.fanins().map(|fanin| origins[map[fanin].node()]);
        let mut members = classes.members.get(&classes.signatures[node]).map_or(Vec::new(), |members| members.to_vec());
        members.dedup();
        let neighbours = if members.len() > 1 { classes.neighbours(node, fanins) } else { Vec::new() };
        let mut candidates = (neighbours.into_iter().map(|other| (other, 1)))
            .chain(members.into_iter().map(|other| (other, CONES.len())))
            .map(|(other, cones)| (map[other] ^ (classes.phases[other] != classes.phases[node]), cones));
        let equal = candidates
            .find(|&(other, cones)| {
                for cone in CONES.into_iter().take(if work > 0 { cones } else { 1 }) {
                    let (answer, spent) = compare(&builder, lit, other, cone, CONFLICTS);
                    work = work.saturating_sub(spent);
                    match answer {
                        Answer::Equal => return true,
                        Answer::CutShort => continue,
                        Answer::OutOfConflicts => break,
                        Answer::Differ(inputs) => {
                            let lane = 1 << (lanes % 64);
                            inputs.into_iter().for_each(|(input, value)| {
                                patterns[input] = patterns[input] & !lane | (u64::from(value) * lane)
                            });
                            (lanes, wasted) = (lanes + 1, wasted + 16 * spent);
                            break;
                        }
                    }
                }
                false
            })
            .map(|found| found.0);
        merged.push(equal.unwrap_or(lit) ^ lit.inverted());
        map.push(equal.unwrap_or(lit));
        if equal.is_none() {
            kept.push(node);
            classes.add(node);
            classes.links[node].extend(fanins.map(|fanin| fanin as u32));
            fanins.into_iter().for_each(|fanin| classes.links[fanin].push(node as u32));
        }
        if wasted > logic.nodes() && work > 0 {
            classes.simulate(&std::mem::replace(&mut patterns, random_patterns(logic.inputs(), node, &mut random)));
            classes.members.clear();
            kept.iter().for_each(|&node| classes.add(node));
            (wasted, work) = (0, work.saturating_sub(logic.nodes() / 4));
        }
    }
    let outputs = logic.outputs().iter().map(|output| output.through(&map)).collect();
    (builder, outputs)
}
