//! Which bits stand for each colour.
//!
//! A bit costs gates mostly where it changes from one cell to the next. So colours that often touch
//! should have codes that differ in few bits.

use crate::circuit::channels_for;
use crate::formats::picture::IndexedPicture;
use crate::random::Random;
use rand::seq::SliceRandom;

/// A code for each colour of `picture`: random ones, swapped for as long as that saves changes. The
/// background keeps 0, as dead cells have that.
pub fn colour_codes(picture: &IndexedPicture, random: &mut Random) -> Vec<usize> {
    let touching = touching(picture);
    let colours = picture.colours.len();
    let mut codes = Vec::from_iter(0..1 << channels_for(colours));
    codes[1..].shuffle(random);
    let changes_of = |codes: &[usize], colour: usize| -> u32 {
        let Some(counts) = touching.get(colour) else {
            return 0;
        };
        let pairs = counts.iter().zip(codes);
        pairs
            .map(|(count, code)| count * (code ^ codes[colour]).count_ones())
            .sum()
    };
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for first in 1..colours {
            for second in first + 1..codes.len() {
                let before = changes_of(&codes, first) + changes_of(&codes, second);
                codes.swap(first, second);
                if changes_of(&codes, first) + changes_of(&codes, second) < before {
                    has_improved = true;
                } else {
                    codes.swap(first, second);
                }
            }
        }
    }
    codes.truncate(colours);
    codes
}

/// For each pair of colours, how many edges of cells lie between them.
fn touching(picture: &IndexedPicture) -> Vec<Vec<u32>> {
    let colours = picture.colours.len();
    let mut counts = vec![vec![0; colours]; colours];
    for y in 0..picture.size.height as isize {
        for x in 0..picture.size.width as isize {
            let own = picture.at(y, x);
            for other in [picture.at(y - 1, x), picture.at(y, x - 1)] {
                counts[own][other] += 1;
                counts[other][own] += 1;
            }
        }
    }
    counts
}
