//! Triplets for the adaptive-margin loss, with hop distances found as they are needed.

use rand::Rng;
use rand::seq::IndexedRandom;
use sneq_input::{Sparse, SparseRows};

use crate::math::random::Generator;

/// The distance of any node more than three hops away.
const FAR: u32 = 4;

pub(super) struct Triplet {
    /// The anchor, the nearer node and the farther one.
    pub nodes: [u32; 3],
    /// How many hops farther the last is: δ(a, n) − δ(a, p) in Eq. 2.
    pub margin: u32,
}

/// A triplet at `anchor`. The margin is zero if every node tried was equally far, as in a clique.
pub(super) fn draw(graph: &Sparse, anchor: u32, random: &mut Generator) -> Triplet {
    for _ in 0..8 {
        let near = random.random_range(1..FAR);
        let far = random.random_range(near + 1..=FAR);
        let mut ends = [near, far].map(|steps| {
            let node = if steps == FAR {
                random.random_range(0..graph.rows() as u32)
            } else {
                walk(graph, anchor, steps, random)
            };
            (hops(graph, anchor, node), node)
        });
        ends.sort_unstable();
        let [(near, positive), (far, negative)] = ends;
        if 0 < near && near < far {
            return Triplet {
                nodes: [anchor, positive, negative],
                margin: far - near,
            };
        }
    }
    Triplet {
        nodes: [anchor; 3],
        margin: 0,
    }
}

fn walk(graph: &Sparse, start: u32, steps: u32, random: &mut Generator) -> u32 {
    (0..steps).fold(start, |node, _| {
        graph
            .columns(node as usize)
            .choose(random)
            .copied()
            .unwrap_or(node)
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
    fn margins_are_differences_of_all_pairs_shortest_paths() {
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
        for anchor in pairs.iter().map(|pair| pair[0]) {
            let Triplet {
                nodes: [_, near, far],
                margin,
            } = draw(&graph, anchor, random);
            assert_eq!(
                distance[anchor as usize][near as usize] + margin,
                distance[anchor as usize][far as usize]
            );
        }
    }
}
