//! Several ticks in one sweep down a band of rows.
//!
//! Each tick trails the one before by a row, and keeps only its last few rows, so the grid passes
//! through the cache once. A band computes the rows around it that later ticks need, so bands never
//! wait for each other.

use super::seam::Seam;
use super::word::{Rule, Word, one_word_at_a_time, prefetch};

/// The bits of the column and row registers of the update generator, for one tick.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Draw {
    /// For each column, the lanes of each bit.
    pub columns: *const [Word; 8],
    /// For each row, the register of each slot; points at row 0.
    pub rows: *const [u32; 8],
}

/// One sweep. Pointers to rows point at row 0, and are valid `ticks` rows above and below the band.
#[repr(C)]
pub struct SweepJob {
    /// The state before.
    pub source: *const Word,
    /// The state after.
    pub target: *mut Word,
    /// Room for [`ring_rows`] rows.
    pub ring: *mut Word,
    /// Each cell's rule number.
    pub parameters: *const Word,
    /// Bits in a rule number.
    pub parameter_bits: usize,
    /// For each row, the slots in which it lies inside the grid.
    pub inside: *const u8,
    /// Each cell's eight bits of noise.
    pub noise: *const Word,
    /// One for each tick.
    pub draws: *const Draw,
    /// The probability of an update, times 256.
    pub level: u32,
    /// The first row of the band.
    pub from: isize,
    /// The row after its last.
    pub until: isize,
    /// Ticks to take.
    pub ticks: usize,
    /// How rows join up.
    pub seam: Seam,
}

/// The most ticks in a sweep.
pub const MOST_TICKS: usize = 32;
/// The most rows in a tick's turn, and the two above them.
const IN_FLIGHT: usize = 16;
/// Words that a first-level cache should hold.
const NEAR_WORDS: usize = 512;

/// Rows of `length` words that a tick makes before the next has its turn.
const fn turn_for(length: usize) -> usize {
    match NEAR_WORDS / length {
        0..=3 => 1,
        rows if rows > IN_FLIGHT => IN_FLIGHT - 2,
        rows => rows - 3,
    }
}

/// The rows that [`SweepJob::ring`] needs.
pub const fn ring_rows(ticks: usize, length: usize) -> usize {
    if ticks > 1 {
        2 * ticks + turn_for(length) - 1
    } else {
        0
    }
}

/// Does `job`.
///
/// # Safety
/// The job's pointers must be valid as its fields say, and the CPU must have the instructions that
/// `rule` uses.
#[inline(always)]
pub unsafe fn sweep(job: &SweepJob, rule: &mut impl Rule) {
    let (length, last) = (
        (job.seam.columns + 2) * rule.stride(),
        job.ticks as isize - 1,
    );
    let turn = turn_for(length) as isize;
    // The row that was last read is the next to be written, as it is still in the nearest cache.
    let (mut free, mut top) = (
        [job.ring; 2 * MOST_TICKS + IN_FLIGHT],
        ring_rows(job.ticks, length),
    );
    free[..top]
        .iter_mut()
        .enumerate()
        .for_each(|(index, row)| *row = row.wrapping_add(index * length));
    let mut made = [[job.ring; IN_FLIGHT]; MOST_TICKS];
    let (offset, place) = (
        |row: isize| row * length as isize,
        |row: isize| row as usize % IN_FLIGHT,
    );
    let share = length.div_ceil(job.ticks);
    for lead in (job.from - last..job.until + last).step_by(turn as usize) {
        for tick in 0..job.ticks {
            let (first, later) = (lead - tick as isize, last - tick as isize);
            for y in first.max(job.from - later)..(first + turn).min(job.until + later) {
                // Each tick fetches its share of the next rows of the grid, so that memory works
                // while the gates do.
                if last > 1 && length > 128 {
                    let ahead = y + tick as isize + turn;
                    for word in tick * share..(tick + 1) * share {
                        prefetch(
                            job.source
                                .wrapping_offset(offset(ahead + 1))
                                .wrapping_add(word),
                        );
                        prefetch(
                            job.target
                                .wrapping_offset(offset(ahead - last))
                                .wrapping_add(word),
                        );
                    }
                }
                let rows = [y - 1, y, y + 1].map(|y| match tick {
                    0 => job.source.wrapping_offset(offset(y)),
                    _ => made[tick - 1][place(y)].cast_const(),
                });
                top -= usize::from(later > 0);
                let out = if later > 0 {
                    free[top]
                } else {
                    job.target.wrapping_offset(offset(y))
                };
                // SAFETY: `y` is within `ticks` rows of the band, and ring rows have `length`
                // words.
                unsafe { make_row(job, rule, (tick, y), rows, out) };
                made[tick][place(y)] = out;
                if tick > 0 {
                    free[top] = rows[0].cast_mut();
                    top += 1;
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn make_row(
    job: &SweepJob,
    rule: &mut impl Rule,
    (tick, y): (usize, isize),
    rows: [*const Word; 3],
    out: *mut Word,
) {
    let (columns, stride) = (job.seam.columns, rule.stride());
    // SAFETY: as for `sweep`.
    unsafe {
        let inside = *job.inside.offset(y);
        if inside != 0 {
            let parameters = job
                .parameters
                .wrapping_offset(y * (columns * job.parameter_bits) as isize);
            rule.row(rows, parameters, out.add(stride), columns);
            if job.level < 256 {
                keep_idle_cells(job, tick, y, rows[1].add(stride), out.add(stride), stride);
            }
            job.seam.join(out, stride);
        }
        if inside != 0xff {
            let keep = Word(std::array::from_fn(|slot| {
                u64::from((inside >> slot) & 1).wrapping_neg()
            }));
            for word in std::slice::from_raw_parts_mut(out, (columns + 2) * stride) {
                one_word_at_a_time();
                *word = *word & keep;
            }
        }
    }
}

/// Puts the old state back in the cells that do not take this tick.
#[inline(always)]
unsafe fn keep_idle_cells(
    job: &SweepJob,
    tick: usize,
    y: isize,
    old: *const Word,
    new: *mut Word,
    stride: usize,
) {
    let columns = job.seam.columns;
    // SAFETY: as for `sweep`.
    unsafe {
        let draw = *job.draws.add(tick);
        let registers = Word((*draw.rows.offset(y)).map(u64::from));
        let mut row_bits = [Word::default(); 8];
        for (bit, word) in row_bits.iter_mut().enumerate() {
            *word = registers.map(|register| ((register >> bit) & 1).wrapping_neg());
        }
        for x in 0..columns {
            let noise = job.noise.offset((y * columns as isize + x as isize) * 8);
            let mut below = Word::default();
            for (bit, &row_bit) in row_bits.iter().enumerate() {
                let drawn = *noise.add(bit) ^ (*draw.columns.add(x))[bit] ^ row_bit;
                let level = Word::splat(u64::from((job.level >> bit) & 1).wrapping_neg());
                below = (drawn ^ level).select(level, below);
            }
            for at in x * stride..(x + 1) * stride {
                one_word_at_a_time();
                *new.add(at) = below.select(*new.add(at), *old.add(at));
            }
        }
    }
}
