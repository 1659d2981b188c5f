//! Verifies a file's signature.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, keep, unknown};
use sneq_runtime::store::{PublicKey, Trust};

#[entry]
fn main() -> ! {
    keep(PublicKey(unknown()).release_of(unknown()));
    halt()
}
