//! Trading score for variety: a list is picked one by one from a longer one, and each pick puts off its likes.

use super::best::Hit;
use super::retriever::Retriever;
use super::vector::{add_node, square};
use crate::fixed;

/// The closeness of two nodes with one vector.
const SAME: i64 = 256;
/// The least range of scores that is reckoned with, so that variety decides among equals.
const LEAST_RANGE: i64 = 16;
/// The most. A thousand penalties of a hundred times this fit a score.
const MOST_RANGE: i64 = 1 << 44;

/// How much score to give up for answers that differ from each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variety(u8);

impl Variety {
    /// The longest list that can be varied.
    pub const MAX_HITS: usize = 1000;

    /// From 0, the plain best, to 100, which all but ignores the scores of the pool. More counts as 100.
    pub const fn percent(percent: u8) -> Self {
        Variety(if percent < 99 { percent } else { 99 })
    }

    /// How many of the best answers `sneq` picks `k` from.
    pub const fn pool(self, k: usize) -> usize {
        match (self.0, k) {
            (0, _) | (_, 0) => k,
            _ => k.saturating_mul(4).saturating_add(10),
        }
    }
}

/// A [`Hit`], however it is stored.
pub(crate) trait Entry: Copy {
    fn hit(&self) -> Hit;
    fn of(hit: Hit) -> Self;
}

impl Entry for Hit {
    fn hit(&self) -> Hit {
        *self
    }

    fn of(hit: Hit) -> Self {
        hit
    }
}

impl Retriever<'_> {
    /// Picks `k` of `pool`, a list from [`top_k`](Self::top_k) of [`Variety::pool`] hits, and at most
    /// [`Variety::MAX_HITS`]. The best is always among them. They keep their scores, and come best first.
    pub fn diversify<'h>(&mut self, pool: &'h mut [Hit], k: usize, variety: Variety) -> &'h [Hit] {
        self.pick(pool, k, variety)
    }

    #[inline(never)]
    pub(crate) fn pick<'h, T: Entry>(
        &mut self,
        pool: &'h mut [T],
        k: usize,
        Variety(percent): Variety,
    ) -> &'h [T] {
        let k = if percent > 0 {
            k.min(Variety::MAX_HITS)
        } else {
            k
        };
        if let ([best, .., worst], true) = (&*pool, percent > 0 && k < pool.len()) {
            let range = best.hit().score.saturating_sub(worst.hit().score);
            let (range, percent) = (range.clamp(LEAST_RANGE, MOST_RANGE), i64::from(percent));
            let penalty = fixed::mul_div(range, percent, 100 - percent);
            let reach = self.reach(best.hit().node, pool);
            for place in 0..k {
                let (_, rest) = fixed::split(pool, place);
                move_best_to_front(rest);
                self.charge(rest, reach, -penalty);
            }
            let (picks, _) = fixed::split(pool, k);
            for place in 0..k {
                self.charge(fixed::split(picks, place).1, reach, penalty);
            }
            (0..k).for_each(|place| move_best_to_front(fixed::split(picks, place).1));
        }
        fixed::split(pool, k.min(pool.len())).0
    }

    /// The squared distance from which two nodes have nothing in common: twice the mean from `best` to the pool.
    fn reach(&mut self, best: u32, pool: &[impl Entry]) -> i64 {
        self.start_at(best);
        let distances = pool.iter().map(|entry| self.distance_to(entry.hit().node));
        let total = distances.fold(0, i64::saturating_add);
        fixed::mul_div(total, 2, pool.len() as i64).max(1)
    }

    /// Adds up to `amount` to each score after the first, by its closeness to the first.
    fn charge<T: Entry>(&mut self, hits: &mut [T], reach: i64, amount: i64) {
        let Some((first, others)) = hits.split_first_mut() else {
            return;
        };
        self.start_at(first.hit().node);
        for entry in others {
            let Hit { node, score } = entry.hit();
            let near = fixed::mul_div((reach - self.distance_to(node)).max(0), SAME, reach);
            let score = score.wrapping_add(amount * (near * near / SAME) / SAME);
            *entry = T::of(Hit { node, score });
        }
    }

    #[inline(never)]
    fn start_at(&mut self, node: u32) {
        self.vector.fill(0);
        add_node(self.model, node, 1, self.vector);
    }

    #[inline(never)]
    fn distance_to(&mut self, node: u32) -> i64 {
        add_node(self.model, node, -1, self.vector);
        let distance = square(self.vector);
        add_node(self.model, node, 1, self.vector);
        distance as i64
    }
}

/// Sorting by this is slower than by a heap, which would link `memmove`.
#[inline(never)]
fn move_best_to_front<T: Entry>(hits: &mut [T]) {
    if let Some((front, others)) = hits.split_first_mut() {
        for other in others {
            let (rival, best) = (other.hit(), front.hit());
            if rival.beats(&best) {
                (*front, *other) = (T::of(rival), T::of(best));
            }
        }
    }
}
