//! The validation pairs as queries that a device would be asked.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use sneq_input::{Sparse, SparseRows};

use super::direction::{outgoing, ways};
use super::order::Sequences;
use super::task::TrainingTask;
use crate::math::random::Seed;

/// Enough for steady figures, and few enough to be ranked hundreds of times.
const MOST_TARGETS: usize = 32_768;

/// A query, and what it should find.
pub(super) struct Trial {
    /// Oldest first.
    pub history: Vec<u32>,
    /// The nodes that are no answers, in rising order.
    pub known: Vec<u32>,
    pub targets: Vec<u32>,
}

/// What each trial earned.
#[derive(Clone)]
pub(super) struct Marks(pub Vec<f32>);

impl Marks {
    pub fn mean(&self) -> f32 {
        self.0.iter().sum::<f32>() / self.0.len().max(1) as f32
    }

    /// Whether these lead `others` by more than a standard error.
    pub fn clearly_beat(&self, others: &Marks) -> bool {
        self.lead(others, 1.0)
    }

    pub fn lead(&self, others: &Marks, standard_errors: f32) -> bool {
        let leads = self.0.iter().zip(&others.0).map(|(own, other)| own - other);
        leads.clone().sum::<f32>()
            > standard_errors * leads.map(|lead| lead * lead).sum::<f32>().sqrt()
    }
}

/// Trials of the task's validation pairs. `whole` has those pairs too.
pub(super) fn trials(task: &TrainingTask, whole: &Sparse) -> Vec<Trial> {
    let trial = |history: &[u32], neighbours: &[u32], targets| {
        let mut known = [history, neighbours].concat();
        known.sort_unstable();
        Trial {
            history: history.to_vec(),
            known,
            targets,
        }
    };
    if let Some(Sequences(histories)) = Sequences::within(task.dataset, whole) {
        let next = |&[user, item]: &[u32; 2]| {
            let before = histories[user as usize]
                .split(|&other| other == item)
                .next();
            trial(before.unwrap_or_default(), &[], vec![item])
        };
        return task
            .validation
            .iter()
            .take(MOST_TARGETS)
            .map(next)
            .collect();
    }

    let users = task.dataset.users.unwrap_or(0) as u32;
    let mut targets = BTreeMap::<u32, Vec<u32>>::new();
    for [source, target] in (task.validation.iter()).flat_map(|&pair| ways(task.dataset, pair)) {
        targets.entry(source).or_default().push(target);
    }
    let mut queries = Vec::from_iter(targets);
    queries.shuffle(&mut Seed(task.settings.seed).of("trials").generator());
    let mut taken = 0;
    let has_room = |query: &(u32, Vec<u32>)| {
        taken += query.1.len();
        taken - query.1.len() < MOST_TARGETS
    };
    let known = outgoing(task.dataset, task.graph);
    let ask = |(source, targets): (u32, Vec<u32>)| match known.columns(source as usize) {
        items if source < users => trial(items, &[], targets),
        neighbours => trial(&[source], neighbours, targets),
    };
    queries.into_iter().take_while(has_room).map(ask).collect()
}
