//! Making a monitor, and keeping it up to date.
//!
//! While it is taught, a learner takes every window as normal, and each refit makes the monitor
//! anew from its `store`: spectral clusters, their `numbering`, the `placement` of prototypes and
//! the `calibration` of their reaches. After that it guards. Refits may then regroup the prototypes
//! into states and let them `drift` a bounded way, but only an accepted `episode` adds any.

mod calibration;
mod draft;
mod drift;
mod episode;
mod intake;
mod learner;
mod numbering;
mod placement;
mod plan;
mod refit;
mod regions;
mod store;
mod table;

pub use learner::Learner;
pub use refit::Progress;
