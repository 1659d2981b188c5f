//! What a learner knows, and the stages by which a refit changes it.

use sneq_formats::monitor::{Description, MAX_STATES, Prototype};

use super::draft::{Draft, rename};
use super::drift;
use super::numbering::{commonest, first, lowest, number};
use super::placement::Placement;
use super::plan::{Plan, clustering, prototypes_for};
use super::store::Store;
use super::table::{Table, bit};
use crate::cluster::{self, Clusterer, Points};
use crate::fixed::{Random, at, copy, put, root, row};
use crate::monitor::distance::{distance, nearest};
use crate::monitor::error::Error;

/// Fewer windows than these do not change their prototype's state.
const QUORUM: u32 = 2;
/// Fewer accepted windows than these cannot tell how much their state varies.
const TELLING: usize = 8;

/// What a step of a [`Learner`](super::Learner) did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Progress {
    /// Nothing: no refit is due.
    Idle,
    /// Part of a refit.
    Working,
    /// The last of a refit, which left the monitor as it was.
    Unchanged,
    /// The last of a refit, which changed the monitor. This is the moment to save it.
    Changed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Teaching,
    /// The last refit of teaching is due.
    Finishing,
    Guarding,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Idle,
    Start,
    Cluster {
        windows: usize,
    },
    Extend {
        clusters: usize,
        windows: usize,
        next: usize,
    },
    Number {
        clusters: usize,
    },
    Place(Placement),
    Drift {
        next: usize,
    },
    Survey,
}

pub(super) struct Knowledge<'m> {
    pub description: Description<'m>,
    pub plan: Plan,
    pub mode: Mode,
    pub table: Table<'m>,
    /// How many numbers have been given to states.
    pub states: u8,
    pub store: Store<'m>,
    pub random: Random,
    pub stage: Stage,
    /// Whether this refit has changed the table.
    pub has_changed: bool,
    /// Between steps it has no memory: see [`Clusterer::moved_to`].
    pub clusterer: Option<Clusterer<'static>>,
    /// Each window's cluster, and then its row of the draft.
    pub labels: &'m mut [u8],
    pub workspace: &'m mut [u8],
}

