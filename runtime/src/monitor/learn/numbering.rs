//! Giving new clusters the numbers of the states that they replace.

use sneq_formats::monitor::MAX_STATES;

use super::table::bit;
use crate::fixed::{at, put};

/// The state that has the most weight among `votes`, the lowest among equals, and that weight.
pub(super) fn commonest(votes: &mut dyn Iterator<Item = (u8, u32)>) -> (u8, u32) {
    let mut counts = [0_u32; MAX_STATES];
    for (state, weight) in votes {
        if let Some(count) = counts.get_mut(usize::from(state)) {
            *count += weight;
        }
    }
    let ranked = counts
        .iter()
        .enumerate()
        .rev()
        .max_by_key(|(_, count)| **count);
    ranked.map_or((0, 0), |(state, &count)| (state as u8, count))
}

/// The first number of a set of states.
pub(super) fn lowest(states: u32) -> Option<u8> {
    (states != 0).then_some(states.trailing_zeros() as u8)
}

/// The set of the first `count` states.
pub(super) fn first(count: usize) -> u32 {
    u32::MAX.unbounded_shr((MAX_STATES - count.min(MAX_STATES)) as u32)
}

/// A number for each of `clusters` clusters, given each window's label and any old state with a weight.
///
/// An old number in the set `kept` goes to the cluster that has most of its weight among those that
/// are mostly its. The other clusters take the lowest free number in the first of the sets `fresh`
/// that has one, or else share their old state's.
pub(super) fn number(
    labels: &[u8],
    clusters: usize,
    old_state: &dyn Fn(usize) -> Option<(u8, u32)>,
    (kept, fresh): (u32, [u32; 2]),
) -> [u8; MAX_STATES] {
    let mut claims = [(0, 0); MAX_STATES];
    let claims = claims.get_mut(..clusters).unwrap_or_default();
    for (cluster, claim) in claims.iter_mut().enumerate() {
        let own = (0..labels.len()).filter(|&index| usize::from(at(labels, index)) == cluster);
        *claim = commonest(&mut own.filter_map(old_state));
    }
    let (mut numbers, mut taken, mut heirs) = ([0; MAX_STATES], 0, 0);
    for (cluster, &(state, windows)) in claims.iter().enumerate() {
        let is_outdone = claims
            .iter()
            .any(|&(other, more)| other == state && more > windows);
        if windows > 0 && !is_outdone && kept & !taken & bit(state) != 0 {
            taken |= bit(state);
            heirs |= bit(cluster as u8);
        }
        put(&mut numbers, cluster, state);
    }
    for cluster in (0..claims.len()).filter(|&cluster| heirs & bit(cluster as u8) == 0) {
        if let Some(free) = fresh.iter().find_map(|set| lowest(set & !taken)) {
            taken |= bit(free);
            put(&mut numbers, cluster, free);
        }
    }
    numbers
}
