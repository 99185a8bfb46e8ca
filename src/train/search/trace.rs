//! Bit-parallel runs of a hard circuit, and which of its values mattered.

use crate::circuit::{Kind, Logic, WINDOW, influence};
use crate::simd::dispatch;
use crate::train::board::{BLOCK, Board, Shift};
use fearless_simd::{prelude::*, u64x8};

/// A circuit, with the parts of it that can reach a visible channel.
#[derive(Clone)]
pub struct Draft {
    pub logic: Logic,
    pub live_nodes: Vec<bool>,
    pub live_channels: Vec<bool>,
    pub gates: usize,
    pub channels: usize,
}

impl Draft {
    pub fn new(logic: Logic, visible: usize) -> Self {
        let (live_nodes, live_channels) = influence(&logic, 0..visible);
        let count = |flags: &[bool]| flags.iter().filter(|&&live| live).count();
        Self {
            gates: count(&live_nodes[logic.first_gate()..]),
            channels: count(&live_channels),
            logic,
            live_nodes,
            live_channels,
        }
    }
}

/// Rows of words, one for each signal, with room around them for shifted loads.
#[derive(Default)]
pub struct Rows {
    words: Vec<u64>,
    origin: usize,
    stride: usize,
}

impl Rows {
    fn reshape(&mut self, rows: usize, length: usize, margin: usize) {
        // An odd number of cache lines spreads the rows over the cache's sets.
        self.stride = length | BLOCK;
        let needed = rows * self.stride + 2 * (margin + 2 * BLOCK);
        if self.words.len() < needed {
            self.words.resize(needed, 0);
        }
        self.origin = margin + BLOCK + self.words.as_ptr().addr().wrapping_neg() % 64 / 8;
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, row: usize, at: usize) -> u64x8<S> {
        load(simd, &self.words, self.origin + row * self.stride + at)
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, row: usize, at: usize, value: u64x8<S>) {
        let at = self.origin + row * self.stride + at;
        value.store_slice(&mut self.words[at..at + BLOCK]);
    }

    #[inline(always)]
    fn include<S: Simd>(&mut self, simd: S, row: usize, at: usize, value: u64x8<S>) {
        self.set(row, at, self.get(simd, row, at) | value);
    }

    /// Block `word` of the plane at `slot` of `row`, as its cells' neighbours see it.
    #[inline(always)]
    fn shifted<S: Simd>(&self, simd: S, row: usize, slot: usize, word: usize, shifts: &[Shift]) -> u64x8<S> {
        let mut result = u64x8::splat(simd, 0);
        for shift in shifts {
            let at = (self.origin + row * self.stride + slot + word).wrapping_add_signed(shift.offset >> 6);
            let (words, bits) = (&self.words[at..at + BLOCK + 1], (shift.offset & 63) as u32);
            let moved = (load(simd, words, 0) >> bits) | ((load(simd, words, 1) << 1) << (63 - bits));
            result |= moved & load(simd, &shift.mask, word);
        }
        result
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u64], at: usize) -> u64x8<S> {
    u64x8::from_slice(simd, &words[at..at + BLOCK])
}

/// Rows are ordered: each channel's state, each channel's output, then the nodes.
#[derive(Default)]
pub struct Trace {
    pub values: Rows,
    /// Where flipping one value would spoil a right bit, to first order.
    pub keep: Rows,
    /// Where flipping one value would mend a wrong bit, to first order.
    pub want: Rows,
    /// Words in use in each row.
    pub length: usize,
    channels: usize,
}

impl Trace {
    pub fn output_row(&self, channel: usize) -> usize {
        self.channels + channel
    }

    pub fn node_row(&self, node: usize) -> usize {
        2 * self.channels + node
    }

