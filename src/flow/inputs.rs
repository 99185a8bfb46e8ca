//! Users' files as the inputs of a design: start states, allocations, and rows to classify.

use crate::circuit::{Circuit, Head, Space, winner};
use crate::error::{Error, Locate, Result, ensure};
use crate::formats::array::{Array, write_npy};
use crate::formats::dataset::Rows;
use crate::formats::{files, pattern, rle};
use crate::grid::{Allocation, Boundary, Size};
use crate::model::Design;
use crate::prove::{Verdict, equivalent};
use crate::sim::{Predictor, Settings};
use crate::task::{Start, Task};
use std::path::Path;

/// Cells left around a pattern when no size is given.
const MARGIN: usize = 16;

/// The grid of a run that nothing else gives a size.
pub(super) fn default_size(space: Space) -> Size {
    if space == Space::Row { Size { width: 128, height: 1 } } else { Size { width: 64, height: 64 } }
}

/// Sets the task's allocation from `random`, `shifting` or a file. `size` is one that the user chose.
pub fn allocate(design: &mut Design, allocation: &Path, size: Option<Size>, seed: u64) -> Result<()> {
    let automaton = design.circuit.ports().automaton()?;
    let drawn_size = size.or(design.task.size).unwrap_or(default_size(automaton.space));
    ensure!(drawn_size.cells() <= crate::limits::BYTES, "an allocation has at most 2^32 cells");
    let drawn = || Allocation::random_cells(automaton.rules, drawn_size.cells(), seed, 0);
    let (allocation, covered) = match allocation.to_str() {
        Some("random") => (Allocation::Fixed(drawn()), drawn_size),
        Some("shifting") => (Allocation::Shifting(drawn()), drawn_size),
        _ => {
            let (read, covered) = pattern::read_allocation(allocation, automaton).in_file(allocation)?;
            let size = size.unwrap_or(covered);
            ensure!(
                size == covered,
                "{}: the allocation is for {covered} cells, but the grid is {size}",
                allocation.display()
            );
            (read, covered)
        }
    };
    if let Allocation::PerTick(rows) = &allocation {
        design.task.ticks = Some(rows.len());
    }
    (design.task.allocation, design.task.size) = (Some(allocation), Some(covered));
    Ok(())
}

/// The task with the start `random`, `seed`, `zero` or a file's, and with the size and boundary that go with it.
///
/// `size` and `boundary` are those that the user chose. A file that names another rule is refused unless `any_rule`.
pub fn init(
    circuit: &Circuit,
    task: &Task,
    start: &Path,
    (size, boundary): (Option<Size>, Option<Boundary>),
    any_rule: bool,
) -> Result<Task> {
    let automaton = circuit.ports().automaton()?;
    let task = Task { size: size.or(task.size), boundary: boundary.unwrap_or(task.boundary), ..task.clone() };
    if let Some(start) = Start::named(start) {
        return Ok(Task { start, ..task });
    }
    let read = || {
        let channels = if automaton.source_channels < 3 { Some(1) } else { task.visible() };
        let rle::Pattern { states, rule, boundary: named } = pattern::read(start, channels)?;
        ensure!(
            states.channels <= automaton.source_channels,
            "it has {} channels, but the automaton has {}",
            states.channels,
            automaton.source_channels
        );
        if let Some(rule) = rule.filter(|_| !any_rule) {
            let same = equivalent(&rule.circuit()?, circuit).is_ok_and(|verdict| verdict == Verdict::Proved);
            ensure!(same, "the pattern is for the rule {rule}, which is not what this circuit computes"; "add --any-rule to run it anyway");
        }
        if let Some(named) = named {
            let agreed =
                size.is_none_or(|size| size == states.size) && boundary.is_none_or(|boundary| boundary == named);
            ensure!(agreed, "the pattern names a {} grid with a {named} boundary", states.size; "leave out --size and --boundary");
        }
        let roomy = |side: usize, least: usize| (side + 2 * MARGIN).max(least);
        let own = match (files::extension(start).as_str(), default_size(automaton.space)) {
            ("rle" | "gz" | "lif" | "life" | "cells", least) if named.is_none() => {
                task.size.filter(|size| size.holds(states.size)).unwrap_or(Size {
                    width: roomy(states.size.width, least.width),
                    height: if least.height == 1 { 1 } else { roomy(states.size.height, least.height) },
                })
            }
            _ => states.size,
        };
        let (size, start) = (size.unwrap_or(own), Start::Pattern(states));
        start.check_fits(size)?;
        Ok(Task { size: Some(size), boundary: named.unwrap_or(task.boundary), start, ..task.clone() })
    };
    read().in_file(start)
}

/// Runs a feed-forward design on the rows of `inputs`, and writes `output` as CSV or else `.npy`. Returns the rows.
pub fn predict(design: &Design, inputs: &Path, output: &Path, settings: Settings) -> Result<usize> {
    let network = design.circuit.ports().network()?;
    let (predictor, width) = (Predictor::new(&design.circuit, settings)?, network.inputs.len());
    let wrong_width =
        |found: usize| Err(crate::error::error!("the rows have {found} values, but the circuit has {width} inputs"));
    let read = || match &design.task.encoder {
        Some(encoder) => {
            let mut rows = Rows::read(inputs)?;
            if rows.name(0).is_none() && rows.width == width && width != encoder.columns.len() {
                return predictor.predict(&rows.bits()?);
            }
            let values = rows.raw_values(encoder, None)?;
            let batches =
                values.chunks(encoder.columns.len() << 12).map(|values| predictor.predict(&encoder.encode(values)));
            Ok(batches.collect::<Result<Vec<_>>>()?.concat())
        }
        None if files::extension(inputs) == "npy" => {
            let mut array = Array::open(inputs)?;
            let found = array.shape.iter().skip(usize::from(array.shape.len() > 1)).product();
            if found != width {
                return wrong_width(found);
            }
            let (mut results, mut bits) = (Vec::new(), Vec::new());
            let (total, batch) = (array.count(), width * ((1 << 25) / width).max(512));
            for first in (0..total).step_by(batch) {
                bits.resize(batch.min(total - first), 0);
                array.read_small(&mut bits, 1)?;
                results.extend(predictor.predict(&bits)?);
            }
            Ok(results)
        }
        None => Rows::read(inputs).and_then(|rows| {
            let order: Option<Vec<usize>> = network.inputs.iter().map(|name| rows.column(name)).collect();
            match order {
                Some(order) => predictor.predict(&rows.bits_in(&order)?),
                None if rows.width == width => predictor.predict(&rows.bits()?),
                None => wrong_width(rows.width),
            }
        }),
    };
    let (results, names) = (read().in_file(inputs)?, network.head.names());
    let count = results.len() / names.len();
    if files::extension(output) != "csv" {
        return write_npy(output, &[count, names.len()], &results).map(|()| count);
    }
    let has_class = matches!(network.head, Head::Scores(_));
    files::write_with(output, |out| {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(names.iter().chain(has_class.then_some(&"class"))).map_err(Error::new)?;
        for results in results.chunks(names.len()) {
            table
                .write_record(
                    results.iter().map(i32::to_string).chain(has_class.then(|| names[winner(results)].into())),
                )
                .map_err(Error::new)?;
        }
        Ok(table.flush().map(|()| count)?)
    })
}
