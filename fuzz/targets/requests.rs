//! Any series of requests to a device.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::messages::requests(bytes));
