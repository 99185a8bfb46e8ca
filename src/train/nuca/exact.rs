//! Clean, successive rows: counting is enough.

use super::Fit;
use super::counts::Partial;
use crate::grid::Boundary;

/// The entries of a table in which the left neighbour is 0, and those in which the right one is.
const LEFT_IS_ZERO: u8 = 0b0000_1111;
const RIGHT_IS_ZERO: u8 = 0b0101_0101;

/// Few rules that agree with every cell's entries.
pub fn fit(cells: &[Partial], boundary: Boundary) -> Fit {
    let agree =
        |rule: &Partial, cell: &Partial| (rule.ones ^ cell.ones) & rule.known & cell.known == 0;
    // The best-known cells found the rules, and the others join them.
    let mut order = cells.to_vec();
    order.sort_by_key(|cell| std::cmp::Reverse(cell.known.count_ones()));
    let mut rules: Vec<Partial> = Vec::new();
    for cell in order {
        match rules
            .iter_mut()
            .filter(|rule| agree(rule, &cell))
            .min_by_key(|rule| (cell.known & !rule.known).count_ones())
        {
            Some(rule) => {
                *rule = Partial {
                    known: rule.known | cell.known,
                    ones: rule.ones | cell.ones,
                }
            }
            None => rules.push(cell),
        }
    }
    let mut fit = Fit {
        rules: rules.iter().map(|rule| rule.ones as u8).collect(),
        undetermined: vec![0xff; rules.len()],
        ..Fit::default()
    };
    let mut has_one_candidate = Vec::new();
    for cell in cells {
        let candidates: Vec<usize> = (0..rules.len())
            .filter(|&rule| agree(&rules[rule], cell))
            .collect();
        let own = candidates
            .iter()
            .copied()
            .find(|&rule| cell.misses(rules[rule].ones) == 0)
            .unwrap_or(0);
        fit.allocation.push(own as u8);
        has_one_candidate.push(candidates.len() == 1);
        // Only a cell that is tied to one rule is evidence for that rule's entries.
        if let [only] = candidates[..] {
            fit.undetermined[only] &= !cell.known as u8;
        }
    }
    // A cell may follow a rule that no other has. So an entry is certain for it only if it showed
    // that entry itself.
    for (index, cell) in cells.iter().enumerate() {
        let mut borrowed =
            !fit.undetermined[usize::from(fit.allocation[index])] & !(cell.known as u8);
        if boundary == Boundary::Zero && index == 0 {
            borrowed &= LEFT_IS_ZERO;
        }
        if boundary == Boundary::Zero && index + 1 == cells.len() {
            borrowed &= RIGHT_IS_ZERO;
        }
        if borrowed != 0 || !has_one_candidate[index] {
            fit.ambiguous.push(index);
        }
    }
    fit
}
