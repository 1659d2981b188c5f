//! Every reader of users' files. It knows nothing of models.
//!
//! A reader that has to choose says so in a note, and one that cannot choose names the setting that settles it.

// Each module uses only those above it.
#[macro_use]
mod message;

#[macro_use]
mod error;

mod limits;

mod settings;

/// What the readers hand over.
mod data {
    pub mod builder;
    pub mod dataset;
    pub mod draft;
    pub mod histories;
    pub mod key;
    pub mod names;
    pub mod sparse;
}

/// Plumbing: bytes into tables and matrices, by each format's rules.
mod decode {
    pub mod array;
    pub mod arrays;
    pub mod cell;
    pub mod column;
    pub mod columnar;
    pub mod file;
    pub mod foreign;
    pub mod json;
    pub mod matrix;
    pub mod npz;
    pub mod number;
    #[cfg(feature = "parquet")]
    pub mod parquet;
    pub mod sparse_text;
    pub mod split;
    pub mod table;
    pub mod time;
    pub mod wav;
}

/// What a file does not state: its delimiter, its header, and what each column is for.
mod guess {
    pub mod attributes;
    pub mod dialect;
    pub mod ends;
    pub mod expected;
    pub mod frame;
    pub mod heading;
    pub mod item_lists;
    pub mod json;
    pub mod labels;
    pub mod nodes;
    pub mod points;
    pub mod suspect_names;
    pub mod weights;
    pub mod words;
}

/// What is particular to our files: edges, attributes, labels, points and lists.
mod read {
    pub mod assembly;
    pub mod attributes;
    pub mod content;
    pub mod edges;
    pub mod graph;
    pub mod item_lists;
    pub mod labels;
    pub mod lists;
    pub mod points;
    pub mod recording;
    pub mod row_encoder;
    pub mod stream;
    pub mod summary;
    pub mod truth;
    pub mod vectors;
}

#[cfg(test)]
mod tests;

pub use data::builder::DatasetBuilder;
pub use data::dataset::{Attributes, Dataset, Labels};
pub use data::histories::Histories;
pub use data::sparse::{Sparse, SparseRows};
pub use decode::cell::csv_cell;
pub use decode::columnar::{Cells, Value};
pub use decode::file::{InputFile, file_name, in_natural_order};
pub use error::{Error, Result};
pub use guess::suspect_names::near_match;
pub use message::{Message, Notes, counted, listed, quoted};
pub use read::graph::{Additions, GraphFiles, Known};
pub use read::item_lists::{ListedHistory, read_histories};
pub use read::lists::{ListedNode, ListedPair, read_nodes, read_pairs};
pub use read::points::{FilePoints, read_points};
pub use read::recording::{Recording, read_recording};
pub use read::stream::RecordingStream;
pub use read::summary::Summary;
pub use read::truth::read_truth;
pub use read::vectors::read_vectors;
pub use settings::{Columns, Decimal, Encoding, Layout, Notation, Repeats, TableOptions};
