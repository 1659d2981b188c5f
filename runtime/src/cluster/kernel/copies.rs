//! Repeated points in a graph of lists.
//!
//! Copies fill each other's lists, and so cut the graph into as many pieces as there are places.
//! Where they are many, the lists are made again for the first point of each place alone. The
//! others list only that one, have no weight in the graph, and are given its coordinates.

use crate::cluster::arena::{cast, take};
use crate::cluster::fit::Fit;
use crate::fixed::{at, put, row, row_mut};

/// Shorter lists, which only a handful of points have, leave no room to tell a copy's from another's.
const LEAST_NEIGHBOURS: usize = 4;
/// A place with this many times the others' points may be a cluster by itself, as of an idle machine.
const CROWDED: usize = 4;

/// Whether `list` is that of a copy that was set aside.
pub(super) fn is_copy(list: &[u16], point: usize) -> bool {
    matches!(*list, [first, second, ..] if first == second && usize::from(first) != point)
}

/// If copies are a fifth of the points, or half of any list, sets them aside and returns the
/// number of places. A copy's distances are then 0, and the others' are `empty`.
pub(super) fn set_aside(fit: &mut Fit, empty: u16) -> Option<usize> {
    let (points, width) = (fit.layout.points, fit.layout.list_places);
    let lists: &mut [u16] = cast(fit.memory.kernel);
    let distances: &mut [u16] = take(&mut &mut *fit.memory.scratch, lists.len());
    // Of the points at no distance, a list has the earliest first.
    let original = |lists: &[u16], distances: &[u16], point: usize| {
        let first = at(lists, point * width);
        (at(distances, point * width) == 0 && usize::from(first) < point).then_some(first)
    };
    let (mut copies, mut is_crowded) = (0, false);
    for point in 0..points {
        copies += usize::from(original(lists, distances, point).is_some());
        is_crowded |= at(distances, point * width + fit.layout.neighbours / 2) == 0;
    }
    if fit.layout.neighbours < LEAST_NEIGHBOURS || !(is_crowded || 5 * copies >= points) {
        return None;
    }
    for point in 0..points {
        let first = original(lists, distances, point);
        // Points too close to tell apart can form a chain.
        let first = first.map(|first| original(lists, distances, first.into()).unwrap_or(first));
        row_mut(lists, point, width).fill(first.unwrap_or(point as u16));
        row_mut(distances, point, width).fill(if first.is_some() { 0 } else { empty });
    }
    Some(points - copies)
}

/// Cuts the lists of the `places` to what so few of them need, and cuts off those that are crowded
/// and stand apart. A spare entry holds the point itself.
pub(super) fn trim(fit: &mut Fit, places: usize) {
    let (layout, sizes) = (fit.layout, &mut *fit.memory.per_point32);
    let (lists, width): (&mut [u16], _) = (cast(fit.memory.kernel), layout.list_places);
    let length = (places.checked_div(2 * layout.fewest_clusters.max(2))).unwrap_or(0);
    let length = length.max((places > layout.clusters).into());
    sizes.fill(0);
    for point in 0..layout.points {
        let list = row_mut(lists, point, width);
        let mut place = point;
        if is_copy(list, point) {
            place = at(list, 0).into();
        } else {
            list.get_mut(length..)
                .unwrap_or_default()
                .fill(point as u16);
        }
        put(sizes, place, at(sizes, place) + 1);
    }
    let length = length.min(layout.neighbours);
    for (point, size) in sizes.iter().map(|&size| size as usize).enumerate() {
        if size > layout.neighbours && size * (places - 1) >= CROWDED * (layout.points - size) {
            let lists_it =
                |other: &&u16| row(lists, (**other).into(), width).contains(&(point as u16));
            let nearest = row(lists, point, width).iter().take(length);
            // One that most of its neighbours do not list stands apart from them.
            if 2 * nearest.filter(lists_it).count() < length {
                row_mut(lists, point, width).fill(point as u16);
            }
        }
    }
    for point in 0..layout.points {
        let entries = width * usize::from(!is_copy(row(lists, point, width), point));
        for entry in point * width..point * width + entries {
            let other = at(lists, entry);
            if at(lists, usize::from(other) * width) == other {
                put(lists, entry, point as u16);
            }
        }
    }
}

/// Gives each copy its original's entry of every eigenvector.
pub(super) fn share_coordinates(fit: &mut Fit) {
    let (layout, lists) = (fit.layout, &*cast::<u8, u16>(fit.memory.kernel));
    let vectors = layout.spectrum(fit.memory.scratch).vectors;
    for point in 0..layout.points {
        let list = row(lists, point, layout.list_places);
        let list = list.get(..layout.neighbours).unwrap_or_default();
        for axis in 0..layout.axes * usize::from(is_copy(list, point)) {
            let vector = row_mut(vectors, axis, layout.points);
            put(vector, point, at(vector, at(list, 0).into()));
        }
    }
}
