//! What a host and a device say to each other, as `docs/protocol.md` specifies it.
//!
//! The host sends a [`Request`] in a [`Frame`] and waits for the [`Reply`] with the same sequence number.
//! A variant's place is its number on the wire, so new ones go at the end.

mod decoder;
mod encoder;
mod exchange;
mod frame;
mod job;
mod lists;
mod monitoring;
mod refusal;

pub use crate::checksum::checksum;
pub use exchange::*;
pub use frame::{Frame, Receiver};
pub use job::{Cut, Job, Kernel, Outcome, Sample};
pub use lists::{pack_hit, pack_member, unpack_hits, unpack_members};
pub use monitoring::{Finding, Lesson};
pub use refusal::{ModelFault, Refusal};
