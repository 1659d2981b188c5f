//! Recommendation and clustering in integers.
#![no_std]
