//! Short random walks from a node, at a bounded cost.

use crate::graph;
use crate::sparse::Csr;

/// The walks' lengths are 1 to this.
pub(super) const STEPS: usize = 4;
/// At each step a walk goes on from so many nodes: those that pass the most to each neighbour.
const BEAM: usize = 32;
/// A hub passes too little to each neighbour to be worth the visits.
const MOST_NEIGHBOURS: usize = 1024;

/// A node, and the chance that a walk of each length ends there.
pub(super) type Reached = (u32, [f32; STEPS]);

pub(super) struct Walks<'a> {
    pub graph: &'a Csr,
    pub degrees: Vec<f32>,
}

impl<'a> Walks<'a> {
    pub fn new(graph: &'a Csr) -> Self {
        Walks {
            graph,
            degrees: graph::degrees(graph),
        }
    }

    /// The source comes first, then its neighbours. `places` has a zero for each node, before and after.
    pub fn from(&self, source: u32, places: &mut [u32]) -> Vec<Reached> {
        let mut reached = vec![(source, [0.0; STEPS])];
        places[source as usize] = 1;
        let mut senders = vec![(self.degrees[source as usize].recip(), source)];
        for step in 0..STEPS {
            for (share, sender) in senders.drain(..) {
                for (node, weight) in self.graph.row(sender as usize) {
                    let place = &mut places[node as usize];
                    if *place == 0 {
                        reached.push((node, [0.0; STEPS]));
                        *place = reached.len() as u32;
                    }
                    reached[*place as usize - 1].1[step] += share * weight;
                }
            }
            if step + 1 < STEPS {
                let goes_on = |(node, chances): &&Reached| {
                    chances[step] > 0.0
                        && self.graph.columns(*node as usize).len() <= MOST_NEIGHBOURS
                };
                senders.extend(
                    reached[1..].iter().filter(goes_on).map(|&(node, chances)| {
                        (chances[step] / self.degrees[node as usize], node)
                    }),
                );
                super::keep_largest(&mut senders, BEAM, |sender| sender.0);
            }
        }
        reached
            .iter()
            .for_each(|&(node, _)| places[node as usize] = 0);
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_are_those_of_walks_that_never_return_to_the_source() {
        // A triangle 0–1–2, with a tail 2–3.
        let graph = graph::from_pairs(5, &[[0, 1], [1, 2], [0, 2], [2, 3]]);
        let (walks, places) = (Walks::new(&graph), &mut [0; 5]);
        let reached = walks.from(0, places);
        assert_eq!(
            reached.iter().map(|reached| reached.0).collect::<Vec<_>>(),
            [0, 1, 2, 3]
        );
        let expected = [0.0, 1.0 / 6.0, 1.0 / 12.0, 1.0 / 12.0];
        assert!(
            reached[3]
                .1
                .iter()
                .zip(expected)
                .all(|(chance, expected)| (chance - expected).abs() < 1e-6),
            "{reached:?}"
        );
        assert_eq!((*places, walks.from(4, places).len()), ([0; 5], 1));
    }
}
