//! Retrieves, and clusters with the neighbours kernel.
#![no_std]
#![no_main]

use sneq_footprint::{cluster, entry, halt, retrieve};
use sneq_runtime::cluster::Kernel;

#[entry]
fn main() -> ! {
    retrieve();
    cluster(Kernel::neighbours());
    halt()
}
