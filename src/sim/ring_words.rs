//! Rings as bits in words: packing them, their rule tables, and one tick.

use crate::lanes::word::Word;
use fearless_simd::{mask8x64, prelude::*, u8x64, u32x8, u64x4, u64x8};

pub type Byte = std::mem::MaybeUninit<u8>;

/// Words of samples that take a tick together, which hides its latency and loads each table once.
pub const GROUPS: usize = 4;

/// How rings of one length lie in words.
#[derive(Clone, Copy)]
pub struct RingLayout {
    cells: usize,
    /// Words in a ring.
    pub words: usize,
    /// Rings in a slot.
    pub fields: usize,
    /// The lanes of first cells, and how far the last cells lie beyond them in the last word.
    first: u64,
    span: u32,
    wrap: u64,
}

#[inline(always)]
fn vector<S: Simd>(simd: S, word: &Word) -> u64x8<S> {
    u64x8::from_slice(simd, &word.0)
}

#[inline(always)]
fn select<S: Simd>(choice: u64x8<S>, one: u64x8<S>, zero: u64x8<S>) -> u64x8<S> {
    zero ^ (choice & (one ^ zero))
}

/// 64 bytes from `at` on, with zeros past the end.
#[inline(always)]
fn bytes_at<S: Simd>(simd: S, bytes: &[u8], at: usize) -> u8x64<S> {
    if let Some(whole) = bytes.get(at..at + 64) {
        return u8x64::from_slice(simd, whole);
    }
    let (mut padded, rest) = ([0; 64], bytes.get(at..).unwrap_or_default());
    padded[..rest.len()].copy_from_slice(rest);
    u8x64::from_slice(simd, &padded)
}

#[inline(always)]
fn lanes_with<S: Simd>(bytes: u8x64<S>, bit: usize) -> u64 {
    (bytes & (1_u8 << bit)).simd_ne(0).to_bitmask()
}

/// The bits, a byte each.
#[inline(always)]
fn bytes_of<S: Simd>(simd: S, bits: u64) -> [u8; 64] {
    // Only AVX-512 turns bits into a mask at no cost.
    if size_of::<S::u8s>() == 64 {
        return mask8x64::from_bitmask(simd, bits)
            .select(u8x64::splat(simd, 1), u8x64::splat(simd, 0))
            .to_array();
    }
    bytemuck::cast([half_bytes_of(simd, bits), half_bytes_of(simd, bits >> 32)])
}

/// The low 32 bits, a byte each.
#[inline(always)]
fn half_bytes_of<S: Simd>(simd: S, bits: u64) -> [u8; 32] {
    const SPREAD: [u64; 4] = [
        0,
        0x0101_0101_0101_0101,
        0x0202_0202_0202_0202,
        0x0303_0303_0303_0303,
    ];
    const PLACES: [u64; 4] = [0x8040_2010_0804_0201_u64.to_le(); 4];
    let spread = u32x8::splat(simd, (bits as u32).to_le())
        .to_bytes()
        .swizzle_dyn_within_blocks(u64x4::from_slice(simd, &SPREAD).to_bytes());
    (spread & u64x4::from_slice(simd, &PLACES).to_bytes())
        .min(1)
        .to_array()
}

impl RingLayout {
    pub fn new(cells: usize, wrap: bool) -> Self {
        let fields = (64 / cells).max(1);
        let first = (0..fields).map(|field| 1 << (field * cells)).sum();
        Self {
            cells,
            words: cells.div_ceil(64),
            fields,
            first,
            span: (cells - 1) as u32 % 64,
            wrap: u64::from(wrap).wrapping_neg(),
        }
    }

    /// Lanes past a slot's last cell get values of the next sample, which no tick lets in. Returns
    /// the OR of the bytes.
    #[inline(always)]
    pub fn pack<S: Simd>(self, simd: S, starts: &[u8], state: &mut [Word]) -> u8x64<S> {
        let (mut seen, mut at) = (u8x64::splat(simd, 0), 0);
        for ring in state.chunks_exact_mut(self.words) {
            for slot in 0..8 {
                for (index, word) in ring.iter_mut().enumerate() {
                    let bytes = bytes_at(simd, starts, at + 64 * index);
                    (word.0[slot], seen) = (lanes_with(bytes, 0), seen | bytes);
                }
                at += self.fields * self.cells;
            }
        }
        seen
    }

