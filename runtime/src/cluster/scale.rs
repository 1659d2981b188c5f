//! The spread of the inner products, and the cut that follows from it, from a sample of pairs.

use super::job::Job;
use super::source::{Source, Strip};
use super::workspace::take;
use crate::fixed::{divide, from_logarithmic, logarithmic, mul_div, quotient, root};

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
    /// The threshold s of the cut, in thousandths.
    pub threshold: Option<u32>,
    samples: u32,
    sum: i64,
    sum_of_squares: u128,
    largest: u32,
}

/// One step of finding the scale, given a `Cut`'s number. Returns whether it was the last.
pub(super) type Sampler = fn(&mut Job, &mut dyn Source, u32) -> bool;

/// The [`Sampler`] for a threshold.
pub(super) fn by_threshold(job: &mut Job, source: &mut dyn Source, threshold: u32) -> bool {
    let done = sample(job, source, &mut |_, _| {});
    if done {
        let scale = &mut job.scale;
        let cut = mul_div(
            scale.deviation.into(),
            i64::from(threshold) << 16,
            THOUSAND_BY_ROOT_TWO,
        );
        scale.cut = i32::try_from(cut).unwrap_or(i32::MAX);
        scale.threshold = Some(threshold);
    }
    done
}

/// The [`Sampler`] for a density.
pub(super) fn by_density(job: &mut Job, source: &mut dyn Source, share: u32) -> bool {
    fn histogram<'j>(job: &'j mut Job) -> &'j mut [u32] {
        take(&mut &mut *job.memory.scratch, HISTOGRAM_BINS)
    }
    if job.cursor.outer == 0 {
        histogram(job).fill(0);
    }
    let done = sample(job, source, &mut |job, magnitude| {
        job.scale.largest = job.scale.largest.max(magnitude);
        if let Some(count) = histogram(job).get_mut(logarithmic::<BIN_BITS>(magnitude) as usize) {
            *count += 1;
        }
    });
    if done {
        let beyond = i64::from(job.scale.samples) * i64::from(share);
        let (cut, scale) = (quantile(histogram(job), beyond), &mut job.scale);
        // Where the largest products tie, keeping them all is nearer the mark than keeping none.
        let cut = cut.min(scale.largest.saturating_sub(1).into());
        let threshold = mul_div(cut, THOUSAND_BY_ROOT_TWO, scale.deviation.into());
        scale.cut = cut as i32;
        scale.threshold = Some(u32::try_from((threshold + (1 << 15)) >> 16).unwrap_or(u32::MAX));
    }
    done
}

impl Scale {
    fn find_deviation(&mut self) {
        let mean = divide(self.sum, self.samples.into()) as i32;
        let mean_square = quotient(self.sum_of_squares, self.samples.into());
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

/// Compares one strip with a few points spread over the source, and shows `tally` each product's
/// magnitude. Returns whether it was the last.
fn sample(job: &mut Job, source: &mut dyn Source, tally: &mut dyn FnMut(&mut Job, u32)) -> bool {
    let points = job.layout.points;
    let strip = job.centring.strip(job.cursor.outer);
    // About a thirtieth of the work of building the kernel, and one point from each stretch of
    // the source, which may be sorted by class.
    let draws = (points / 64).clamp(8, 32).min(points);
    for draw in 0..draws {
        let [start, end] =
            [draw, draw + 1].map(|draw| (draw * points).checked_div(draws).unwrap_or(0));
        let other = start + job.random.below((end - start) as i64) as usize;
        let products = job.centring.products(source, job.memory.wide, strip, other);
        for (point, &product) in (strip.first..points).zip(&products) {
            if point == other {
                continue;
            }
            tally(job, product.unsigned_abs());
            job.scale.samples += 1;
            job.scale.sum += i64::from(product);
            job.scale.sum_of_squares += u128::from(u64::from(product.unsigned_abs()).pow(2));
        }
    }
    job.cursor.outer += 1;
    let done = strip.first + Strip::POINTS >= points;
    if done {
        job.scale.find_deviation();
    }
    done
}
