//! What a method that keeps no users is told about the node that it ranks for.

use std::borrow::Cow;

use sneq_input::{Dataset, SparseRows};

use crate::recommender::LONGEST_HISTORY;

/// A user's newest items in `known`, oldest first if it has an order. Any other node stands for itself.
pub(super) fn past(known: &Dataset, node: u32) -> Cow<'_, [u32]> {
    let items = match (&known.histories, node as usize) {
        (_, user) if user >= known.users.unwrap_or(0) => return Cow::Owned(vec![node]),
        (Some(histories), user) => histories.targets(user),
        (None, user) => known.adjacency.columns(user),
    };
    Cow::Borrowed(&items[items.len().saturating_sub(LONGEST_HISTORY)..])
}
