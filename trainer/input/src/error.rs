//! Why a file could not be read.

use std::fmt;

use crate::Message;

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
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for Error {}
