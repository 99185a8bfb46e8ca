//! The interpreter's instructions: every table of three inputs, on runs of words.

use crate::lanes::word::{Path, Word, one_word_at_a_time};

type Run = *mut Word;
/// For three operands and the result, the bytes from each word to the next.
pub type Steps = [u32; 4];
/// The operands and the result must be valid for the count of words.
pub type Operation = unsafe fn(Run, Run, Run, Run, &Steps, usize);

#[inline(always)]
unsafe fn each(
    mut runs: [Run; 4],
    steps: &Steps,
    mut count: usize,
    apply: impl Fn(Word, Word, Word) -> Word,
) {
    // SAFETY: the runs have `count` words each.
    unsafe {
        let dense = *steps == [size_of::<Word>() as u32; 4];
        while dense && count >= 4 {
            for x in 0..4 {
                one_word_at_a_time();
                *runs[3].add(x) = apply(*runs[0].add(x), *runs[1].add(x), *runs[2].add(x));
            }
            (runs, count) = (runs.map(|run| run.wrapping_add(4)), count - 4);
        }
        for _ in 0..count {
            one_word_at_a_time();
            *runs[3] = apply(*runs[0], *runs[1], *runs[2]);
            runs = std::array::from_fn(|run| runs[run].wrapping_byte_add(steps[run] as usize));
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
unsafe fn ternary<const TRUTH: i32>(
    a: Run,
    b: Run,
    c: Run,
    result: Run,
    steps: &Steps,
    count: usize,
) {
    use std::arch::x86_64::_mm512_ternarylogic_epi64 as table;
    let vector = |word: Word| bytemuck::cast(word.0);
    // SAFETY: as for `each`.
    unsafe {
        each([a, b, c, result], steps, count, |a, b, c| {
            Word(bytemuck::cast(table::<TRUTH>(
                vector(c),
                vector(b),
                vector(a),
            )))
        })
    }
}

/// A function of two words. Spelling each out keeps the compiler from leaving constants in.
#[inline(always)]
fn pair(truth: i32, a: Word, b: Word) -> Word {
    let plain = match if truth & 1 == 1 {
        !truth & 15
    } else {
        truth & 15
    } {
        0 => Word::default(),
        2 => a & !b,
        4 => !a & b,
        6 => a ^ b,
        8 => a & b,
        10 => a,
        12 => b,
        _ => a | b,
    };
    if truth & 1 == 1 { !plain } else { plain }
}

#[inline(always)]
unsafe fn portable<const TRUTH: i32>(
    a: Run,
    b: Run,
    c: Run,
    result: Run,
    steps: &Steps,
    count: usize,
) {
    // SAFETY: as for `each`.
    unsafe {
        each(
            [a, b, c, result],
            steps,
            count,
            #[inline(always)]
            |a, b, c| pair(TRUTH, a, b) ^ (c & pair(TRUTH ^ TRUTH >> 4, a, b)),
        )
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn avx2<const TRUTH: i32>(a: Run, b: Run, c: Run, result: Run, steps: &Steps, count: usize) {
    // SAFETY: as for `each`.
    unsafe { portable::<TRUTH>(a, b, c, result, steps, count) }
}

/// The operation for the table `truth` of three inputs.
pub fn operation(path: Path, truth: u8) -> Operation {
    macro_rules! all {
        ($function:ident) => { all!($function; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
        ($function:ident; $($high:literal)*) => { const { &[$(all!($function, $high; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] } };
        ($function:ident, $high:literal; $($low:literal)*) => { [$($function::<{ $high << 4 | $low }> as Operation),*] };
    }
    let operations = match path {
        #[cfg(target_arch = "x86_64")]
        Path::Avx512 => all!(ternary),
        #[cfg(target_arch = "x86_64")]
        Path::Avx2 => all!(avx2),
        _ => all!(portable),
    };
    operations.as_flattened()[usize::from(truth)]
}
