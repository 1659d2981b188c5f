//! AUC, NDCG, recall and F1, each from 0 to 100.

/// The chance that an edge outscores a non-edge, with ties counting half.
pub(super) fn auc(edges: &[f64], mut non_edges: Vec<f64>) -> f64 {
    non_edges.sort_by(f64::total_cmp);
    let halves = |&score: &f64| {
        non_edges.partition_point(|&other| other < score)
            + non_edges.partition_point(|&other| other <= score)
    };
    50.0 * edges.iter().map(halves).sum::<usize>() as f64
        / (edges.len() as f64 * non_edges.len() as f64)
}

/// NDCG at `depth` of one ranking, where the ascending nodes `relevant` count.
pub(super) fn ndcg(ranking: &[u32], relevant: &[u32], depth: usize) -> f64 {
    let gain = |place: usize| (place as f64 + 2.0).log2().recip();
    let found = ranking
        .iter()
        .take(depth)
        .enumerate()
        .filter(|(_, node)| relevant.binary_search(node).is_ok());
    // An empty `sum` is −0, and prints so.
    100.0 * found.fold(0.0, |sum, (place, _)| sum + gain(place))
        / (0..relevant.len().min(depth)).map(gain).sum::<f64>()
}

/// The share of the ascending nodes `relevant` that are in `ranking`. With one such node, its mean is the hit rate.
pub(super) fn recall(ranking: &[u32], relevant: &[u32]) -> f64 {
    let found = ranking
        .iter()
        .filter(|node| relevant.binary_search(node).is_ok());
    100.0 * found.count() as f64 / relevant.len() as f64
}

/// Micro- and macro-F1 of each node's guessed classes against its true ones.
pub(super) fn f1<'a>(
    classes: usize,
    nodes: impl Iterator<Item = (Vec<u32>, &'a [u32])>,
) -> [f64; 2] {
    // For each class: the right guesses, then the guesses and true members together.
    let mut tallies = vec![(0.0, 0.0); classes];
    for (guesses, truth) in nodes {
        guesses
            .iter()
            .chain(truth)
            .for_each(|&class| tallies[class as usize].1 += 1.0);
        guesses
            .iter()
            .filter(|class| truth.contains(class))
            .for_each(|&class| tallies[class as usize].0 += 1.0);
    }
    tallies.retain(|tally| tally.1 > 0.0);
    let score = |&(right, both): &(f64, f64)| 200.0 * right / both;
    let total = tallies
        .iter()
        .fold((0.0, 0.0), |sum, tally| (sum.0 + tally.0, sum.1 + tally.1));
    [
        score(&total),
        tallies.iter().map(score).sum::<f64>() / tallies.len() as f64,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-2, "{found} is not {expected}");
    }

    #[test]
    fn metrics_equal_worked_examples() {
        // Of six comparisons, four are won and one is tied.
        assert_near(auc(&[3.0, 1.0], vec![2.0, 0.0, 1.0]), 75.0);
        // (1 / log₂3 + 1 / log₂4) / (1 + 1 / log₂3 + 1 / log₂4); the hit in fourth place is past the depth.
        assert_near(ndcg(&[9, 2, 5, 7], &[2, 5, 7, 8], 3), 53.07);
        assert_near(recall(&[9, 2, 5], &[2, 5, 7, 8]), 50.0);
        let nodes: [(Vec<u32>, &[u32]); 3] =
            [(vec![0], &[0]), (vec![0], &[1]), (vec![0, 1], &[0, 1])];
        let [micro, r#macro] = f1(3, nodes.into_iter());
        assert_near(micro, 75.0);
        assert_near(r#macro, (80.0 + 200.0 / 3.0) / 2.0);
    }
}
