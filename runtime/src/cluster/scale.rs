//! The spread of the inner products, and the cut that follows from it, from a sample of pairs.

use super::fixed::{bits, divide, from_logarithmic, logarithmic, mul_div, root};
use super::job::Job;
use super::settings::Cut;
use super::source::{Source, Strip};
use super::workspace::take;

/// Bins of the products' magnitudes, eight to each doubling.
pub(super) const HISTOGRAM_BINS: usize = 256;
const BIN_BITS: u32 = 3;

/// 1,000 / √2, in Q16: a threshold s in thousandths cuts at σ · s / this.
const THOUSAND_BY_ROOT_TWO: i64 = 46_340_950;

/// In the scale of the centred products.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    /// σ, the standard deviation of the products of distinct points.
    pub deviation: i32,
    /// Entries whose product's magnitude is greater than this lie beyond the cut.
    pub cut: i32,
    samples: i64,
    sum: i64,
    sum_of_squares: u128,
    largest: u32,
}

impl Scale {
    /// The threshold s of the cut, in thousandths.
    pub fn threshold(&self) -> u32 {
        let thousandths = mul_div(self.cut.into(), THOUSAND_BY_ROOT_TWO, self.deviation.into());
        u32::try_from((thousandths + (1 << 15)) >> 16).unwrap_or(u32::MAX)
    }

    fn finish(&mut self, cut: Cut, histogram: &[u32]) {
        let mean = divide(self.sum, self.samples);
        let mean_square = self.sum_of_squares.checked_div(self.samples as u128);
        let deviation = root(mean_square.unwrap_or(0) as i64 - mean * mean);
        // Two points have one product, and no deviation but for its size.
        let is_constant = bits(deviation) + 12 < bits(mean);
        let deviation = if is_constant {
            mean.abs() / 2
        } else {
            deviation
        }
        .max(1);
        self.deviation = deviation as i32;
        let cut = match cut {
            Cut::Threshold(s) => mul_div(deviation << 16, s.into(), THOUSAND_BY_ROOT_TWO),
            // Where the largest products tie, keeping them all is nearer the mark than keeping none.
            Cut::Density(share) => quantile(histogram, self.samples * i64::from(share))
                .min(self.largest.saturating_sub(1).into()),
            Cut::Default => 0,
        };
        self.cut = i32::try_from(cut).unwrap_or(i32::MAX);
    }
}

/// The magnitude that `beyond` millionths of a sample exceed.
fn quantile(histogram: &[u32], mut beyond: i64) -> i64 {
    for (bin, &count) in histogram.iter().enumerate().rev() {
        let count = i64::from(count) * 1_000_000;
        if count > beyond {
            let low = from_logarithmic::<BIN_BITS>(bin as u32);
            let high = from_logarithmic::<BIN_BITS>(bin as u32 + 1);
            return high - 1 - mul_div(high - low, beyond, count);
        }
        beyond -= count;
    }
    0
}

/// Compares one strip with a few points spread over the source. Returns whether it was the last.
pub(super) fn sample(job: &mut Job, source: &mut dyn Source, cut: Cut) -> bool {
    let (points, scale) = (job.layout.points, &mut job.scale);
    let bins = HISTOGRAM_BINS * usize::from(matches!(cut, Cut::Density(_)));
    let histogram: &mut [u32] = take(&mut &mut *job.memory.scratch, bins);
    if job.cursor.outer == 0 {
        histogram.fill(0);
    }
    let strip = job.centring.strip(job.cursor.outer);
    // About a thirtieth of the work of building the kernel, and one point from each stretch of
    // the source, which may be sorted by class.
    let draws = (points / 64).clamp(8, 32).min(points) as i64;
    for draw in 0..draws {
        let (start, end) = (draw * points as i64, (draw + 1) * points as i64);
        let (start, end) = (divide(start, draws), divide(end, draws));
        let other = (start + job.random.below(end - start)) as usize;
        let products = job.centring.products(source, job.memory.wide, strip, other);
        for (point, &product) in (strip.first..points).zip(&products) {
            if point == other {
                continue;
            }
            scale.samples += 1;
            scale.largest = scale.largest.max(product.unsigned_abs());
            scale.sum += i64::from(product);
            scale.sum_of_squares += i64::from(product).pow(2) as u128;
            let bin = logarithmic::<BIN_BITS>(product.unsigned_abs());
            if let Some(count) = histogram.get_mut(bin as usize) {
                *count += 1;
            }
        }
    }
    job.cursor.outer += 1;
    let done = strip.first + Strip::POINTS >= points;
    if done {
        scale.finish(cut, histogram);
    }
    done
}
