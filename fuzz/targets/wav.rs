//! WAV files, whole and as a stream.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::monitor::wav(bytes));
