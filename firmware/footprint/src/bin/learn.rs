//! Watches, and learns.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, learn, watch};

#[entry]
fn main() -> ! {
    watch();
    learn();
    halt()
}
