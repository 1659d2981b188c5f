//! Counts the instructions and the RAM of top-10 queries on the loaded model, in its cells.
#![no_std]
#![no_main]

use defmt::unwrap;
use sneq_qemu::{entry, meter, queries};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::Scan;

#[entry]
fn main() -> ! {
    meter::start();
    let model = unwrap!(Model::open(queries::loaded_model()));
    let asked = queries::of_nodes(&model);
    queries::count::<32>(&model, Scan::Fast, asked, ["cells", "cells-ram"]);
    sneq_qemu::exit()
}
