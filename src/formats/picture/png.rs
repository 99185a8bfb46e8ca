//! Grids from PNG files.

use super::canvas::MOST_PIXELS;
use crate::error::{Error, Locate, Result, bail, error};
use crate::grid::codec::{Rgba, is_grey};
use crate::grid::{Codec, Size, States};
use image::{DynamicImage, ImageFormat, ImageReader};
use std::collections::BTreeSet;
use std::io::Cursor;

/// Deflate shrinks by about 1000 at most, and a pixel takes at least one bit.
const MOST_PIXELS_A_BYTE: usize = 8300;
/// The smallest grid that a picture is taken to be an enlargement of.
const SMALLEST_GRID: Size = Size {
    width: 3,
    height: 2,
};

/// The pixels of a PNG of any depth or colour type.
pub struct DecodedPng {
    pub size: Size,
    rgba: Vec<u8>,
}

impl DecodedPng {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let image = Self::at_full_depth(bytes)?;
        Ok(Self {
            size: Size::new(image.width() as usize, image.height() as usize)?,
            rgba: image.into_rgba8().into_raw(),
        })
    }

    /// The same with all the bits that the file has.
    pub fn at_full_depth(bytes: &[u8]) -> Result<DynamicImage> {
        let open = || ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png);
        let (width, height) = open()
            .into_dimensions()
            .map_err(Error::caused_by)
            .at("this is not a whole PNG file")?;
        let size = Size::new(width as usize, height as usize)?;
        if size.cells() > MOST_PIXELS.min(bytes.len() * MOST_PIXELS_A_BYTE) {
            bail!("a picture of {size} is cut short or passes 2^28 pixels");
        }
        let mut reader = open();
        reader.no_limits();
        let image = reader.decode().map_err(Error::caused_by);
        image.at("the PNG file is damaged")
    }

    /// In row-major order.
    pub fn pixels(&self) -> &[Rgba] {
        let (pixels, _) = self.rgba.as_chunks();
        pixels
    }

    /// Colour, if some pixel is nearer to one than to black or white; otherwise ink.
    fn natural_codec(&self) -> Codec {
        let rgb = Codec::rgb();
        let is_coloured = |row: &[Rgba]| {
            let states = rgb.nearest_to_each(row);
            states.iter().any(|&state| !is_grey(rgb.colour(state)))
        };
        if self.pixels().chunks(self.size.width).any(is_coloured) {
            rgb
        } else {
            Codec::ink()
        }
    }
}

/// A PNG as one channel ([`Codec::ink`]) or three ([`Codec::rgb`]). Without a choice, it has three
/// only if it is coloured.
pub fn read_png(bytes: &[u8], channels: Option<usize>) -> Result<States> {
    let png = DecodedPng::new(bytes)?;
    let codec = match channels {
        None => png.natural_codec(),
        Some(channels) => Codec::of_picture(channels)
            .ok_or_else(|| error!("a picture has 1 or 3 visible channels, not {channels}"))?,
    };
    let states = codec.nearest_to_each(png.pixels());
    Ok(States {
        size: png.size,
        channels: codec.channels(),
        values: codec.encode_all(states),
    })
}

/// Says so if `read`, which [`read_png`] made of `bytes`, merges colours of the picture or changes
/// them.
pub fn lost_colours(bytes: &[u8], read: &States) -> Result<Option<String>> {
    let png = DecodedPng::new(bytes)?;
    let as_seen = |&pixel: &Rgba| match pixel {
        [_, _, _, 0] => Rgba::default(),
        _ => pixel,
    };
    let colours: BTreeSet<Rgba> = png.pixels().iter().map(as_seen).collect();
    let cells: BTreeSet<&[u8]> = read.values.chunks(read.channels).collect();
    let had = colours.len();
    let left = cells.len();
    let is_ink = read.channels == 1;
    let is_pure = |colour: &Rgba| colour.iter().all(|&level| matches!(level, 0 | u8::MAX));
    if had == left && (is_ink || colours.iter().all(is_pure)) {
        return Ok(None);
    }
    let how = if is_ink {
        "each is read as dark or light"
    } else {
        "each of R, G and B is read as 0 or 1"
    };
    Ok(Some(format!(
        "the picture has {had} colours, and {left} are left when {how}; \
         \"exact\" means exact on that"
    )))
}

/// Undoes an enlargement by a whole factor of a picture with one channel.
pub fn one_pixel_a_cell(picture: States) -> Result<States> {
    let Size { width, height } = picture.size;
    let largest = (width / SMALLEST_GRID.width).min(height / SMALLEST_GRID.height);
    let mut scales = (2..=largest).rev();
    let Some(scale) = scales.find(|&scale| is_made_of_blocks(&picture, scale)) else {
        return Ok(picture);
    };
    let mut values = Vec::new();
    for y in (0..height).step_by(scale) {
        values.extend(picture.row(0, y).iter().step_by(scale));
    }
    Ok(States {
        size: Size::new(width / scale, height / scale)?,
        channels: 1,
        values,
    })
}

/// Whether `picture` consists of plain squares of `scale` pixels a side.
fn is_made_of_blocks(picture: &States, scale: usize) -> bool {
    let Size { width, height } = picture.size;
    let is_plain = |block: &[u8]| block.iter().all(|&value| value == block[0]);
    let row_fits = |y: usize| {
        let row = picture.row(0, y);
        row == picture.row(0, y - y % scale) && row.chunks(scale).all(is_plain)
    };
    width.is_multiple_of(scale) && height.is_multiple_of(scale) && (0..height).all(row_fits)
}
