//! The ways in which an edge is asked about: from a user to an item, along its arrow, or from either end.

use std::borrow::Cow;

use sneq_input::{Dataset, Sparse, SparseRows};

use crate::math::graph::Pair;

/// Whether an edge between the two makes `to` an answer for `from`.
pub(crate) fn leads(dataset: &Dataset, from: u32, to: u32) -> bool {
    to as usize >= dataset.users.unwrap_or(0)
        && (dataset.arcs.as_ref()).is_none_or(|arcs| arcs.contains(from, to))
}

/// The one or two pairs of a query and its answer that an edge stands for.
pub(crate) fn ways(dataset: &Dataset, [a, b]: Pair) -> impl Iterator<Item = Pair> {
    [[a, b], [b, a]]
        .into_iter()
        .filter(|&[from, to]| leads(dataset, from, to))
}

/// For each node, the neighbours in `graph` that it is known to have. Those that only point to it are not.
pub(crate) fn outgoing<'a>(dataset: &Dataset, graph: &'a Sparse) -> Cow<'a, Sparse> {
    match &dataset.arcs {
        Some(arcs) => Cow::Owned(
            graph.filter_map(|from, to, weight| arcs.contains(from, to).then_some(weight)),
        ),
        None => Cow::Borrowed(graph),
    }
}

/// The weight of each node's edges in `graph`, but for those that only lead away from it.
pub(crate) fn in_degrees(dataset: &Dataset, graph: &Sparse) -> Vec<f32> {
    let arrives =
        |from, to: usize| (dataset.arcs.as_ref()).is_none_or(|arcs| arcs.contains(from, to as u32));
    let of = |node| {
        graph
            .row(node)
            .filter(|&(other, _)| arrives(other, node))
            .fold(0.0, |sum, edge| sum + edge.1)
    };
    (0..graph.rows()).map(of).collect()
}
