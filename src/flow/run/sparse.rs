//! A run of a pattern on the open plane, or on one of Golly's grids.

use super::{Edge, Ran, Run};
use crate::circuit::{Circuit, Space};
use crate::error::Result;
use crate::flow::state_file::{Format, StateFile, life_like};
use crate::formats::array::write_npy_header;
use crate::formats::life::Pattern;
use crate::formats::pattern::Shape;
use crate::grid::{Bounds, States, Topology};
use crate::progress::{Progress, Update};
use crate::sim::SparseSimulation;
use std::time::Instant;

/// Ticks between two reports of progress.
const STRETCH: usize = 64;

/// Takes `steps` ticks from `pattern`. Arrays and pictures show the least rectangle that holds all
/// that they show.
pub fn run(
    options: &Run,
    circuit: &Circuit,
    pattern: Pattern,
    steps: usize,
    file: Option<&StateFile>,
    progress: Progress,
) -> Result<Ran> {
    let Pattern {
        cells,
        topology,
        generation,
        ..
    } = pattern;
    let shows_all = file.is_some_and(|file| options.history || file.format == Format::Gif);
    let start = shows_all.then(|| cells.clone());
    let mut simulation = SparseSimulation::new(
        circuit,
        cells,
        topology,
        generation,
        steps,
        options.settings,
    )?;

    let began = Instant::now();
    let mut shown: Option<Bounds> = None;
    let stretch = if shows_all {
        1
    } else {
        STRETCH.max((steps / 1000).next_multiple_of(STRETCH))
    };
    for done in (0..steps).step_by(stretch) {
        if shows_all {
            shown = shown
                .into_iter()
                .chain(simulation.cells().bounds())
                .reduce(Bounds::union);
        }
        progress(Update {
            stage: "run",
            done,
            total: steps,
            detail: "ticks",
        });
        simulation.advance(stretch.min(steps - done))?;
    }
    let seconds = began.elapsed().as_secs_f64();
    let shown = shown
        .into_iter()
        .chain(simulation.cells().bounds())
        .reduce(Bounds::union);
    let frame = topology.frame(shown.unwrap_or(Bounds::origin()));
    let ran = Ran {
        size: frame.size(),
        samples: 1,
        steps,
        boundary: Edge::Golly(topology),
        corner: Some(frame.corner()),
        population: Some(simulation.cells().population()),
        engine: if simulation.is_compiled() {
            "compiled"
        } else {
            "interpreter"
        },
        seconds,
        cell_updates_per_second: simulation.cell_updates() / seconds.max(1e-9),
        wrong: Vec::new(),
    };

    match (file, start) {
        (Some(file), Some(start)) => {
            simulation.restart(start, generation);
            write_every_state(simulation, &frame, steps, file)?;
        }
        (Some(file), None) => write_last_state(simulation, circuit, topology, frame, file)?,
        (None, _) => {}
    }
    Ok(ran)
}

fn shape_of(frame: &Bounds) -> Shape {
    Shape {
        samples: None,
        size: frame.size(),
        channels: None,
    }
}

fn write_last_state(
    simulation: SparseSimulation,
    circuit: &Circuit,
    topology: Topology,
    frame: Bounds,
    file: &StateFile,
) -> Result<()> {
    if file.format != Format::Rle {
        let states = simulation.cells().states(&frame, simulation.background())?;
        return file.write(&states, shape_of(&frame), Space::Plane, None);
    }
    file.channel_for_rle(1)?;
    let rule = life_like(circuit).map(|rule| rule.to_string());
    let generation = simulation.generation();
    file.write_pattern(&Pattern {
        cells: simulation.into_cells(),
        frame,
        rule,
        topology,
        generation,
    })
}

fn write_every_state(
    mut simulation: SparseSimulation,
    frame: &Bounds,
    steps: usize,
    file: &StateFile,
) -> Result<()> {
    let mut next_state = |state: usize| -> Result<States> {
        simulation.advance(state.min(1))?;
        simulation.cells().states(frame, simulation.background())
    };
    if file.format == Format::Gif {
        return file.pictures(steps + 1, |state| {
            file.show.draw(frame.size(), 1, &next_state(state)?.values)
        });
    }
    file.destination.write_with(|out| {
        write_npy_header::<u8>(out, &shape_of(frame).axes(Space::Plane, Some(steps + 1)))?;
        (0..=steps).try_for_each(|state| Ok(out.write_all(&next_state(state)?.values)?))
    })
}
