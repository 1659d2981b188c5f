//! The very images that users flash, each on an emulator of its chip.

mod bench;
mod emulator;
mod files;
pub mod nrf52840;
pub mod pico;
mod story;
