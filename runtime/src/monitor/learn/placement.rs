//! Placing prototypes within states: the widest is split until there are enough, and then Lloyd's
//! rounds settle them.

use core::ops::Range;

use sneq_formats::monitor::Prototype;

use super::calibration;
use super::draft::Draft;
use super::table::BLANK;
use crate::fixed::{Random, at, put};
use crate::monitor::distance::{distance, nearest};

const ROUNDS_A_SPLIT: usize = 3;
const SETTLING_ROUNDS: u8 = 4;
/// The windows that one step compares with every prototype.
const WINDOWS_A_STEP: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Split,
    Reassign { round: u8 },
    Recentre { round: u8 },
    Measure,
    Calibrate,
}

/// How far a draft has come.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    stage: Stage,
    /// The first window that this stage has not done.
    next: usize,
    wanted: usize,
    /// The rows of the draft.
    pub len: usize,
}

impl Placement {
    /// Gives an empty `draft` a row for each of `states`, by whose indices its windows are owned.
    pub fn start(draft: &mut Draft, states: &[u8], wanted: usize) -> Self {
        for (index, &state) in states.iter().enumerate() {
            draft.table.push(Prototype { state, ..BLANK });
            draft.recentre(index);
        }
        Self {
            stage: Stage::Split,
            next: 0,
            wanted,
            len: states.len(),
        }
    }

    /// Returns whether the draft is finished, with reaches for `false_alarms` millionths.
    pub fn step(&mut self, draft: &mut Draft, false_alarms: u32, random: &mut Random) -> bool {
        let mut is_finished = false;
        match self.stage {
            Stage::Split if draft.table.len < self.wanted && split_widest(draft, random) => {}
            Stage::Split => self.stage = Stage::Reassign { round: 1 },
            Stage::Reassign { round } => {
                for index in self.advance(draft, Stage::Recentre { round }) {
                    reassign(draft, index);
                }
            }
            Stage::Recentre { round } => {
                (0..draft.table.len).for_each(|row| draft.recentre(row));
                draft.drop_empty_rows();
                self.stage = match round {
                    SETTLING_ROUNDS => Stage::Measure,
                    _ => Stage::Reassign { round: round + 1 },
                };
            }
            Stage::Measure => {
                for index in self.advance(draft, Stage::Calibrate) {
                    calibration::measure_as_new(draft, index);
                }
            }
            Stage::Calibrate => {
                calibration::set_reaches(draft, false_alarms);
                is_finished = true;
            }
        }
        self.len = draft.table.len;
        is_finished
    }

    /// The next few windows. After the last comes the stage `then`.
    fn advance(&mut self, draft: &Draft, then: Stage) -> Range<usize> {
        let windows = self.next..draft.owners.len().min(self.next + WINDOWS_A_STEP);
        self.next = windows.end;
        if windows.end == draft.owners.len() {
            (self.stage, self.next) = (then, 0);
        }
        windows
    }
}

/// Divides the windows of the row with the highest score between it and a new row. Returns whether
/// there was one to try.
fn split_widest(draft: &mut Draft, random: &mut Random) -> bool {
    let scores = draft.scores.iter().take(draft.table.len).enumerate();
    let Some((old, 1..)) = scores.max_by_key(|(_, score)| **score) else {
        return false;
    };
    let new = draft.table.len;
    let (state, centre) = (
        draft.table.get(old).state,
        draft.window(draw(draft, old, random)),
    );
    draft.table.push(Prototype {
        state,
        centre,
        ..BLANK
    });
    for _ in 0..ROUNDS_A_SPLIT {
        for index in 0..draft.owners.len() {
            if [old, new].contains(&at(draft.owners, index).into()) {
                let to = |row| distance(draft.window(index), draft.table.get(row).centre);
                let owner = if to(new) < to(old) { new } else { old };
                put(draft.owners, index, owner as u8);
            }
        }
        draft.recentre(old);
        draft.recentre(new);
    }
    true
}

/// A window of row `owner`, drawn in proportion to its squared distance from the centre.
fn draw(draft: &Draft, owner: usize, random: &mut Random) -> usize {
    let pairs = draft.owners.iter().zip(&*draft.distances);
    let mut chances =
        pairs.map(|(&of, &distance)| i64::from(distance) * i64::from(usize::from(of) == owner));
    let mut ticket = random.below(chances.clone().sum());
    let drawn = chances.position(|chance| {
        ticket -= chance;
        ticket < 0
    });
    drawn.unwrap_or(0)
}

/// Gives a window to the nearest row of its own state.
fn reassign(draft: &mut Draft, index: usize) {
    let own = draft.table.get(at(draft.owners, index).into()).state;
    if let Some(nearest) = nearest(draft.table.rows(), draft.window(index), |_, state| {
        state == own
    }) {
        put(draft.owners, index, nearest.index as u8);
    }
}
