//! The costly steps of training, each in two forms that agree: a fused op for the CPU, and a twin
//! in plain tensor ops for CUDA.

mod adam;
mod attach;
mod averaging;
mod contrast;
mod engine;
mod sparse_map;
#[cfg(test)]
mod tests;
mod unit;

pub(crate) use adam::Adam;
pub(crate) use averaging::{Averaging, Neighbourhoods, Shares};
pub(crate) use contrast::{Contrast, ContrastGroup};
pub(crate) use engine::{Engine, OpForm, download};
pub(crate) use sparse_map::SparseMap;
