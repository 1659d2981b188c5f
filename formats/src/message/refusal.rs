//! Why a device did not carry out a request.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::model;

/// Why a device did not carry out a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Refusal {
    /// The firmware does not know the request.
    Unsupported,
    /// A count or a setting in the request is out of range.
    OutOfRange,
    /// The request does not follow from those before it, as after a reset during a transfer.
    OutOfOrder,
    /// The transfer is longer than the flash for it.
    TooLarge {
        /// The most bytes that fit.
        room: u32,
    },
    /// The flash failed to erase or to write.
    Flash,
    /// The model that was sent does not open. The old one stays.
    BadModel(ModelFault),
    /// The device has no model.
    NoModel(ModelFault),
    /// The work needs more RAM than the device has.
    Workspace {
        /// The bytes of workspace that it needs.
        needed: u32,
    },
    /// The model has no such node.
    UnknownNode,
    /// The model has no classes.
    NoClasses,
    /// The name does not fit in a frame.
    NameTooLong,
    /// The points in flash are not the ones described.
    NoPoints,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Unsupported => out.write_str("its firmware does not know the request"),
            Refusal::OutOfRange => out.write_str("a count or a setting is out of its range"),
            Refusal::OutOfOrder => {
                out.write_str("it lost track of the exchange, perhaps by a reset")
            }
            Refusal::TooLarge { room } => write!(out, "it has flash for only {room} bytes"),
            Refusal::Flash => out.write_str("its flash failed"),
            Refusal::BadModel(fault) => write!(out, "the model that it was sent {fault}"),
            Refusal::NoModel(ModelFault::Empty) => out.write_str("it has no model"),
            Refusal::NoModel(fault) => write!(out, "its model {fault}"),
            Refusal::Workspace { needed } => {
                write!(out, "it would need a workspace of {needed} bytes")
            }
            Refusal::UnknownNode => out.write_str("its model has no such node"),
            Refusal::NoClasses => out.write_str("its model has no classes"),
            Refusal::NameTooLong => out.write_str("a name is too long to send"),
            Refusal::NoPoints => out.write_str("it does not hold those points"),
        }
    }
}

impl core::error::Error for Refusal {}

/// Why the bytes in a slot are no model: a [`model::Error`] in brief.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModelFault {
    /// Nothing has been written there.
    Empty,
    /// The bytes are not those of a whole model.
    Damaged,
    /// The model is of another format version.
    Version {
        /// The model's version.
        found: u32,
        /// The newest that the firmware reads.
        supported: u32,
    },
    /// The model needs a section that the firmware does not know.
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

impl fmt::Display for ModelFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ModelFault::Empty => out.write_str("is empty"),
            ModelFault::Damaged => out.write_str("is damaged or cut short"),
            ModelFault::Version { found, supported } => write!(
                out,
                "has format version {found}, and the firmware reads version {supported}"
            ),
            ModelFault::UnknownSection => {
                out.write_str("needs a section that the firmware does not know")
            }
        }
    }
}
