//! The arithmetic that training and evaluation share.

pub(crate) mod dense;
pub(crate) mod graph;
pub(crate) mod random;
