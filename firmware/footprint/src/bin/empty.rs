//! Start-up code alone: what the other programs are measured against.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt};

#[entry]
fn main() -> ! {
    halt()
}
