//! Between the states that people use, whole numbers and colours, and a circuit's channels.

use super::Palette;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Red, green and blue.
pub type Rgb = [u8; 3];
/// Red, green, blue and opacity.
pub type Rgba = [u8; 4];

const WHITE: Rgb = [u8::MAX; 3];
const BLACK: Rgb = [0; 3];
/// How bright red, green and blue look, in thousandths (ITU-R BT.601).
const LUMA_WEIGHTS: [u32; 3] = [299, 587, 114];
/// The highest level of a primary, or of opacity, that is nearer to none than to all.
const HALF: u8 = u8::MAX / 2;

/// The states of a cell: whole numbers from 0, each with a colour.
///
/// Channel `c` holds bit `c` of the state's number. Unless the count is a power of two, some codes
/// are no state, and what a rule does with those does not matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Codec {
    colours: Vec<Rgb>,
    matching: ColourMatching,
}

/// How a pixel finds its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ColourMatching {
    Brightness,
    EachPrimary,
    /// The first `opaque` colours are in order of brightness. Any other state is transparent.
    Palette {
        opaque: usize,
    },
    /// The colours are in no order.
    Nearest,
}

impl Codec {
    /// Two states: white paper, and black ink.
    pub fn ink() -> Self {
        Self {
            colours: vec![WHITE, BLACK],
            matching: ColourMatching::Brightness,
        }
    }

    /// Eight states, whose channels are red, green and blue.
    pub fn rgb() -> Self {
        let colour = |state: u8| [0, 1, 2].map(|channel| (state >> channel & 1) * u8::MAX);
        Self {
            colours: (0..8).map(colour).collect(),
            matching: ColourMatching::EachPrimary,
        }
    }

    /// A state for each colour of `palette`.
    pub fn numbered(palette: &Palette) -> Self {
        Self {
            colours: palette.colours().into(),
            matching: ColourMatching::Nearest,
        }
    }

    /// The same, except that white and black are paper and ink, which go by brightness alone.
    pub(crate) fn of_palette(palette: &Palette) -> Self {
        if *palette == Palette::usual(2) {
            Self::ink()
        } else {
            Self::numbered(palette)
        }
    }

    /// A state for each colour of `pixels`, darkest first, and a last one for any that are
    /// transparent. A state is a byte, so the caller must refuse more than 256.
    pub(crate) fn palette(pixels: &[Rgba]) -> Self {
        let mut seen = BTreeSet::new();
        for run in pixels.chunk_by(Rgba::eq) {
            seen.insert(opaque(run[0]));
        }
        let mut colours: Vec<Rgb> = seen.iter().flatten().copied().collect();
        colours.sort_unstable_by_key(darkest_first);
        let opaque = colours.len();
        if seen.contains(&None) {
            colours.push(WHITE);
        }
        Self {
            colours,
            matching: ColourMatching::Palette { opaque },
        }
    }

    /// The codec of a picture with this many channels, if there is one.
    pub(crate) fn of_picture(channels: usize) -> Option<Self> {
        let codecs = [Self::ink(), Self::rgb()];
        codecs
            .into_iter()
            .find(|codec| codec.channels() == channels)
    }

    /// How many states there are.
    pub fn states(&self) -> usize {
        self.colours.len()
    }

