//! Retrieves, and clusters with the 2-bit kernel.
#![no_std]
#![no_main]

use sneq_footprint::{cluster, entry, halt, retrieve};
use sneq_runtime::cluster::{Cut, Kernel};

#[entry]
fn main() -> ! {
    retrieve();
    cluster(Kernel::quantised(2, Cut::Default));
    halt()
}
