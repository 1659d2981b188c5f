//! Matrix Market.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::readers::matrix_market(bytes));
