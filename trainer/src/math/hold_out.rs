//! Holding pairs out of training.

use rand::seq::SliceRandom;
use sneq_input::{Sparse, SparseRows};

use super::graph::{Pair, edges, from_pairs};
use super::random::Seed;

/// Edges split in two.
pub(crate) struct HeldOut {
    /// The graph that remains.
    pub kept: Sparse,
    /// The pairs taken out, in random order.
    pub pairs: Vec<Pair>,
}

/// Takes out a random `share` of the edges, or as many as can go while each node below `protected` keeps one.
pub(crate) fn hold_out(adjacency: &Sparse, share: f64, protected: usize, seed: Seed) -> HeldOut {
    let pairs = spare(
        edges(adjacency).map(|(pair, _)| pair).collect(),
        adjacency.rows(),
        share,
        protected,
        seed,
    );
    let removed = from_pairs(adjacency.rows(), &pairs);
    let kept = adjacency.filter_map(|a, b, weight| (!removed.contains(a, b)).then_some(weight));
    HeldOut { kept, pairs }
}

/// The same choice among any `pairs` of so many `nodes`.
pub(crate) fn spare(
    mut pairs: Vec<Pair>,
    nodes: usize,
    share: f64,
    protected: usize,
    seed: Seed,
) -> Vec<Pair> {
    let random = &mut seed.generator();
    pairs.shuffle(random);
    let wanted = (pairs.len() as f64 * share).round() as usize;
    let mut remaining = vec![0_u32; nodes];
    pairs
        .iter()
        .flatten()
        .for_each(|&node| remaining[node as usize] += 1);
    let can_go = |pair: &Pair| {
        let is_spare = pair
            .iter()
            .all(|&node| node as usize >= protected || remaining[node as usize] > 1);
        if is_spare {
            pair.iter().for_each(|&node| remaining[node as usize] -= 1);
        }
        is_spare
    };
    let mut pairs: Vec<Pair> = pairs.into_iter().filter(can_go).take(wanted).collect();
    // Later picks lean towards well-linked nodes, which must not set one part of them apart from another.
    pairs.shuffle(random);
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_pair_is_gone_both_ways_and_every_node_keeps_an_edge() {
        let ring = (0..200).flat_map(|node| [[node, (node + 1) % 200], [node, (node + 7) % 200]]);
        let leaves = (0..100).map(|node| [node, node + 200]);
        let graph = from_pairs(300, &ring.chain(leaves).collect::<Vec<_>>());
        let held = hold_out(&graph, 0.3, 300, Seed(1));
        assert_eq!((held.pairs.len(), held.kept.nnz()), (150, 700));
        assert!(
            held.pairs
                .iter()
                .all(|&[a, b]| !held.kept.contains(a, b) && !held.kept.contains(b, a))
        );
        assert!((0..300).all(|node| !held.kept.columns(node).is_empty()));
    }
}
