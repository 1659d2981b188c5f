//! A binary heap in a slice.

/// Puts `item` at `hole`, or as far under it as it goes `below` the items there.
#[inline]
pub(super) fn sink<T: Copy>(
    heap: &mut [T],
    mut hole: usize,
    item: T,
    below: impl Fn(&T, &T) -> bool,
) {
    loop {
        let left = 2 * hole + 1;
        let upper = match heap.get(left..) {
            Some([first, second, ..]) => left + usize::from(below(first, second)),
            _ => left,
        };
        let rises = heap.get(upper).copied().filter(|child| below(&item, child));
        if let Some(place) = heap.get_mut(hole) {
            *place = rises.unwrap_or(item);
        }
        if rises.is_none() {
            return;
        }
        hole = upper;
    }
}

/// Sorts with no path to a panic, which the standard sorts have.
pub(super) fn sort<T: Copy>(items: &mut [T], before: impl Fn(&T, &T) -> bool) {
    for hole in (0..items.len() / 2).rev() {
        if let Some(&item) = items.get(hole) {
            sink(items, hole, item, &before);
        }
    }
    unheap(items, |heap, item| sink(heap, 0, item, &before));
}

/// Turns a heap into a list that ends with its root. `replace_root` sinks an item from there.
#[inline]
pub(super) fn unheap<T: Copy>(mut heap: &mut [T], replace_root: impl Fn(&mut [T], T)) {
    while let Some((last, rest)) = heap.split_last_mut() {
        if let Some(&root) = rest.first() {
            replace_root(rest, core::mem::replace(last, root));
        }
        heap = rest;
    }
}
