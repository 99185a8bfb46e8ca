//! Animated GIF. A frame keeps its colours if a palette holds them. Otherwise each primary is
//! rounded to one of six levels.

use super::canvas::Canvas;
use crate::error::{Error, ErrorKind, Result, bail};
use crate::grid::Size;
use crate::grid::codec::Rgb;
use gif::{Encoder as GifEncoder, EncodingError, Frame, Repeat};
use rustc_hash::FxHashMap;
use std::io::Write;

const LEVELS: u8 = 6;
/// From one level to the next.
const STEP: u8 = u8::MAX / (LEVELS - 1);

/// An animated GIF that is written a frame at a time.
pub struct Film<'a> {
    encoder: GifEncoder<&'a mut dyn Write>,
}

impl<'a> Film<'a> {
    /// Starts a film that loops.
    pub fn new(out: &'a mut dyn Write, size: Size) -> Result<Self> {
        let (Ok(width), Ok(height)) = (size.width.try_into(), size.height.try_into()) else {
            bail!(Limit, "a GIF has at most 65535 pixels a side, not {size}");
        };
        let mut encoder = GifEncoder::new(out, width, height, &[]).map_err(not_written)?;
        encoder.set_repeat(Repeat::Infinite).map_err(not_written)?;
        Ok(Self { encoder })
    }

    /// Adds a frame that shows for `hundredths` of a second.
    pub fn add(&mut self, canvas: &Canvas, hundredths: u16) -> Result<()> {
        let pixels = &canvas.on_paper();
        let IndexedPixels { indices, palette } =
            IndexedPixels::exact(pixels).unwrap_or_else(|| IndexedPixels::rounded(pixels));
        let width = canvas.size.width as u16;
        let height = canvas.size.height as u16;
        let mut frame = Frame::from_palette_pixels(width, height, indices, palette, None);
        frame.delay = hundredths;
        self.encoder.write_frame(&frame).map_err(not_written)
    }

    /// Ends the film.
    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner().map_err(not_written)?;
        Ok(())
    }
}

struct IndexedPixels {
    indices: Vec<u8>,
    palette: Vec<u8>,
}

impl IndexedPixels {
    fn exact(pixels: &[Rgb]) -> Option<Self> {
        let mut known = FxHashMap::default();
        let mut indices = Vec::with_capacity(pixels.len());
        let mut palette = Vec::new();
        for run in pixels.chunk_by(Rgb::eq) {
            let fresh = known.len();
            let index = *known.entry(run[0]).or_insert(fresh);
            if index == fresh {
                palette.extend(run[0]);
            }
            indices.resize(indices.len() + run.len(), u8::try_from(index).ok()?);
        }
        Some(Self { indices, palette })
    }

    fn rounded(pixels: &[Rgb]) -> Self {
        Self {
            indices: pixels.iter().map(palette_index).collect(),
            palette: (0..LEVELS.pow(3)).flat_map(palette_colour).collect(),
        }
    }
}

fn not_written(cause: EncodingError) -> Error {
    Error::caused_by(cause).with_kind(ErrorKind::Io)
}

fn palette_index(colour: &Rgb) -> u8 {
    let step = u16::from(STEP);
    let [red, green, blue] = colour.map(|value| ((u16::from(value) + step / 2) / step) as u8);
    (red * LEVELS + green) * LEVELS + blue
}

fn palette_colour(index: u8) -> Rgb {
    let levels = [index / LEVELS / LEVELS, index / LEVELS, index];
    levels.map(|level| level % LEVELS * STEP)
}
