//! The kernels: how each is built, multiplied by a vector, and extended to a new point.

mod adjacency;
mod byte_tables;
mod coding;
mod copies;
mod graph;
mod linear;
mod lists;
mod nearness;
mod neighbours;
mod operator;
mod product;
mod settle;
mod strips;

pub(super) use adjacency::Adjacency;
pub(super) use byte_tables::{SPARE_BYTES, USES_SPARE};
pub(super) use linear::Linear;
pub(super) use neighbours::{Neighbours, lists as neighbour_lists, vote};
pub(super) use operator::Operator;
pub use operator::{Part, Workers};
pub(super) use strips::{BINARY, QUANTISED_2, QUANTISED_3, QUANTISED_4, SIGN, SPARSE};