    /// The wrong bits on all `boards`, unless there are more than `most`.
    pub fn count_wrong(&mut self, draft: &Draft, boards: &[Board], most: usize) -> Option<usize> {
        self.channels = draft.live_channels.len();
        let parts = Parts::of(draft, false);
        boards.iter().try_fold(0, |wrong, board| {
            self.values.reshape(self.node_row(draft.logic.nodes()), board.words(), board.words());
            Some(wrong + dispatch!(simd => self.run(simd, draft, &parts, board, 0, 0))).filter(|&n| n <= most)
        })
    }

    /// Records every value at every tick, then marks those that mattered. Returns the wrong bits.
    pub fn record(&mut self, draft: &Draft, boards: &[Board]) -> usize {
        self.channels = draft.live_channels.len();
        self.length = boards.iter().map(|board| (board.ticks + 1) * board.words()).sum();
        let (rows, margin) = (self.node_row(draft.logic.nodes()), boards.iter().map(Board::words).max().unwrap_or(0));
        let (all, live) = (Parts::of(draft, true), Parts::of(draft, false));
        let used = (0..2 * self.channels).chain(live.inputs.iter().map(|input| self.node_row(input + 1)));
        let used: Vec<usize> = used.chain(live.gates.iter().map(|&node| self.node_row(node))).collect();
        self.values.reshape(rows, self.length, margin);
        for marks in [&mut self.keep, &mut self.want] {
            marks.reshape(rows, self.length, margin);
            used.iter().for_each(|row| marks.words[marks.origin + row * marks.stride..][..self.length].fill(0));
        }
        let (mut first, mut total) = (0, 0);
        for board in boards {
            dispatch!(simd => {
                let wrong = self.run(simd, draft, &all, board, first, board.words());
                for mending in [false, true].into_iter().take(1 + usize::from(wrong > 0)) {
                    self.mark(simd, draft, &live, board, first, mending);
                }
                total += wrong;
            });
            first += (board.ticks + 1) * board.words();
        }
        total
    }

