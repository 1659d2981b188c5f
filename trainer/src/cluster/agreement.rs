//! How well clusters agree with true classes.

use std::collections::BTreeMap;

/// Both figures are from 0 to 100, over the points that have a class.
pub(crate) struct Agreement {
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

/// The largest sum of `counts[class][cluster]` that takes each class and each cluster at most once:
/// the Hungarian method, which adds one cluster at a time along the cheapest augmenting path.
fn best_matching(counts: &[Vec<usize>], clusters: usize) -> usize {
    // Spare classes with no points give every cluster a partner.
    let classes = counts.len().max(clusters);
    let count = |class: usize, cluster: usize| counts.get(class).map_or(0, |class| class[cluster]);
    let (mut cluster_prices, mut class_prices) = (vec![0_i64; clusters], vec![0_i64; classes + 1]);
    // The last place is where each new cluster's path starts.
    let mut partners: Vec<Option<usize>> = vec![None; classes + 1];
    for new in 0..clusters {
        partners[classes] = Some(new);
        let (mut slack, mut came_from) = (vec![i64::MAX; classes + 1], vec![classes; classes + 1]);
        let mut is_reached = vec![false; classes + 1];
        let mut here = classes;
        while let Some(cluster) = partners[here] {
            is_reached[here] = true;
            let mut cheapest = classes;
            for class in (0..classes).filter(|&class| !is_reached[class]) {
                let cost =
                    -(count(class, cluster) as i64) - cluster_prices[cluster] - class_prices[class];
                if cost < slack[class] {
                    (slack[class], came_from[class]) = (cost, here);
                }
                if slack[class] < slack[cheapest] {
                    cheapest = class;
                }
            }
            let step = slack[cheapest];
            for class in 0..=classes {
                match partners[class].filter(|_| is_reached[class]) {
                    Some(partner) => {
                        cluster_prices[partner] += step;
                        class_prices[class] -= step;
                    }
                    None => slack[class] -= step,
                }
            }
            here = cheapest;
        }
        while here != classes {
            partners[here] = partners[came_from[here]];
            here = came_from[here];
        }
    }
    (0..classes)
        .filter_map(|class| Some(count(class, partners[class]?)))
        .sum()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    fn by_trying_all(counts: &[Vec<usize>], taken: u32) -> usize {
        let Some((class, rest)) = counts.split_first() else {
            return 0;
        };
        let free = (0..class.len()).filter(|cluster| taken >> cluster & 1 == 0);
        let sums = free.map(|cluster| class[cluster] + by_trying_all(rest, taken | 1 << cluster));
        sums.fold(by_trying_all(rest, taken), usize::max)
    }

    #[test]
    fn the_matching_is_the_best_of_all() {
        let random = &mut StdRng::seed_from_u64(1);
        for _ in 0..300 {
            let (classes, clusters) = (random.random_range(1..6), random.random_range(1..6));
            let mut class = |_| (0..clusters).map(|_| random.random_range(0..9)).collect();
            let counts: Vec<Vec<usize>> = (0..classes).map(&mut class).collect();
            assert_eq!(best_matching(&counts, clusters), by_trying_all(&counts, 0));
        }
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