    /// The inverse of [`RingLayout::pack`].
    #[inline(always)]
    pub fn unpack<S: Simd>(self, simd: S, state: &[Word], out: &mut [Byte]) {
        let mut at = 0;
        for ring in state.chunks_exact(self.words) {
            for slot in 0..8 {
                for (index, word) in ring.iter().enumerate() {
                    let bytes = bytes_of(simd, word.0[slot]).map(Byte::new);
                    // A store may spill into later samples, which are written next.
                    match out.get_mut(at + 64 * index..).unwrap_or_default() {
                        room if room.len() >= 64 => room[..64].copy_from_slice(&bytes),
                        room => room.copy_from_slice(&bytes[..room.len()]),
                    }
                }
                at += self.fields * self.cells;
            }
        }
    }

    /// Writes `states`, which are `stride` words apart, as the rows from `first` on of each
    /// sample's `rows`.
    #[inline(always)]
    pub fn unpack_rows<S: Simd>(
        self,
        simd: S,
        (states, stride): (&[Word], usize),
        out: &mut [Byte],
        rows: usize,
        first: usize,
    ) {
        let (length, halves, count) = (
            rows * self.cells,
            self.cells.div_ceil(32),
            states.len() / stride,
        );
        let mut start = 0;
        for ring in (0..stride).step_by(self.words) {
            for (slot, field) in
                (0..8).flat_map(|slot| (0..self.fields).map(move |field| (slot, field)))
            {
                // A store may spill into the sample's later rows, which are written next.
                let Some(out) = out.get_mut(start + first * self.cells..start + length) else {
                    return;
                };
                // Rows whose stores all fit go straight to their place.
                let roomy = out.len().checked_sub(32 * halves).map_or(0, |spare| {
                    if spare >= count * self.cells {
                        count
                    } else {
                        count.min(spare / self.cells + 1)
                    }
                });
                let (shift, into, from) = (
                    field * self.cells,
                    out.as_mut_ptr(),
                    states[ring..].as_ptr(),
                );
                for row in 0..roomy {
                    // SAFETY: the row is one of `states`, and `out` has room for all its halves.
                    unsafe {
                        let (into, from) = (
                            into.add(row * self.cells).cast::<[u8; 32]>(),
                            from.add(row * stride),
                        );
                        for word in 0..halves / 2 {
                            *into.add(2 * word).cast() = bytes_of(simd, (*from.add(word)).0[slot]);
                        }
                        if halves % 2 == 1 {
                            *into.add(halves - 1) =
                                half_bytes_of(simd, (*from.add(halves / 2)).0[slot] >> shift);
                        }
                    }
                }
                for row in roomy..count {
                    for (half, room) in out
                        .get_mut(row * self.cells..)
                        .unwrap_or_default()
                        .chunks_mut(32)
                        .take(halves)
                        .enumerate()
                    {
                        let bytes = half_bytes_of(
                            simd,
                            states[row * stride + ring + half / 2].0[slot]
                                >> (shift + 32 * (half % 2)),
                        );
                        room.iter_mut()
                            .zip(bytes)
                            .for_each(|(into, byte)| _ = into.write(byte));
                    }
                }
                start += length;
            }
        }
    }

    #[inline(always)]
    pub fn share_tables<S: Simd>(self, simd: S, numbers: &[u8], tables: &mut [Word]) {
        for (index, table) in tables.chunks_exact_mut(8).enumerate() {
            let bytes = bytes_at(simd, numbers, 64 * index);
            for (bit, word) in table.iter_mut().enumerate() {
                *word = Word::splat(lanes_with(bytes, bit) * self.first);
            }
        }
    }

