//! The uncompressed kernel, never stored: K · x = X (Xᵀ x), less the diagonal.

use super::operator::{Operator, Workers};
use crate::cluster::arena::take;
use crate::cluster::centring::PRODUCT_BITS;
use crate::cluster::fit::Fit;
use crate::cluster::source::Source;
use crate::cluster::vector::{DIRECTION_BITS, dot};
use crate::cluster::workspace::Layout;
use crate::fixed::{at, bits, mul_div, put, root, shift};

pub(in crate::cluster) struct Linear;

/// Exact sums of n products times a value of x fit an `i64`; shifted by this, an `i32`.
fn exponent(layout: &Layout) -> i32 {
    31 - (PRODUCT_BITS + DIRECTION_BITS + bits(layout.points as i64 - 1))
}

impl Operator for Linear {
    fn build(&self, fit: &mut Fit, _: &mut dyn Source) -> bool {
        let points = fit.layout.points as u64;
        fit.nonzero_pairs = points * (points - 1) / 2;
        true
    }

    fn multiply(
        &self,
        fit: &mut Fit,
        source: &mut dyn Source,
        _: Option<&mut dyn Workers>,
    ) -> bool {
        let (layout, memory) = (fit.layout, &mut fit.memory);
        let blend: &mut [i64] = take(&mut layout.spectrum(memory.scratch).rest, layout.dims);
        let pass = fit.cursor.outer;
        if (pass, fit.cursor.inner) == (0, 0) {
            blend.fill(0);
        }
        for index in fit.cursor.advance(layout.points) {
            source.read(index, memory.point);
            fit.centring.centre(memory.point, memory.mean);
            let (point, x) = (&*memory.point, at(memory.per_point16, index));
            if pass == 0 {
                for (blend, &value) in blend.iter_mut().zip(point) {
                    *blend = blend.wrapping_add(i32::from(value).wrapping_mul(x.into()).into());
                }
            } else {
                let terms = blend.iter().zip(point);
                let sum = terms.fold(-dot(point, point) * i64::from(x), |sum, (blend, &value)| {
                    sum.wrapping_add(blend.wrapping_mul(value.into()))
                });
                put(
                    memory.per_point32,
                    index,
                    shift(sum, exponent(&layout)) as i32,
                );
            }
        }
        fit.cursor.outer == 2
    }

    fn input_bits(&self, _: &Layout) -> i32 {
        DIRECTION_BITS
    }

    fn unit(&self, fit: &Fit) -> i64 {
        let root_dims = root((fit.layout.dims as i64) << 32);
        mul_div(
            fit.scale.deviation.into(),
            root_dims,
            shift(1, -exponent(&fit.layout)),
        )
    }

    fn new_entry(&self, fit: &Fit, product: i32, _: usize) -> i64 {
        shift(product.into(), exponent(&fit.layout) + 16)
    }
}
