//! The gate list on 32 cells at a time, forwards and backwards.

use crate::model::{Relaxed, SoftGate};
use fearless_simd::{f32x4, f32x16, prelude::*};

pub const TILE: usize = 32;

/// One value for each cell of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Tile(pub [f32; TILE]);

impl Tile {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        let mut tile = Self::default();
        for (lane, slot) in tile.0.iter_mut().enumerate() {
            *slot = value(lane);
        }
        tile
    }

    /// The bits of tile `tile` in `plane`, as 0 and 1.
    #[inline(always)]
    pub fn of_bits(plane: &[u64], tile: usize) -> Self {
        let bits = (plane[tile / 2] >> (tile % 2 * TILE)) as u32;
        Self::from_fn(|lane| if bits & 1 << lane == 0 { 0.0 } else { 1.0 })
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Tile) {
        *self = Self::from_fn(|lane| self.0[lane] + other.0[lane]);
    }

    #[inline(always)]
    pub fn times(&self, other: &Tile) -> Self {
        Self::from_fn(|lane| self.0[lane] * other.0[lane])
    }

    #[inline(always)]
    pub fn minus(&self, other: &Tile) -> Self {
        Self::from_fn(|lane| self.0[lane] - other.0[lane])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [f32x16<S>; 2] {
        [f32x16::from_slice(simd, &self.0[..16]), f32x16::from_slice(simd, &self.0[16..])]
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, [low, high]: [f32x16<S>; 2]) {
        low.store_slice(&mut self.0[..16]);
        high.store_slice(&mut self.0[16..]);
    }
}

/// A place in the values and a place in the gradients.
#[derive(Clone, Copy)]
pub struct Signal {
    pub value: u32,
    pub gradient: u32,
}

struct Op {
    unit: u32,
    gradient: u32,
    a: Signal,
    b: Signal,
}

/// The gates that reach an output. Gradients reuse their places, so that they stay in cache.
pub struct Program {
    ops: Vec<Op>,
    /// The network inputs that are read; the first values are theirs.
    pub inputs: Vec<(usize, Signal)>,
    pub outputs: Vec<Signal>,
    gradients: usize,
}

/// One thread's working memory. Gradients are zero between tiles.
#[derive(Default)]
pub struct Scratch {
    pub values: Vec<Tile>,
    pub gradients: Vec<Tile>,
}

impl Program {
    /// `also_read` lists inputs that get a place even if no gate reads them.
    pub fn new(network: &Relaxed, also_read: impl Iterator<Item = usize>) -> Self {
        let mut place: Vec<Option<u32>> = vec![None; network.inputs + network.gates.len()];
        let (mut free, mut gradients) = (Vec::new(), 0);
        let mut claim = |place: &mut Option<u32>, free: &mut Vec<u32>| {
            place.get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    gradients += 1;
                    gradients - 1
                })
            });
        };
        for signal in also_read.chain(network.outputs.iter().map(|&signal| signal as usize)) {
            claim(&mut place[signal], &mut free);
        }
        for (index, &SoftGate(_, a, b)) in network.gates.iter().enumerate().rev() {
            if let Some(own) = place[network.inputs + index] {
                free.push(own);
                claim(&mut place[a as usize], &mut free);
                claim(&mut place[b as usize], &mut free);
            }
        }
        let mut values = 0..;
        let signals: Vec<Option<Signal>> =
            place.iter().map(|&place| Some(Signal { gradient: place?, value: values.next()? })).collect();
        let op = |(&SoftGate(unit, a, b), own): (&SoftGate, &Option<Signal>)| {
            Some(Op { unit, gradient: (*own)?.gradient, a: signals[a as usize]?, b: signals[b as usize]? })
        };
        Self {
            ops: network.gates.iter().zip(&signals[network.inputs..]).filter_map(op).collect(),
            inputs: (0..network.inputs).filter_map(|input| Some((input, signals[input]?))).collect(),
            outputs: network.outputs.iter().filter_map(|&signal| signals[signal as usize]).collect(),
            gradients: gradients as usize,
        }
    }

    pub fn gates(&self) -> usize {
        self.ops.len()
    }

    pub fn fit(&self, scratch: &mut Scratch) {
        scratch.values.resize(self.inputs.len() + self.ops.len(), Tile::default());
        scratch.gradients.resize(self.gradients, Tile::default());
    }

    /// Computes every gate as `c0 + c1·a + c2·b + c3·ab`.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, coefficients: &[[f32; 4]], values: &mut [Tile]) {
        for (op, own) in self.ops.iter().zip(self.inputs.len()..) {
            let [c0, c1, c2, c3] = splat(simd, &coefficients[op.unit as usize]);
            let (a, b) = (values[op.a.value as usize].load(simd), values[op.b.value as usize].load(simd));
            values[own].store([
                a[0].mul_add(b[0].mul_add(c3, c1), b[0].mul_add(c2, c0)),
                a[1].mul_add(b[1].mul_add(c3, c1), b[1].mul_add(c2, c0)),
            ]);
        }
    }

    /// Carries the outputs' gradients to the inputs, and adds those of the coefficients to `sums`.
    #[inline(always)]
    pub fn backward<S: Simd>(&self, simd: S, coefficients: &[[f32; 4]], scratch: &mut Scratch, sums: &mut [[f32; 4]]) {
        let (values, gradients) = (scratch.values.as_slice(), scratch.gradients.as_mut_slice());
        for op in self.ops.iter().rev() {
            let [_, c1, c2, c3] = splat(simd, &coefficients[op.unit as usize]);
            let (a, b) = (values[op.a.value as usize].load(simd), values[op.b.value as usize].load(simd));
            let g = gradients[op.gradient as usize].load(simd);
            gradients[op.gradient as usize] = Tile::default();
            for (signal, other, slope) in [(op.a, b, c1), (op.b, a, c2)] {
                let into = &mut gradients[signal.gradient as usize];
                let sum = into.load(simd);
                into.store([
                    g[0].mul_add(other[0].mul_add(c3, slope), sum[0]),
                    g[1].mul_add(other[1].mul_add(c3, slope), sum[1]),
                ]);
            }
            let ga = [g[0] * a[0], g[1] * a[1]];
            let terms =
                [g[0] + g[1], ga[0] + ga[1], g[0].mul_add(b[0], g[1] * b[1]), ga[0].mul_add(b[0], ga[1] * b[1])];
            let sum = &mut sums[op.unit as usize];
            (totals(terms) + f32x4::from_slice(simd, sum)).store_slice(sum);
        }
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, values: &[f32; 4]) -> [f32x16<S>; 4] {
    [
        f32x16::splat(simd, values[0]),
        f32x16::splat(simd, values[1]),
        f32x16::splat(simd, values[2]),
        f32x16::splat(simd, values[3]),
    ]
}

/// The sum of each of four vectors. Narrowing first keeps the shuffles inside 128 bits, where they are cheap.
#[inline(always)]
pub fn totals<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x4<S> {
    let (a, b, c, d) = (narrowed(a), narrowed(b), narrowed(c), narrowed(d));
    let (even, odd) = (a.zip_low(c) + a.zip_high(c), b.zip_low(d) + b.zip_high(d));
    even.zip_low(odd) + even.zip_high(odd)
}

#[inline(always)]
fn narrowed<S: Simd>(wide: f32x16<S>) -> f32x4<S> {
    let (low, high) = wide.split();
    let (low, high) = (low + high).split();
    low + high
}
