//! A graph's lists of nearest points.

use crate::cluster::workspace::Layout;
use crate::fixed::{at, put};

/// The used part of the list of `point`.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn list<'k>(lists: &'k [u16], layout: &Layout, point: usize) -> &'k [u16] {
    let from = lists.get(point.wrapping_mul(layout.list_places)..);
    let used = from.and_then(|from| from.get(..layout.neighbours));
    used.unwrap_or_default()
}

/// The first entry in the list of `point`.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn nearest(lists: &[u16], layout: &Layout, point: usize) -> usize {
    at(lists, point.wrapping_mul(layout.list_places)).into()
}

/// How often the list of `point` holds `other`.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn times_listed(lists: &[u16], layout: &Layout, point: usize, other: usize) -> usize {
    let entries = list(lists, layout, point).iter();
    entries
        .filter(|&&entry| usize::from(entry) == other)
        .count()
}

/// The point whose copy `point` is, if it was set aside and so lists only that one; else itself.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn original(lists: &[u16], layout: &Layout, point: usize) -> usize {
    match *list(lists, layout, point) {
        [first, second, ..] if first == second => first.into(),
        _ => point,
    }
}

/// Puts `value` in the list of `point`, from entry `from` on.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn fill(lists: &mut [u16], layout: &Layout, point: usize, from: usize, value: usize) {
    for entry in from..layout.list_places {
        put(lists, point * layout.list_places + entry, value as u16);
    }
}
