//! The uncompressed kernel, never stored: K · x = X (Xᵀ x), less the diagonal.

use super::{Form, Workers};
use crate::cluster::centring::PRODUCT_BITS;
use crate::cluster::job::Job;
use crate::cluster::source::Source;
use crate::cluster::vector::{SHORT_BITS, dot};
use crate::cluster::workspace::{Layout, take};
use crate::fixed::{at, bits, mul_div, put, root, shift};

pub(in crate::cluster) struct Linear;

/// Exact sums of n products times a value of x fit an `i64`; shifted by this, an `i32`.
fn exponent(layout: &Layout) -> i32 {
    31 - (PRODUCT_BITS + SHORT_BITS + bits(layout.points as i64 - 1))
}

impl Form for Linear {
    fn build(&self, job: &mut Job, _: &mut dyn Source) -> bool {
        let points = job.layout.points as u64;
        job.nonzero_pairs = points * (points - 1) / 2;
        true
    }

    fn multiply(
        &self,
        job: &mut Job,
        source: &mut dyn Source,
        _: Option<&mut dyn Workers>,
    ) -> bool {
        let (layout, memory) = (job.layout, &mut job.memory);
        let blend: &mut [i64] = take(&mut layout.spectrum(memory.scratch).rest, layout.dims);
        let pass = job.cursor.outer;
        if (pass, job.cursor.inner) == (0, 0) {
            blend.fill(0);
        }
        for index in job.cursor.advance(layout.points) {
            source.read(index, memory.point);
            job.centring.centre(memory.point, memory.mean);
            let (point, x) = (&*memory.point, at(memory.short, index));
            if pass == 0 {
                for (blend, &value) in blend.iter_mut().zip(point) {
                    *blend = blend.wrapping_add(i32::from(value).wrapping_mul(x.into()).into());
                }
            } else {
                let terms = blend.iter().zip(point);
                let sum = terms.fold(-dot(point, point) * i64::from(x), |sum, (blend, &value)| {
                    sum.wrapping_add(blend.wrapping_mul(value.into()))
                });
                put(memory.wide, index, shift(sum, exponent(&layout)) as i32);
            }
        }
        job.cursor.outer == 2
    }

    fn input_bits(&self, _: &Layout) -> i32 {
        SHORT_BITS
    }

    fn unit(&self, job: &Job) -> i64 {
        let root_dims = root((job.layout.dims as i64) << 32);
        mul_div(
            job.scale.deviation.into(),
            root_dims,
            shift(1, -exponent(&job.layout)),
        )
    }

    fn new_entry(&self, job: &Job, product: i32, _: usize) -> i64 {
        shift(product.into(), exponent(&job.layout) + 16)
    }
}
