//! Writing states as an array, a pattern, a picture or a film.

use super::continuation::{Continuation, pattern_of};
use crate::cancel;
use crate::circuit::Space;
use crate::emit::diagram::write_states;
use crate::error::{Locate, Result, Setting, ensure, error};
use crate::formats::array::write_npy;
use crate::formats::files;
use crate::formats::life::{Pattern, rle};
use crate::formats::pattern::Shape;
use crate::formats::picture::{Canvas, Film};
use crate::grid::{Allocation, Graph, States};
use crate::model::Design;
use crate::output::{Destination, Outputs};
use crate::report::render::{Show, rule_shades};
use crate::task::Computation;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

/// Pixels a side that a film is enlarged towards by default.
const FILM_SIDE: usize = 400;
/// Hundredths of a second that a film should last, and for which it may show each state but the last.
const FILM_TIME: usize = 2000;
const FRAME_TIMES: RangeInclusive<usize> = 2..=10;
const LAST_FRAME_TIME: u16 = 150;

/// Where a user wants states written. What is left open depends on the automaton.
#[derive(Clone, Debug)]
pub struct OutputChoice {
    /// A `.npy`, `.rle`, `.png` or `.gif` file, or `.dot` for a graph.
    pub path: PathBuf,
    /// The channels that it shows; by default the visible ones.
    pub show: Option<Show>,
    /// Pixels a cell.
    pub scale: Option<usize>,
}

impl OutputChoice {
    /// Whether `scale` changes the file.
    pub fn takes_scale(&self) -> bool {
        matches!(
            StateFormat::of(&self.path),
            Some(StateFormat::Png | StateFormat::Gif)
        )
    }

    /// Whether `show` changes the file.
    pub fn takes_show(&self) -> bool {
        self.takes_scale() || StateFormat::of(&self.path) == Some(StateFormat::Rle)
    }

    /// The output for the states of `design`, if the file can hold them.
    pub fn settle(&self, design: &Design) -> Result<Output> {
        let automaton = design.circuit.ports().automaton()?;
        let mut output = self.showing(design.task.visible());
        if let Some(inks) = &design.task.inks
            && self.show.is_none()
        {
            output.show = Show::Inks(inks.clone());
        }
        let computation = design
            .task
            .computation
            .as_ref()
            .filter(|_| self.takes_scale());
        let of_answer = computation.map(Computation::codec_of_answer);
        match of_answer.or(design.task.codec(automaton)) {
            Some(codec) if self.show.is_none() => output.show = Show::States(codec),
            _ => self.check_holds(automaton.channels.len())?,
        }
        Ok(output)
    }

    /// The output for a task with `visible` channels.
    pub(super) fn showing(&self, visible: Option<usize>) -> Output {
        Output {
            path: self.path.clone(),
            show: self.show.clone().unwrap_or(Show::visible(visible)),
            scale: self.scale,
        }
    }

    /// Refuses to write several channels as RLE, unless the user chose one.
    pub(super) fn check_holds(&self, channels: usize) -> Result<()> {
        let is_rle = StateFormat::of(&self.path) == Some(StateFormat::Rle);
        if !is_rle || channels == 1 || self.show.is_some() {
            return Ok(());
        }
        let error = error!("an RLE file holds one channel, but the state has {channels}");
        let advice = "write a .npy file, or choose one channel, as with {}";
        Err(error.suggest(advice, [Setting::Show.to(0)])).in_file(&self.path)
    }
}

/// Where and how states are written.
#[derive(Clone, Debug)]
pub struct Output {
    /// A `.npy`, `.rle`, `.png` or `.gif` file, or `.dot` for a graph.
    pub path: PathBuf,
    /// The channels that pictures show.
    pub show: Show,
    /// Pixels a cell; by default 1, or more for a small film.
    pub scale: Option<usize>,
}

