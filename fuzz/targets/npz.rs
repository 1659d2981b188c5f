//! Archives of NumPy arrays, and the sparse matrices in them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sneq_fuzz::arrays::npz(bytes));