impl Knowledge<'_> {
    #[inline(never)]
    pub fn step(&mut self) -> Progress {
        self.stage = match self.stage {
            Stage::Idle => return Progress::Idle,
            Stage::Start => self.start(),
            Stage::Cluster { windows } => self.cluster(windows),
            Stage::Extend { clusters, next, .. } if next == self.store.len => {
                Stage::Number { clusters }
            }
            Stage::Extend {
                clusters,
                windows,
                next,
            } => {
                self.extend(windows, next);
                Stage::Extend {
                    clusters,
                    windows,
                    next: next + 1,
                }
            }
            Stage::Number { clusters } if self.mode == Mode::Guarding => self.regroup(clusters),
            Stage::Number { clusters } => self.start_draft(clusters),
            Stage::Place(placement) => self.place(placement),
            Stage::Drift { next } if next < self.table.len => {
                let leeway = self.table.get(next).leeway;
                drift::follow(&mut self.table, next, self.store.members(), self.workspace);
                self.has_changed |= self.table.get(next).leeway != leeway;
                Stage::Drift { next: next + 1 }
            }
            Stage::Drift { .. } => Stage::Survey,
            Stage::Survey => {
                self.survey();
                (self.stage, self.store.changes) = (Stage::Idle, 0);
                return match core::mem::take(&mut self.has_changed) {
                    true => Progress::Changed,
                    false => Progress::Unchanged,
                };
            }
        };
        Progress::Working
    }

    /// Starts a refit that is under way again, after its workspace has been used for something else.
    pub fn rewind(&mut self) {
        if matches!(
            self.stage,
            Stage::Cluster { .. } | Stage::Extend { .. } | Stage::Number { .. } | Stage::Place(_)
        ) {
            self.stage = Stage::Start;
        }
    }

    pub fn survey(&mut self) {
        self.store.survey(&self.table);
    }

    // These two hold a clusterer on the stack, which a caller of `step` should not pay for.
    #[inline(never)]
    fn start(&mut self) -> Stage {
        let mut clusters = usize::from(self.description.clusters);
        if self.mode == Mode::Guarding {
            // Where the user has said what the states are, only their number can be kept to.
            let states = self.table.states().count_ones() as usize;
            if !self.store.calls_for_regrouping(&self.table)
                || clusters == 1
                || (1..states).contains(&clusters)
            {
                return Stage::Drift { next: 0 };
            }
        }
        let windows = self.store.set_aside(&mut self.random);
        clusters = clusters.min(windows);
        let settings = clustering(windows, clusters, self.plan.rows);
        let points = Points::new(self.store.first(windows), self.plan.features);
        let clusterer = Clusterer::new(settings, &points, self.workspace).ok();
        self.clusterer = clusterer.map(|clusterer| clusterer.moved_to(&mut []));
        Stage::Cluster { windows }
    }

    /// One state is asked for, or the windows are too few to have more, if there is no clusterer.
    #[inline(never)]
    fn cluster(&mut self, windows: usize) -> Stage {
        let Some(held) = &mut self.clusterer else {
            self.labels.fill(0);
            return Stage::Number { clusters: 1 };
        };
        let mut clusterer = held.moved_to(self.workspace);
        let mut points = Points::new(self.store.first(windows), self.plan.features);
        match clusterer.step(&mut points) {
            Ok(cluster::Stage::Done) => {
                copy(self.labels, clusterer.labels());
                let clusters = clusterer.summary().map_or(1, |summary| summary.clusters);
                return Stage::Extend {
                    clusters,
                    windows,
                    next: windows,
                };
            }
            Ok(_) => *held = clusterer.moved_to(&mut []),
            Err(_) => self.clusterer = None,
        }
        Stage::Cluster { windows }
    }

    /// Gives a window that was set aside the cluster of the nearest among the first `windows`.
    fn extend(&mut self, windows: usize, index: usize) {
        let window = |index| row(self.store.members().windows, index, self.plan.features);
        let nearest = (0..windows).min_by_key(|&other| distance(window(index), window(other)));
        put(self.labels, index, at(self.labels, nearest.unwrap_or(0)));
    }

    fn numbers(&self, clusters: usize, kept: u32, fresh: [u32; 2]) -> [u8; MAX_STATES] {
        let old_state = |index| {
            // By what the windows stood for then, so a common state keeps its number though the store has evened out.
            let cell = at(self.store.cells, index).into();
            let row = self.table.rows().nth(cell)?;
            let weight = (u32::from(row.weight) << 8).checked_div(self.store.size(cell) as u32)?;
            Some((row.state, weight.max(1)))
        };
        let labels = self.labels.get(..self.store.len).unwrap_or_default();
        number(labels, clusters, &old_state, (kept, fresh))
    }

    fn start_draft(&mut self, clusters: usize) -> Stage {
        // A finished monitor has no gaps among its numbers.
        let allowed = first(if self.mode == Mode::Finishing {
            clusters
        } else {
            MAX_STATES
        });
        let numbers = self.numbers(clusters, allowed, [allowed, 0]);
        let (windows, plan) = (self.store.members().windows, &self.plan);
        let wanted = prototypes_for(self.store.len).min(plan.rows);
        let draft = &mut Draft::new(
            (windows, plan.features),
            self.labels,
            (0, plan.rows),
            self.workspace,
        );
        let states = numbers.get(..clusters).unwrap_or_default();
        Stage::Place(Placement::start(draft, states, wanted))
    }

    fn place(&mut self, mut placement: Placement) -> Stage {
        let (windows, plan) = (self.store.members().windows, &self.plan);
        let rows = (placement.len, plan.rows);
        let draft = &mut Draft::new((windows, plan.features), self.labels, rows, self.workspace);
        if !placement.step(draft, self.description.false_alarms, &mut self.random) {
            return Stage::Place(placement);
        }
        let is_first = core::mem::take(&mut self.table.len) == 0;
        draft.table.rows().for_each(|row| self.table.push(row));
        copy(self.store.cells, self.labels);
        (self.states, self.has_changed) = (0, true);
        self.count_states();
        if is_first {
            // Only now are there regions, to show whether this clustering saw too much of some.
            self.survey();
            if self.store.surplus().0 > 0 {
                return Stage::Start;
            }
        }
        if self.mode == Mode::Finishing {
            self.mode = Mode::Guarding;
        }
        Stage::Survey
    }

    /// Gives each prototype the state of most of the windows whose prototypes are within its reach.
    #[inline(never)]
    fn regroup(&mut self, clusters: usize) -> Stage {
        // One cluster is also what an uneven sample gives, so it is no reason to merge all states.
        if clusters == 1 && self.table.states().count_ones() > 1 {
            return Stage::Drift { next: 0 };
        }
        let numbers = self.numbers(clusters, u32::MAX, self.free_numbers());
        for index in 0..self.table.len {
            let row = self.table.get(index);
            let mut is_near = [false; u8::MAX as usize];
            for (is_near, other) in is_near.iter_mut().zip(self.table.rows()) {
                *is_near = distance(row.centre, other.centre) <= row.reach;
            }
            let windows = self.store.members().owners.iter().zip(&*self.labels);
            let voters = windows.filter(|(cell, _)| at(&is_near, (**cell).into()));
            let (state, votes) = commonest(
                &mut voters
                    .clone()
                    .map(|(_, &label)| (at(&numbers, label.into()), 1)),
            );
            // Three in four must agree, so a cut through the middle of a state changes nothing.
            let is_clear = votes >= QUORUM && 4 * votes as usize >= 3 * voters.count();
            if is_clear && !row.accepted && row.state != state {
                self.table.edit(index, |row| row.state = state);
            }
            let weight = self.store.size(index).min(u8::MAX.into()) as u8;
            self.table.edit(index, |row| row.weight = weight);
        }
        self.has_changed = true;
        self.count_states();
        Stage::Drift { next: 0 }
    }

    /// The numbers that no state has ever had, and those that none has now.
    fn free_numbers(&self) -> [u32; 2] {
        [!first(self.states.into()), !self.table.states()]
    }

    fn count_states(&mut self) {
        let used = u32::BITS - self.table.states().leading_zeros();
        self.states = self.states.max(used as u8);
    }

    /// Makes prototypes of `windows`, for `state` or else for a new one, whose number it returns.
    pub fn add_state(&mut self, windows: &[i8], state: Option<u8>) -> Result<u8, Error> {
        let (plan, live) = (self.plan, self.table.states());
        let state = match state {
            Some(state) if state < self.states && live & bit(state) != 0 => state,
            Some(_) => return Err(Error::NoSuchState),
            None => self
                .free_numbers()
                .into_iter()
                .find_map(lowest)
                .ok_or(Error::TooManyStates)?,
        };
        // Every state keeps a prototype.
        let room = plan.rows.saturating_sub(live.count_ones() as usize);
        let nearest = nearest(self.table.rows(), row(windows, 0, plan.features), |_, _| {
            true
        });
        let old_reach = nearest.map_or(0, |nearest| nearest.prototype.reach);
        if room == 0 {
            return Err(Error::TooManyStates);
        }
        self.rewind();
        self.labels.fill(0);
        let draft = &mut Draft::new(
            (windows, plan.features),
            self.labels,
            (0, plan.rows),
            self.workspace,
        );
        let count = draft.owners.len();
        let wanted = (count / (2 * TELLING)).min(plan.rows / 8).min(room);
        let mut placement = Placement::start(draft, &[state], wanted);
        while !placement.step(draft, self.description.false_alarms, &mut self.random) {}

        while self.table.len + draft.table.len > plan.rows
            && let Some((spare, peer)) = self.table.most_redundant()
        {
            rename(self.store.cells, spare, peer);
            self.table.swap_remove(spare);
            rename(self.store.cells, self.table.len, spare);
        }
        for row in draft.table.rows() {
            let reach = if count < TELLING {
                row.reach.max(old_reach)
            } else {
                row.reach
            };
            self.table.push(Prototype {
                accepted: true,
                reach,
                leeway: (root(reach.into()) / 2).min(u8::MAX.into()) as u8,
                ..row
            });
        }
        self.count_states();
        self.survey();
        Ok(state)
    }
}
