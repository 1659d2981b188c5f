//! Inner loops, written over fixed lanes so that they vectorise and give the same bits on any processor.

use std::ops::Range;

const LANES: usize = 8;

/// Runs `work` compiled for the widest vectors at hand. Only code inlined into it gains.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has both features.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Asks for `row` to be brought into the cache. It changes no result.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn warm_cache(row: &[f32]) {
    #[cfg(target_arch = "x86_64")]
    for line in row.chunks(16) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast()) };
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    total(sums) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[inline(always)]
fn total(lanes: [f32; LANES]) -> f32 {
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6]))
        + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// `sum += scale * row`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f32], scale: f32, row: &[f32]) {
    let ((sum, sum_rest), (row, row_rest)) =
        (sum.as_chunks_mut::<LANES>(), row.as_chunks::<LANES>());
    for (sum, row) in sum.iter_mut().zip(row) {
        *sum = std::array::from_fn(|lane| sum[lane] + scale * row[lane]);
    }
    sum_rest
        .iter_mut()
        .zip(row_rest)
        .for_each(|(sum, value)| *sum += scale * value);
}

/// Adds to `sum` each of the `picked` rows of `table`, times its factor.
#[inline(always)]
pub(crate) fn add_rows(
    sum: &mut [f32],
    table: &[f32],
    picked: impl Iterator<Item = (u32, f32)> + Clone,
) {
    let mut column = 0;
    while column < sum.len() {
        column += match sum.len() - column {
            32.. => add_strip::<32>(sum, table, picked.clone(), column),
            16.. => add_strip::<16>(sum, table, picked.clone(), column),
            8.. => add_strip::<8>(sum, table, picked.clone(), column),
            4.. => add_strip::<4>(sum, table, picked.clone(), column),
            _ => add_strip::<1>(sum, table, picked.clone(), column),
        };
    }
}

/// Some columns of that sum, which stay in registers. Returns their number.
#[inline(always)]
fn add_strip<const COLUMNS: usize>(
    sum: &mut [f32],
    table: &[f32],
    picked: impl Iterator<Item = (u32, f32)>,
    column: usize,
) -> usize {
    let (width, mut strip) = (sum.len(), [0.0f32; COLUMNS]);
    for (row, factor) in picked {
        let values = &table[row as usize * width + column..][..COLUMNS];
        for lane in 0..COLUMNS {
            strip[lane] = factor.mul_add(values[lane], strip[lane]);
        }
    }
    add_scaled(&mut sum[column..][..COLUMNS], 1.0, &strip);
    COLUMNS
}

/// Scales `row` to unit length, unless it is zero.
#[inline(always)]
pub(crate) fn normalise(row: &mut [f32]) {
    let scale = dot(row, row).sqrt().max(1e-12).recip();
    row.iter_mut().for_each(|value| *value *= scale);
}

/// `sums += left × right`, where each is rows laid end to end, and `right` has `width` columns.
pub(super) fn multiply_add(sums: &mut [f32], left: &[f32], right: &[f32], width: usize) {
    // So many columns of `right` stay in the cache while every row of `left` meets them.
    const COLUMNS_AT_ONCE: usize = 1024;
    let inner = right.len() / width;
    vectorised(
        #[inline(always)]
        || {
            for first in (0..width).step_by(COLUMNS_AT_ONCE) {
                let columns = first..width.min(first + COLUMNS_AT_ONCE);
                let (mut sums, mut left) = (
                    sums.chunks_exact_mut(4 * width),
                    left.chunks_exact(4 * inner),
                );
                for (sums, left) in (&mut sums).zip(&mut left) {
                    multiply_rows::<4>(sums, left, right, width, columns.clone());
                }
                let rest = sums
                    .into_remainder()
                    .chunks_exact_mut(width)
                    .zip(left.remainder().chunks_exact(inner));
                for (sums, left) in rest {
                    multiply_rows::<1>(sums, left, right, width, columns.clone());
                }
            }
        },
    );
}

