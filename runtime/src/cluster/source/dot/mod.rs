//! Inner products of one point with a strip: nearly all the work of building a kernel.

#[cfg(arm_dsp)]
mod dsp;
#[cfg(arm_dsp)]
pub(super) mod paired;

use super::interface::Strip;
use crate::fixed::{row, unrolled};

/// The type of a point's values: `i8`, `u8` or `i16`.
pub trait Sample: Copy + Into<i16> + Multiply {}

impl Sample for i8 {}
impl Sample for u8 {}
impl Sample for i16 {}

/// The products of `other` with each of the first eight points in `points`.
pub(super) fn strip_products<T: Sample>(
    points: &[T],
    other: &[T],
    narrow: bool,
) -> [i64; Strip::POINTS] {
    let mut products = [0; Strip::POINTS];
    let whole = if narrow {
        other.len() / BLOCK * BLOCK
    } else {
        0
    };
    let (blocks, rest) = other.split_at_checked(whole).unwrap_or_default();
    let mut sums = [0; 2];
    for (lane, product) in products.iter_mut().enumerate() {
        let point = row(points, lane, other.len());
        if lane % 2 == 0 {
            let next = row(points, lane + 1, other.len());
            sums = T::two_products(point, if next.is_empty() { point } else { next }, blocks);
        }
        let terms = point.get(whole..).unwrap_or_default().iter().zip(rest);
        let terms = terms.map(|(&x, &y)| i64::from(multiply(x, y)));
        *product = terms.fold(sums[lane % 2].into(), i64::wrapping_add);
    }
    products
}

const BLOCK: usize = 8;

/// What makes a type a [`Sample`]. No other crate can name it.
pub trait Multiply: Copy + Into<i16> {
    /// `values`, if they are signed bytes.
    #[cfg(arm_dsp)]
    fn signed_bytes(_values: &[Self]) -> Option<&[i8]> {
        None
    }

    /// The products of `other` with `one` and with `two`, over whole blocks, modulo 2³².
    #[inline(never)]
    fn two_products(one: &[Self], two: &[Self], other: &[Self]) -> [i32; 2] {
        let [one, two, other] = [one, two, other].map(|point| point.as_chunks::<4>().0);
        let mut sums = [0_i32; 2];
        for ((x, a), b) in other.iter().zip(one).zip(two) {
            unrolled!(at in [0 1 2 3] {
                sums[0] = sums[0].wrapping_add(multiply(x[at], a[at]));
                sums[1] = sums[1].wrapping_add(multiply(x[at], b[at]));
            });
        }
        sums
    }
}

impl Multiply for u8 {}
impl Multiply for i16 {}
#[cfg(not(arm_dsp))]
impl Multiply for i8 {}

#[inline(always)]
fn multiply<T: Into<i16>>(x: T, y: T) -> i32 {
    i32::from(x.into()).wrapping_mul(i32::from(y.into()))
}
