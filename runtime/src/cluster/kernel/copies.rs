//! Repeated points in a graph of lists.
//!
//! Copies fill each other's lists, and so cut the graph into as many pieces as there are places.
//! Where they are many, the lists are made again for the first point of each place alone. The
//! others list only that one, have no weight in the graph, and are given its coordinates.

use super::lists::{fill, list, nearest, original, times_listed};
use crate::cluster::arena::{cast, take, view};
use crate::cluster::fit::Fit;
use crate::fixed::{at, put};

/// Shorter lists, which only a handful of points have, leave no room to tell a copy's from another's.
const LEAST_NEIGHBOURS: usize = 4;
/// A place with this many times the others' points may be a cluster by itself, as of an idle machine.
const CROWDED: usize = 4;

/// If copies are a fifth of the points, or half of any list, sets them aside and returns the
/// number of places. A copy's distances are then 0, and the others' are `empty`.
pub(super) fn set_aside(fit: &mut Fit, empty: u16) -> Option<usize> {
    let (layout, lists): (_, &mut [u16]) = (&fit.layout, cast(fit.memory.kernel));
    let distances: &mut [u16] = take(&mut &mut *fit.memory.scratch, lists.len());
    let (mut copies, mut is_crowded) = (0, false);
    for point in 0..layout.points {
        let at_no_distance = times_listed(distances, layout, point, 0);
        copies += usize::from(at_no_distance > 0 && nearest(lists, layout, point) < point);
        is_crowded |= at_no_distance > layout.neighbours / 2;
    }
    if layout.neighbours < LEAST_NEIGHBOURS || !(is_crowded || 5 * copies >= layout.points) {
        return None;
    }
    for point in 0..layout.points {
        // Of the points at no distance, a list has the earliest first.
        let (mut first, mut distance) = (nearest(lists, layout, point), 0);
        if first < point && nearest(distances, layout, point) == 0 {
            // Points too close to tell apart can form a chain.
            first = nearest(lists, layout, first);
        } else {
            (first, distance) = (point, empty.into());
        }
        fill(lists, layout, point, 0, first);
        fill(distances, layout, point, 0, distance);
    }
    Some(layout.points - copies)
}

/// Cuts the lists of the `places` to what so few of them need, and cuts off those that are crowded
/// and stand apart. A spare entry holds the point itself.
pub(super) fn trim(fit: &mut Fit, places: usize) {
    let (layout, sizes) = (&fit.layout, &mut *fit.memory.per_point32);
    let lists: &mut [u16] = cast(fit.memory.kernel);
    let length = (places.checked_div(2 * layout.fewest_clusters.max(2))).unwrap_or(0);
    let length = length
        .max((places > layout.clusters).into())
        .min(layout.neighbours);
    for point in 0..layout.points {
        let place = original(lists, layout, point);
        if place == point {
            fill(lists, layout, point, length, point);
        }
        put(sizes, point, 0);
        put(sizes, place, at(sizes, place) + 1);
    }
    for (point, size) in sizes.iter().map(|&size| size as usize).enumerate() {
        if size > layout.neighbours && size * (places - 1) >= CROWDED * (layout.points - size) {
            let others = list(lists, layout, point).iter().take(length);
            let mutual = others.map(|&other| times_listed(lists, layout, other.into(), point));
            // One that most of its neighbours do not list stands apart from them.
            if 2 * mutual.sum::<usize>() < length {
                fill(lists, layout, point, 0, point);
            }
        }
    }
    for point in 0..layout.points {
        let entries = length * usize::from(original(lists, layout, point) == point);
        for entry in (0..entries).map(|entry| point * layout.list_places + entry) {
            let other = at(lists, entry).into();
            if nearest(lists, layout, other) == other {
                put(lists, entry, point as u16);
            }
        }
    }
}

/// Gives each copy its original's entry of every eigenvector.
pub(super) fn share_coordinates(fit: &mut Fit) {
    let (layout, lists) = (&fit.layout, view(fit.memory.kernel));
    let vectors = layout.spectrum(fit.memory.scratch).vectors;
    for point in 0..layout.points {
        let original = original(lists, layout, point);
        for start in (0..layout.axes).map(|axis| axis * layout.points) {
            put(vectors, start + point, at(vectors, start + original));
        }
    }
}
