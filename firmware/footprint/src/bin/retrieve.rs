//! Opens a model and retrieves.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, retrieve};
use sneq_runtime::retrieve::Scan;

#[entry]
fn main() -> ! {
    retrieve(Scan::Fast);
    halt()
}
