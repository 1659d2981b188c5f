//! Where points come from: memory, a reader, sign sketches, or a model's codes.

mod codes;
mod dot;
mod interface;
mod points;
mod reader;
mod sketches;

pub use codes::Codes;
pub use dot::Sample;
pub use interface::{Source, Strip};
pub use points::Points;
pub use reader::Reader;
pub use sketches::Sketches;
