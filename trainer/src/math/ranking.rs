//! The best few of many scores.

/// The `count` best of `scores` that are allowed, by score and then index, as the runtime orders them.
pub(crate) fn best(scores: &[f32], count: usize, is_allowed: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut kept: Vec<u32> = Vec::with_capacity(count + 1);
    let mut floor = f32::NEG_INFINITY;
    for (index, &score) in (0..).zip(scores) {
        if score > floor && is_allowed(index) {
            kept.insert(
                kept.partition_point(|&other| scores[other as usize] >= score),
                index,
            );
            kept.truncate(count);
            floor = kept
                .get(count - 1)
                .map_or(floor, |&last| scores[last as usize]);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_are_ordered_by_score_and_then_index() {
        assert_eq!(
            best(&[1.0, 5.0, 2.0, 9.0, 2.0, 2.0], 3, |node| node != 3),
            [1, 2, 4]
        );
        assert_eq!(best(&[1.0, 5.0], 3, |_| true), [1, 0]);
    }
}
