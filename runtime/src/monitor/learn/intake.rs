//! Which windows a learner keeps, and when they call for a refit.

use super::episode::Episode;
use super::plan::Plan;
use super::refit::{Knowledge, Mode, Stage};
use crate::monitor::distance::nearest;
use crate::monitor::verdict::Verdict;

/// While it is taught, a window of this novelty is from a state that has no prototype yet.
const STRANGE: u32 = 3 * Verdict::THRESHOLD / 2;

pub(super) struct Intake<'m> {
    pub episode: Episode<'m>,
    /// The rows of samples that must pass before another window is kept.
    pub overlap: usize,
}

impl<'m> Intake<'m> {
    pub fn new(plan: &Plan, memory: &mut &'m mut [u8]) -> Self {
        Self {
            episode: Episode::new(plan, memory),
            overlap: 0,
        }
    }

    pub fn observe(&mut self, known: &mut Knowledge, features: &[i8]) -> Option<Verdict> {
        let framing = known.description.framing;
        if features.len() != known.plan.features {
            return None;
        }
        // Windows that share most of their samples would make each other look more normal than they are.
        let is_fresh = self.overlap <= framing.hop();
        self.overlap = if is_fresh {
            framing.window() / 2
        } else {
            self.overlap - framing.hop()
        };

        let nearest = nearest(known.table.rows(), features, |_, _| true);
        let verdict = nearest.and_then(|nearest| Verdict::new(framing, features, &nearest));
        let cell = match (nearest, verdict) {
            (Some(nearest), Some(verdict)) if known.mode == Mode::Guarding => {
                self.episode.note(features, verdict.alarm, is_fresh);
                self.episode.is_calm().then_some(nearest.index)
            }
            (Some(nearest), Some(verdict)) if verdict.novelty < STRANGE => Some(nearest.index),
            _ => Some(known.store.strangers()),
        };
        if let (Some(cell), Stage::Idle, true) = (cell, known.stage, is_fresh) {
            let (store, capacity) = (&mut known.store, known.plan.capacity);
            store.offer(features, cell, &mut known.random);
            let is_stale =
                store.changes >= capacity / 2 || store.size(store.strangers()) >= capacity / 8;
            if is_stale && (store.is_full() || known.mode == Mode::Guarding) {
                known.stage = Stage::Start;
            }
        }
        verdict
    }
}
