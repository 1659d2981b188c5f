//! Turns a graph into 48 bits a node, in a file that `sneq-runtime` reads in place.

mod cli;
mod cluster;
mod dataset;
mod files;
mod input;
mod model;
mod plot;
mod progress;
mod sparse;
pub mod theory;

/// The `sneq` binary's entry point. It is not part of the library's API.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use dataset::Dataset;
pub use input::{Columns, DatasetBuilder, Decimal, GraphFiles, Summary, TableOptions};
