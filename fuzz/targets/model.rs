//! Model files, damaged under a good checksum.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::model::damaged(bytes));
