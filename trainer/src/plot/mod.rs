//! The figures that `--plot` writes.

mod chart;
#[cfg(feature = "train")]
pub(crate) mod evaluation;
#[cfg(feature = "train")]
mod layout;
pub(crate) mod theory;

pub(crate) use chart::*;
