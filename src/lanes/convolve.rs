//! A convolution on maps that have a word for each channel of each cell, and an image in each lane.
//!
//! Its tables are the rule of an automaton, and one tick under a zero boundary applies them
//! everywhere. Each square *block* of cells then becomes one: the OR of every `stride`-th of them.

use super::word::{MOST_ROWS, RowRule, Word, one_word_at_a_time};

/// The extent of an image, or of what a convolution makes of it. Values are ordered (row, column,
/// channel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapSize {
    /// Rows.
    pub height: usize,
    /// Cells in a row.
    pub width: usize,
    /// Values in a cell.
    pub channels: usize,
}

impl MapSize {
    /// That of an array with these `axes`, if they are those of an image.
    pub fn of_axes(axes: &[usize]) -> Option<Self> {
        let (height, width, channels) = match *axes {
            [height, width] => (height, width, 1),
            [height, width, channels] => (height, width, channels),
            _ => return None,
        };
        Some(Self {
            height,
            width,
            channels,
        })
    }
    /// Its values in all.
    #[inline(always)]
    pub fn values(self) -> usize {
        self.height * self.width * self.channels
    }
}

/// What one convolution takes and gives.
#[derive(Clone, Copy, Debug)]
pub struct ConvolutionShape {
    /// The map that it reads.
    pub source: MapSize,
    /// The map that it makes.
    pub target: MapSize,
    /// The side of a block.
    pub block: usize,
    /// Cells from one that counts to the next. The first is half as far into its block.
    pub stride: usize,
}

/// One call.
pub struct ConvolutionJob<'a> {
    /// The sizes of the two maps.
    pub shape: ConvolutionShape,
    /// The words to read.
    pub source: &'a [Word],
    /// Room for the result.
    pub target: &'a mut [Word],
}

/// Does `job`.
///
/// # Safety
/// The CPU must have the instructions that `rule` uses, and the rule must have no parameters.
#[inline(always)]
pub unsafe fn convolve(job: ConvolutionJob, rule: &mut impl RowRule) {
    let ConvolutionShape {
        source,
        target,
        block,
        stride,
    } = job.shape;
    let reach = rule.reach();
    let cell_words = rule.stride();
    let columns = target.width * block;
    assert!(columns <= source.width && source.channels.max(target.channels) <= cell_words);

    // The rows of the window take turns at these lines. One more stays zero, for rows outside.
    let line_words = (source.width + 2 * reach.columns) * cell_words;
    let zero_line = reach.height();
    let mut lines = vec![Word::default(); (zero_line + 1) * line_words];
    let mut next = vec![Word::default(); columns * cell_words];
    let mut unread = job.source.chunks(source.width * source.channels);
    let mut loaded = 0;

    job.target.fill(Word::default());
    for y in (stride / 2..target.height * block).step_by(stride) {
        while loaded < source.height.min(y + reach.rows + 1) {
            let line = &mut lines[loaded % reach.height() * line_words..][..line_words];
            let places = line.chunks_mut(cell_words).skip(reach.columns);
            let cells = unread.next().unwrap_or(&[]).chunks(source.channels);
            for (place, cell) in places.zip(cells) {
                place[..source.channels].copy_from_slice(cell);
            }
            loaded += 1;
        }
        let mut rows = [lines.as_ptr(); MOST_ROWS];
        for (row, start) in rows[..reach.height()].iter_mut().enumerate() {
            let line = match (y + row).checked_sub(reach.rows) {
                Some(seen) if seen < source.height => seen % reach.height(),
                _ => zero_line,
            };
            *start = lines[line * line_words..].as_ptr();
        }
        // SAFETY: each line has its margins and at least `columns` cells, and so has `next`.
        unsafe { rule.row(&rows, lines.as_ptr(), next.as_mut_ptr(), columns) };

        let pooled = &mut job.target[y / block * target.width * target.channels..];
        for x in (stride / 2..columns).step_by(stride) {
            let cell = &mut pooled[x / block * target.channels..][..target.channels];
            for (any, &value) in cell.iter_mut().zip(&next[x * cell_words..]) {
                *any = *any | value;
                one_word_at_a_time();
            }
        }
    }
}
