//! Making a picture smaller, and of fewer colours.

use super::sprite::{CLEAR, Sprite};
use crate::error::Result;
use crate::grid::Size;
use crate::grid::codec::{Rgba, opaque};
use image::{ImageBuffer, imageops};
use quantette::deps::palette::Srgb;
use quantette::{ImageRef, PaletteSize, Pipeline, QuantizeMethod};

impl Sprite {
    /// The same in at most so many `colours`, transparency among them, and shrunk to fit `room`. It
    /// keeps its own colours if they are few enough.
    pub(crate) fn reduced(&self, room: Size, colours: usize) -> Result<Self> {
        let own = self.histogram();
        let shrunk = self.shrunk_to_fit(room)?;
        if own.len() > colours {
            return shrunk.quantised(colours);
        }
        let nearest = |&pixel: &Rgba| {
            let nearest = own.keys().min_by_key(|&&colour| distance(colour, pixel));
            nearest.copied().unwrap_or(CLEAR)
        };
        Self::new(shrunk.size, shrunk.pixels.iter().map(nearest).collect())
    }

    fn shrunk_to_fit(&self, room: Size) -> Result<Self> {
        if room.holds(self.size) {
            return Ok(self.clone());
        }
        let Size { width, height } = self.size;
        let factor = (room.width as f64 / width as f64).min(room.height as f64 / height as f64);
        let [new_width, new_height] =
            [width, height].map(|side| (factor * side as f64).round().max(1.0) as u32);
        // Weighted by their opacity, the colours of transparent pixels do not bleed into the mean.
        let weighted =
            |x: u32, y: u32| image::Rgba(weighted(self.pixels[y as usize * width + x as usize]));
        let large = ImageBuffer::from_fn(width as u32, height as u32, weighted);
        let small = imageops::thumbnail(&large, new_width, new_height);
        let pixels = small.pixels().map(|pixel| unweighted(pixel.0));
        Self::new(
            Size::new(new_width as usize, new_height as usize)?,
            pixels.collect(),
        )
    }

    /// Each pixel becomes clear or opaque, and the opaque ones are clustered by k-means.
    fn quantised(mut self, colours: usize) -> Result<Self> {
        let solid = Vec::from_iter(
            self.pixels
                .iter()
                .filter_map(|&pixel| opaque(pixel))
                .map(Srgb::from),
        );
        let has_clear = solid.len() < self.pixels.len();
        let line =
            ImageRef::new(solid.len() as u32, 1, &solid).expect("a line is as long as its pixels");
        let clustered = Pipeline::new()
            .palette_size(PaletteSize::from_usize_clamped(
                colours - usize::from(has_clear),
            ))
            .quantize_method(QuantizeMethod::kmeans())
            .ditherer(None)
            .input_image(line)
            .output_srgb8_image();
        let mut clustered = clustered.as_slice().iter();
        for pixel in &mut self.pixels {
            let colour = opaque(*pixel).and_then(|_| clustered.next());
            *pixel = colour.map_or(CLEAR, |colour| {
                [colour.red, colour.green, colour.blue, u8::MAX]
            });
        }
        Ok(self)
    }
}

/// Each primary times the opacity, and the opacity on the same scale.
fn weighted([red, green, blue, opacity]: Rgba) -> [u16; 4] {
    [red, green, blue, u8::MAX].map(|level| u16::from(level) * u16::from(opacity))
}

fn unweighted([red, green, blue, weight]: [u16; 4]) -> Rgba {
    let full = f32::from(u8::MAX);
    let opacity = f32::from(weight) / full;
    let level = |weighted: u16| f32::from(weighted) / opacity;
    [level(red), level(green), level(blue), opacity].map(|level| level.round() as u8)
}

fn distance(a: Rgba, b: Rgba) -> u64 {
    let differences = weighted(a)
        .into_iter()
        .zip(weighted(b))
        .map(|(a, b)| a.abs_diff(b));
    differences.map(|by| u64::from(by).pow(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: Rgba = [200, 10, 10, 255];
    const GLASS: Rgba = [0, 0, 250, 90];

    fn square(side: usize, pixel: impl Fn(usize, usize) -> Rgba) -> Sprite {
        let pixels = (0..side * side).map(|cell| pixel(cell / side, cell % side));
        Sprite::new(Size::new(side, side).unwrap(), pixels.collect()).unwrap()
    }

    #[test]
    fn an_enlarged_drawing_shrinks_back_to_itself() {
        let drawn = |y: usize, x: usize| [RED, GLASS, [9, 9, 9, 0]][(y * y + x) % 3];
        let small = square(6, drawn);
        let large = square(30, |y, x| drawn(y / 5, x / 5));
        assert_eq!(large.reduced(small.size, 3).unwrap(), small);
        assert_eq!(small.reduced(large.size, 3).unwrap(), small);
    }

    #[test]
    fn transparency_is_one_of_the_colours() {
        let smooth = square(16, |y, x| [16 * y as u8, 0, 16 * x as u8, 17 * x as u8]);
        let reduced = smooth.reduced(smooth.size, 4).unwrap();
        assert_eq!(reduced.histogram().len(), 4);
        assert_eq!(reduced.histogram()[&CLEAR], 16 * 8);
        let faint = square(16, |y, x| [16 * y as u8, 0, 16 * x as u8, 9]);
        assert_eq!(faint.reduced(faint.size, 4).unwrap().histogram().len(), 1);
    }
}
