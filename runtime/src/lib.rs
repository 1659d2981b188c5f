//! Recommendation, clustering and monitoring in integers.
#![no_std]

pub mod cluster;
mod fixed;
pub mod monitor;
pub mod retrieve;
pub mod serve;
pub mod signal;
pub mod store;
#[cfg(test)]
mod testing;
mod wide;

pub use sneq_formats::{model, signature};
