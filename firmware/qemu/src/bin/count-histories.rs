//! Counts the instructions and the RAM of top-10 queries on the loaded model, for the histories that follow it.
#![no_std]
#![no_main]

use defmt::unwrap;
use sneq_qemu::{entry, meter, queries};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Query, Scan};

#[entry]
fn main() -> ! {
    meter::start();
    let bytes = queries::loaded_model();
    let model = unwrap!(Model::open(bytes));
    let after = unwrap!(bytes.get(model.as_bytes().len()..));
    let histories: [[u32; 20]; 16] =
        bytemuck::pod_read_unaligned(unwrap!(after.get(..4 * 20 * 16)));
    let asked = histories.iter().map(|history| Query::History(history));
    queries::count::<1000>(
        &model,
        Scan::Fast,
        asked.clone(),
        ["history", "history-ram"],
    );
    queries::count::<1000>(
        &model,
        Scan::Small,
        asked,
        ["history-small", "history-small-ram"],
    );
    sneq_qemu::exit()
}
