//! The one error type of the library.

use std::fmt::Display;
use std::path::Path;

/// Something that stopped a job: bad input, a limit, a missing tool or a failed write.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    help: Option<String>,
    kind: ErrorClass,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ErrorClass {
    Failure,
    Miss,
    ClosedPipe,
}

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that says `message`.
    pub fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            help: None,
            kind: ErrorClass::Failure,
        }
    }

    /// Adds what the user can do about it.
    pub fn with_help(self, help: impl Display) -> Self {
        Self {
            help: Some(help.to_string()),
            ..self
        }
    }

    /// Marks it as a goal that was missed, where the input was sound.
    pub fn into_miss(self) -> Self {
        Self {
            kind: ErrorClass::Miss,
            ..self
        }
    }

    /// Whether the input was sound, and a goal was missed.
    pub fn is_miss(&self) -> bool {
        self.kind == ErrorClass::Miss
    }

    /// Whether the reader of a pipe wanted no more.
    pub fn is_closed_pipe(&self) -> bool {
        self.kind == ErrorClass::ClosedPipe
    }

    /// What the user can do about it, if that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let kind = if error.kind() == std::io::ErrorKind::BrokenPipe {
            ErrorClass::ClosedPipe
        } else {
            ErrorClass::Failure
        };
        Self {
            kind,
            ..Self::new(error)
        }
    }
}

/// Names the place at which an error arose.
pub(crate) trait Locate<T>: Sized {
    fn at(self, place: impl Display) -> Result<T>;

    fn in_file(self, path: &Path) -> Result<T> {
        self.at(path.display())
    }
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            Error {
                message: format!("{place}: {}", error.message),
                ..error
            }
        })
    }
}

/// Builds an [`Error`] from a format string, with help after a semicolon.
macro_rules! error {
    ($message:literal $(, $argument:expr)* $(,)?) => {
        $crate::error::Error::new(format!($message $(, $argument)*))
    };
    ($message:literal $(, $argument:expr)*; $($help:tt)+) => {
        $crate::error::Error::new(format!($message $(, $argument)*)).with_help(format!($($help)+))
    };
}

macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::error::error!($($message)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)+);
        }
    }};
}

pub(crate) use {bail, ensure, error};
