//! The generator that picks which cells take an asynchronous tick.
//!
//! A cell updates when `noise ^ column ^ row < level`, on bytes. `noise` is fixed for each cell;
//! each column and each row has a 31-bit shift register (x³¹ + x²⁸ + 1) that moves on eight bits a
//! tick.

/// Folds `keys` into one word, with the SplitMix64 finaliser after each.
#[inline]
pub fn hash(keys: &[u64]) -> u64 {
    keys.iter().fold(0, |state, &key| {
        let z = (state ^ key).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    })
}

/// Writes the fixed byte of every cell in row `y` of one sample.
pub fn fill_noise(seed: u64, sample: usize, y: usize, row: &mut [u8]) {
    let key = hash(&[seed, 1, sample as u64, y as u64]);
    for (index, cells) in row.chunks_mut(8).enumerate() {
        cells.copy_from_slice(&hash(&[key ^ index as u64]).to_le_bytes()[..cells.len()]);
    }
}

/// The first value of the register of column `x`.
pub fn column_register(seed: u64, x: usize) -> u32 {
    register(hash(&[seed, 2, x as u64]))
}

/// The first value of the register of row `y`.
pub fn row_register(seed: u64, y: usize) -> u32 {
    register(hash(&[seed, 3, y as u64]))
}

fn register(bits: u64) -> u32 {
    // A register of zeros would stay zero.
    (bits as u32 & 0x7fff_ffff).max(1)
}

/// A register one tick later. A tick uses the low byte, then advances.
#[inline]
pub fn advance(register: u32) -> u32 {
    ((register << 8) | (((register >> 23) ^ (register >> 20)) & 0xff)) & 0x7fff_ffff
}
