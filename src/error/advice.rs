//! What a user can do about an error, in words that suit any interface.
//!
//! Advice often names a setting, and each interface has its own way to write one. So advice keeps
//! its settings as values, and the interface spells them: the command line as `--size 36x9`.

use std::fmt::{self, Display};

/// What the user can do about an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// The words before, between and after the mentions.
    pieces: Vec<String>,
    mentions: Vec<Mention>,
}

/// A setting that advice names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// Which one.
    pub setting: Setting,
    /// The value to give it, if the advice has one.
    pub value: Option<String>,
}

/// Something that a caller chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Which rule each cell follows.
    Allocation,
    /// Whether the rows of an allocation are samples or ticks.
    AllocationPer,
    /// Predict on values outside the range of the training rows.
    AnyRange,
    /// Run a pattern that names another rule.
    AnyRule,
    /// The architecture of the hardware.
    Architecture,
    /// What lies past the edge.
    Boundary,
    /// Take each number in the label column as a class.
    Classes,
    /// The output whose cone a diagram shows.
    Cone,
    /// Blocks of cells that are cleared.
    Damage,
    /// What a model learns from.
    Data,
    /// Recover the rules of each sample by itself.
    Each,
    /// Replace a file that is protected.
    Force,
    /// The model that training starts from.
    From,
    /// The ticks between observed frames.
    Gap,
    /// What mapping minimises.
    Goal,
    /// The graph that a rule runs on.
    Graph,
    /// Whether a table's first line is a header.
    Header,
    /// Columns that training leaves out.
    Ignore,
    /// The label column.
    Label,
    /// The labels, if they are apart from the rows.
    Labels,
    /// The cells that hardware takes in one clock.
    Lanes,
    /// Search for the largest grid that fits.
    Largest,
    /// The budget of look-up tables.
    Luts,
    /// How a model is learned.
    Method,
    /// The model that a board holds.
    Model,
    /// The FPGA.
    Part,
    /// The pins of a board.
    Pins,
    /// Go on from a checkpoint.
    Resume,
    /// The rule to learn.
    Rule,
    /// How many grids run at once.
    Samples,
    /// The channels that a picture shows.
    Show,
    /// The size of the grid.
    Size,
    /// The picture to learn.
    Target,
    /// The recipe whose task applies.
    Task,
    /// The labels of the test rows.
    TestLabels,
    /// The ticks that hardware takes in one pass.
    Ticks,
    /// How likely a cell is to take a tick.
    UpdateProbability,
    /// Where hardware gets its update mask.
    Updates,
    /// What a diagram shows.
    View,
}

impl Setting {
    /// This setting with a value.
    pub(crate) fn to(self, value: impl Display) -> Mention {
        Mention {
            setting: self,
            value: Some(value.to_string()),
        }
    }

    /// This setting with no value.
    pub(crate) fn alone(self) -> Mention {
        Mention {
            setting: self,
            value: None,
        }
    }
}

impl From<Setting> for Mention {
    fn from(setting: Setting) -> Self {
        setting.alone()
    }
}

impl Advice {
    /// Advice in which each `{}` of `template` stands for one of `settings`.
    pub(crate) fn naming<M: Into<Mention>>(
        template: &'static str,
        settings: impl IntoIterator<Item = M>,
    ) -> Self {
        let pieces: Vec<String> = template.split("{}").map(String::from).collect();
        let mentions: Vec<Mention> = settings.into_iter().map(Into::into).collect();
        assert_eq!(pieces.len(), mentions.len() + 1, "{template}");
        Self { pieces, mentions }
    }

    /// The settings that it names.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The text, with each setting as `spell` writes it.
    pub fn spelled(&self, spell: impl Fn(&Mention) -> String) -> String {
        let mut text = String::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            text += piece;
            text.extend(self.mentions.get(index).map(&spell));
        }
        text
    }
}

impl From<String> for Advice {
    fn from(text: String) -> Self {
        Self {
            pieces: vec![text],
            mentions: Vec::new(),
        }
    }
}

impl From<&str> for Advice {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(Mention::to_string))
    }
}

impl Display for Mention {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(out, "`{:?} = {value}`", self.setting),
            None => write!(out, "`{:?}`", self.setting),
        }
    }
}
