//! The model file and the device messages.
#![no_std]
