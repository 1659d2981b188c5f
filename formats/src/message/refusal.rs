//! Why a device did not carry out a request.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::model;
use crate::signature::SignatureFault;

/// Why a device did not carry out a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Refusal {
    /// The firmware does not know the request.
    #[error("its firmware does not know the request")]
    Unsupported,
    /// A count or a setting in the request is out of range.
    #[error("a count or a setting is out of its range")]
    OutOfRange,
    /// The request does not follow from those before it, as after a reset during a transfer.
    #[error("it lost track of the exchange, perhaps by a reset")]
    OutOfOrder,
    /// The transfer is longer than the flash for it.
    #[error("it has flash for only {room} bytes")]
    TooLarge {
        /// The most bytes that fit.
        room: u32,
    },
    /// The flash failed to erase or to write.
    #[error("its flash failed")]
    Flash,
    /// The model that was sent does not open. The old one stays.
    #[error("the model that it was sent {0}")]
    BadModel(ModelFault),
    /// The device has no model.
    #[error(fmt = say_why_there_is_no_model)]
    NoModel(ModelFault),
    /// The work needs more RAM than the device has.
    #[error("it would need a workspace of {needed} bytes")]
    Workspace {
        /// The bytes of workspace that it needs.
        needed: u32,
    },
    /// The model has no such node.
    #[error("its model has no such node")]
    UnknownNode,
    /// The model has no classes.
    #[error("its model has no classes")]
    NoClasses,
    /// The name does not fit in a frame.
    #[error("a name is too long to send")]
    NameTooLong,
    /// The points in flash are not the ones described.
    #[error("it does not hold those points")]
    NoPoints,
    /// The device has no monitor.
    #[error("it has no monitor")]
    NoMonitor,
    /// Teaching has ended too soon.
    #[error("it takes at least {needed} windows to learn from")]
    TooFewWindows {
        /// The least that are enough.
        needed: u32,
    },
    /// No window has been novel since watching began, or since the last alarm was accepted.
    #[error("there is no alarm to accept")]
    NoAlarm,
    /// There is no history, and the model does not say what is popular.
    #[error("its model does not say what is popular")]
    NothingPopular,
    /// The firmware has a key, and does not take the file that was sent. The old one stays.
    #[error("the file that it was sent {0}")]
    BadSignature(SignatureFault),
    /// The firmware has a key, and what it learned would not be signed.
    #[error("it runs only signed files, so it does not learn")]
    SignedOnly,
}

fn say_why_there_is_no_model(fault: &ModelFault, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    match fault {
        ModelFault::Empty => out.write_str("it has no model"),
        _ => write!(out, "its model {fault}"),
    }
}

/// Why the bytes in a slot are no model: a [`model::Error`] in brief.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModelFault {
    /// Nothing has been written there.
    #[error("is empty")]
    Empty,
    /// The bytes are not those of a whole model.
    #[error("is damaged or cut short")]
    Damaged,
    /// The model is of another format version.
    #[error("has format version {found}, and the firmware reads version {supported}")]
    Version {
        /// The model's version.
        found: u32,
        /// The newest that the firmware reads.
        supported: u32,
    },
    /// The model needs a section that the firmware does not know.
    #[error("needs a section that the firmware does not know")]
    UnknownSection,
}

impl From<model::Error> for ModelFault {
    fn from(error: model::Error) -> Self {
        match error {
            model::Error::Erased | model::Error::Blank => ModelFault::Empty,
            model::Error::Version { found, supported } => ModelFault::Version { found, supported },
            model::Error::UnknownSection(_) => ModelFault::UnknownSection,
            _ => ModelFault::Damaged,
        }
    }
}
