//! The gate list on one tile, forwards and backwards.

use super::tile::{TILE, Tile, totals};
use crate::model::{Relaxed, SoftGate};
use crate::train::maths::SLOPE_FLOOR;
use fearless_simd::{f32x4, f32x16, prelude::*};

/// Where a signal is kept. Every signal has a place in the record. Slots are reused, so that they
/// stay in cache: they hold gradients, or values when no way back follows.
#[derive(Clone, Copy)]
pub struct Signal {
    pub record: usize,
    pub slot: usize,
}

/// Byte offsets, which spare the hot loops their shifts.
#[derive(Clone, Copy)]
struct Op {
    unit: u32,
    own: u32,
    operands: [u32; 2],
}

/// The slot that always holds [`SLOPE_FLOOR`], which stands for zero.
const ZERO: u32 = 0;

/// The gates that reach an output.
pub struct Program {
    in_slots: Vec<Op>,
    in_record: Vec<Op>,
    /// For each operand, the slot with its gradient so far: [`ZERO`] for its last reader, so that
    /// none needs clearing.
    so_far: Vec<[u32; 2]>,
    /// The network inputs that are read.
    pub inputs: Vec<(usize, Signal)>,
    pub outputs: Vec<Signal>,
    /// The slots from 1 to this one start the way back with a gradient.
    seeded: usize,
    slots: usize,
    units: usize,
}

/// One thread's working memory.
#[derive(Default)]
pub struct ThreadMemory {
    pub record: Vec<Tile>,
    pub slots: Vec<Tile>,
}

