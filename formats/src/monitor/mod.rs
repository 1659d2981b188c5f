//! The monitor file, as `docs/monitor-format.md` specifies it: what is normal for one machine, in
//! at most 4 KiB of the container that models use.
//!
//! [`Monitor`] reads one in place, and [`MonitorParts`] writes one with no allocator.

mod description;
mod framing;
mod parts;
mod prototypes;
mod sections;
mod view;

pub use description::{Description, MAX_FALSE_ALARMS, MAX_STATES};
pub use framing::{FRAME, Feature, Framing};
pub use parts::MonitorParts;
pub use prototypes::{Prototype, Prototypes};
pub use sections::MAX_BYTES;
pub use view::Monitor;
