//! Byte shuffles with AVX2.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::blocks::{NibbleTables, Plane, Blocks, Survivors, DEFAULT_PLANES};

cpufeatures::new!(has_avx2, "avx2");

/// Proof that the processor has AVX2.
#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) struct Simd(());

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        has_avx2::get().then_some(Simd(())).into_iter()
    }

    #[inline]
    pub(super) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: a `Simd` is made only after AVX2 is detected.
        unsafe { with_avx2(work) }
    }

    pub(super) fn first_survivors(
        self,
        blocks: Blocks<'_>,
        tables: &[NibbleTables],
        limit: u8,
    ) -> Option<Survivors> {
        // SAFETY: a `Simd` is made only after AVX2 is detected.
        unsafe { first_survivors(blocks, tables, limit) }
    }
}

#[target_feature(enable = "avx2")]
fn first_survivors(blocks: Blocks<'_>, tables: &[NibbleTables], limit: u8) -> Option<Survivors> {
    match tables.first_chunk::<DEFAULT_PLANES>() {
        Some(tables) if blocks.has_default_planes() => {
            blocks.find_unrolled(|planes| survivors(planes, tables, limit))
        }
        _ => blocks.find(|planes| survivors(planes, tables, limit)),
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn survivors(planes: &[Plane], tables: &[NibbleTables], limit: u8) -> u32 {
    let look_up = |table: [u8; 16], words| {
        let table = _mm256_broadcastsi128_si256(bytemuck::cast(table));
        _mm256_shuffle_epi8(table, _mm256_and_si256(words, _mm256_set1_epi8(0x0F)))
    };
    // Starting here, a sum saturates exactly when it passes the limit.
    let mut sums = _mm256_set1_epi8((254 - limit).cast_signed());
    for (&plane, &[low, high]) in planes.iter().zip(tables) {
        let words: __m256i = bytemuck::cast(plane);
        let pair = _mm256_adds_epu8(
            look_up(low, words),
            look_up(high, _mm256_srli_epi16::<4>(words)),
        );
        sums = _mm256_adds_epu8(sums, pair);
    }
    !_mm256_movemask_epi8(_mm256_cmpeq_epi8(sums, _mm256_set1_epi8(-1))).cast_unsigned()
}
