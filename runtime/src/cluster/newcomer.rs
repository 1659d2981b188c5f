//! Comparing a new point with the clustered ones.

use super::fit::Fit;
use super::source::Source;
use crate::fixed::{at, bits};

/// What a kernel makes of a new point.
pub(super) struct Verdict {
    pub cluster: u8,
    /// The lead over the next cluster, from 0 to [`Self::CERTAIN`].
    pub margin: i64,
}

impl Verdict {
    pub const CERTAIN: i64 = 1 << 16;
}

/// The point in `Groups::probe`, while it is compared with the clustered ones.
pub(super) struct Newcomer<'s> {
    pub source: &'s mut dyn Source,
    /// Centred, in the scale of the products.
    pub squared_length: i64,
    /// The largest magnitude among its values and the clustered points'.
    pub peak: i32,
    /// The least raw squared distance so far, and to which point.
    pub nearest: (i64, usize),
    pub clusters: usize,
}

/// In the scale of the centred products.
pub(super) struct Comparison {
    pub product: i64,
    pub squared_distance: i64,
}

impl Newcomer<'_> {
    pub fn compare(&mut self, fit: &mut Fit, other: usize) -> Comparison {
        let raw = distance_from_probe(fit, self.source, other, self.peak);
        if raw < self.nearest.0 {
            self.nearest = (raw, other);
        }
        let squared_distance = fit.centring.scaled(raw, 0);
        let squared_lengths = self.squared_length + i64::from(at(fit.memory.per_point32, other));
        Comparison {
            product: (squared_lengths - squared_distance) / 2,
            squared_distance,
        }
    }
}

pub(super) fn probe<'f>(fit: &'f mut Fit) -> &'f mut [i16] {
    fit.layout.groups_in(fit.memory.scratch).probe
}

/// The raw squared distance to point `other`, given that no value's magnitude passes `peak`.
#[inline(never)]
pub(super) fn distance_from_probe(
    fit: &mut Fit,
    source: &mut dyn Source,
    other: usize,
    peak: i32,
) -> i64 {
    source.read(other, fit.memory.point);
    let probe = fit.layout.groups_in(fit.memory.scratch).probe;
    let pairs = probe.iter().zip(&*fit.memory.point);
    if 2 * bits(2 * i64::from(peak)) + bits(fit.layout.dims as i64) <= 31 {
        let differences = pairs.map(|(x, y)| i32::from(x.wrapping_sub(*y)));
        differences
            .fold(0_i32, |sum, gap| sum.wrapping_add(gap.wrapping_mul(gap)))
            .into()
    } else {
        let differences = pairs.map(|(x, y)| u32::from(x.abs_diff(*y)));
        differences.fold(0, |sum: i64, gap| {
            sum.wrapping_add(gap.wrapping_mul(gap).into())
        })
    }
}

/// Whether point `other` has the values of the one last read.
pub(super) fn are_identical(fit: &mut Fit, source: &mut dyn Source, other: usize) -> bool {
    let probe = fit.layout.groups_in(fit.memory.scratch).probe;
    source.read(other, probe);
    probe == fit.memory.point
}
