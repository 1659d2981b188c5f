//! Recommendation and clustering in integers.
#![no_std]

pub mod cluster;
mod fixed;
pub mod retrieve;
pub mod serve;
pub mod store;

pub use sneq_formats::model;
