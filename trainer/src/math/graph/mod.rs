//! Undirected graphs as symmetric sparse matrices.

mod split;

pub(crate) use split::{Held, hold_out};

use sneq_input::{Sparse, SparseRows};

/// Two nodes, the lower index first.
pub(crate) type Pair = [u32; 2];

/// Each edge once, with its weight.
pub(crate) fn edges(adjacency: &Sparse) -> impl Iterator<Item = (Pair, f32)> + '_ {
    adjacency
        .entries()
        .filter(|(a, b, _)| a < b)
        .map(|(a, b, weight)| ([a, b], weight))
}

/// The graph on `nodes` nodes that has these edges.
pub(crate) fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (Pair, f32)>) -> Sparse {
    let entries = edges
        .into_iter()
        .flat_map(|([a, b], weight)| [(a, b, weight), (b, a, weight)]);
    Sparse::from_entries(nodes, nodes, entries.collect(), f32::max)
}

/// The graph on `nodes` nodes that has these edges, unweighted.
pub(crate) fn from_pairs(nodes: usize, pairs: &[Pair]) -> Sparse {
    from_edges(nodes, pairs.iter().map(|&pair| (pair, 1.0)))
}

/// `adjacency` without the edges `pairs`.
pub(crate) fn without(adjacency: &Sparse, pairs: &[Pair]) -> Sparse {
    let removed = from_pairs(adjacency.height(), pairs);
    adjacency.filter_map(|a, b, weight| (!removed.contains(a, b)).then_some(weight))
}

/// The sum of the weights at each node.
pub(crate) fn degrees(adjacency: &Sparse) -> Vec<f32> {
    (0..adjacency.height())
        .map(|node| adjacency.values(node).iter().sum())
        .collect()
}
