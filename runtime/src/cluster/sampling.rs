//! Finding the scale from a sample of pairs.

use super::arena::take;
use super::fit::Fit;
use super::scale::{BIN_BITS, HISTOGRAM_BINS};
use super::source::{Source, Strip};
use crate::fixed::{from_logarithmic, logarithmic, mul_div};

/// 1,000 / √2, in Q16: a threshold s in thousandths cuts at σ · s / this.
const THOUSAND_BY_ROOT_TWO: i64 = 46_340_950;

/// One step of finding the scale, given a `Cut`'s number. Returns whether it was the last.
pub(super) type Sampler = fn(&mut Fit, &mut dyn Source, u32) -> bool;

/// The [`Sampler`] for a threshold.
pub(super) fn by_threshold(fit: &mut Fit, source: &mut dyn Source, threshold: u32) -> bool {
    let done = sample(fit, source, &mut |_, _| {});
    if done {
        let scale = &mut fit.scale;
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
pub(super) fn by_density(fit: &mut Fit, source: &mut dyn Source, share: u32) -> bool {
    fn histogram<'f>(fit: &'f mut Fit) -> &'f mut [u32] {
        take(&mut &mut *fit.memory.scratch, HISTOGRAM_BINS)
    }
    if fit.cursor.outer == 0 {
        histogram(fit).fill(0);
    }
    let done = sample(fit, source, &mut |fit, magnitude| {
        fit.scale.largest = fit.scale.largest.max(magnitude);
        if let Some(count) = histogram(fit).get_mut(logarithmic::<BIN_BITS>(magnitude) as usize) {
            *count += 1;
        }
    });
    if done {
        let beyond = i64::from(fit.scale.samples) * i64::from(share);
        let (cut, scale) = (quantile(histogram(fit), beyond), &mut fit.scale);
        // Where the largest products tie, keeping them all is nearer the mark than keeping none.
        let cut = cut.min(scale.largest.saturating_sub(1).into());
        let threshold = mul_div(cut, THOUSAND_BY_ROOT_TWO, scale.deviation.into());
        scale.cut = cut as i32;
        scale.threshold = Some(u32::try_from((threshold + (1 << 15)) >> 16).unwrap_or(u32::MAX));
    }
    done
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
fn sample(fit: &mut Fit, source: &mut dyn Source, tally: &mut dyn FnMut(&mut Fit, u32)) -> bool {
    let points = fit.layout.points;
    let strip = fit.centring.strip(fit.cursor.outer);
    // About a thirtieth of the work of building the kernel, and one point from each stretch of
    // the source, which may be sorted by class.
    let draws = (points / 64).clamp(8, 32).min(points);
    for draw in 0..draws {
        let [start, end] =
            [draw, draw + 1].map(|draw| (draw * points).checked_div(draws).unwrap_or(0));
        let other = start + fit.random.below((end - start) as i64) as usize;
        let products = fit
            .centring
            .products(source, fit.memory.per_point32, strip, other);
        for (point, &product) in (strip.first..points).zip(&products) {
            if point == other {
                continue;
            }
            tally(fit, product.unsigned_abs());
            fit.scale.samples += 1;
            fit.scale.sum += i64::from(product);
            fit.scale.sum_of_squares.0 += u128::from(u64::from(product.unsigned_abs()).pow(2));
        }
    }
    fit.cursor.outer += 1;
    let done = strip.first + Strip::POINTS >= points;
    if done {
        fit.scale.find_deviation();
    }
    done
}
