//! Where each cell lives in a packed grid.
//!
//! A grid is cut into equal blocks, side by side in the lanes of a slot and one above another in the slots. A word
//! holds the same cell of every block, so a cell's neighbours are whole words and only the blocks' edges need shifts.
//! Lanes and slots that are left over hold further samples; what does not fit one set of words forms further groups.
//! A very wide grid is first cut into panels, which lie in the slots as samples do, so that its rows stay short.

/// The cutting of `samples` grids into blocks.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Layout {
    /// Cells in a row of a panel.
    pub width: usize,
    /// Panels in a grid. If there are several, they fill the slots.
    pub panels: usize,
    /// Rows of the grid.
    pub height: usize,
    /// Grids.
    pub samples: usize,
    /// Blocks side by side in a panel.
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
        let cut = |panels: usize, across: usize, down: usize| {
            let width = width / panels;
            let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
            Self {
                width,
                panels,
                height,
                samples,
                across: width.div_ceil(columns),
                down: height.div_ceil(rows),
                columns,
                rows,
            }
        };
        let work = |layout: &Self| {
            // Several rows should stay in the first-level cache, or at least in the second.
            let spill = match layout.columns * stride {
                0..=96 => 3,
                97..=2048 => 4,
                _ => 6,
            };
            spill * layout.groups() * (layout.columns + 2) * (layout.rows + 1)
        };
        let cuts = (1..=64).rev().flat_map(|across| [8, 4, 2, 1].map(|down| cut(1, across, down)));
        let in_panels = (1..=width.trailing_zeros().min(3)).map(|power| cut(1 << power, 64, 8 >> power));
        let fits = |layout: &Self| layout.across > 32 && layout.down * layout.panels == 8;
        cuts.chain(in_panels.filter(fits)).min_by_key(work).unwrap_or_else(|| cut(1, 64, 8))
    }

    /// Cells in a row of the grid.
    pub fn grid_width(&self) -> usize {
        self.width * self.panels
    }

    /// Panels that share their words.
    pub fn group_size(&self) -> usize {
        (64 / self.across) * (8 / self.down)
    }

    /// Sets of words.
    pub fn groups(&self) -> usize {
        (self.samples * self.panels).div_ceil(self.group_size())
    }

    /// The group, block row, slot and first lane of row `y` of a panel. Panels are counted through all samples.
    pub fn locate(&self, panel: usize, y: usize) -> (usize, usize, usize, usize) {
        let (member, in_slot) = (panel % self.group_size(), 64 / self.across);
        let slot = member / in_slot * self.down + y / self.rows;
        (panel / self.group_size(), y % self.rows, slot, member % in_slot * self.across)
    }

    /// The lanes of the leftmost blocks.
    pub fn first_lanes(&self) -> u64 {
        (0..64 / self.across).map(|sample| 1 << (sample * self.across)).sum()
    }

    /// The column of the grid that `column` of a slot's lane stands for.
    pub fn grid_column(&self, slot: usize, lane: usize, column: usize) -> usize {
        slot / self.down % self.panels * self.width + lane % self.across * self.columns + column
    }

    /// Columns of the rightmost block that lie inside the panel.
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
