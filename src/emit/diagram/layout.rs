//! Placing a schematic in columns, with a track for every signal that passes a column by.

use super::schematic::{Schematic, Symbol, Wire};
use rustc_hash::FxHashMap;

pub const COLUMN: f32 = 96.0;
/// The side of one position of a window.
pub const TAP: f32 = 18.0;

/// The first items are the schematic's parts; the rest are tracks.
pub struct Item {
    pub column: usize,
    /// The middle of it.
    pub y: f32,
    height: f32,
    /// Each wire into it, with `from` an item in the column before.
    pub wires: Vec<Wire>,
}

/// Where a window's position has its pin, from the window's middle.
pub fn pin_offset(position: Option<usize>) -> f32 {
    position.map_or(0.0, |position| (position as f32 - 4.0) * TAP / 3.0)
}

/// The items, and the height of the whole.
pub fn place(schematic: &Schematic) -> (Vec<Item>, f32) {
    let mut items: Vec<Item> = Vec::new();
    for part in &schematic.parts {
        let column = part
            .wires
            .iter()
            .map(|wire| items[wire.from].column + 1)
            .max()
            .unwrap_or(0);
        let height = if matches!(part.symbol, Symbol::Window { .. }) {
            3.0 * TAP + 26.0
        } else {
            38.0
        };
        items.push(Item {
            column,
            y: 0.0,
            height,
            wires: part.wires.clone(),
        });
    }
    // A gate moves as late as its readers allow, unless that would make more tracks than it saves.
    let mut latest = vec![usize::MAX; items.len()];
    for index in (0..items.len()).rev() {
        if latest[index] != usize::MAX
            && items[index]
                .wires
                .iter()
                .any(|wire| items[wire.from].column > 0)
        {
            items[index].column = latest[index];
        }
        items[index]
            .wires
            .iter()
            .for_each(|wire| latest[wire.from] = latest[wire.from].min(items[index].column - 1));
    }
    let mut tracks = FxHashMap::default();
    for (index, part) in schematic.parts.iter().enumerate() {
        for (slot, &wire) in part.wires.iter().enumerate() {
            let mut source = Wire {
                bubble: false,
                ..wire
            };
            for column in items[wire.from].column + 1..items[index].column {
                let from = *tracks.entry((wire.value, column)).or_insert_with(|| {
                    items.push(Item {
                        column,
                        y: 0.0,
                        height: 9.0,
                        wires: vec![source],
                    });
                    items.len() - 1
                });
                source = Wire {
                    from,
                    position: None,
                    ..source
                };
            }
            items[index].wires[slot] = Wire {
                bubble: wire.bubble,
                ..source
            };
        }
    }
    let mut columns = vec![Vec::new(); items.iter().map(|item| item.column + 1).max().unwrap_or(0)];
    items
        .iter()
        .enumerate()
        .for_each(|(index, item)| columns[item.column].push(index));
    let mut links = vec![[Vec::new(), Vec::new()]; items.len()];
    for (index, item) in items.iter().enumerate() {
        for wire in &item.wires {
            links[index][0].push((wire.from, pin_offset(wire.position)));
            links[wire.from][1].push((index, -pin_offset(wire.position)));
        }
    }
    // Sweeps to the right and to the left in turn pull each item to the mean of its neighbours.
    for sweep in 0..17 {
        for step in 0..columns.len() {
            let column = if sweep % 2 == 0 {
                step
            } else {
                columns.len() - 1 - step
            };
            for &index in &columns[column] {
                let links = &links[index][sweep % 2];
                if !links.is_empty() {
                    items[index].y = links
                        .iter()
                        .map(|&(other, offset)| items[other].y + offset)
                        .sum::<f32>()
                        / links.len() as f32;
                }
            }
            columns[column].sort_by(|&a, &b| items[a].y.total_cmp(&items[b].y));
            spread(&mut items, &columns[column]);
        }
    }
    let top = items
        .iter()
        .map(|item| item.y - item.height / 2.0)
        .fold(f32::MAX, f32::min);
    items.iter_mut().for_each(|item| item.y -= top);
    let height = items
        .iter()
        .map(|item| item.y + item.height / 2.0)
        .fold(0.0, f32::max);
    (items, height)
}

/// Moves the items of a column apart as little as possible: overlapping runs merge, and centre on
/// their wishes.
fn spread(items: &mut [Item], column: &[usize]) {
    // Each run's length, height, and the sum of the tops that its items wish it had.
    let mut runs: Vec<(usize, f32, f32)> = Vec::new();
    for &index in column {
        let mut run = (
            1,
            items[index].height,
            items[index].y - items[index].height / 2.0,
        );
        while let Some(above) =
            runs.pop_if(|above| above.2 / above.0 as f32 + above.1 > run.2 / run.0 as f32)
        {
            run = (
                above.0 + run.0,
                above.1 + run.1,
                above.2 + run.2 - above.1 * run.0 as f32,
            );
        }
        runs.push(run);
    }
    let mut members = column.iter();
    for (count, _, tops) in runs {
        let mut top = tops / count as f32;
        for &index in members.by_ref().take(count) {
            items[index].y = top + items[index].height / 2.0;
            top += items[index].height;
        }
    }
}
