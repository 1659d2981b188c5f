//! Opens a model and retrieves.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, retrieve};

#[entry]
fn main() -> ! {
    retrieve();
    halt()
}
