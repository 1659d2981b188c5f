//! SVG figures of an evaluation, a clustering and a plan, as methods of each.

mod clustering;
#[cfg(feature = "train")]
mod evaluation;
#[cfg(feature = "train")]
mod layout;
mod monitoring;
mod plan;
