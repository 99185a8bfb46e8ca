//! Clean, successive rows: counting is enough.

use super::Fit;
use super::counts::Partial;

/// Few rules that agree with every cell's entries.
pub fn fit(cells: &[Partial]) -> Fit {
    let agree = |rule: &Partial, cell: &Partial| (rule.ones ^ cell.ones) & rule.known & cell.known == 0;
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
            Some(rule) => *rule = Partial { known: rule.known | cell.known, ones: rule.ones | cell.ones },
            None => rules.push(cell),
        }
    }
    let mut fit = Fit {
        rules: rules.iter().map(|rule| rule.ones as u8).collect(),
        undetermined: vec![0xff; rules.len()],
        ..Fit::default()
    };
    for (index, cell) in cells.iter().enumerate() {
        let candidates: Vec<usize> = (0..rules.len()).filter(|&rule| agree(&rules[rule], cell)).collect();
        fit.allocation
            .push(candidates.iter().copied().find(|&rule| cell.misses(rules[rule].ones) == 0).unwrap_or(0) as u8);
        match candidates[..] {
            // Only a cell that is tied to one rule is evidence for that rule's entries.
            [only] => fit.undetermined[only] &= !cell.known as u8,
            _ => fit.ambiguous.push(index),
        }
    }
    fit
}
