//! Which channel feeds which, and circuits with fewer channels.

use super::{Automaton, Circuit, Lit, Logic, Ports, WINDOW};
use crate::error::{Result, ensure};
use bitvec::vec::BitVec;
use petgraph::graphmap::DiGraphMap;

/// For each node, whether it can ever affect one of the channels `visible`, and the same for each
/// channel.
pub fn influence(
    logic: &Logic,
    visible: impl IntoIterator<Item = usize>,
) -> (Vec<bool>, Vec<bool>) {
    let (mut nodes, mut channels) = (
        vec![false; logic.nodes()],
        vec![false; logic.outputs().len()],
    );
    let mut pending = Vec::new();
    for channel in visible {
        channels[channel] = true;
        pending.push(logic.outputs()[channel].node());
    }
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut nodes[node], true) || node == 0 {
            continue;
        }
        if let Some(gate) = logic.gate(node) {
            pending.extend(gate.fanins());
        } else if let Some(output) = logic.outputs().get((node - 1) / WINDOW) {
            channels[(node - 1) / WINDOW] = true;
            pending.push(output.node());
        }
    }
    (nodes, channels)
}

/// An edge from each channel to every channel whose next value reads it.
pub fn channel_graph(logic: &Logic) -> DiGraphMap<usize, ()> {
    let channels = logic.outputs().len();
    let mut reads: Vec<BitVec> = vec![BitVec::repeat(false, channels); logic.first_gate()];
    (0..channels * WINDOW).for_each(|tap| reads[tap + 1].set(tap / WINDOW, true));
    for gate in logic.gates() {
        reads.push(reads[gate.a.node()].clone() | &reads[gate.b.node()]);
    }
    let mut graph = DiGraphMap::new();
    for (channel, output) in logic.outputs().iter().enumerate() {
        graph.add_node(channel);
        graph.extend(
            reads[output.node()]
                .iter_ones()
                .map(|source| (source, channel)),
        );
    }
    graph
}

impl Circuit {
    /// Drops the channels that no visible channel reads, however many ticks later. Visible ones
    /// come first.
    pub fn keep_visible(&self, visible: &[usize]) -> Result<Circuit> {
        let automaton = self.ports.automaton()?;
        let count = automaton.channels.len();
        ensure!(!visible.is_empty(), "at least one channel must be visible");
        for (index, channel) in visible.iter().enumerate() {
            ensure!(
                *channel < count,
                "there is no channel {channel}: the channels are 0 to {}",
                count - 1
            );
            ensure!(
                !visible[..index].contains(channel),
                "channel {channel} is listed twice"
            );
        }
        let (_, live) = influence(&self.logic, visible.iter().copied());
        let hidden = (0..count).filter(|channel| live[*channel] && !visible.contains(channel));
        let kept: Vec<usize> = visible.iter().copied().chain(hidden).collect();
        let fewer = Automaton {
            channels: kept.iter().map(|&c| automaton.channels[c]).collect(),
            ..automaton.clone()
        };
        let outputs: Vec<Lit> = kept
            .iter()
            .map(|&channel| self.logic.outputs()[channel])
            .collect();
        let logic = automaton.read_from(&fewer, &self.logic.with_outputs(&outputs));
        Circuit::new(logic, Ports::Automaton(fewer))
    }
}

impl Automaton {
    /// `logic`, which has this automaton's inputs, with those of `other`. Channels that `other`
    /// lacks read as 0.
    pub fn read_from(&self, other: &Automaton, logic: &Logic) -> Logic {
        let taps = self.channels.iter().flat_map(|number| {
            let channel = other.channels.iter().position(|other| other == number);
            (0..WINDOW).map(move |position| {
                channel.map_or(Lit::FALSE, |c| Lit::input(c * WINDOW + position))
            })
        });
        let parameters = (0..self.parameter_bits()).map(|bit| Lit::input(other.taps() + bit));
        logic.with_inputs(
            other.taps() + other.parameter_bits(),
            &taps.chain(parameters).collect::<Vec<_>>(),
        )
    }
}
