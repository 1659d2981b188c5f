//! The sections of a monitor file.

/// The most bytes in a monitor file, beside its signature.
pub const MAX_BYTES: usize = 4096;

pub(super) const MONITOR: &str = "monitor";
pub(super) const STATES: &str = "states";
pub(super) const PROTOTYPES: &str = "prototypes";
pub(super) const SCALE: &str = "scale";

/// In the order in which they are written.
pub(super) const SECTIONS: [&str; 4] = [MONITOR, STATES, PROTOTYPES, SCALE];
