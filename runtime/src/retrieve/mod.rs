//! Recommendations, pair scores and classes from a model's codes, in exact integers.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn core::error::Error>> {
//! # let file = sneq_formats::model::ModelParts::new(
//! #     sneq_formats::model::Shape::new(1, 2, 1)?, 1.0, vec![-3, 5], vec![0, 1, 1, 0, 1]).to_bytes()?;
//! # let flash: &[u8] = &file;
//! use sneq_runtime::model::Model;
//! use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};
//!
//! // No `std` and no allocator: the model is read in place, and the rest is on the stack.
//! let model = Model::open(flash)?;
//! let mut workspace = [0; 2560];
//! let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace)?;
//!
//! let mut hits = [Hit::default(); 2];
//! let best = retriever.top_k(Query::Node(1), &Filter::default().except(&[2]), &mut hits)?;
//! assert_eq!(best, [Hit { node: 4, score: 50 }, Hit { node: 0, score: -30 }]);
//! # Ok(()) }
//! ```

mod best;
mod cells;
mod copied;
mod error;
mod explain;
mod heap;
mod linked;
#[cfg(all(test, feature = "links"))]
mod linked_tests;
#[cfg(feature = "vectors")]
mod outside;
mod products;
mod query;
mod ranking;
mod retriever;
mod scan;
mod search;
mod table;
#[cfg(all(test, feature = "taste", feature = "vectors", feature = "links"))]
mod taste_tests;
#[cfg(test)]
mod tests;
mod variety;
mod vector;
mod walk;
mod weights;

pub use best::Hit;
pub use cells::Cells;
pub use error::{Error, MAX_TOTAL_WEIGHT};
#[cfg(feature = "taste")]
pub use query::Taste;
pub use query::{Filter, Query, Weighted};
pub use retriever::{Retriever, Scan};
pub use search::Search;
pub(crate) use variety::Entry;
pub use variety::Variety;
pub use walk::Hubs;