    #[inline(always)]
    pub fn own_tables<S: Simd>(self, simd: S, numbers: &[u8], tables: &mut [Word]) {
        for (index, table) in tables.chunks_exact_mut(8).enumerate() {
            for slot in 0..8 {
                let bytes = bytes_at(simd, numbers, slot * self.fields * self.cells + 64 * index);
                for (bit, word) in table.iter_mut().enumerate() {
                    word.0[slot] = lanes_with(bytes, bit);
                }
            }
        }
    }

    /// Gives each cell the table of its right neighbour.
    #[inline(always)]
    pub fn shift_tables<S: Simd>(self, simd: S, tables: &mut [Word]) {
        for bit in 0..8 {
            let mut right = Self { wrap: !0, ..self }.right_of_last(
                simd,
                vector(simd, &tables[bit]),
                vector(simd, &tables[8 * self.words - 8 + bit]),
            );
            for index in (0..self.words).rev() {
                let own = vector(simd, &tables[8 * index + bit]);
                right.store_slice(&mut tables[8 * index + bit].0);
                right =
                    (vector(simd, &tables[8 * index.saturating_sub(1) + bit]) >> 1) | (own << 63);
            }
        }
    }

    #[inline(always)]
    fn right_of_last<S: Simd>(self, simd: S, first: u64x8<S>, last: u64x8<S>) -> u64x8<S> {
        select(
            u64x8::splat(simd, self.first << self.span),
            (first << self.span) & self.wrap,
            last >> 1,
        )
    }

    /// Takes `ticks` ticks in place.
    #[inline(always)]
    pub fn advance<S: Simd>(self, simd: S, tables: &[Word], state: &mut [Word], ticks: usize) {
        if state.len() == GROUPS * self.words {
            return self.advance_together::<S, GROUPS>(simd, tables, state, ticks);
        }
        for ring in state.chunks_exact_mut(self.words) {
            self.advance_together::<S, 1>(simd, tables, ring, ticks);
        }
    }

    #[inline(always)]
    fn advance_together<S: Simd, const N: usize>(
        self,
        simd: S,
        tables: &[Word],
        state: &mut [Word],
        ticks: usize,
    ) {
        let (tables, last) = (&tables.as_chunks::<8>().0[..self.words], self.words - 1);
        let mut rest = state;
        let rings: [&mut [Word]; N] = std::array::from_fn(|_| {
            let ring;
            (ring, rest) = std::mem::take(&mut rest).split_at_mut(self.words);
            ring
        });
        let zero = u64x8::splat(simd, 0);
        for _ in 0..ticks {
            let (mut left, mut own, mut right_of_last) = ([zero; N], [zero; N], [zero; N]);
            for n in 0..N {
                let (start, end) = (vector(simd, &rings[n][0]), vector(simd, &rings[n][last]));
                left[n] = select(
                    u64x8::splat(simd, self.first),
                    (end >> self.span) & self.wrap,
                    start << 1,
                );
                (own[n], right_of_last[n]) = (start, self.right_of_last(simd, start, end));
            }
            for index in 0..last {
                let table = tables[index];
                for n in 0..N {
                    let after = vector(simd, &rings[n][index + 1]);
                    look_up(
                        simd,
                        &table,
                        [left[n], own[n], (own[n] >> 1) | (after << 63)],
                    )
                    .store_slice(&mut rings[n][index].0);
                    (left[n], own[n]) = ((after << 1) | (own[n] >> 63), after);
                }
            }
            for n in 0..N {
                look_up(simd, &tables[last], [left[n], own[n], right_of_last[n]])
                    .store_slice(&mut rings[n][last].0);
            }
        }
    }
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[Word; 8], [left, own, right]: [u64x8<S>; 3]) -> u64x8<S> {
    let mut by_own = [own; 4];
    for (index, choice) in by_own.iter_mut().enumerate() {
        let row = 4 * (index / 2) + index % 2;
        *choice = select(
            own,
            vector(simd, &table[row + 2]),
            vector(simd, &table[row]),
        );
    }
    select(
        left,
        select(right, by_own[3], by_own[2]),
        select(right, by_own[1], by_own[0]),
    )
}
