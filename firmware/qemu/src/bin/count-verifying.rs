//! Counts the instructions and the stack that it takes to verify the loaded model, by the key that it names.
#![no_std]
#![no_main]

use defmt::unwrap;
use sneq_qemu::{entry, meter, queries};
use sneq_runtime::model::Model;
use sneq_runtime::signature::Signature;
use sneq_runtime::store::{PublicKey, Trust};

#[entry]
fn main() -> ! {
    meter::start();
    let file = unwrap!(Model::open(queries::loaded_model())).as_bytes();
    let mut signature = unwrap!(Signature::of(file));
    let key = PublicKey(*signature.key);
    let ((is_good, whole), stack) =
        meter::stack_bytes(|| meter::instructions(|| key.verifies(&signature)));

    // With no message it fails, but only after all the arithmetic on the curve.
    let hashed = core::mem::take(&mut signature.message).len();
    let (is_empty_good, curve) = meter::instructions(|| key.verifies(&signature));
    defmt::assert!(is_good && !is_empty_good);
    meter::report("verify", curve, 1_000_000);
    meter::report("verify-byte", whole - curve, hashed as u64);
    meter::report("verify-ram", stack as u64, 1);
    sneq_qemu::exit()
}
