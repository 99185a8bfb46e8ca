/// The words of one column, or the part of them that fits a register.
#[derive(Clone, Copy)]
pub struct At {
    rows: [*const word::Word; 3],
    parameters: *const word::Word,
    out: *mut word::Word,
}

impl At {
    #[inline(always)]
    fn moved(self, columns: usize, bytes: usize) -> Self {
        let by = |stride: usize| 64 * columns * stride + bytes;
        let [above, here, below] = self.rows;
        Self {
            rows: [above.wrapping_byte_add(by(STRIDE)), here.wrapping_byte_add(by(STRIDE)), below.wrapping_byte_add(by(STRIDE))],
            parameters: self.parameters.wrapping_byte_add(by(PARAMETER_STRIDE)),
            out: self.out.wrapping_byte_add(by(STRIDE)),
        }
    }
}

/// The loop along a row. What a column shares is computed once, and stays in registers for three
/// cells.
macro_rules! row_loop {
    () => {
        pub struct Kernel(Vec<V>);

        impl Default for Kernel {
            fn default() -> Self {
                Self(vec![ZERO; SPILLS])
            }
        }

        impl word::Rule for Kernel {
            #[inline(always)]
            fn stride(&self) -> usize {
                STRIDE
            }

            #[inline(always)]
            unsafe fn row(&mut self, rows: [*const word::Word; 3], parameters: *const word::Word, out: *mut word::Word, columns: usize) {
                let spill = self.0.as_mut_ptr();
                // A narrow register takes several turns at each word, so it finishes a strip while
                // that is in the cache.
                let strip = if size_of::<V>() == 64 { columns } else { (64 / STRIDE).max(if SHARED > 0 { 8 } else { 1 }) };
                let mut first = 0;
                while first < columns {
                    for part in 0..64 / size_of::<V>() {
                        let at = At { rows, parameters, out }.moved(first, part * size_of::<V>());
                        let (mut left, mut middle, mut right) = ([ZERO; SHARED], [ZERO; SHARED], [ZERO; SHARED]);
                        // SAFETY: the caller vouches for `columns + 2` columns, and for the
                        // instruction set.
                        unsafe {
                            column(at, &mut left, spill);
                            column(at.moved(1, 0), &mut middle, spill);
                            let (count, mut x) = (strip.min(columns - first), 0);
                            // After three cells the shared values are back in their registers, and
                            // none has to move.
                            while SHARED > 0 && STRIDE < 4 && x + 3 <= count {
                                column(at.moved(x + 2, 0), &mut right, spill);
                                cell(at.moved(x, 0), [&left, &middle, &right], spill);
                                column(at.moved(x + 3, 0), &mut left, spill);
                                cell(at.moved(x + 1, 0), [&middle, &right, &left], spill);
                                column(at.moved(x + 4, 0), &mut middle, spill);
                                cell(at.moved(x + 2, 0), [&right, &left, &middle], spill);
                                x += 3;
                            }
                            for x in x..count {
                                column(at.moved(x + 2, 0), &mut right, spill);
                                cell(at.moved(x, 0), [&left, &middle, &right], spill);
                                (left, middle) = (middle, right);
                            }
                        }
                    }
                    first += strip;
                }
            }
        }
    };
}

/// The four numbers in an entry of a list, lowest first.
#[inline(always)]
fn numbers<T: Into<u128>>(entry: T) -> [usize; 4] {
    let (entry, bits) = (entry.into(), 2 * size_of::<T>());
    std::array::from_fn(|index| ((entry >> (bits * index)) & ((1 << bits) - 1)) as usize)
}

/// Runs a long circuit from a list. An entry picks a statement and a count; that many follow, and
/// fill its blanks.
macro_rules! run_list {
    ($list:ident, $blanks:pat, $($form:literal => $statement:expr;)*) => {
        let mut rest = &$list[..];
        while let [head, tail @ ..] = rest {
            let [form, count, ..] = numbers(*head);
            let (run, after) = tail.split_at(count);
            match form {
                $($form => for &entry in run {
                    let $blanks = numbers(entry);
                    $statement;
                },)*
                _ => unreachable!(),
            }
            rest = after;
        }
    };
}
