//! How well clusters agree with true classes.

use std::collections::BTreeMap;

use pathfinding::prelude::{Matrix, kuhn_munkres};

/// Both figures are from 0 to 100, over the points that have a class.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Agreement {
    /// The points that have a class.
    pub points: usize,
    /// The share that is right when each cluster stands for a different class, at best.
    pub accuracy: f64,
    /// Mutual information over the mean of the two entropies.
    pub nmi: f64,
}

impl Agreement {
    /// `None` if no point has a class.
    pub fn new(labels: &[u8], classes: &[Option<String>]) -> Option<Self> {
        let clusters = usize::from(*labels.iter().max()?) + 1;
        let mut by_class = BTreeMap::new();
        for (&label, class) in labels.iter().zip(classes) {
            if let Some(class) = class {
                by_class.entry(class).or_insert_with(|| vec![0; clusters])[usize::from(label)] += 1;
            }
        }
        let counts: Vec<Vec<usize>> = by_class.into_values().collect();
        let points: usize = counts.iter().flatten().sum();
        let entropy = |counts: &mut dyn Iterator<Item = usize>| -> f64 {
            let shares = counts
                .filter(|&count| count > 0)
                .map(|count| count as f64 / points as f64);
            shares.map(|share| -share * share.ln()).sum()
        };
        let apart = entropy(&mut counts.iter().map(|class| class.iter().sum()))
            + entropy(
                &mut (0..clusters).map(|cluster| counts.iter().map(|class| class[cluster]).sum()),
            );
        let joint = entropy(&mut counts.iter().flatten().copied());
        (points > 0).then(|| Agreement {
            points,
            accuracy: 100.0 * best_matching(&counts, clusters) as f64 / points as f64,
            nmi: if apart > 0.0 {
                200.0 * (1.0 - joint / apart).max(0.0)
            } else {
                100.0
            },
        })
    }
}

/// The largest sum of `counts[class][cluster]` that takes each class and each cluster at most once.
fn best_matching(counts: &[Vec<usize>], clusters: usize) -> i64 {
    // Spare classes with no points give every cluster a partner.
    let weights = Matrix::from_fn(clusters, counts.len().max(clusters), |(cluster, class)| {
        counts.get(class).map_or(0, |class| class[cluster] as i64)
    });
    kuhn_munkres(&weights).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matching_is_not_greedy_and_takes_more_classes_or_more_clusters() {
        assert_eq!(best_matching(&[vec![5, 4], vec![4, 0], vec![0, 1]], 2), 8);
        assert_eq!(best_matching(&[vec![1, 5, 4], vec![0, 4, 0]], 3), 8);
    }

    #[test]
    fn figures_match_scikit_learn() {
        let classes = ["a", "a", "a", "b", "b", "b", ""]
            .map(|class| Some(class.to_owned()).filter(|class| !class.is_empty()));
        let agreement = Agreement::new(&[0, 0, 1, 1, 2, 2, 0], &classes).unwrap();
        assert_eq!(agreement.points, 6);
        assert!(
            (agreement.accuracy - 66.667).abs() < 1e-3 && (agreement.nmi - 51.580).abs() < 1e-3
        );
    }
}
