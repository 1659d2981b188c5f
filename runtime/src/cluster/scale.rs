//! The spread of the inner products, and the cut that follows from it.

use crate::fixed::{divide, quotient, root};

/// Bins of the products' magnitudes, eight to each doubling.
pub(super) const HISTOGRAM_BINS: usize = 256;
pub(super) const BIN_BITS: u32 = 3;

/// In the scale of the centred products.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    /// σ, the standard deviation of the products of distinct points.
    pub deviation: i32,
    /// Entries whose product's magnitude is greater than this lie beyond the cut.
    pub cut: i32,
    /// The threshold s of the cut, in thousandths.
    pub threshold: Option<u32>,
    pub samples: u32,
    pub sum: i64,
    pub sum_of_squares: Wide,
    pub largest: u32,
}

/// A `u128` at the alignment of a `u64`, which is all that C's handles promise on a PC.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(8))]
pub(super) struct Wide(pub u128);

impl Scale {
    pub fn find_deviation(&mut self) {
        let mean = divide(self.sum, self.samples.into()) as i32;
        let mean_square = quotient(self.sum_of_squares.0, self.samples.into());
        let deviation = root(mean_square - i64::from(mean).pow(2)) as u32;
        // Two points have one product, and no deviation but for its size.
        let size = mean.unsigned_abs();
        let deviation = if deviation < size >> 12 {
            size / 2
        } else {
            deviation
        };
        self.deviation = deviation.max(1) as i32;
    }
}
