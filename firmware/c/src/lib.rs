//! Retrieval, clustering, monitoring and updates as a static C library. `include/sneq.h` is generated from these items.
//!
//! # Safety
//!
//! Every function has the contract at the top of that header.
#![cfg_attr(target_os = "none", no_std)]
#![expect(clippy::missing_safety_doc, reason = "the contract is stated once")]

pub mod status;

pub mod model;

pub mod retrieve;

pub mod source;

pub mod asking;
mod cluster;

pub mod watch;

pub mod learn;

pub mod flash;

pub mod store;

mod foreign;

/// Nothing gets here: the `c` check links every function, and finds no panic but the bounds checks of Ed25519.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
