//! The pictures that go with a model that grows: its target, and a film of it growing and healing.

use crate::error::{Result, error};
use crate::formats::picture::{Canvas, Film};
use crate::grid::{Rectangle, Size, States, World};
use crate::model::Design;
use crate::report::render::Show;
use crate::sim::{Engine, Settings, Simulation};
use std::path::Path;

/// Pixels a side that the film is enlarged towards.
const FILM_SIDE: usize = 320;
/// Frames of growth, and as many of healing, at most.
const FRAMES: usize = 120;
/// Hundredths of a second for a frame, and for one in which the picture stands or has just been cut.
const FRAME_TIME: u16 = 6;
const PAUSE: u16 = 120;

/// The target of `design` as a PNG file, if it is a picture in its own colours.
pub fn target_png(design: &Design) -> Result<Option<Vec<u8>>> {
    let (Some(inks), Some(target)) = (&design.task.inks, &design.task.target) else {
        return Ok(None);
    };
    let mut png = Vec::new();
    let show = Show::Inks(inks.clone());
    show.draw(target.size, target.channels, &target.values)?
        .write_png(&mut png)?;
    Ok(Some(png))
}

/// Whether the file at `path` is the target of the model in the file `model`.
pub fn is_target_of(path: &Path, model: &Path) -> bool {
    let design = model
        .to_str()
        .and_then(|name| crate::formats::load(name).ok());
    let target = design.and_then(|design| target_png(&design).ok()?);
    target.is_some() && target == std::fs::read(path).ok()
}

/// A GIF in which the picture of `design` grows, loses a part, and heals.
pub fn healing_film(design: &Design) -> Result<Vec<u8>> {
    let task = &design.task;
    let (Some(inks), Some(target), Some(ticks)) = (&task.inks, &task.target, task.ticks) else {
        return Err(error!(
            "only a model of the preset `grow` has a film of healing"
        ));
    };
    let size = target.size;
    let world = World {
        boundary: task.boundary,
        chance: task.update_probability,
        ..World::default()
    };
    let settings = Settings {
        engine: Engine::Interpreter,
        ..Settings::default()
    };
    let ticks_a_frame = ticks.div_ceil(FRAMES);
    let mut simulation = Simulation::new(
        &design.circuit,
        world,
        size,
        1,
        2 * FRAMES * ticks_a_frame,
        settings,
    )?;
    let show = Show::Inks(inks.clone());
    let scale = (FILM_SIDE / size.width.max(size.height)).max(1);
    let draw = |states: &States| -> Result<Canvas> {
        show.draw(size, states.channels, &states.values)?
            .enlarged(scale)
    };

    let mut states = task
        .start
        .states(design.circuit.ports().automaton()?, 1, size, 0)?;
    let mut gif = Vec::new();
    let mut film = Film::new(&mut gif, draw(&states)?.size())?;
    for is_cut in [false, true] {
        if is_cut {
            states.clear(0, &lower_right(size));
            film.add(&draw(&states)?, PAUSE)?;
        }
        simulation.set_states(&states);
        for _ in 0..FRAMES {
            film.add(&draw(&states)?, FRAME_TIME)?;
            simulation.advance(ticks_a_frame)?;
            states = simulation.states()?;
            if simulation.count_wrong(target) == 0 {
                break;
            }
        }
        film.add(&draw(&states)?, PAUSE)?;
    }
    film.finish()?;
    Ok(gif)
}

/// A block that takes in the seed's cell.
fn lower_right(size: Size) -> Rectangle {
    Rectangle {
        rows: size.height * 2 / 5..size.height,
        columns: size.width * 2 / 5..size.width,
    }
}
