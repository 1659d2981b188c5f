//! Recommendation and clustering in integers.
#![no_std]

pub mod retrieve;

pub use sneq_formats::model;
