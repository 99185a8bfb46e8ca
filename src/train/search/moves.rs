//! Edits to a hard circuit, chosen by what its trace says each place should compute.

use super::trace::{Draft, Trace};
use super::wish::{Site, Wish};
use crate::circuit::{Gate, Kind, Lit, Logic, WINDOW};
use crate::random::Random;
use fearless_simd::Simd;
use rand::RngExt;
use rand::seq::IndexedRandom;

const LONGEST_CUBE: usize = 16;
/// How often an edit patches wrong bits with a cube, adds a gate that changes nothing yet, or may look a little
/// worse to first order.
const PATCHES: f64 = 0.02;
const DETOURS: f64 = 0.1;
const GAMBLES: f64 = 0.3;

/// The places and signals of a traced circuit.
pub struct Moves {
    sites: Vec<Site>,
    /// Every node, and those that cost nothing to read.
    pools: [Vec<usize>; 2],
    visible: usize,
}

impl Moves {
    pub fn new(draft: &Draft, visible: usize) -> Self {
        let logic = &draft.logic;
        let mut sites: Vec<Site> =
            (0..logic.outputs().len()).filter(|&c| draft.live_channels[c]).map(Site::Output).collect();
        for node in (1..logic.nodes()).filter(|&node| draft.live_nodes[node]) {
            sites.push(Site::Node(node));
            if node >= logic.first_gate() {
                sites.extend([Site::Node(node), Site::Operand(node, true), Site::Operand(node, false)]);
            }
        }
        let free_tap = |input: usize| input < logic.inputs() && draft.live_channels.get(input / WINDOW) != Some(&false);
        let free = (1..logic.nodes()).filter(|&node| draft.live_nodes[node] || free_tap(node - 1));
        Self { sites, pools: [(1..logic.nodes()).collect(), free.collect()], visible }
    }

    /// An edited circuit that the trace speaks for. `mending` says whether any bit is wrong.
    #[inline(always)]
    pub fn propose<S: Simd>(
        &self,
        simd: S,
        logic: &Logic,
        trace: &Trace,
        mending: bool,
        random: &mut Random,
    ) -> Option<Logic> {
        let patch = mending && random.random_bool(PATCHES);
        let site = match patch && random.random_bool(0.5) {
            true => Site::Output(random.random_range(0..self.visible)),
            false => *self.sites.choose(random)?,
        };
        let (row, present, open) = match site {
            Site::Node(node) => (trace.node_row(node), Lit::of(node), None),
            Site::Output(channel) => (trace.output_row(channel), logic.outputs()[channel], None),
            Site::Operand(node, first) => {
                let gate = logic.gate(node)?;
                let (own, other) = if first { (gate.a, gate.b) } else { (gate.b, gate.a) };
                (trace.node_row(node), own, (gate.kind == Kind::And).then_some(other))
            }
        };
        let wish = Wish::new(simd, trace, row, present, open);
        let mut edit = Edit { logic, gates: Vec::new() };
        let downstream = downstream(logic, site);
        let usable = |node: usize| !downstream[node] && node != present.node();
        if patch {
            let cube = wish.cube(&self.divisors(usable, random), LONGEST_CUBE, random)?;
            let cube = cube.into_iter().fold(Lit::TRUE, |all, lit| edit.add(Kind::And, all, lit));
            let patched = edit.add(Kind::Xor, present, cube);
            return Some(edit.finish(site, patched));
        }
        let fanins = |lit: Lit| logic.gate(lit.node()).map(|gate| [gate.a, gate.b]);
        let near = fanins(present).filter(|_| matches!(site, Site::Node(_)));
        let (partner, old) = match (random.random_range(0..10), near) {
            (0..3, _) => (Lit::FALSE, 0),
            (3..7, Some([a, b])) => {
                if random.random() {
                    (a, b.node())
                } else {
                    (b, a.node())
                }
            }
            (7, Some(near)) => (*fanins(*near.choose(random)?)?.choose(random)?, 0),
            (8, _) => (Lit::of(*self.pools[1].choose(random).filter(|&&node| usable(node))?), 0),
            _ if wish.flips > 0 || random.random_bool(DETOURS) => (present, 0),
            _ => (Lit::FALSE, 0),
        };
        let mut divisors = self.divisors(|node| usable(node) && node != old && node != partner.node(), random);
        if partner == Lit::FALSE {
            divisors.insert(0, 0);
        }
        let slack = match partner == present {
            true => u64::from(wish.flips == 0),
            false => 1 + if random.random_bool(GAMBLES) { random.random_range(0..8) } else { 0 },
        };
        let (kind, a, b, inverted) = wish.best_gate(partner, &divisors, wish.flips + slack)?;
        let replacement = edit.add(kind, a, b) ^ inverted;
        Some(edit.finish(site, replacement))
    }

