//! Points in RAM or memory-mapped flash.

#[cfg(arm_dsp)]
use super::dot::paired::PairedStrip;
use super::dot::{Sample, strip_products};
use super::interface::{Source, Strip};
use crate::fixed::row;

/// Points that lie one after another in RAM or memory-mapped flash, and are read in place.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a, T> {
    values: &'a [T],
    dims: usize,
    #[cfg(arm_dsp)]
    paired: PairedStrip,
}

impl<'a, T: Sample> Points<'a, T> {
    /// Points of `dims` values each. Values after the last whole point are ignored.
    pub const fn new(values: &'a [T], dims: usize) -> Self {
        Self {
            values,
            dims,
            #[cfg(arm_dsp)]
            paired: PairedStrip::NONE,
        }
    }
}

impl<T: Sample> Source for Points<'_, T> {
    fn count(&self) -> usize {
        self.values.len().checked_div(self.dims).unwrap_or(0)
    }

    fn dims(&self) -> usize {
        self.dims
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        for (value, &stored) in values.iter_mut().zip(row(self.values, index, self.dims)) {
            *value = stored.into();
        }
    }

    fn products(&mut self, strip: Strip, other: usize) -> [i64; Strip::POINTS] {
        let other = row(self.values, other, self.dims);
        #[cfg(arm_dsp)]
        if let Some((points, other)) = T::signed_bytes(self.values).zip(T::signed_bytes(other))
            && let Some(products) = self.paired.products(points, other, strip)
        {
            return products;
        }
        let points = self.values.get(strip.first.saturating_mul(self.dims)..);
        strip_products(points.unwrap_or_default(), other, strip.narrow)
    }

    #[cfg(arm_dsp)]
    fn prepare(&mut self, strip: Strip) {
        T::signed_bytes(self.values)
            .and_then(|points| self.paired.prepare(points, self.dims, strip));
    }
}
