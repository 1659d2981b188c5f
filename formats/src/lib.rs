//! The model file, the monitor file, their signature, and the device messages.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod board;
mod checksum;
pub mod message;
pub mod model;
pub mod monitor;
pub mod signature;