    /// How many channels hold a state.
    pub fn channels(&self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// The value of each channel in `state`.
    pub fn encode(&self, state: u8) -> impl Iterator<Item = u8> + use<> {
        (0..self.channels()).map(move |channel| state >> channel & 1)
    }

    /// The state that these values of the channels stand for, unless the code is unused.
    pub fn decode(&self, channels: &[u8]) -> Option<u8> {
        let code = channels.iter().rev().fold(0, |code, bit| code << 1 | bit);
        (usize::from(code) < self.states()).then_some(code)
    }

    /// The values of the channels of each of `states` in turn.
    pub(crate) fn encode_all(&self, states: Vec<u8>) -> Vec<u8> {
        let channels = self.channels();
        if channels == 1 {
            return states;
        }
        let mut values = vec![0; states.len() * channels];
        spread_bits(&states, &mut values);
        values
    }

    /// The state whose colour is nearest to `pixel`. Ink goes by brightness alone. A transparent
    /// pixel is state 0, unless a palette has a state for it.
    pub fn nearest(&self, pixel: Rgba) -> u8 {
        self.nearest_to_each(&[pixel])[0]
    }

    /// The [`nearest`](Self::nearest) state to each of `pixels`.
    pub(crate) fn nearest_to_each(&self, pixels: &[Rgba]) -> Vec<u8> {
        let pixels = pixels.iter().map(|&pixel| opaque(pixel));
        match self.matching {
            ColourMatching::Brightness => pixels.map(|seen| seen.map_or(0, ink_state)).collect(),
            ColourMatching::EachPrimary => pixels.map(|seen| seen.map_or(0, rgb_state)).collect(),
            ColourMatching::Nearest => {
                let mut known = FxHashMap::default();
                let mut state = |colour| {
                    *known
                        .entry(colour)
                        .or_insert_with(|| nearest_by_distance(&self.colours, colour))
                };
                pixels
                    .map(|seen| seen.map_or(0, &mut state) as u8)
                    .collect()
            }
            ColourMatching::Palette { opaque } => {
                let transparent = if opaque < self.states() { opaque } else { 0 };
                let state = |colour| nearest_in_palette(&self.colours[..opaque], colour);
                pixels
                    .map(|seen| seen.map_or(transparent, state) as u8)
                    .collect()
            }
        }
    }

    /// The colour of a cell whose channels lie between 0 and 1: that of each state, weighted by
    /// how likely the state is.
    pub(crate) fn blend(&self, levels: &[f32]) -> Rgb {
        let paper = self.colours[0];
        let mut shift = [0.0; 3];
        for (state, colour) in self.colours.iter().enumerate().skip(1) {
            let mut weight = 1.0;
            for (bit, level) in self.encode(state as u8).zip(levels) {
                weight *= if bit == 1 { *level } else { 1.0 - level };
            }
            for (primary, shift) in shift.iter_mut().enumerate() {
                *shift += weight * (f32::from(colour[primary]) - f32::from(paper[primary]));
            }
        }
        std::array::from_fn(|primary| (f32::from(paper[primary]) + shift[primary].round()) as u8)
    }

    /// The colour of `state`.
    pub fn colour(&self, state: u8) -> Rgb {
        self.colours[usize::from(state)]
    }
}

/// Calls `$function` with the number of channels as a constant, so that its loop is unrolled.
macro_rules! for_channels {
    ($channels:expr, $function:ident $arguments:tt) => {
        for_channels!($channels, $function $arguments, 1 2 3 4 5 6 7 8)
    };
    ($channels:expr, $function:ident $arguments:tt, $($count:literal)*) => {
        match $channels {
            $($count => $function::<$count> $arguments,)*
            // One state takes no channel, and none takes more than eight.
            _ => {}
        }
    };
}

/// Writes the bits of each of `states`, lowest first, to its equal share of `values`.
pub(crate) fn spread_bits(states: &[u8], values: &mut [u8]) {
    fn spread<const CHANNELS: usize>(states: &[u8], values: &mut [u8]) {
        for (cell, state) in values.as_chunks_mut::<CHANNELS>().0.iter_mut().zip(states) {
            *cell = std::array::from_fn(|channel| state >> channel & 1);
        }
    }
    for_channels!(values.len() / states.len().max(1), spread(states, values));
}

/// The inverse of [`spread_bits`].
pub(crate) fn gather_bits(values: &[u8], states: &mut [u8]) {
    fn gather<const CHANNELS: usize>(values: &[u8], states: &mut [u8]) {
        for (cell, state) in values.as_chunks::<CHANNELS>().0.iter().zip(states) {
            *state = cell.iter().rev().fold(0, |code, bit| code << 1 | bit);
        }
    }
    for_channels!(values.len() / states.len().max(1), gather(values, states));
}

/// The colour of a pixel that is more opaque than not.
pub fn opaque([red, green, blue, alpha]: Rgba) -> Option<Rgb> {
    (alpha > HALF).then_some([red, green, blue])
}

/// The pixel of this `colour` and `opacity`.
pub fn with_opacity([red, green, blue]: Rgb, opacity: u8) -> Rgba {
    [red, green, blue, opacity]
}

/// How bright a colour looks, from 0 to 255,000.
pub fn luma(colour: Rgb) -> u32 {
    let parts = colour.into_iter().zip(LUMA_WEIGHTS);
    parts.map(|(level, weight)| u32::from(level) * weight).sum()
}

/// Whether a colour has as much red as green and blue.
pub fn is_grey([red, green, blue]: Rgb) -> bool {
    red == green && green == blue
}

fn ink_state(colour: Rgb) -> u8 {
    u8::from(2 * luma(colour) < luma(WHITE))
}

fn rgb_state(colour: Rgb) -> u8 {
    let [red, green, blue] = colour.map(|level| u8::from(level > HALF));
    red | green << 1 | blue << 2
}

/// The key by which a palette is sorted.
fn darkest_first(colour: &Rgb) -> impl Ord + use<> {
    (luma(*colour), *colour)
}

fn nearest_in_palette(palette: &[Rgb], colour: Rgb) -> usize {
    if let Ok(state) = palette.binary_search_by_key(&darkest_first(&colour), darkest_first) {
        return state;
    }
    nearest_by_distance(palette, colour)
}

fn nearest_by_distance(palette: &[Rgb], colour: Rgb) -> usize {
    let distance = |&state: &usize| squared_distance(palette[state], colour);
    (0..palette.len()).min_by_key(distance).unwrap_or(0)
}

fn squared_distance(a: Rgb, b: Rgb) -> u32 {
    let differences = a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b));
    differences.map(|by| u32::from(by).pow(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_survives_its_channels_and_its_colour() {
        for codec in [Codec::ink(), Codec::rgb()] {
            for state in 0..codec.states() as u8 {
                let channels: Vec<u8> = codec.encode(state).collect();
                assert_eq!(codec.decode(&channels), Some(state));
                let levels: Vec<f32> = channels.iter().map(|&bit| bit.into()).collect();
                let [red, green, blue] = codec.blend(&levels);
                assert_eq!([red, green, blue], codec.colour(state));
                assert_eq!(codec.nearest([red, green, blue, 255]), state);
            }
        }
    }

    #[test]
    fn a_code_past_the_last_state_is_unused() {
        let three = Codec::palette(&[[255; 4], [0, 0, 0, 255], [255, 0, 0, 255]]);
        assert_eq!(three.channels(), 2);
        assert_eq!(three.decode(&[0, 1]), Some(2));
        assert_eq!(three.decode(&[1, 1]), None);
    }

    #[test]
    fn a_palette_goes_from_dark_to_light_to_transparent() {
        let pixels = [
            [255; 4],
            [9, 9, 9, 0],
            [0, 255, 0, 255],
            [0, 0, 255, 200],
            [0; 4],
        ];
        let codec = Codec::palette(&pixels);
        assert_eq!(codec.nearest_to_each(&pixels), [2, 3, 1, 0, 3]);
        assert_eq!(codec.nearest([10, 200, 10, 255]), 1);
    }

    #[test]
    fn ink_goes_by_brightness_and_colour_by_each_primary() {
        let green = [0, 255, 0, 255];
        assert_eq!(Codec::ink().nearest(green), 0);
        assert_eq!(Codec::ink().nearest([127, 127, 127, 255]), 1);
        assert_eq!(Codec::ink().nearest([0, 0, 0, 127]), 0);
        assert_eq!(Codec::rgb().nearest([128, 127, 200, 255]), 0b101);
    }
}
