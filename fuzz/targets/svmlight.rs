//! svmlight.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::readers::after(b"1 1:1\n", bytes));