impl Program {
    /// `also_read` lists inputs that get a place even if no gate reads them.
    pub fn new(network: &Relaxed, also_read: impl Iterator<Item = usize>) -> Self {
        // The unchecked loads and stores below rely on this, and anyone can build a `Relaxed`.
        let reads_earlier =
            |(&SoftGate(_, a, b), own): (&SoftGate, usize)| (a.max(b) as usize) < own;
        assert!(
            network
                .gates
                .iter()
                .zip(network.inputs..)
                .all(reads_earlier),
            "a gate reads a later signal"
        );
        let mut slot: Vec<Option<u32>> = vec![None; network.inputs + network.gates.len()];
        let (mut free, mut slots, mut so_far) = (Vec::new(), 0, Vec::new());
        let mut claim = |slot: &mut Option<u32>, free: &mut Vec<u32>| {
            let before = slot.unwrap_or(ZERO);
            slot.get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    slots += 1;
                    slots
                })
            });
            bytes::<Tile>(before as usize)
        };
        for signal in also_read.chain(network.outputs.iter().map(|&signal| signal as usize)) {
            claim(&mut slot[signal], &mut free);
        }
        let seeded = slot.iter().flatten().count();
        for (index, &SoftGate(_, a, b)) in network.gates.iter().enumerate().rev() {
            if let Some(own) = slot[network.inputs + index] {
                free.push(own);
                so_far.push([a, b].map(|operand| claim(&mut slot[operand as usize], &mut free)));
            }
        }
        so_far.reverse();
        let mut record = 0..;
        let signals: Vec<Option<Signal>> = slot
            .iter()
            .map(|&slot| {
                Some(Signal {
                    slot: slot? as usize,
                    record: record.next()?,
                })
            })
            .collect();
        let ops = |place: fn(Signal) -> usize| {
            let place = |signal: usize| Some(bytes::<Tile>(place(signals[signal]?)));
            let op = |(&SoftGate(unit, a, b), own): (&SoftGate, usize)| {
                let unit = bytes::<[f32; 4]>(unit as usize);
                Some(Op {
                    unit,
                    own: place(own)?,
                    operands: [place(a as usize)?, place(b as usize)?],
                })
            };
            network
                .gates
                .iter()
                .zip(network.inputs..)
                .filter_map(op)
                .collect()
        };
        Self {
            in_slots: ops(|signal| signal.slot),
            in_record: ops(|signal| signal.record),
            so_far,
            inputs: (0..network.inputs)
                .filter_map(|input| Some((input, signals[input]?)))
                .collect(),
            outputs: network
                .outputs
                .iter()
                .filter_map(|&signal| signals[signal as usize])
                .collect(),
            seeded,
            slots: slots as usize + 1,
            units: network
                .gates
                .iter()
                .map(|gate| gate.0 as usize + 1)
                .max()
                .unwrap_or(0),
        }
    }

    pub fn gates(&self) -> usize {
        self.in_slots.len()
    }

    /// The record or the slots, large enough for this program.
    #[inline(always)]
    pub fn values<'a>(&self, scratch: &'a mut ThreadMemory, recorded: bool) -> &'a mut [Tile] {
        let (values, length) = match recorded {
            true => (&mut scratch.record, self.inputs.len() + self.gates()),
            false => (&mut scratch.slots, self.slots),
        };
        values.resize(length, Tile::default());
        values
    }

    /// The slots, ready to take the outputs' gradients.
    #[inline(always)]
    pub fn gradients<'a>(&self, scratch: &'a mut ThreadMemory) -> &'a mut [Tile] {
        let slots = self.values(scratch, false);
        slots[..=self.seeded].fill(Tile([SLOPE_FLOOR; TILE]));
        slots
    }

    /// Computes every gate as `c0 + c1·a + c2·b + c3·ab`.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        coefficients: &[[f32; 4]],
        scratch: &mut ThreadMemory,
        recorded: bool,
    ) {
        assert!(coefficients.len() >= self.units);
        let values = self.values(scratch, recorded).as_mut_ptr();
        for op in if recorded {
            &self.in_record
        } else {
            &self.in_slots
        } {
            // SAFETY: `new` counted the places and the units.
            unsafe {
                let [c0, c1, c2, c3] =
                    splat(simd, &*coefficients.as_ptr().byte_add(op.unit as usize));
                let (a, b) = (
                    at(values, op.operands[0]).load(simd),
                    at(values, op.operands[1]).load(simd),
                );
                at(values, op.own).store([
                    a[0].mul_add(b[0].mul_add(c3, c1), b[0].mul_add(c2, c0)),
                    a[1].mul_add(b[1].mul_add(c3, c1), b[1].mul_add(c2, c0)),
                ]);
            }
        }
    }

    /// Carries the outputs' gradients to the inputs, and adds those of the coefficients to `sums`.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        coefficients: &[[f32; 4]],
        scratch: &mut ThreadMemory,
        sums: &mut [[f32; 4]],
    ) {
        assert!(coefficients.len().min(sums.len()) >= self.units);
        let (values, gradients) = (
            self.values(scratch, true).as_mut_ptr(),
            self.values(scratch, false).as_mut_ptr(),
        );
        for ((op, recorded), so_far) in self
            .in_slots
            .iter()
            .zip(&self.in_record)
            .zip(&self.so_far)
            .rev()
        {
            // SAFETY: as for `forward`.
            unsafe {
                let [_, c1, c2, c3] =
                    splat(simd, &*coefficients.as_ptr().byte_add(op.unit as usize));
                let (a, b) = (
                    at(values, recorded.operands[0]).load(simd),
                    at(values, recorded.operands[1]).load(simd),
                );
                let g = at(gradients, op.own).load(simd);
                let ga = [g[0] * a[0], g[1] * a[1]];
                for (side, other, slope) in [(0, b, c1), (1, a, c2)] {
                    let sum = at(gradients, so_far[side]).load(simd);
                    at(gradients, op.operands[side]).store([
                        g[0].mul_add(other[0].mul_add(c3, slope), sum[0]),
                        g[1].mul_add(other[1].mul_add(c3, slope), sum[1]),
                    ]);
                }
                let terms = [
                    g[0] + g[1],
                    ga[0] + ga[1],
                    g[0].mul_add(b[0], g[1] * b[1]),
                    ga[0].mul_add(b[0], ga[1] * b[1]),
                ];
                let sum = &mut *sums.as_mut_ptr().byte_add(op.unit as usize);
                (totals(terms) + f32x4::from_slice(simd, sum)).store_slice(sum);
            }
        }
    }
}

fn bytes<T>(count: usize) -> u32 {
    u32::try_from(count * size_of::<T>())
        .expect("the limits on gates and inputs keep offsets small")
}

#[inline(always)]
unsafe fn at<'a>(tiles: *mut Tile, offset: u32) -> &'a mut Tile {
    // SAFETY: the caller vouches for the offset.
    unsafe { &mut *tiles.byte_add(offset as usize) }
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
