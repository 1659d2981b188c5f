//! Delimited text, and whatever else a file may be.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::readers::any(bytes));
