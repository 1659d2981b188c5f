//! A model or a monitor in the forms that programmers, bootloaders, compilers and NumPy take.
//!
//! An `address` is where in flash the model goes. [`Room::check`] says whether a board can use the model.

mod fit;
mod image;
mod source;
mod tables;

pub use fit::Room;
pub use image::{check_span, hex, uf2};
pub use source::{Embedded, Symbol, c_array, rust_module};
pub use tables::{names, vectors, vectors_with_biases};
