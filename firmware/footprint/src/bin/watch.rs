//! Opens a monitor, and watches a stream with it.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, watch};

#[entry]
fn main() -> ! {
    watch();
    halt()
}
