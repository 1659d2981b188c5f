//! A strip's inner products in AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{LANES, Narrow, VECTOR};

/// The AVX2 products, if this processor has them.
pub(super) fn detect() -> Option<Narrow> {
    // SAFETY: the function is handed out only where AVX2 was detected.
    let products: Narrow = |points, other| unsafe { products(points, other) };
    is_x86_feature_detected!("avx2").then_some(products)
}

fn load(values: &[i16; VECTOR]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are a vector.
    unsafe { std::mem::transmute(*values) }
}

#[target_feature(enable = "avx2")]
fn products(points: &[i16], other: &[i16]) -> [i32; LANES] {
    let (points, other) = (points.as_chunks().0, other.as_chunks().0);
    let mut lanes = [other; LANES];
    for (lane, point) in lanes.iter_mut().enumerate() {
        *point = &points[lane * other.len()..][..other.len()];
    }
    let mut sums = [_mm256_setzero_si256(); LANES];
    for (index, other) in other.iter().enumerate() {
        let other = load(other);
        for (sum, point) in sums.iter_mut().zip(&lanes) {
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(load(&point[index]), other));
        }
    }
    // Each half of these holds four lanes' sums over that half of the vector.
    let [a, b, c, d, e, f, g, h] = sums;
    let low = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
    let high = _mm256_hadd_epi32(_mm256_hadd_epi32(e, f), _mm256_hadd_epi32(g, h));
    let totals = _mm256_add_epi32(
        _mm256_permute2x128_si256::<0x20>(low, high),
        _mm256_permute2x128_si256::<0x31>(low, high),
    );
    // SAFETY: both types are 32 bytes, and any bits are an `i32`.
    unsafe { std::mem::transmute(totals) }
}
