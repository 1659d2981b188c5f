//! IDX.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::readers::idx(bytes));
