//! Why a file could not be read.

use std::fmt;

use crate::message::Message;

/// The result of a reader.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read, by its cause. Each message names the file and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The file is missing, or the system would not give its bytes.
    Unreadable(Message),
    /// The contents are not what was asked for.
    Malformed(Message),
    /// The file can be read in two ways, and a setting must choose.
    Ambiguous(Message),
    /// The input is past a stated limit.
    TooLarge(Message),
}

impl Error {
    /// What to tell the user.
    pub fn message(&self) -> &Message {
        let (Error::Unreadable(message)
        | Error::Malformed(message)
        | Error::Ambiguous(message)
        | Error::TooLarge(message)) = self;
        message
    }

    /// The same kind of error, with its message changed.
    pub(crate) fn map(mut self, change: impl FnOnce(Message) -> Message) -> Self {
        let (Error::Unreadable(message)
        | Error::Malformed(message)
        | Error::Ambiguous(message)
        | Error::TooLarge(message)) = &mut self;
        *message = change(message.clone());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for Error {}

/// Puts a place, such as a file or a line, before an error's message.
pub(crate) trait At<T> {
    fn at<P: fmt::Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T> At<T> for Result<T> {
    fn at<P: fmt::Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|error| error.map(|message| message.at(place())))
    }
}

/// An [`Error`] from the arguments of `message!`. It is `Malformed` unless another kind comes first.
macro_rules! fault {
    ($kind:ident, $($message:tt)+) => { $crate::Error::$kind(message!($($message)+)) };
    ($($message:tt)+) => { $crate::Error::Malformed(message!($($message)+)) };
}

/// Returns a `fault!`.
macro_rules! fail {
    ($($fault:tt)+) => { return Err(fault!($($fault)+).into()) };
}

/// Returns a `fault!` unless a condition holds.
macro_rules! require {
    ($holds:expr, $($fault:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            fail!($($fault)+);
        }
    }};
}

/// What to advise when a setting names a column that a table lacks.
#[derive(Clone, Copy)]
pub(crate) struct ColumnAdvice {
    pub by_name: &'static str,
    pub by_number: &'static str,
}

/// The [`ColumnAdvice`] for the setting of this name.
macro_rules! setting {
    ($name:literal) => {
        $crate::error::ColumnAdvice {
            by_name: concat!("give <", $name, "> one of those"),
            by_number: concat!("pass <header>, or give <", $name, "> a number from 1"),
        }
    };
}
