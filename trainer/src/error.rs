//! Why a call failed.

use std::fmt;

use sneq_formats::message::Refusal;
use sneq_input::{Message, message};

/// The result of the library's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, by its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A file of edges, attributes, labels, points or names could not be read.
    Input(sneq_input::Error),
    /// The settings contradict each other or the data.
    Settings(Message),
    /// A model or an encoder is missing or damaged, or lacks what was asked of it.
    Model(Message),
    /// The model has no node of this name.
    UnknownName(Message),
    /// The work does not fit in the flash or the RAM that it was given.
    DoesNotFit(Message),
    /// Training or clustering could not reach a result.
    Failed(Message),
    /// A device did not answer, or answered wrongly.
    Device(Message),
    /// A device refused a request, for this reason.
    Refused(Refusal, Message),
    /// A file could not be written.
    Output(Message),
    /// The [`Progress`](crate::Progress) callback asked to stop.
    Cancelled,
    /// A key is missing or malformed, or did not sign the file.
    Key(Message),
}

impl Error {
    /// What to tell the user.
    pub fn message(&self) -> Message {
        match self {
            Error::Input(error) => error.message().clone(),
            Error::Settings(message)
            | Error::Model(message)
            | Error::UnknownName(message)
            | Error::DoesNotFit(message)
            | Error::Failed(message)
            | Error::Device(message)
            | Error::Refused(_, message)
            | Error::Key(message)
            | Error::Output(message) => message.clone(),
            Error::Cancelled => Message::new("cancelled"),
        }
    }

    /// Puts a place, or what was being done, before the message. An input error names its place already.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        match &mut self {
            Error::Input(_) | Error::Cancelled => {}
            Error::Settings(message)
            | Error::Model(message)
            | Error::UnknownName(message)
            | Error::DoesNotFit(message)
            | Error::Failed(message)
            | Error::Device(message)
            | Error::Refused(_, message)
            | Error::Key(message)
            | Error::Output(message) => *message = message.clone().at(place),
        }
        self
    }

    /// A failure of a dependency that no input or setting should cause.
    #[cfg(feature = "train")]
    pub(crate) fn failed(cause: impl fmt::Display) -> Self {
        Error::Failed(Message::new(cause.to_string()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for Error {}

impl From<sneq_input::Error> for Error {
    fn from(error: sneq_input::Error) -> Self {
        Error::Input(error)
    }
}

impl From<sneq_formats::model::Error> for Error {
    fn from(error: sneq_formats::model::Error) -> Self {
        Error::Model(message!("{error}"))
    }
}

impl From<sneq_runtime::retrieve::Error> for Error {
    fn from(error: sneq_runtime::retrieve::Error) -> Self {
        Error::Model(message!("{error}"))
    }
}

impl From<sneq_runtime::cluster::Error> for Error {
    fn from(error: sneq_runtime::cluster::Error) -> Self {
        Error::Settings(message!("{error}"))
    }
}

impl From<sneq_runtime::monitor::Error> for Error {
    fn from(error: sneq_runtime::monitor::Error) -> Self {
        use sneq_runtime::monitor::Error::*;
        match error {
            MemoryTooSmall { needed } => Error::DoesNotFit(
                message!("learning needs at least {needed} bytes of RAM"; "raise <ram>, or shorten <window>"),
            ),
            Setting => Error::Settings(
                message!("a monitor of these features has no room for so many states"; "lower <clusters>"),
            ),
            NoSuchState => Error::Settings(message!("{error}"; "leave out <state> for a new one")),
            TooManyStates => {
                Error::DoesNotFit(message!("{error}"; "add to a state with <state>, or fit again"))
            }
            _ => Error::Settings(message!("{error}")),
        }
    }
}

/// Returns an [`Error`] of the given kind, with the arguments of [`sneq_input::message!`].
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::$kind(sneq_input::message!($($message)+)))
    };
}

/// [`fail!`] unless a condition holds.
macro_rules! require {
    ($holds:expr, $($failure:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            $crate::error::fail!($($failure)+);
        }
    };
}

pub(crate) use {fail, require};
