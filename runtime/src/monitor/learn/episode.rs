//! The novel windows of the latest alarm. They are kept apart until a user accepts them.

use super::plan::Plan;
use crate::cluster::arena::take;
use crate::fixed::{at, copy, divide, put, row, row_mut};
use crate::monitor::distance::distance;

/// A window that is this many times as far from the newest, in squares, as those after it are on
/// average, belongs to some other trouble.
const JUMP: i64 = 4;
/// The newest windows are taken on trust, to learn how much they vary.
const TRUSTED: usize = 4;

pub(super) struct Episode<'m> {
    /// Newest first.
    windows: &'m mut [i8],
    features: usize,
    len: usize,
    /// Which of the last 16 windows were novel.
    history: u16,
}

impl<'m> Episode<'m> {
    pub fn new(plan: &Plan, memory: &mut &'m mut [u8]) -> Self {
        Self {
            windows: take(memory, plan.episode * plan.features),
            features: plan.features,
            len: 0,
            history: 0,
        }
    }

    /// Notes a window. One that is novel after 16 that were not starts a new episode.
    pub fn note(&mut self, window: &[i8], is_novel: bool, is_kept: bool) {
        if is_novel && self.history == 0 {
            self.len = 0;
        }
        self.history = self.history << 1 | u16::from(is_novel);
        if is_novel && (is_kept || self.len == 0) {
            let room = self.windows.len().checked_div(self.features).unwrap_or(0);
            self.len = room.min(self.len + 1);
            for place in (self.features..self.len * self.features).rev() {
                put(self.windows, place, at(self.windows, place - self.features));
            }
            copy(row_mut(self.windows, 0, self.features), window);
        }
    }

    /// Whether the latest window was normal, and at most one of those before it was not. A fault
    /// that only some windows show must not be learned from the others.
    pub fn is_calm(&self) -> bool {
        self.history & 1 == 0 && self.history.count_ones() <= 1
    }

    /// The windows back to the last sudden change among them.
    pub fn latest(&self) -> &[i8] {
        let window = |index| row(self.windows, index, self.features);
        let (mut count, mut total) = (self.len.min(1), 0);
        while count < self.len {
            let gap = i64::from(distance(window(0), window(count)));
            let usual = divide(total, count as i64 - 1) + self.features as i64;
            if count >= TRUSTED && gap > JUMP * usual {
                break;
            }
            (count, total) = (count + 1, total + gap);
        }
        self.windows
            .get(..count * self.features)
            .unwrap_or_default()
    }

    pub fn clear(&mut self) {
        (self.len, self.history) = (0, 0);
    }
}
