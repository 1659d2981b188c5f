//! Retrieves, and clusters with the binarised kernel.
#![no_std]
#![no_main]

use sneq_footprint::{cluster, entry, halt, retrieve};
use sneq_runtime::cluster::{Cut, Kernel};
use sneq_runtime::retrieve::Scan;

#[entry]
fn main() -> ! {
    retrieve(Scan::Fast);
    cluster(Kernel::binary(Cut::Default));
    halt()
}
