//! The costly steps of training, each in two forms that agree: a fused op for the CPU, and a twin
//! in plain tensor ops for CUDA.

mod adam;
mod attach;
mod averaging;
mod contrast;
mod engine;
mod gathers;
mod lottery;
mod sparse_map;
mod squash;
#[cfg(test)]
mod tests;
mod unit;

pub(crate) use adam::{Adam, gradient_of};
pub(crate) use averaging::{EdgesInView, Neighbourhoods};
pub(crate) use contrast::{Contrast, ContrastGroup};
#[cfg(test)]
pub(crate) use engine::SENT;
pub(crate) use engine::{Engine, OpForm, download, send};
pub(crate) use lottery::{Draw, Lottery};
pub(crate) use sparse_map::{Dropout, Product, SparseMap};
