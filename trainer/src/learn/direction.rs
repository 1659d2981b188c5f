//! The ways in which an edge is asked about: from a user to an item, along its arrow, or from either end.

use std::borrow::Cow;

use sneq_input::{Dataset, Sparse, SparseRows};

use crate::math::graph::{self, Pair, tempered};

/// Whether an edge between the two makes `to` an answer for `from`.
fn leads(dataset: &Dataset, from: u32, to: u32) -> bool {
    to as usize >= dataset.users.unwrap_or(0)
        && (dataset.arcs.as_ref()).is_none_or(|arcs| arcs.contains(from, to))
}

/// The one or two pairs of a query and its answer that an edge stands for.
pub(crate) fn ways(dataset: &Dataset, [a, b]: Pair) -> impl Iterator<Item = Pair> {
    [[a, b], [b, a]]
        .into_iter()
        .filter(|&[from, to]| leads(dataset, from, to))
}

/// For each node, the neighbours in `graph` that it is known to have. Those that only point to it are not, and the
/// others have the [`tempered`] weight of that direction.
pub(crate) fn outgoing<'a>(dataset: &Dataset, graph: &'a Sparse) -> Cow<'a, Sparse> {
    match &dataset.arcs {
        Some(arcs) => Cow::Owned(
            tempered(arcs)
                .filter_map(|from, to, weight| graph.contains(from, to).then_some(weight)),
        ),
        None => Cow::Borrowed(graph),
    }
}

/// The same for the edges that arrive.
fn incoming<'a>(dataset: &Dataset, graph: &'a Sparse) -> Cow<'a, Sparse> {
    match outgoing(dataset, graph) {
        Cow::Owned(arcs) => Cow::Owned(arcs.transposed()),
        symmetric => symmetric,
    }
}

/// The weight of the edges of `graph` that lead to each node.
pub(crate) fn in_degrees(dataset: &Dataset, graph: &Sparse) -> Vec<f32> {
    graph::degrees(&incoming(dataset, graph))
}

/// Their number.
pub(crate) fn popularity(dataset: &Dataset, graph: &Sparse) -> Vec<f32> {
    Vec::from_iter(
        incoming(dataset, graph)
            .degrees()
            .into_iter()
            .map(|count| count as f32),
    )
}
