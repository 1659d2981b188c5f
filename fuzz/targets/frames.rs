//! Noise on a link, and the replies that a host decodes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::messages::frames(bytes));
