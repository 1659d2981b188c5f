//! One-dimensional searches, run to the precision of an `f64`.

/// The point between `low` and `high` where `is_past` turns from false to true.
pub(super) fn boundary(mut low: f64, mut high: f64, is_past: impl Fn(f64) -> bool) -> f64 {
    loop {
        let middle = low.midpoint(high);
        if middle <= low || middle >= high {
            return low;
        }
        if is_past(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
}

/// The lowest point of a `cost` that has one valley between `low` and `high`.
pub(super) fn valley(low: f64, high: f64, cost: impl Fn(f64) -> f64) -> f64 {
    const STEP: f64 = 1e-6;
    boundary(low, high, |x| cost(x + STEP) >= cost(x))
}
