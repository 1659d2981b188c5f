//! A program that can panic and uses floats, to show that the checks would notice.
#![no_std]
#![no_main]

use sneq_footprint::{entry, halt, keep, unknown};

#[entry]
fn main() -> ! {
    keep(unknown::<&[f64]>()[0] * unknown::<f64>());
    halt()
}
