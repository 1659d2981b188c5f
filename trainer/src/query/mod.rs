//! What a [`ModelFile`](crate::ModelFile) is asked by name: to recommend, to score, to classify, to describe itself and to drop nodes.

mod answers;
mod askers;
mod batch;
mod by_index;
mod histories;
mod limits;
mod lists;
mod options;
mod recommend;
mod removal;
#[cfg(test)]
mod tests;

pub(crate) use askers::whole_vectors;
pub use histories::HistoryList;
pub use lists::{ListFile, NodeList, PairList};
pub use options::{Queries, Reason, RecommendOptions, Recommendation, Recommendations};
