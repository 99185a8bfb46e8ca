//! The settings of a classifier of images.

use crate::error::{Error, Result, bail, ensure};
use crate::grid::Size;
use crate::task::Sliding;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// What only a classifier of images has.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImagePlan {
    /// The size that PNG files are brought to; by default their commonest, up to 64 a side.
    pub resize: Option<Size>,
    /// How training images are varied; by default in the ways that help.
    pub augment: Option<Augmentations>,
    /// Whether convolutions come before the votes, if [`Self::convolutions`] names none.
    pub convolutional: bool,
    /// Those convolutions; by default they are chosen from the size of an image.
    pub convolutions: Vec<ConvolutionPlan>,
}

/// One convolution. As text it is such as `tables=32,window=3,pool=2`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConvolutionPlan {
    /// Its tables, each of which gives a channel.
    pub tables: usize,
    /// The side of its window, which is odd.
    pub window: usize,
    /// Cells from one window to the next.
    pub stride: usize,
    /// So many windows, along each side, give one result: their OR.
    pub pool: usize,
}

impl Default for ConvolutionPlan {
    fn default() -> Self {
        Self {
            tables: 32,
            window: 3,
            stride: 1,
            pool: 1,
        }
    }
}

impl ConvolutionPlan {
    pub(crate) fn sliding(self) -> Sliding {
        Sliding {
            window: self.window,
            stride: self.stride,
            pool: self.pool,
        }
    }
}

impl FromStr for ConvolutionPlan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let keys = text.to_lowercase().replace(',', "\n");
        toml::from_str(&keys).map_err(|error| crate::error::error!("{}", error.message()))
    }
}

impl fmt::Display for ConvolutionPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            tables,
            window,
            stride,
            pool,
        } = self;
        write!(
            out,
            "tables={tables},window={window},stride={stride},pool={pool}"
        )
    }
}

/// A way to vary an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Augmentation {
    /// It moves a little.
    Shift,
    /// It turns a little.
    Rotation,
    /// It grows or shrinks a little, along each axis.
    Scale,
    /// Its parts move apart and together.
    Distortion,
    /// Left and right change places.
    HorizontalFlip,
    /// Top and bottom do.
    VerticalFlip,
}

impl Augmentation {
    /// Whether it can be weaker or stronger, as a flip cannot.
    pub(crate) fn has_amount(self) -> bool {
        !matches!(self, Self::HorizontalFlip | Self::VerticalFlip)
    }
    /// Every one.
    pub const ALL: [Self; 6] = [
        Self::Shift,
        Self::Rotation,
        Self::Scale,
        Self::Distortion,
        Self::HorizontalFlip,
        Self::VerticalFlip,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Shift => "shift",
            Self::Rotation => "rotation",
            Self::Scale => "scale",
            Self::Distortion => "distortion",
            Self::HorizontalFlip => "hflip",
            Self::VerticalFlip => "vflip",
        }
    }
}

/// Some augmentations. As text they are `none`, or a list such as `shift,hflip`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Augmentations(pub Vec<Augmentation>);

impl FromStr for Augmentations {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut kinds = Vec::new();
        let words: Vec<&str> = text.split(',').map(str::trim).collect();
        for word in &words {
            if word.eq_ignore_ascii_case("none") {
                ensure!(words.len() == 1, "`none` stands alone");
                break;
            }
            let is_meant = |kind: &Augmentation| word.eq_ignore_ascii_case(kind.name());
            let Some(kind) = Augmentation::ALL.into_iter().find(is_meant) else {
                let all = Self(Augmentation::ALL.into());
                bail!("`{word}` is not `none` or one of {all}")
            };
            kinds.push(kind);
        }
        kinds.sort_unstable();
        kinds.dedup();
        Ok(Self(kinds))
    }
}

impl fmt::Display for Augmentations {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0[..] {
            [] => out.write_str("none"),
            kinds => out.write_str(&Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(",")),
        }
    }
}

impl TryFrom<String> for Augmentations {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Augmentations> for String {
    fn from(kinds: Augmentations) -> Self {
        kinds.to_string()
    }
}
