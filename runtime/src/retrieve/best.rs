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
pub(super) struct BestHits<'a> {
    heap: &'a mut [Hit],
    /// The places at the front that are [`VACANT`]. Filling them from the back builds the heap in linear time.
    vacancies: usize,
}

impl<'a> BestHits<'a> {
    pub fn new(heap: &'a mut [Hit]) -> Self {
        heap.fill(VACANT);
        let vacancies = heap.len();
        BestHits { heap, vacancies }
    }

    /// No hit that scores less can be kept.
    #[inline]
    pub fn threshold(&self) -> i64 {
        self.heap.first().map_or(i64::MAX, |worst| worst.score)
    }

    #[inline]
    pub fn would_keep(&self, hit: &Hit) -> bool {
        self.heap.first().is_some_and(|worst| hit.beats(worst))
    }

    pub fn vacancies(&self) -> usize {
        self.vacancies
    }

    pub fn holds(&self, node: u32) -> bool {
        self.heap.iter().any(|hit| hit.node == node)
    }

    /// Drops the worst hit for `hit`, which [`would_keep`](Self::would_keep) has passed.
    #[inline]
    pub fn keep(&mut self, hit: Hit) {
        self.vacancies = self.vacancies.saturating_sub(1);
        replace(self.heap, self.vacancies, hit);
    }

    /// The real hits, best first.
    pub fn into_sorted(self) -> &'a [Hit] {
        if cfg!(target_os = "none") {
            heap::unheap(self.heap, |heap, hit| replace(heap, 0, hit));
        } else {
            // Twice as fast, but far larger.
            (self.heap).sort_unstable_by(|one, other| other.beats(one).cmp(&one.beats(other)));
        }
        let found = self.heap.len() - self.vacancies;
        self.heap.get(..found).unwrap_or_default()
    }
}

fn replace(hits: &mut [Hit], place: usize, hit: Hit) {
    heap::sink(hits, place, hit, Hit::beats);
}
