//! Where each cell lives in a packed grid.
//!
//! A grid is cut into equal blocks, side by side in the lanes of a slot and one above another in the slots. A word
//! holds the same cell of every block, so a cell's neighbours are whole words and only the blocks' edges need shifts.
//! Lanes and slots that are left over hold further samples; what does not fit one set of words forms further groups.

/// The cutting of `samples` grids into blocks.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Layout {
    /// Cells in a row of the grid.
    pub width: usize,
    /// Rows of the grid.
    pub height: usize,
    /// Grids.
    pub samples: usize,
    /// Blocks side by side.
    pub across: usize,
    /// Blocks one above another.
    pub down: usize,
    /// The width of a block.
    pub columns: usize,
    /// The height of a block.
    pub rows: usize,
}

impl Layout {
    /// The cutting that needs the least work for `stride` words a column.
    pub fn new(width: usize, height: usize, samples: usize, stride: usize) -> Self {
        let cut = |across: usize, down: usize| {
            let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
            Self { width, height, samples, across: width.div_ceil(columns), down: height.div_ceil(rows), columns, rows }
        };
        let work = |layout: &Self| {
            // Three rows should stay in the second-level cache.
            let spill = if layout.columns * stride > 2048 { 3 } else { 2 };
            spill * layout.groups() * (layout.columns + 2) * (layout.rows + 1)
        };
        let cuts = (1..=64).rev().flat_map(|across| [8, 4, 2, 1].map(|down| cut(across, down)));
        cuts.min_by_key(work).unwrap_or_else(|| cut(64, 8))
    }

    /// Samples that share their words.
    pub fn group_size(&self) -> usize {
        (64 / self.across) * (8 / self.down)
    }

    /// Sets of words.
    pub fn groups(&self) -> usize {
        self.samples.div_ceil(self.group_size())
    }

    /// The group, block row, slot and first lane of row `y` of a sample.
    pub fn locate(&self, sample: usize, y: usize) -> (usize, usize, usize, usize) {
        let (member, in_slot) = (sample % self.group_size(), 64 / self.across);
        let slot = member / in_slot * self.down + y / self.rows;
        (sample / self.group_size(), y % self.rows, slot, member % in_slot * self.across)
    }

    /// The lanes of the leftmost blocks.
    pub fn first_lanes(&self) -> u64 {
        (0..64 / self.across).map(|sample| 1 << (sample * self.across)).sum()
    }

    /// Columns of the rightmost block that lie inside the grid.
    pub fn last_columns(&self) -> usize {
        self.width - (self.across - 1) * self.columns
    }

    /// Rows of the lowest block that lie inside the grid.
    pub fn last_rows(&self) -> usize {
        self.height - (self.down - 1) * self.rows
    }

    /// The row of the grid that block row `row` of `slot` stands for, which may lie above or below the block.
    pub fn grid_row(&self, slot: usize, row: isize, wrap: bool) -> Option<usize> {
        let (y, height) = ((slot % self.down * self.rows) as isize + row, self.height as isize);
        (wrap || (0..height).contains(&y)).then(|| y.rem_euclid(height) as usize)
    }
}
