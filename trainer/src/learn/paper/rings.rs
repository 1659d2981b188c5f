//! The nodes around an anchor, of which any two make a triplet with it. Hop distances are found as they are needed.

use rand::Rng;
use sneq_input::{Sparse, SparseRows};

use crate::math::graph::walk;
use crate::math::random::Generator;

/// The distance of any node more than three hops away.
pub(super) const FAR: u32 = 4;
/// The nodes that are drawn around each anchor.
pub(super) const RINGS: usize = FAR as usize;

/// A node at each distance from `anchor`, from one hop to [`FAR`], and their true distances. Where a few tries find
/// none at one, as in a small component, a node from anywhere takes its place.
pub(super) fn around(graph: &Sparse, anchor: u32, random: &mut Generator) -> [(u32, u32); RINGS] {
    const TRIES: usize = 4;
    std::array::from_fn(|ring| {
        let wanted = ring as u32 + 1;
        let mut found = (anchor, 0);
        for attempt in 0..2 * TRIES {
            let is_walk = wanted < FAR && attempt < TRIES;
            let node = match is_walk {
                true => walk(graph, anchor, wanted as usize, random),
                false => random.random_range(0..graph.rows() as u32),
            };
            found = (node, hops(graph, anchor, node));
            if found.1 == if is_walk { wanted } else { FAR } {
                break;
            }
        }
        found
    })
}

/// Breadth-first search from both ends, cut off at three hops.
fn hops(graph: &Sparse, a: u32, b: u32) -> u32 {
    let mut ends = [a, b].map(|node| graph.columns(node as usize));
    ends.sort_by_key(|neighbours| neighbours.len());
    let meets = |nodes: &[u32]| nodes.iter().any(|node| ends[1].binary_search(node).is_ok());
    match () {
        () if a == b => 0,
        () if graph.contains(a, b) => 1,
        () if meets(ends[0]) => 2,
        () if ends[0]
            .iter()
            .any(|&node| meets(graph.columns(node as usize))) =>
        {
            3
        }
        () => FAR,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn distances_are_those_of_all_pairs_shortest_paths() {
        let random = &mut Seed(7).generator();
        let pairs: Vec<_> = (0..50)
            .map(|_| [random.random_range(0..20), random.random_range(20..40)])
            .chain([[0, 1], [2, 3]])
            .collect();
        let graph = crate::math::graph::from_pairs(40, &pairs);
        let mut distance = [[FAR; 40]; 40];
        (0..40).for_each(|node| distance[node][node] = 0);
        graph
            .entries()
            .for_each(|(a, b, _)| distance[a as usize][b as usize] = 1);
        for (via, a, b) in (0..64_000).map(|index| (index / 1600, index / 40 % 40, index % 40)) {
            distance[a][b] = distance[a][b].min(distance[a][via] + distance[via][b]);
        }
        assert!((0..1600).all(|pair| hops(&graph, pair / 40, pair % 40)
            == distance[pair as usize / 40][pair as usize % 40]));
        let mut in_their_ring = 0;
        for anchor in pairs.iter().map(|pair| pair[0]) {
            for (ring, (node, hops)) in (1..).zip(around(&graph, anchor, random)) {
                assert_eq!(distance[anchor as usize][node as usize], hops);
                in_their_ring += usize::from(hops == ring);
            }
        }
        assert!(in_their_ring > 3 * pairs.len(), "{in_their_ring}");
    }
}
