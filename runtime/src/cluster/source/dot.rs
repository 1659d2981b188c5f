//! Inner products of one point with a strip: nearly all the work of building a kernel.

use super::{Sample, Strip};
use crate::cluster::fixed::row;

/// The products of `other` with each of the first eight points in `points`.
pub(super) fn strip_products<T: Sample>(
    points: &[T],
    other: &[T],
    narrow: bool,
) -> [i64; Strip::POINTS] {
    let mut products = [0; Strip::POINTS];
    for (half, products) in products.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let point = |lane| match row(points, 4 * half + lane, other.len()) {
            [] => other,
            point => point,
        };
        let four = [point(0), point(1), point(2), point(3)];
        let (sums, done) = if narrow {
            (four_products(four, other), other.len() / BLOCK * BLOCK)
        } else {
            ([0; 4], 0)
        };
        for ((product, point), sum) in products.iter_mut().zip(four).zip(sums) {
            let rest = point.get(done..).unwrap_or_default();
            *product = i64::from(sum) + product_of(rest, other.get(done..).unwrap_or_default());
        }
    }
    products
}

const BLOCK: usize = 16;

/// Four products over whole blocks. Each value of `other` is loaded once for the four, and the
/// block is written out because firmware is compiled for size: 2¼ instructions a multiply-add.
#[inline(never)]
fn four_products<T: Sample>(points: [&[T]; 4], other: &[T]) -> [i32; 4] {
    let [a, b, c, d] = points.map(|point| point.as_chunks::<BLOCK>().0);
    let mut sums = [0_i32; 4];
    for ((((x, a), b), c), d) in other
        .as_chunks::<BLOCK>()
        .0
        .iter()
        .zip(a)
        .zip(b)
        .zip(c)
        .zip(d)
    {
        macro_rules! add {
            ($($at:literal)*) => {$(
                sums[0] = sums[0].wrapping_add(multiply(x[$at], a[$at]));
                sums[1] = sums[1].wrapping_add(multiply(x[$at], b[$at]));
                sums[2] = sums[2].wrapping_add(multiply(x[$at], c[$at]));
                sums[3] = sums[3].wrapping_add(multiply(x[$at], d[$at]));
            )*};
        }
        add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    sums
}

fn product_of<T: Sample>(one: &[T], other: &[T]) -> i64 {
    let terms = one.iter().zip(other).map(|(&x, &y)| multiply(x, y));
    terms.fold(0, |sum, term| sum.wrapping_add(term.into()))
}

#[inline(always)]
fn multiply<T: Sample>(x: T, y: T) -> i32 {
    i32::from(x.into()).wrapping_mul(i32::from(y.into()))
}