    /// Tick `t` is kept at word `first + t * step` of each row.
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        draft: &Draft,
        parts: &Parts,
        board: &Board,
        first: usize,
        step: usize,
    ) -> usize {
        let (logic, nodes, rows) = (&draft.logic, self.node_row(0), &mut self.values);
        let zero = u64x8::splat(simd, 0);
        let mut wrong = zero;
        let blocks = || (0..board.words() / BLOCK).map(|block| block * BLOCK);
        if board.neighbours.is_some() {
            for &channel in &parts.channels {
                for word in blocks() {
                    rows.set(channel, first + word, load(simd, &board.start[channel], word));
                }
            }
        }
        for tick in 0..board.ticks {
            let slot = first + tick * step;
            for word in blocks() {
                let at = slot + word;
                rows.set(nodes, at, zero);
                for &input in &parts.inputs {
                    let value = match &board.neighbours {
                        Some(shifts) => rows.shifted(simd, input / WINDOW, slot, word, &shifts[input % WINDOW]),
                        None => load(simd, &board.start[input], word),
                    };
                    rows.set(nodes + 1 + input, at, value);
                }
                for &node in &parts.gates {
                    let gate = logic.gates()[node - logic.first_gate()];
                    let a = rows.get(simd, nodes + gate.a.node(), at) ^ gate.a.flip();
                    let b = rows.get(simd, nodes + gate.b.node(), at) ^ gate.b.flip();
                    let either = (a | b) & u64::from(gate.kind == Kind::Xor).wrapping_neg();
                    rows.set(nodes + node, at, (a & b) ^ either);
                }
            }
            let settling = board.settles && tick + 1 == board.ticks;
            for word in blocks() {
                let real = load(simd, &board.real, word);
                let updates = if let Some(updates) = &board.updates[tick] { load(simd, updates, word) } else { !zero };
                let spared = if let Some(spared) = &board.spared[tick] { load(simd, spared, word) } else { real };
                for &channel in &parts.channels {
                    let output = logic.outputs()[channel];
                    let old = rows.get(simd, channel, slot + word);
                    let new = rows.get(simd, nodes + output.node(), slot + word) ^ output.flip();
                    let new = (new & updates | old & !updates) & spared;
                    rows.set(channel, slot + step + word, new);
                    if settling && draft.live_channels[channel] {
                        wrong += (old ^ new).count_ones();
                    }
                }
                for (channel, target) in board.target.iter().enumerate().filter(|_| tick + 1 >= board.scored_from) {
                    wrong += (rows.get(simd, channel, slot + step + word) ^ load(simd, target, word)).count_ones();
                }
            }
        }
        wrong.reduce_sum() as usize
    }

    /// Carries the wrong bits, or the right ones, back along every path that is sensitive to one flip.
    #[inline(always)]
    fn mark<S: Simd>(&mut self, simd: S, draft: &Draft, parts: &Parts, board: &Board, first: usize, mending: bool) {
        let (logic, nodes, outputs, values) = (&draft.logic, self.node_row(0), self.output_row(0), &self.values);
        let marks = if mending { &mut self.want } else { &mut self.keep };
        let blocks = || (0..board.words() / BLOCK).map(|block| block * BLOCK);
        for tick in (0..board.ticks).rev() {
            let slot = first + tick * board.words();
            for word in blocks() {
                let (at, after, real) = (slot + word, slot + board.words() + word, load(simd, &board.real, word));
                for (channel, target) in board.target.iter().enumerate().filter(|_| tick + 1 >= board.scored_from) {
                    let wrong = values.get(simd, channel, after) ^ load(simd, target, word);
                    marks.include(simd, channel, after, if mending { wrong } else { !wrong & real });
                }
                let updates = if let Some(updates) = &board.updates[tick] { load(simd, updates, word) } else { real };
                let spared = if let Some(spared) = &board.spared[tick] { load(simd, spared, word) } else { real };
                for &channel in &parts.channels {
                    let mut marked = marks.get(simd, channel, after) & spared;
                    if mending && board.settles && tick + 1 == board.ticks {
                        marked |= values.get(simd, channel, at) ^ values.get(simd, channel, after);
                    }
                    marks.set(channel, at, marked & !updates);
                    marks.set(outputs + channel, at, marked & updates);
                    marks.include(simd, nodes + logic.outputs()[channel].node(), at, marked & updates);
                }
                for &node in parts.gates.iter().rev() {
                    let gate = logic.gates()[node - logic.first_gate()];
                    let (marked, always) =
                        (marks.get(simd, nodes + node, at), u64::from(gate.kind == Kind::Xor).wrapping_neg());
                    for (fanin, other) in [(gate.a, gate.b), (gate.b, gate.a)] {
                        let open = (values.get(simd, nodes + other.node(), at) ^ other.flip()) | always;
                        marks.include(simd, nodes + fanin.node(), at, marked & open);
                    }
                }
            }
            let Some(shifts) = board.neighbours.as_ref().filter(|_| tick > 0) else { continue };
            for &input in &parts.inputs {
                for word in blocks() {
                    let back = marks.shifted(simd, nodes + 1 + input, slot, word, &shifts[WINDOW - 1 - input % WINDOW]);
                    marks.include(simd, input / WINDOW, slot + word, back);
                }
            }
        }
    }
}

/// What a run computes.
struct Parts {
    inputs: Vec<usize>,
    gates: Vec<usize>,
    channels: Vec<usize>,
}

impl Parts {
    fn of(draft: &Draft, dead_too: bool) -> Self {
        let logic = &draft.logic;
        let mut inputs: Vec<usize> =
            (0..logic.inputs()).filter(|input| dead_too || draft.live_nodes[input + 1]).collect();
        // Taps at one position need equally many shifts, which makes the loop predictable.
        inputs.sort_by_key(|input| input % WINDOW);
        Self {
            inputs,
            gates: (logic.first_gate()..logic.nodes()).filter(|&node| dead_too || draft.live_nodes[node]).collect(),
            channels: (0..logic.outputs().len()).filter(|&channel| dead_too || draft.live_channels[channel]).collect(),
        }
    }
}
