//! The arithmetic that training and evaluation share.

pub(crate) mod dense;
pub(crate) mod graph;
pub(crate) mod hold_out;
pub(crate) mod random;
pub(crate) mod ranking;
