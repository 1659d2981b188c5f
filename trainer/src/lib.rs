//! Turns a graph into 48 bits a node, in a file that `sneq-runtime` reads in place.
//!
//! [`GraphFiles`] or a [`DatasetBuilder`] gives a [`Dataset`], [`train()`] turns that into a model's bytes, and a
//! [`ModelFile`] answers by name.
//!
//! ```no_run
//! # #[cfg(feature = "train")] {
//! let (dataset, _summary) = sneq::GraphFiles::new("edges.csv").read()?;
//! let model = sneq::ModelFile::from_bytes(sneq::train(&dataset, &sneq::Settings::default())?)?;
//! for found in model.recommend_like(&["gimp", "inkscape"], 5)? {
//!     println!("{} {}", found.name, found.score);
//! }
//! model.save("model.sneq")?;
//! # }
//! # anyhow::Ok(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Train, add nodes to a model, or pack vectors | [`learn`] |
//! | Measure a recipe against baselines | [`eval`] |
//! | Recommend, score and classify | [`ModelFile`], [`query`] |
//! | Cluster points, and choose a kernel for them | [`cluster`], [`plan`], [`theory`] |
//! | Find a machine's states in its recordings, and raise alarms | [`monitor`] |
//! | Put a model on a board, and ask it there | [`export`], [`device`] |
//! | Sign a model or a monitor, and verify it | [`signing`] |
//!
//! The library prints nothing. A long call takes a [`Progress`], which hears its notes and can cancel it, and a
//! failure is an [`Error`] that says what to do.

mod catalogue;
mod cells;
mod cli;
pub mod cluster;
mod csv;
#[cfg(feature = "train")]
mod demo;
pub mod device;
mod error;
#[cfg(feature = "train")]
pub mod eval;
pub mod export;
#[cfg(feature = "train")]
pub mod learn;
#[cfg(feature = "train")]
mod math;
mod model_file;
pub mod monitor;
mod names;
mod output;
pub mod plan;
mod plot;
mod progress;
pub mod query;
mod recommender;
pub mod signing;
mod size;
pub mod theory;

/// The entry points of the `sneq` binary and of the Python package's command. They are not part of the library's API.
#[doc(hidden)]
pub use cli::{main as run_command_line, main_with as run_command_line_with};
pub use error::{Error, Result};
#[cfg(feature = "train")]
pub use learn::{Backend, CodeSize, LinkCount, Recipe, Settings, train};
pub use model_file::ModelFile;
pub use names::{Directory, Side};
pub use output::Outputs;
pub use progress::{Event, Progress};
pub use size::parse_size;
pub use sneq_input as input;
pub use sneq_input::{
    Columns, Dataset, DatasetBuilder, Decimal, Encoding, GraphFiles, Layout, Message, Repeats,
    Summary, TableOptions,
};
