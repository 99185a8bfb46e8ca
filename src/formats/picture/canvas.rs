//! A picture that is to be written.

use crate::cancel;
use crate::error::{Error, ErrorKind, Result, ensure, error};
use crate::grid::Size;
use crate::grid::codec::{Rgb, Rgba, with_opacity};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use std::borrow::Cow;
use std::io::Write;

/// Pixels in a picture that is read or written.
pub const MOST_PIXELS: usize = 1 << 28;

/// A picture in red, green and blue, perhaps with an opacity.
#[derive(Clone)]
pub struct Canvas {
    /// Its size in pixels.
    pub(crate) size: Size,
    /// Its pixels in row-major order.
    pub(crate) pixels: Vec<Rgb>,
    /// The opacity of each, unless all are opaque.
    opacities: Option<Vec<u8>>,
}

impl Canvas {
    /// The picture whose pixel at `(y, x)` is `colour(y, x)`.
    pub fn paint(size: Size, colour: impl Fn(usize, usize) -> Rgb) -> Result<Self> {
        if size.cells() > MOST_PIXELS {
            let error = error!(Limit, "a picture of {size} passes the limit of 2^28 pixels");
            return Err(error.with_help("write a .npy file"));
        }
        let mut pixels = Vec::with_capacity(size.cells());
        for y in 0..size.height {
            cancel::check()?;
            pixels.extend((0..size.width).map(|x| colour(y, x)));
        }
        Ok(Self {
            size,
            pixels,
            opacities: None,
        })
    }

    /// The same with an opacity after each colour.
    pub(crate) fn paint_with_opacity(
        size: Size,
        colour: impl Fn(usize, usize) -> Rgba,
    ) -> Result<Self> {
        let mut canvas = Self::paint(size, |y, x| {
            let [primaries @ .., _] = colour(y, x);
            primaries
        })?;
        let opacity = |cell: usize| colour(cell / size.width, cell % size.width)[3];
        canvas.opacities = Some((0..size.cells()).map(opacity).collect());
        Ok(canvas)
    }

    /// How its pixels look on white paper.
    pub(crate) fn on_paper(&self) -> Cow<'_, [Rgb]> {
        let Some(opacities) = &self.opacities else {
            return Cow::Borrowed(&self.pixels);
        };
        let full = u16::from(u8::MAX);
        let blend = |(colour, &opacity): (&Rgb, &u8)| {
            colour.map(|level| (full - (full - u16::from(level)) * u16::from(opacity) / full) as u8)
        };
        self.pixels.iter().zip(opacities).map(blend).collect()
    }

    /// Each pixel as a square of `scale` pixels a side.
    pub fn enlarged(self, scale: usize) -> Result<Self> {
        ensure!(scale > 0, "the scale must be 1 or more");
        let Size { width, height } = self.size;
        let size = Size::new(width.saturating_mul(scale), height.saturating_mul(scale))?;
        if scale == 1 {
            return Ok(self);
        }
        let source = |y: usize, x: usize| y / scale * width + x / scale;
        let Some(opacities) = &self.opacities else {
            return Self::paint(size, |y, x| self.pixels[source(y, x)]);
        };
        Self::paint_with_opacity(size, |y, x| {
            with_opacity(self.pixels[source(y, x)], opacities[source(y, x)])
        })
    }

    /// Writes it as PNG.
    pub fn write_png(&self, out: &mut dyn Write) -> Result<()> {
        let width = self.size.width as u32;
        let height = self.size.height as u32;
        let encoder = PngEncoder::new(out);
        let written = match &self.opacities {
            None => encoder.write_image(
                self.pixels.as_flattened(),
                width,
                height,
                ExtendedColorType::Rgb8,
            ),
            Some(opacities) => {
                let pairs = self.pixels.iter().zip(opacities);
                let pixels =
                    Vec::from_iter(pairs.map(|(&colour, &opacity)| with_opacity(colour, opacity)));
                encoder.write_image(
                    pixels.as_flattened(),
                    width,
                    height,
                    ExtendedColorType::Rgba8,
                )
            }
        };
        written.map_err(|cause| Error::caused_by(cause).with_kind(ErrorKind::Io))
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The colours, row by row.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }
}
