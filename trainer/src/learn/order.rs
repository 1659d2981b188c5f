//! Histories in order of time, as far as a graph lets training see them.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use sneq_input::{Dataset, Sparse, SparseRows};

use crate::math::graph::from_pairs;
use crate::math::hold_out::HeldOut;
use crate::math::random::Seed;

/// Validation takes at most one edge in so many, and of any history a quarter, or one item.
const EDGES_FOR_EACH_HELD: usize = 10;
/// Enough pairs for steady figures.
const MOST_HELD: usize = 16_384;

/// Each user's items, oldest first, with repeats.
pub(super) struct Sequences(pub Vec<Vec<u32>>);

impl Sequences {
    /// The events of `dataset` whose edge is in `graph`. `None` if the dataset has no order.
    pub fn within(dataset: &Dataset, graph: &Sparse) -> Option<Self> {
        let histories = dataset.histories.as_ref()?;
        let of_user = |user: usize| {
            let items = histories.targets(user).iter().copied();
            items
                .filter(|&item| graph.contains(user as u32, item))
                .collect()
        };
        Some(Sequences((0..dataset.users?).map(of_user).collect()))
    }

    /// The places at which `user` turns to an item for the first time, other than the very first.
    pub fn novelties(&self, user: usize) -> Vec<usize> {
        let (items, mut seen) = (&self.0[user], HashSet::new());
        let places = (0..items.len()).filter(|&place| seen.insert(items[place]));
        places.skip(1).collect()
    }

    /// Takes the newest items of some users out of `graph`, since it is the future that the model is asked about.
    pub fn hold_out_newest(&self, graph: &Sparse, seed: Seed) -> HeldOut {
        let mut users: Vec<usize> = (0..self.0.len()).collect();
        users.shuffle(&mut seed.generator());
        let wanted = MOST_HELD.min(graph.nnz() / 2 / EDGES_FOR_EACH_HELD);
        // As many from each, since users count alike however long their histories are.
        let each = wanted.div_ceil(2 * users.len());
        let newest = |user: usize| {
            let places = self.novelties(user);
            let held = places.len().div_ceil(4).min(each);
            let places = places.into_iter().rev().take(held);
            places.map(move |place| [user as u32, self.0[user][place]])
        };
        let pairs: Vec<_> = users.into_iter().flat_map(newest).take(wanted).collect();
        let removed = from_pairs(graph.rows(), &pairs);
        let kept = graph.filter_map(|a, b, weight| (!removed.contains(a, b)).then_some(weight));
        HeldOut { kept, pairs }
    }

    /// The map that leaves the items as they are, and replaces each user by the [`recent_mean`] of their history.
    pub fn means(&self, nodes: usize) -> Sparse {
        let row = |node: usize| match self.0.get(node) {
            Some(history) => recent_mean(history),
            None => vec![(node as u32, 1.0)],
        };
        Sparse::from_rows(nodes, (0..nodes).map(row))
    }

    /// For each node, the logarithm of how late in their histories users come to it. What is in fashion comes late.
    pub fn lateness(&self, nodes: usize) -> Vec<f32> {
        // Four made-up events of average lateness steady the rare items.
        let mut sums = vec![[1.0_f32, 4.0]; nodes];
        for history in &self.0 {
            for (place, &item) in history.iter().enumerate() {
                let [late, all] = &mut sums[item as usize];
                *late += ((place + 1) as f32 / history.len() as f32).powi(3);
                *all += 1.0;
            }
        }
        sums.iter()
            .map(|[late, all]| (4.0 * late / all).ln())
            .collect()
    }
}

/// The share of each of a history's newest items while the codes train, by rising item: in proportion to 1 / (1 + age).
pub(super) fn recent_mean(history: &[u32]) -> Vec<(u32, f32)> {
    const OLDEST: usize = 50;
    let shares = (1..=OLDEST).map(|rank| (rank as f32).recip());
    let mut row: Vec<(u32, f32)> = history.iter().rev().copied().zip(shares).collect();
    let total: f32 = row.iter().map(|entry| entry.1).sum();
    row.sort_by_key(|entry| entry.0);
    let repeats = row.chunk_by(|a, b| a.0 == b.0);
    repeats
        .map(|same| {
            (
                same[0].0,
                same.iter().map(|entry| entry.1).sum::<f32>() / total,
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_counts_again_in_the_mean() {
        let shares = recent_mean(&[9, 4, 9]);
        assert_eq!((shares[0].0, shares[1].0), (4, 9));
        assert!((shares[0].1 - 3.0 / 11.0).abs() < 1e-6 && (shares[1].1 - 8.0 / 11.0).abs() < 1e-6);
    }

    #[test]
    fn the_newest_new_item_is_held_out_and_never_the_only_one() {
        let mut histories = vec![vec![30, 31, 32, 30]; 29];
        histories.push(vec![33]);
        let events = (0..)
            .zip(&histories)
            .flat_map(|(user, items)| items.iter().map(move |&item| [user, item]));
        let graph = from_pairs(34, &events.collect::<Vec<_>>());
        let held = Sequences(histories).hold_out_newest(&graph, Seed(1));
        assert_eq!((held.pairs.len(), held.kept.nnz()), (8, 160));
        assert!(
            held.pairs
                .iter()
                .all(|&[user, item]| item == 32 && !held.kept.contains(item, user))
        );
    }
}
