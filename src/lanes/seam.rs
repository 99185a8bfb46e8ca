//! Where the blocks of a row meet.

use super::layout::Layout;
use super::word::{Word, one_word_at_a_time};

/// How the ends of a row join up.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Seam {
    /// The slots whose panels have cells to their left, and to their right.
    open: [Word; 2],
    /// The width of a block.
    pub columns: usize,
    last_columns: usize,
    panels: usize,
    first_lanes: u64,
    /// Lanes from the leftmost block to the rightmost.
    span: u32,
    /// Whether the grid wraps.
    pub wrap: bool,
}

impl Seam {
    /// The seam of grids with this layout.
    pub fn new(layout: &Layout, wrap: bool) -> Self {
        let Layout {
            columns,
            panels,
            down,
            across,
            ..
        } = *layout;
        let open = [0, panels - 1].map(|outer| {
            Word(std::array::from_fn(|slot| {
                if wrap || slot / down % panels != outer {
                    !0
                } else {
                    0
                }
            }))
        });
        let (last_columns, first_lanes) = (layout.last_columns(), layout.first_lanes());
        Self {
            open,
            columns,
            last_columns,
            panels,
            first_lanes,
            span: across as u32 - 1,
            wrap,
        }
    }

    /// Fills the column to the left of the blocks, and the one after the panel's or the block's
    /// last.
    ///
    /// # Safety
    /// `row` must be valid for `columns + 2` columns.
    #[inline(always)]
    pub unsafe fn join(&self, row: *mut Word, stride: usize) {
        // SAFETY: as above.
        unsafe {
            match self.panels {
                1 => self.join_panels::<0>(row, stride),
                2 => self.join_panels::<4>(row, stride),
                4 => self.join_panels::<2>(row, stride),
                _ => self.join_panels::<1>(row, stride),
            }
        }
    }

    /// Each panel lies `APART` slots after the one to its left.
    #[inline(always)]
    unsafe fn join_panels<const APART: usize>(&self, row: *mut Word, stride: usize) {
        let (first, last) = (
            Word::splat(self.first_lanes),
            Word::splat(self.first_lanes << self.span),
        );
        for channel in 0..stride {
            one_word_at_a_time();
            // SAFETY: every column is between 0 and `columns + 1`.
            unsafe {
                let at = |column: usize| row.add(column * stride + channel);
                let (start, end, edge) = (*at(1), *at(self.columns), *at(self.last_columns));
                let before = edge.rotated(8 - APART).map(|lanes| lanes >> self.span) & self.open[0];
                let beyond = start.rotated(APART).map(|lanes| lanes << self.span) & self.open[1];
                *at(0) = first.select(before, end.map(|lanes| lanes << 1));
                *at(self.columns + 1) = last.select(beyond, start.map(|lanes| lanes >> 1));
                if self.last_columns < self.columns {
                    *at(self.last_columns + 1) = last.select(beyond, *at(self.last_columns + 1));
                }
            }
        }
    }
}
