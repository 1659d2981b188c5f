//! Vector arithmetic for the eigensolver.
//!
//! A direction is `i16`s that fill [`DIRECTION_BITS`], and its length means nothing. Sums of directions
//! are `i32`s, whose Euclidean length stays below 2³⁰.

use crate::fixed::{bits, divide, root, shift};
use crate::wide::accelerated;

/// The bits in the magnitudes of a direction.
pub(super) const DIRECTION_BITS: i32 = 14;
/// The length of a unit vector among the sums, and the 1 of every ratio here.
pub(super) const UNIT: i64 = 1 << 29;

/// A direction and its Euclidean length.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a>(pub &'a [i16], pub i64);

#[inline(never)]
pub(super) fn dot(one: &[i16], other: &[i16]) -> i64 {
    let terms = one
        .iter()
        .zip(other)
        .map(|(&x, &y)| i32::from(x).wrapping_mul(y.into()));
    accelerated(
        #[inline(always)]
        || terms.fold(0, |sum: i64, term| sum.wrapping_add(term.into())),
    )
}

/// The length of the part of `sums` that lies along `direction`.
#[inline(never)]
pub(super) fn component(sums: &[i32], Direction(values, length): Direction) -> i64 {
    let terms = sums
        .iter()
        .zip(values)
        .map(|(&x, &y)| i64::from(x).wrapping_mul(y.into()));
    divide(
        accelerated(
            #[inline(always)]
            || terms.fold(0, i64::wrapping_add),
        ),
        length,
    )
}

/// Adds a vector of length `amount` along `direction` to `sums`.
#[inline(never)]
pub(super) fn add(sums: &mut [i32], Direction(values, length): Direction, amount: i64) {
    let factor = divide(amount << 16, length);
    // In halves, so that each product has 32 bits: vector units and small cores have no wider one.
    let (whole, fraction) = ((factor.wrapping_add(1 << 15) >> 16) as i32, factor as i16);
    accelerated(
        #[inline(always)]
        move || {
            for (sum, &value) in sums.iter_mut().zip(values) {
                let value = i32::from(value);
                let rest = value.wrapping_mul(fraction.into()).wrapping_add(1 << 15) >> 16;
                *sum = sum.wrapping_add(value.wrapping_mul(whole).wrapping_add(rest));
            }
        },
    );
}

/// Makes `sums` orthogonal to `direction`.
pub(super) fn remove(sums: &mut [i32], direction: Direction) {
    add(sums, direction, -component(sums, direction));
}

/// Multiplies `sums` by `factor`, which is in Q32.
pub(super) fn rescale(sums: &mut [i32], factor: i64) {
    for value in sums {
        *value = (factor.wrapping_mul((*value).into()) >> 32) as i32;
    }
}

/// The least power of two that is greater than every magnitude in `sums`, as its exponent.
#[inline(never)]
pub(super) fn peak_bits(sums: &[i32]) -> i32 {
    bits(
        sums.iter()
            .fold(0, |all, value| all | value.unsigned_abs())
            .into(),
    )
}

/// Rounds `sums` to a direction of at most `most_bits` bits. Returns its length, and that of `sums`.
#[inline(never)]
pub(super) fn round_into(sums: &[i32], values: &mut [i16], most_bits: i32) -> (i64, i64) {
    let excess = peak_bits(sums) - most_bits.min(DIRECTION_BITS);
    let (up, down) = ((-excess).max(0) as u32, excess.max(0) as u32);
    let half = 1_i32.wrapping_shl(down) >> 1;
    for (value, sum) in values.iter_mut().zip(sums) {
        *value = sum.wrapping_shl(up).wrapping_add(half).wrapping_shr(down) as i16;
    }
    let length = root(dot(values, values));
    (length, shift(length, excess))
}
