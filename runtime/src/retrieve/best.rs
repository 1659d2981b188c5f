//! The best hits so far, kept in the caller's slice.

use super::heap;

/// A recommended node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Hit {
    /// The node's index.
    pub node: u32,
    /// Higher is better. The codes' score for a single node fits an `i32`.
    pub score: i64,
}

impl Hit {
    /// The order of every answer: by falling score, then by rising index.
    #[inline]
    pub(super) fn beats(&self, other: &Hit) -> bool {
        // With no branch, which the heap would mispredict. No score reaches `i64::MAX`.
        self.score.wrapping_add((self.node < other.node).into()) > other.score
    }
}

/// Fills a place until a real hit takes it, and loses to them all.
const VACANT: Hit = Hit {
    node: u32::MAX,
    score: i64::MIN,
};

/// A binary heap with the worst hit at its root.
#[derive(Default)]
pub(super) struct BestHits<'a>(&'a mut [Hit]);

impl<'a> BestHits<'a> {
    pub fn new(hits: &'a mut [Hit]) -> Self {
        hits.fill(VACANT);
        BestHits(hits)
    }

    /// No hit that scores less can be kept.
    #[inline]
    pub fn threshold(&self) -> i64 {
        self.0.first().map_or(i64::MAX, |worst| worst.score)
    }

    #[inline]
    pub fn would_keep(&self, hit: &Hit) -> bool {
        self.0.first().is_some_and(|worst| hit.beats(worst))
    }

    pub fn has_room(&self) -> bool {
        self.0.first() == Some(&VACANT)
    }

    pub fn holds(&self, node: u32) -> bool {
        self.0.iter().any(|hit| hit.node == node)
    }

    /// Drops the worst hit for `hit`, which [`would_keep`](Self::would_keep) has passed.
    #[inline]
    pub fn keep(&mut self, hit: Hit) {
        replace_root(self.0, hit);
    }

    /// The real hits, best first.
    pub fn into_sorted(self) -> &'a [Hit] {
        heap::unheap(self.0, replace_root);
        let is_real = |hit: &&Hit| hit.node != VACANT.node;
        let found = self.0.iter().take_while(is_real).count();
        self.0.get(..found).unwrap_or_default()
    }
}

fn replace_root(hits: &mut [Hit], hit: Hit) {
    heap::sink(hits, 0, hit, Hit::beats);
}
