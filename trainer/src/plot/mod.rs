//! The figures that `--plot` writes.

mod chart;
pub(crate) mod theory;

pub(crate) use chart::*;
