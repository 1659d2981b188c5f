//! Centred inner products from raw ones.
//!
//! With m the mean, (x − m)·(y − m) = x·y − o(x) − o(y), where the offset o(x) = x·m − m·m / 2.
//! So a source need only multiply its points as they are stored, however it does that fastest.

use super::arena::take;
use super::cursor::Cursor;
use super::source::{Source, Strip};
use super::vector::dot;
use super::workspace::{Layout, Memory};
use crate::fixed::{at, bits, divide, put, root, shift};

/// A scaled squared length has at most this many bits, so a squared distance fits an `i32` too.
pub(super) const PRODUCT_BITS: i32 = 29;

#[derive(Clone, Copy, Default)]
pub(super) struct Centring {
    pub enabled: bool,
    /// Whether products are to be −½ · the squared distance, which needs no mean: o(x) = x·x / 2.
    by_distance: bool,
    /// The largest magnitude of any value.
    pub peak: i32,
    /// The bits after the binary point of the mean: as many as an `i16` has left.
    fraction: i32,
    /// The largest x·x.
    longest_raw: i64,
    /// The largest (x − m)·(x − m), with twice `fraction` bits after the point.
    longest: i64,
    /// Products are scaled by 2 to this even power, to fill [`PRODUCT_BITS`].
    pub exponent: i32,
}

/// The sums over one point's values, with twice `fraction` bits after the point. None passes 2⁴⁸.
struct Moments {
    squared_length: i64,
    twice_offset: i64,
    raw_squared_length: i64,
}

impl Centring {
    pub fn new(enabled: bool, by_distance: bool) -> Self {
        Self {
            enabled,
            by_distance,
            ..Self::default()
        }
    }

    /// One step of three passes over the points: their mean, their spread, and each one's offset and
    /// length. Returns whether all three are done.
    pub fn measure(
        &mut self,
        layout: &Layout,
        memory: &mut Memory,
        cursor: &mut Cursor,
        source: &mut dyn Source,
    ) -> bool {
        let sums: &mut [i64] = take(&mut &mut *memory.scratch, layout.dims);
        let pass = cursor.outer;
        if (pass, cursor.inner) == (0, 0) {
            sums.fill(0);
        }
        for index in cursor.advance(layout.points) {
            source.read(index, memory.point);
            if pass == 0 {
                for (sum, &value) in sums.iter_mut().zip(&*memory.point) {
                    *sum = sum.wrapping_add(value.into());
                    self.peak = self.peak.max(value.unsigned_abs().into());
                }
                continue;
            }
            let moments = self.moments(memory.point, memory.mean);
            if pass == 1 {
                self.longest = self.longest.max(moments.squared_length);
                self.longest_raw = self.longest_raw.max(moments.raw_squared_length);
                continue;
            }
            let offset = if self.by_distance {
                shift(moments.raw_squared_length, self.exponent - 1)
            } else {
                shift(moments.twice_offset, self.exponent - 2 * self.fraction - 1)
            };
            put(memory.per_point32, index, offset as i32);
            let squared_length = self.scaled(moments.squared_length, 2 * self.fraction);
            put(memory.per_point16, index, divisor_length(squared_length));
        }
        match (cursor.outer, cursor.inner) {
            (1, 0) => {
                self.fraction = (15 - bits(self.peak.into())).max(0);
                let count = layout.points as i64 * i64::from(self.enabled);
                for (mean, &sum) in memory.mean.iter_mut().zip(&*sums) {
                    let twice = divide(shift(sum, self.fraction + 1), count);
                    *mean = ((twice + twice.signum()) / 2) as i16;
                }
            }
            (2, 0) => {
                self.exponent = (PRODUCT_BITS - bits(self.longest) + 2 * self.fraction) & !1;
            }
            _ => {}
        }
        cursor.outer == 3
    }

    /// Whether all the points are the mean.
    pub fn has_no_spread(&self) -> bool {
        self.longest == 0
    }

    pub fn strip(&self, index: usize) -> Strip {
        Strip {
            first: index * Strip::POINTS,
            narrow: self.longest_raw <= i32::MAX.into(),
        }
    }

    /// The scaled, centred products of point `other` with each point of `strip`.
    ///
    /// The terms may overflow but their sum does not, so they are added modulo 2³².
    pub fn products(
        &self,
        source: &mut dyn Source,
        offsets: &[i32],
        strip: Strip,
        other: usize,
    ) -> [i32; Strip::POINTS] {
        let raw = source.products(strip, other);
        let mut products = [at(offsets, other).wrapping_neg(); Strip::POINTS];
        let offsets = offsets.get(strip.first..).unwrap_or_default();
        for ((product, &raw), &offset) in products.iter_mut().zip(&raw).zip(offsets) {
            let scaled = shift(raw, self.exponent) as i32;
            *product = product.wrapping_add(scaled).wrapping_sub(offset);
        }
        products
    }

    /// The squared length of `point` less the mean, in the scale of the products.
    pub fn squared_length(&self, point: &[i16], mean: &[i16]) -> i64 {
        self.scaled(self.moments(point, mean).squared_length, 2 * self.fraction)
    }

    /// `value`, which has `fraction` bits after the point, in the scale of the products.
    /// A new point may be far longer than the others, so this saturates, at 2⁴⁰.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn scaled(&self, value: i64, fraction: i32) -> i64 {
        let exponent = self.exponent - fraction;
        if bits(value) + exponent > 40 && value != 0 {
            1 << 40
        } else {
            shift(value, exponent)
        }
    }

    /// Subtracts the mean from `point` and scales it, so that plain products are scaled products.
    pub fn centre(&self, point: &mut [i16], mean: &[i16]) {
        let exponent = self.exponent / 2 - self.fraction;
        let (up, down) = (exponent.max(0) as u32, (-exponent).max(0) as u32);
        let half = 1_i32.wrapping_shl(down) >> 1;
        for (value, &mean) in point.iter_mut().zip(mean) {
            let centred = self.widen(*value).wrapping_sub(mean.into());
            *value = (centred.wrapping_shl(up).wrapping_add(half)).wrapping_shr(down) as i16;
        }
    }

    fn widen(&self, value: i16) -> i32 {
        i32::from(value).wrapping_shl(self.fraction as u32)
    }

    #[inline(never)]
    fn moments(&self, point: &[i16], mean: &[i16]) -> Moments {
        let [raw, mixed, of_mean] = [dot(point, point), dot(point, mean), dot(mean, mean)];
        let twice_offset = shift(mixed, self.fraction + 1) - of_mean;
        // Only a new point, with values beyond the others' peak, can reach the limit.
        let widened = shift(
            raw.min(shift(1 << 61, -2 * self.fraction)),
            2 * self.fraction,
        );
        Moments {
            squared_length: widened - twice_offset,
            twice_offset,
            raw_squared_length: raw,
        }
    }
}

/// The length that goes with a scaled squared length, at least 1 so that it can divide.
fn divisor_length(squared_length: i64) -> i16 {
    root(squared_length).clamp(1, i16::MAX as i64) as i16
}