    /// Usable nodes in a scrambled order; often only some, so that a false favourite does not always win.
    fn divisors(&self, usable: impl Fn(usize) -> bool, random: &mut Random) -> Vec<usize> {
        let pool = &self.pools[usize::from(random.random_bool(0.6))];
        let count = pool.len() >> [0, 0, 1, 2][random.random_range(0..4)];
        let (mut at, stride) =
            (random.random_range(0..pool.len()), [1009, 1201, 1597, 2003][random.random_range(0..4)] % pool.len());
        let next = || {
            at = if at + stride >= pool.len() { at + stride - pool.len() } else { at + stride };
            pool[at]
        };
        std::iter::repeat_with(next).take(count).filter(|&node| usable(node)).collect()
    }
}

/// The nodes that a replacement at `site` must not read, because they would read it.
fn downstream(logic: &Logic, site: Site) -> Vec<bool> {
    let mut marked = vec![false; logic.nodes()];
    if let Site::Node(root) | Site::Operand(root, _) = site {
        marked[root] = true;
        for (node, gate) in logic.numbered_gates().skip(root.saturating_sub(logic.first_gate())) {
            marked[node] |= marked[gate.a.node()] | marked[gate.b.node()];
        }
    }
    marked
}

/// New gates for a circuit.
struct Edit<'a> {
    logic: &'a Logic,
    gates: Vec<Gate>,
}

impl Edit<'_> {
    fn add(&mut self, kind: Kind, a: Lit, b: Lit) -> Lit {
        self.gates.push(Gate { kind, a, b });
        Lit::of(self.logic.nodes() + self.gates.len() - 1)
    }

    fn finish(self, site: Site, replacement: Lit) -> Logic {
        let (mut gates, mut outputs) = (self.logic.gates().to_vec(), self.logic.outputs().to_vec());
        match site {
            Site::Output(channel) => outputs[channel] = replacement,
            Site::Operand(node, true) => gates[node - self.logic.first_gate()].a = replacement,
            Site::Operand(node, false) => gates[node - self.logic.first_gate()].b = replacement,
            Site::Node(node) => {
                let reads = gates.iter_mut().flat_map(|gate| [&mut gate.a, &mut gate.b]).chain(&mut outputs);
                reads.filter(|read| read.node() == node).for_each(|read| *read = replacement ^ read.inverted());
            }
        }
        gates.extend(self.gates);
        Logic::from_graph(self.logic.inputs(), &gates, &outputs)
    }
}

/// Gives each dead channel something to carry, so that its taps offer later edits a wider view: a live signal one
/// tick later, another spare's, or the ray that a live signal casts in one direction.
pub fn with_fresh_spares(draft: &Draft, random: &mut Random) -> Logic {
    let Moves { pools: [_, live], .. } = Moves::new(draft, 0);
    let (mut edit, mut outputs) = (Edit { logic: &draft.logic, gates: Vec::new() }, draft.logic.outputs().to_vec());
    let mut previous = None;
    for channel in (0..outputs.len()).filter(|&channel| !draft.live_channels[channel]) {
        let signal = Lit::of(live[random.random_range(0..live.len())]) ^ random.random_bool(0.25);
        let position = random.random_range(0..WINDOW);
        let tap = |channel: usize| Lit::input(channel * WINDOW + position);
        outputs[channel] = match (random.random_range(0..4), previous.replace(channel)) {
            (2, Some(previous)) => tap(previous),
            (3, _) => !edit.add(Kind::And, !signal, !tap(channel)),
            _ => signal,
        };
    }
    Logic::from_graph(draft.logic.inputs(), &[draft.logic.gates(), &edit.gates].concat(), &outputs)
}
