//! How far each prototype reaches, for a stated rate of false alarms.
//!
//! Each window is measured as if it had had no part in the draft. A prototype's spread is the mean
//! of those squared distances, and its reach is its spread times a factor that all share: the one
//! that the stated share of windows exceed.

use sneq_formats::monitor::MAX_STATES;

use super::draft::Draft;
use crate::fixed::{at, divide, log2, mul_div, put, root};
use crate::monitor::distance::nearest;

/// A spread leans towards its state's, and that towards the whole's, as if by this many windows.
const LEAN: i64 = 24;
/// A window is wild beyond this many times the squared distance that an eighth of its state's exceed.
const WILD: i64 = 3;
/// Among fewer windows than these, one wild one would set the threshold.
const FEW: usize = 200;
/// The 1 of spreads and of ratios.
const ONE: i64 = 256;

/// Replaces a window's distance with the one that it would have if it were new.
pub(super) fn measure_as_new(draft: &mut Draft, index: usize) {
    let owner = usize::from(at(draft.owners, index));
    let count = i64::from(draft.table.get(owner).weight);
    let other = nearest(draft.table.rows(), draft.window(index), |row, _| {
        row != owner
    });
    // Without it, the mean of n windows lies n / (n − 1) times as far from it.
    let own = at(draft.distances, index).into();
    let own = (count > 1).then(|| mul_div(own, count * count, (count - 1) * (count - 1)) as u32);
    let least = own
        .into_iter()
        .chain(other.map(|other| other.distance))
        .min();
    put(draft.distances, index, least.unwrap_or(0));
}

/// A sum of squared distances, and the number of its terms.
#[derive(Clone, Copy, Default)]
struct Tally {
    total: i64,
    count: i64,
}

impl Tally {
    /// Of the windows whose rows are `counted`.
    fn of(draft: &Draft, counted: &dyn Fn(usize) -> bool) -> Self {
        let mut tally = Self::default();
        for (&owner, &distance) in draft.owners.iter().zip(&*draft.distances) {
            if counted(owner.into()) {
                tally.total += i64::from(distance);
                tally.count += 1;
            }
        }
        tally
    }

    /// The mean, in [`ONE`]s and above zero, with `weight` more terms of `prior`.
    fn spread(self, prior: i64, weight: i64) -> i64 {
        divide(self.total * ONE + prior * weight, self.count + weight).max(ONE / 4)
    }
}

/// Sets the reach and the leeway of every row, once all windows are [measured](measure_as_new).
pub(super) fn set_reaches(draft: &mut Draft, false_alarms: u32) {
    let states = MAX_STATES - draft.table.states().leading_zeros() as usize;
    (0..states).for_each(|state| tame_wild_windows(draft, state));
    let whole = Tally::of(draft, &|_| true).spread(0, 0);
    let mut of_states = [0_u32; MAX_STATES];
    for (state, spread) in of_states.iter_mut().enumerate().take(states) {
        let tally = Tally::of(draft, &|row| {
            usize::from(draft.table.get(row).state) == state
        });
        *spread = narrow(tally.spread(whole, LEAN));
    }
    for row in 0..draft.table.len {
        let of_state = at(&of_states, draft.table.get(row).state.into()).into();
        let tally = Tally::of(draft, &|owner| owner == row);
        put(draft.scores, row, narrow(tally.spread(of_state, LEAN)));
        for (&owner, distance) in draft.owners.iter().zip(&mut *draft.distances) {
            if usize::from(owner) == row {
                let (total, count) = (tally.total - i64::from(*distance), tally.count - 1);
                let of_others = Tally { total, count }.spread(of_state, LEAN);
                *distance = narrow(mul_div((*distance).into(), ONE * ONE, of_others));
            }
        }
    }
    let factor = exceeded_by(draft.distances, false_alarms);
    // Rounding alone can move a window by a step in every feature.
    let least = draft.features as i64 + 1;
    for row in 0..draft.table.len {
        let reach = mul_div(at(draft.scores, row).into(), factor, ONE * ONE).max(least);
        draft.table.edit(row, |row| {
            row.reach = narrow(reach);
            row.leeway = (root(reach) / 2).min(u8::MAX.into()) as u8;
        });
    }
}

/// Has the wild windows of `state` count as just wild, or among [`FEW`] as the farthest of the others.
/// Some knocks, or a start-up, would else deafen the alarm.
fn tame_wild_windows(draft: &mut Draft, state: usize) {
    for (row, is_own) in draft.table.rows().zip(&mut *draft.scores) {
        *is_own = (usize::from(row.state) == state).into();
    }
    let is_own = |index| at(draft.scores, at(draft.owners, index).into()) != 0;
    let own = |rank| largest(draft.distances, &is_own, rank).max(draft.features as i64);
    let count = (0..draft.owners.len())
        .filter(|&index| is_own(index))
        .count() as i64;
    let (high, middle) = (own(count / 8 + 1), own(count / 2 + 1));
    // Where distances have a long tail anyway, two more of the steps from `middle` to `high` are no wildness.
    let step_up = |value| i64::from(narrow(mul_div(value, high, middle)));
    let fence = narrow(step_up(step_up(high)).max(WILD * high));
    let is_tame = |index| is_own(index) && at(draft.distances, index) <= fence;
    let most = match draft.owners.len() {
        ..FEW => narrow(largest(draft.distances, &is_tame, 1)),
        _ => fence,
    };
    for (index, distance) in draft.distances.iter_mut().enumerate() {
        if is_own(index) {
            *distance = most.min(*distance);
        }
    }
}

/// The value that `share` millionths of further values like `values` will exceed.
fn exceeded_by(values: &[u32], share: u32) -> i64 {
    // A further value exceeds the rth largest of n with a chance of r / (n + 1).
    let (count, million) = (values.len() as i64, 1_000_000);
    let all = &|_| true;
    let rank_in_millionths = (count + 1) * i64::from(share);
    if rank_in_millionths >= million {
        return largest(values, all, divide(rank_in_millionths, million));
    }
    // Too few to tell, so each halving of the share is taken to add as much as those so far.
    let (top, middle) = (largest(values, all, 1), largest(values, all, count / 2 + 1));
    let further = log2(million) - log2(rank_in_millionths);
    top + mul_div(top - middle, further.into(), log2(count / 2 + 1).into())
}

/// The `rank`th largest of the `counted` of `values`, from 1, found bit by bit so that they need no sorting.
fn largest(values: &[u32], counted: &dyn Fn(usize) -> bool, rank: i64) -> i64 {
    let mut found = 0;
    for bit in (0..u32::BITS).rev() {
        let trial = found | 1 << bit;
        let reaches = |&(index, &value): &(usize, &u32)| value >= trial && counted(index);
        if values.iter().enumerate().filter(reaches).count() as i64 >= rank {
            found = trial;
        }
    }
    found.into()
}

fn narrow(value: i64) -> u32 {
    value.min(u32::MAX.into()) as u32
}
