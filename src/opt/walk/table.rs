//! The rows on which a network must be right.

/// Rows in a word.
pub const LANES: usize = u64::BITS as usize;
/// Words that are computed together.
pub const BLOCK: usize = 4;

/// Some signals' values in each row, a bit a row. The first rows repeat to fill the last block.
pub struct RowTable {
    pub(super) columns: Vec<Vec<u64>>,
    pub(super) words: usize,
}

impl RowTable {
    /// The table that has `bit(row, column)`.
    pub fn from_fn(rows: usize, columns: usize, bit: impl Fn(usize, usize) -> bool) -> Self {
        let words = rows.div_ceil(LANES).next_multiple_of(BLOCK);
        let mut columns = vec![vec![0; words]; columns];
        for (number, column) in columns.iter_mut().enumerate() {
            for row in 0..words * LANES {
                column[row / LANES] |= u64::from(bit(row % rows, number)) << (row % LANES);
            }
        }
        Self { columns, words }
    }
}
