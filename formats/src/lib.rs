//! The model file and the device messages.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod board;
pub mod message;
pub mod model;

/// The CRC-32 of zlib and Ethernet. One table serves the whole crate.
static CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
