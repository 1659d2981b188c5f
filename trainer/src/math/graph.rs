//! Undirected graphs as symmetric sparse matrices.

use std::borrow::Cow;

use rand::seq::IndexedRandom;
use sneq_input::{Sparse, SparseRows};

use super::random::Generator;

/// Two nodes: a query and its answer, or an undirected edge's ends with the lower index first.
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

/// The sum of the weights at each node.
pub(crate) fn degrees(adjacency: &Sparse) -> Vec<f32> {
    (0..adjacency.rows())
        .map(|node| adjacency.values(node).iter().sum())
        .collect()
}

/// Weights as training uses them: the median becomes one, and a count of a million does not drown the rest.
pub(crate) fn tempered(graph: &Sparse) -> Cow<'_, Sparse> {
    if graph.data().iter().all(|&weight| weight == 1.0) {
        return Cow::Borrowed(graph);
    }
    let mut weights = graph.data().to_vec();
    let median = f64::from(
        *weights
            .select_nth_unstable_by(graph.nnz() / 2, f32::total_cmp)
            .1,
    );
    Cow::Owned(graph.map(|&weight| (1.0 + f64::from(weight) / median).log2().max(1e-3) as f32))
}

/// Where a random walk of so many `steps` from `start` ends.
pub(crate) fn walk(graph: &Sparse, start: u32, steps: usize, random: &mut Generator) -> u32 {
    (0..steps).fold(start, |node, _| {
        *graph.columns(node as usize).choose(random).unwrap_or(&node)
    })
}