#[inline(always)]
fn multiply_rows<const ROWS: usize>(
    sums: &mut [f32],
    left: &[f32],
    right: &[f32],
    width: usize,
    columns: Range<usize>,
) {
    let inner = left.len() / ROWS;
    let left: [&[f32]; ROWS] = std::array::from_fn(|row| &left[row * inner..][..inner]);
    let mut column = columns.start;
    while column < columns.end {
        column += match columns.end - column {
            24 => multiply_tile::<ROWS, 24>(sums, left, right, width, column),
            16.. => multiply_tile::<ROWS, 16>(sums, left, right, width, column),
            8.. => multiply_tile::<ROWS, 8>(sums, left, right, width, column),
            4.. => multiply_tile::<ROWS, 4>(sums, left, right, width, column),
            _ => multiply_tile::<ROWS, 1>(sums, left, right, width, column),
        };
    }
}

/// One tile of the product, which stays in registers. Returns its width.
#[inline(always)]
fn multiply_tile<const ROWS: usize, const COLUMNS: usize>(
    sums: &mut [f32],
    left: [&[f32]; ROWS],
    right: &[f32],
    width: usize,
    column: usize,
) -> usize {
    let mut tile = [[0.0f32; COLUMNS]; ROWS];
    let mut start = column;
    for inner in 0..left[0].len() {
        let factors = right[start..]
            .first_chunk::<COLUMNS>()
            .expect("the tile is inside the matrix");
        start = start.wrapping_add(width);
        for (tile, left) in tile.iter_mut().zip(left) {
            let value = left[inner];
            for lane in 0..COLUMNS {
                tile[lane] = value.mul_add(factors[lane], tile[lane]);
            }
        }
    }
    for (row, tile) in tile.iter().enumerate() {
        let sums = sums[row * width + column..]
            .first_chunk_mut::<COLUMNS>()
            .expect("the tile is inside the matrix");
        *sums = std::array::from_fn(|lane| sums[lane] + tile[lane]);
    }
    COLUMNS
}

/// Turns `logits` into probabilities, with `rival` as one more logit. Returns the log of the sum of exponentials.
#[inline(always)]
pub(crate) fn softmax(logits: &mut [f32], rival: f32) -> f32 {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (chunks, rest) = logits.as_chunks_mut::<LANES>();
    let mut peaks = [rival; LANES];
    for chunk in chunks.iter() {
        peaks = std::array::from_fn(|lane| larger(chunk[lane], peaks[lane]));
    }
    let peak = peaks.iter().chain(rest.iter()).copied().fold(rival, larger);
    for logit in logits.iter_mut() {
        *logit = exp_of_negative(*logit - peak);
    }
    let (chunks, rest) = logits.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        sums = std::array::from_fn(|lane| sums[lane] + chunk[lane]);
    }
    let sum = total(sums) + rest.iter().sum::<f32>() + exp_of_negative(rival - peak);
    let scale = sum.recip();
    logits.iter_mut().for_each(|share| *share *= scale);
    peak + sum.ln()
}

/// The hyperbolic tangent, to five decimals.
#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let small = exp_of_negative(-2.0 * x.abs());
    ((1.0 - small) / (1.0 + small)).copysign(x)
}

/// eˣ for x ≤ 0, to five digits. It stops at e⁻⁴⁰, so that later products never become subnormal and slow.
#[inline(always)]
fn exp_of_negative(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x < -40.0 { -40.0 } else { x };
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let rest = (ROUNDER - rounded).mul_add(std::f32::consts::LN_2, x);
    let series = [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .into_iter()
        .fold(1.0 / 120.0, |sum: f32, term| sum.mul_add(rest, term));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn softmax_equals_the_definition() {
        let random = &mut Seed(3).generator();
        for length in 1..40 {
            let logits: Vec<f32> = (0..length)
                .map(|_| random.random_range(-50.0..50.0))
                .collect();
            let sum = logits
                .iter()
                .chain(&[5.0])
                .map(|&logit| f64::from(logit).exp())
                .sum::<f64>();
            let mut shares = logits.clone();
            assert!((f64::from(softmax(&mut shares, 5.0)) - sum.ln()).abs() < 1e-4);
            for (&share, &logit) in shares.iter().zip(&logits) {
                assert!((f64::from(share) - f64::from(logit).exp() / sum).abs() < 1e-4);
            }
        }
    }
}
