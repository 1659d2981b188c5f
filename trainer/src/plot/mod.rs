//! The figures that `--plot` writes.

#[cfg_attr(
    not(feature = "train"),
    allow(dead_code, unused_imports, reason = "only `eval` draws bars")
)]
mod chart;
#[cfg(feature = "train")]
pub(crate) mod evaluation;
#[cfg(feature = "train")]
mod layout;
pub(crate) mod theory;

pub(crate) use chart::*;
