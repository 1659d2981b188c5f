//! What a [`ModelFile`](crate::ModelFile) is asked by name: to recommend, to score, to classify and to describe itself.

mod answers;
mod batch;
mod histories;
mod lists;
mod recommend;
#[cfg(test)]
mod tests;

pub use histories::HistoryList;
pub use lists::{ListFile, NodeList, PairList};
pub use recommend::{Queries, RecommendOptions, Recommendation, Recommendations};
