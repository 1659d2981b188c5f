//! Opens a model and retrieves with the small scan.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, retrieve};
use sneq_runtime::retrieve::Scan;

#[entry]
fn main() -> ! {
    retrieve(Scan::Small);
    halt()
}
