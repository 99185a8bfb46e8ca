//! Writing the states of a run.

use crate::circuit::{Circuit, Space};
use crate::error::{Result, bail, ensure};
use crate::formats::array::write_npy;
use crate::formats::pattern::Shape;
use crate::formats::picture::{Canvas, Film};
use crate::formats::{files, rle};
use crate::grid::{Allocation, Boundary, Size, States};
use crate::report::render::{Show, rule_shades};
use crate::task::Rule;
use std::path::PathBuf;

/// Pixels a side that a film is enlarged towards by default.
const FILM_SIDE: usize = 400;

/// Where and how states are written.
#[derive(Clone, Debug)]
pub struct Output {
    /// A `.npy`, `.rle`, `.png` or `.gif` file.
    pub path: PathBuf,
    /// The channels that pictures show.
    pub show: Show,
    /// Pixels a cell; by default 1, or more for a small film.
    pub scale: Option<usize>,
}

impl Output {
    /// The extension, if it is one that can be written.
    pub(super) fn kind(&self) -> Result<String> {
        let kind = files::extension(&self.path);
        ensure!(
            ["npy", "rle", "png", "gif"].contains(&kind.as_str()),
            "{}: states are written as .npy, .rle, .png or .gif",
            self.path.display()
        );
        Ok(kind)
    }

    /// Writes one state of every sample, or the first sample's if the format holds only one.
    pub fn write(&self, states: &States, shape: Shape, space: Space, rule: Option<(Rule, Boundary)>) -> Result<()> {
        match self.kind()?.as_str() {
            "npy" => write_npy(&self.path, &shape.axes(space, None), &states.values),
            "rle" => {
                let Show::One(channel) = self.show else {
                    bail!("an RLE file holds one channel"; "choose it with --show")
                };
                ensure!(channel < states.channels, "there is no channel {channel}");
                let values = states.values[channel..]
                    .iter()
                    .step_by(states.channels)
                    .take(states.size.cells())
                    .copied()
                    .collect();
                files::write(&self.path, rle::write(&States { channels: 1, values, ..*states }, rule))
            }
            _ => self.pictures(1, |_| self.show.draw(states.size, states.channels, &states.values)),
        }
    }

    /// Writes `count` pictures: all as a film, or the last as a PNG.
    pub(super) fn pictures(&self, count: usize, mut picture: impl FnMut(usize) -> Result<Canvas>) -> Result<()> {
        if self.kind()? == "png" {
            let canvas = picture(count - 1)?.enlarged(self.scale.unwrap_or(1))?;
            return files::write_with(&self.path, |out| canvas.write_png(out));
        }
        let first = picture(0)?;
        let scale = self.scale.unwrap_or((FILM_SIDE / first.size.width.max(first.size.height)).max(1));
        let mut canvas = first.enlarged(scale)?;
        files::write_with(&self.path, |out| {
            let mut film = Film::new(out, canvas.size)?;
            for index in 1..count {
                film.add(&canvas, 10)?;
                canvas = picture(index)?.enlarged(scale)?;
            }
            film.add(&canvas, 150)?;
            film.finish()
        })
    }

    /// Writes a row automaton's spacetime diagram. With an allocation, each rule has its own hue.
    pub(super) fn diagram(
        &self,
        size: Size,
        channels: usize,
        values: &[u8],
        allocation: Option<&Allocation>,
    ) -> Result<()> {
        let Some(allocation) = allocation.filter(|_| channels == 1) else {
            return self.pictures(1, |_| self.show.draw(size, channels, values));
        };
        // The last row has no tick after it, and a recorded allocation may end before it.
        let recorded = if let Allocation::PerTick(rows) = allocation { rows.len() } else { usize::MAX };
        let (rules, shades): (Vec<_>, Vec<_>) = (
            (0..size.height).map(|y| allocation.at(y.min(recorded - 1))).collect(),
            (0..=255).map(rule_shades).collect(),
        );
        self.pictures(1, |_| {
            Canvas::paint(size, |y, x| shades[usize::from(rules[y][x])][usize::from(values[y * size.width + x])])
        })
    }
}

/// The Life-like rule that `circuit` computes, if it computes one.
pub(super) fn life_like(circuit: &Circuit) -> Option<Rule> {
    circuit
        .ports()
        .automaton()
        .ok()
        .filter(|automaton| automaton.space == Space::Plane && circuit.logic().inputs() == 9)?;
    let next = |window: usize| {
        circuit.logic().evaluate(&(0..9).map(|position| (window >> position & 1) as u64).collect::<Vec<_>>())[0] & 1
            == 1
    };
    let counts = |centre: usize| {
        (0..=8)
            .map(|count| u16::from(next(((1 << count) - 1) & 15 | centre << 4 | ((1 << count) - 1) >> 4 << 5)) << count)
            .sum()
    };
    Some(Rule::LifeLike { birth: counts(0), survival: counts(1) })
        .filter(|rule| (0..512).all(|window| rule.next(window) == next(window)))
}
