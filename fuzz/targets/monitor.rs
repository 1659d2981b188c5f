//! Monitor files, damaged under a good checksum.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::monitor::damaged(bytes));
