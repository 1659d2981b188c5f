//! The one step that a binary heap in a slice needs.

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