impl Output {
    /// Claims the file, if its extension is one that can be written.
    pub(super) fn claim(&self, outputs: &mut Outputs) -> Result<StateFile> {
        let format = StateFormat::of(&self.path)
            .ok_or_else(|| {
                error!("states are written as .npy, .rle, .png or .gif, or .dot for a graph")
            })
            .in_file(&self.path)?;
        Ok(StateFile {
            destination: outputs.file(&self.path)?,
            format,
            show: self.show.clone(),
            scale: self.scale,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StateFormat {
    Npy,
    Rle,
    Png,
    Gif,
    Dot,
}

impl StateFormat {
    fn of(path: &Path) -> Option<Self> {
        match files::extension(path).as_str() {
            "npy" => Some(Self::Npy),
            "rle" => Some(Self::Rle),
            "png" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }
}

/// An [`Output`] whose file has been claimed.
pub(super) struct StateFile {
    pub destination: Destination,
    pub format: StateFormat,
    pub show: Show,
    scale: Option<usize>,
}

impl StateFile {
    /// Writes one grid of a plane automaton.
    pub fn write_grid(&self, states: &States) -> Result<()> {
        match self.format {
            StateFormat::Npy => {
                let shape = Shape {
                    samples: None,
                    size: states.size,
                    channels: Some(states.channels).filter(|&channels| channels > 1),
                };
                write_npy(
                    &self.destination,
                    &shape.axes(Space::Plane, None),
                    &states.values,
                )
            }
            StateFormat::Rle => self.write_rle(states, None),
            StateFormat::Dot => self.write_graph(None, states, None),
            StateFormat::Png | StateFormat::Gif => self.write_pictures(1, |_| self.draw(states)),
        }
    }

    pub fn write_rle(&self, states: &States, continuation: Option<Continuation>) -> Result<()> {
        let channels = self.channels_for_rle(states.channels)?;
        let continuation = continuation.filter(|_| channels.len() == states.channels);
        self.write_pattern(&pattern_of(states, channels, continuation)?)
    }

    /// Writes a graph with the first of `states`, and each node's rule if there are several.
    pub fn write_graph(
        &self,
        graph: Option<&Graph>,
        states: &States,
        rules: Option<&[u8]>,
    ) -> Result<()> {
        let graph = graph.ok_or_else(|| error!("a .dot file is for the states of a graph"))?;
        self.destination
            .write_with(|out| Ok(write_states(out, graph, states.row(0, 0), rules)?))
    }

    pub fn write_pattern(&self, pattern: &Pattern) -> Result<()> {
        cancel::check()?;
        self.destination.write_with(|out| rle::write(pattern, out))
    }

    /// Those of `channels` channels that an RLE file gets.
    pub fn channels_for_rle(&self, channels: usize) -> Result<Range<usize>> {
        let shown = match &self.show {
            Show::One(channel) => *channel..channel.saturating_add(1),
            Show::States(codec) => 0..codec.channels(),
            Show::Colour(_) | Show::All | Show::Inks(_) => {
                let error = error!("an RLE file holds one channel");
                return Err(error.suggest("choose it with {}", [Setting::Show]));
            }
        };
        ensure!(
            shown.start < channels && shown.end <= channels,
            "there is no channel {}",
            shown.start.max(channels)
        );
        Ok(shown)
    }

    pub fn draw(&self, states: &States) -> Result<Canvas> {
        self.show.draw(states.size, states.channels, &states.values)
    }

    /// Writes `count` pictures: all as a film, or the last as a PNG. `picture` draws the one with a
    /// given number, and is asked for them in order.
    pub fn write_pictures(
        &self,
        count: usize,
        mut picture: impl FnMut(usize) -> Result<Canvas>,
    ) -> Result<()> {
        if self.format == StateFormat::Png {
            let canvas = picture(count - 1)?.enlarged(self.scale.unwrap_or(1))?;
            cancel::check()?;
            return self.destination.write_with(|out| canvas.write_png(out));
        }
        let first = picture(0)?;
        let longer_side = first.size.width.max(first.size.height);
        let scale = self.scale.unwrap_or((FILM_SIDE / longer_side).max(1));
        let frame_time = (FILM_TIME / count).clamp(*FRAME_TIMES.start(), *FRAME_TIMES.end()) as u16;
        let mut canvas = first.enlarged(scale)?;
        self.destination.write_with(|out| {
            let mut film = Film::new(out, canvas.size)?;
            for index in 1..count {
                cancel::check()?;
                film.add(&canvas, frame_time)?;
                canvas = picture(index)?.enlarged(scale)?;
            }
            film.add(&canvas, LAST_FRAME_TIME)?;
            film.finish()
        })
    }

    /// Writes a row automaton's spacetime diagram. With an allocation, each rule has its own hue.
    pub fn write_diagram(&self, diagram: &States, allocation: Option<&Allocation>) -> Result<()> {
        self.write_pictures(1, |_| match allocation {
            Some(allocation) if diagram.channels == 1 => shaded_by_rule(diagram, allocation),
            _ => self.draw(diagram),
        })
    }
}

fn shaded_by_rule(diagram: &States, allocation: &Allocation) -> Result<Canvas> {
    // The last row has no tick after it, and a recorded allocation may end before it.
    let last_tick = match allocation {
        Allocation::PerTick(rows) => rows.len() - 1,
        _ => usize::MAX,
    };
    let size = diagram.size;
    let rules: Vec<_> = (0..size.height)
        .map(|y| allocation.at(y.min(last_tick)))
        .collect();
    let shades: Vec<_> = (0..=u8::MAX).map(rule_shades).collect();
    Canvas::paint(size, |y, x| {
        let rule = usize::from(rules[y][x]);
        let value = usize::from(diagram.values[y * size.width + x]);
        shades[rule][value]
    })
}
