//! Turns a graph into 48 bits a node, in a file that `sneq-runtime` reads in place.
//!
//! [`GraphFiles`] or a [`DatasetBuilder`] gives a [`Dataset`], and [`train()`] turns that into a model's bytes.
//! Its example goes on to query them. [`theory`] predicts how well each clustering kernel will do.

mod cli;
pub mod cluster;
#[cfg(feature = "train")]
mod demo;
pub mod device;
// Transitional.
#[allow(dead_code, unused_macros, unused_imports)]
mod error;
#[cfg(feature = "train")]
pub mod eval;
pub mod export;
#[cfg(feature = "train")]
pub mod learn;
#[cfg(feature = "train")]
mod math;
mod model_file;
mod names;
pub mod output;
pub mod plan;
pub mod plot;
// Transitional.
#[allow(dead_code)]
mod progress;
pub mod query;
mod recommender;
pub mod theory;

/// The `sneq` binary's entry point. It is not part of the library's API.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::{Error, Result};
#[cfg(feature = "train")]
pub use learn::{Backend, CodeSize, Recipe, Settings, train};
pub use model_file::ModelFile;
pub use names::{Directory, Side};
pub use progress::{Event, Progress};
pub use sneq_input as input;
pub use sneq_input::{
    Columns, Dataset, DatasetBuilder, Decimal, GraphFiles, Message, Summary, TableOptions,
};
