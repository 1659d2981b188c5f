//! A tile of inner products in AVX2 and in AVX-512.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use bytemuck::cast;

use super::tile::{Multiply, PANEL, Pairs, Tile};

pub(super) fn available() -> impl Iterator<Item = Multiply> {
    let has_vnni = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
    // SAFETY: each is handed out only where its instructions were detected.
    let all: [(bool, Multiply); 2] = [
        (has_vnni, |panel, others| unsafe {
            with_vnni(panel, others)
        }),
        (is_x86_feature_detected!("avx2"), |panel, others| unsafe {
            with_avx2(panel, others)
        }),
    ];
    all.into_iter()
        .filter_map(|(is_there, multiply)| is_there.then_some(multiply))
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn with_vnni(panel: &[Pairs], others: &[Pairs]) -> Tile {
    let mut sums = [_mm512_setzero_si512(); PANEL];
    for (&pairs, Pairs(others)) in panel.iter().zip(others) {
        // SAFETY: both types are 64 bytes, and any bits are a vector.
        let pairs = unsafe { transmute::<Pairs, __m512i>(pairs) };
        for (sum, &other) in sums.iter_mut().zip(others) {
            *sum = _mm512_dpwssd_epi32(*sum, pairs, _mm512_set1_epi32(cast(other)));
        }
    }
    // SAFETY: the sizes are the same, and any bits are an `i32`.
    unsafe { transmute::<[__m512i; PANEL], Tile>(sums) }
}

#[target_feature(enable = "avx2")]
fn with_avx2(panel: &[Pairs], others: &[Pairs]) -> Tile {
    // Four others at a time leave registers for the rest.
    let mut tile = [[[_mm256_setzero_si256(); 2]; 4]; PANEL / 4];
    for (four, done) in tile.iter_mut().enumerate() {
        let mut sums = *done;
        for (&pairs, Pairs(others)) in panel.iter().zip(others) {
            let halves: [__m256i; 2] = cast(pairs.0);
            for (sums, &other) in sums.iter_mut().zip(&others.as_chunks::<4>().0[four]) {
                for (sum, half) in sums.iter_mut().zip(halves) {
                    *sum = _mm256_add_epi32(
                        *sum,
                        _mm256_madd_epi16(half, _mm256_set1_epi32(cast(other))),
                    );
                }
            }
        }
        *done = sums;
    }
    cast(tile)
}
