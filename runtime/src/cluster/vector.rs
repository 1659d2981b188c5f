//! Vector arithmetic for the eigensolver.
//!
//! A short vector is `i16`s that fill [`SHORT_BITS`], and stands only for its direction. A wide one
//! is `i32`s, whose Euclidean length stays below 2³⁰.

use crate::fixed::{bits, divide, root, shift};

/// The bits in the magnitudes of a short vector.
pub(super) const SHORT_BITS: i32 = 14;
/// The length of a unit vector as a wide one, and the 1 of every ratio here.
pub(super) const UNIT: i64 = 1 << 29;

/// A short vector and its Euclidean length.
#[derive(Clone, Copy)]
pub(super) struct Direction<'a>(pub &'a [i16], pub i64);

#[inline(never)]
pub(super) fn dot(one: &[i16], other: &[i16]) -> i64 {
    let terms = one
        .iter()
        .zip(other)
        .map(|(&x, &y)| i32::from(x).wrapping_mul(y.into()));
    terms.fold(0, |sum, term| sum.wrapping_add(term.into()))
}

/// The length of the part of `wide` that lies along `direction`.
#[inline(never)]
pub(super) fn component(wide: &[i32], Direction(short, length): Direction) -> i64 {
    let terms = wide
        .iter()
        .zip(short)
        .map(|(&x, &y)| i64::from(x).wrapping_mul(y.into()));
    divide(terms.fold(0, i64::wrapping_add), length)
}

/// Adds a vector of length `amount` along `direction` to `wide`.
#[inline(never)]
pub(super) fn add(wide: &mut [i32], Direction(short, length): Direction, amount: i64) {
    let factor = divide(amount << 16, length);
    for (sum, &value) in wide.iter_mut().zip(short) {
        let term = factor.wrapping_mul(value.into()).wrapping_add(1 << 15) >> 16;
        *sum = sum.wrapping_add(term as i32);
    }
}

/// Makes `wide` orthogonal to `direction`.
pub(super) fn remove(wide: &mut [i32], direction: Direction) {
    add(wide, direction, -component(wide, direction));
}

/// Multiplies `wide` by `factor`, which is in Q32.
pub(super) fn rescale(wide: &mut [i32], factor: i64) {
    for value in wide {
        *value = (factor.wrapping_mul((*value).into()) >> 32) as i32;
    }
}

/// The least power of two that is greater than every magnitude in `wide`, as its exponent.
#[inline(never)]
pub(super) fn peak_bits(wide: &[i32]) -> i32 {
    bits(
        wide.iter()
            .fold(0, |all, value| all | value.unsigned_abs())
            .into(),
    )
}

/// Rounds `wide` to a short vector of `short_bits` bits. Returns the lengths of the short and the wide one.
#[inline(never)]
pub(super) fn narrow(wide: &[i32], short: &mut [i16], short_bits: i32) -> (i64, i64) {
    let excess = peak_bits(wide) - short_bits.min(SHORT_BITS);
    let (up, down) = ((-excess).max(0) as u32, excess.max(0) as u32);
    let half = 1_i32.wrapping_shl(down) >> 1;
    for (short, wide) in short.iter_mut().zip(wide) {
        *short = wide.wrapping_shl(up).wrapping_add(half).wrapping_shr(down) as i16;
    }
    let length = root(dot(short, short));
    (length, shift(length, excess))
}
