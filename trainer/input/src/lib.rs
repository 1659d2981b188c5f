//! Every reader of users' files.
//!
//! ```text
//! Source → Table (delimited text, JSON) → edges, attributes, labels → Draft → Dataset
//!        → Arrays (npy, npz, IDX, Matrix Market, svmlight)    ↘ points, truth, lists
//! ```
//!
//! A reader that has to choose says so in a note, and one that cannot choose names the setting that settles it.

// Transitional.
#![allow(missing_docs)]

pub use self::builder::DatasetBuilder;
pub use self::columns::Columns;
pub use self::dataset::{Attributes, Dataset, Labels};
pub use self::error::{Error, Result};
pub use self::graph::GraphFiles;
pub use self::graph::{Additions, Known};
pub use self::lists::{ListedNode, ListedPair, read_nodes, read_pairs};
pub use self::message::Message;
pub use self::number::Decimal;
pub use self::points::{Points, read_points};
pub use self::source::{Source, file_name};
pub use self::sparse::{Sparse, SparseRows};
pub use self::summary::Summary;
pub use self::table::TableOptions;
pub use self::truth::read_truth;

mod arrays;
mod attributes;
mod builder;
mod columns;
mod dataset;
mod draft;
mod edges;
mod error;
mod graph;
mod json;
mod labels;
mod limits;
mod lists;
mod message;
mod number;
mod pairs;
mod points;
mod reading;
mod slips;
mod source;
mod sparse;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod truth;

/// What a reader skipped or had to choose, for the user to check.
pub type Notes = Vec<Message>;

// Transitional.
#[doc(hidden)]
pub type Trained<'a> = Known<'a>;

/// `text` from a file, marked off and cut short for a message.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let shown: String = text.chars().take(MOST_CHARS).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", shown.replace('\n', "\\n"))
}

/// The first few of `items`, and the number of the rest.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST_ITEMS: usize = 8;
    let mut items = items.into_iter();
    let first = items
        .by_ref()
        .take(MOST_ITEMS)
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    }
}

/// `1 node`, `2 nodes`, `3 classes`.
fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}
