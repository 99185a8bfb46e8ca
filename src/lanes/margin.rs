//! The rows above and below a block, which repeat rows of the blocks next to it so that a sweep
//! need not look there.

use super::layout::Layout;
use super::word::Word;

/// The row and slot that a slot repeats, or nothing for zeros.
type Source = Option<(isize, usize)>;

/// Rows outside a block that stand for rows of other blocks.
pub(super) struct Margin {
    rows: Vec<(isize, [Source; 8])>,
    length: usize,
    /// The height of a block. Where the grid's rows do not divide evenly, the lowest blocks' margin
    /// starts above this.
    height: isize,
}

impl Margin {
    /// The margins above and below.
    pub(super) fn both(layout: &Layout, depth: usize, wrap: bool, length: usize) -> [Self; 2] {
        let source = |row: isize, slot: usize| {
            let y = layout.grid_row(slot, row, wrap)?;
            Some((
                (y % layout.rows) as isize,
                (slot - slot % layout.down + y / layout.rows) % 8,
            ))
        };
        [
            -(depth as isize)..0,
            layout.last_rows() as isize..(layout.rows + depth) as isize,
        ]
        .map(|rows| Self {
            rows: rows
                .map(|row| (row, std::array::from_fn(|slot| source(row, slot))))
                .collect(),
            length,
            height: layout.rows as isize,
        })
    }

    /// Reads only cells of the grid and writes only others, so both margins can be filled at once.
    ///
    /// # Safety
    /// `origin` must point at row 0 of a group with these margins. Nobody else may write its cells
    /// or use this margin.
    pub(super) unsafe fn fill(&self, origin: *mut Word) {
        let start = |row: isize| origin.wrapping_offset(row * self.length as isize);
        let slot_of = |(row, slot): (isize, usize)| start(row).cast::<u64>().wrapping_add(slot);
        for &(row, sources) in self
            .rows
            .iter()
            .filter(|(_, sources)| *sources != [None; 8])
        {
            if (0..self.height).contains(&row) {
                // In its other slots this row holds cells, which the other margin may be reading.
                for (slot, source) in sources
                    .iter()
                    .enumerate()
                    .filter(|&(slot, &own)| own != Some((row, slot)))
                {
                    for word in 0..self.length {
                        // SAFETY: all rows are in the group.
                        unsafe {
                            *slot_of((row, slot)).add(8 * word) =
                                source.map_or(0, |at| *slot_of(at).add(8 * word))
                        };
                    }
                }
                continue;
            }
            let kept = Word(sources.map(|source| u64::from(source.is_some()).wrapping_neg()));
            let from = sources.map(|source| slot_of(source.unwrap_or((row, 0))));
            for word in 0..self.length {
                // SAFETY: all rows are in the group.
                unsafe {
                    *start(row).add(word) =
                        Word(std::array::from_fn(|slot| *from[slot].add(8 * word))) & kept
                };
            }
        }
    }
}
