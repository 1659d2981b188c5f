//! Turns a graph into 48 bits a node, in a file that `sneq-runtime` reads in place.
//!
//! [`GraphFiles`] or a [`DatasetBuilder`] gives a [`Dataset`], and [`train()`] turns that into a model's bytes.
//! Its example goes on to query them. [`theory`] predicts how well each clustering kernel will do.

mod cli;
mod cluster;
// Parts of `dataset`, `input` and `sparse` serve training alone.
#[cfg_attr(not(feature = "train"), allow(dead_code))]
mod dataset;
#[cfg(feature = "train")]
mod demo;
#[cfg(feature = "train")]
mod dense;
mod device;
#[cfg(feature = "train")]
mod encoder;
#[cfg(feature = "train")]
mod eval;
#[cfg(feature = "train")]
mod evidence;
mod export;
mod files;
#[cfg(feature = "train")]
mod graph;
#[cfg_attr(not(feature = "train"), allow(dead_code, unused_imports))]
mod input;
mod model;
mod plot;
mod progress;
#[cfg(feature = "train")]
mod quantise;
#[cfg(feature = "train")]
mod random;
#[cfg(test)]
mod real_data;
#[cfg_attr(not(feature = "train"), allow(dead_code))]
mod sparse;
pub mod theory;
#[cfg(feature = "train")]
mod train;

/// The `sneq` binary's entry point. It is not part of the library's API.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use dataset::Dataset;
pub use input::{Columns, DatasetBuilder, Decimal, GraphFiles, Summary, TableOptions};
#[cfg(feature = "train")]
pub use train::{Backend, CodeSize, Recipe, Settings, train};
