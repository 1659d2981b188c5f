//! A model or a monitor in the forms that programmers, bootloaders, compilers and NumPy take.
//!
//! An [`Export`] makes any of them, with its checks. An `address` is where in flash the model goes. [`Room::check`] says whether a board can use the model.

mod firmware;
mod fit;
mod image;
mod job;
mod source;
mod tables;

pub use firmware::Firmware;
pub use fit::Room;
pub use image::{check_span, check_uf2_board, hex, uf2};
pub use job::{Export, Form};
pub use source::{Embedded, Symbol, c_array, rust_module};
pub use tables::{names, vectors, vectors_with_biases};
