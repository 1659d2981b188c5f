//! Byte shuffles with AVX2 and AVX-512.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use bytemuck::cast;

use super::blocks::Blocks;
use super::shuffle::{GROUP, Group, NibbleTables, Stretch, Sums, fill};

cpufeatures::new!(has_avx2, "avx2");
cpufeatures::new!(has_avx512, "avx512f", "avx512bw", "avx512vbmi");

/// Proof that the processor has AVX2, and if so marked AVX-512.
#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) struct Simd {
    is_wide: bool,
}

impl Simd {
    /// The fastest first.
    pub(super) fn available() -> impl Iterator<Item = Self> {
        let wide = has_avx512::get().then_some(Simd { is_wide: true });
        wide.into_iter()
            .chain(has_avx2::get().then_some(Simd { is_wide: false }))
    }

    pub(super) fn add_up(self, blocks: Blocks<'_>, tables: &[NibbleTables], stretch: &mut Stretch) {
        // SAFETY: a `Simd` is made only after its instructions are detected.
        unsafe {
            match self.is_wide {
                true => add_up_wide(blocks, tables, stretch),
                false => add_up(blocks, tables, stretch),
            }
        }
    }

    /// A bit for each of `sums` that is at most `limit`.
    #[inline(always)]
    pub(super) fn at_most(self, sums: &Sums, limit: u8) -> u32 {
        // SAFETY: every processor with AVX-512 has AVX2 too.
        unsafe {
            let kept = _mm256_min_epu8(cast(*sums), _mm256_set1_epi8(limit.cast_signed()));
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(kept, cast(*sums))).cast_unsigned()
        }
    }
}

#[target_feature(enable = "avx2")]
fn add_up(blocks: Blocks<'_>, tables: &[NibbleTables], stretch: &mut Stretch) {
    let look_up = |table: [u8; 16], words| {
        let table = _mm256_broadcastsi128_si256(cast(table));
        _mm256_shuffle_epi8(table, _mm256_and_si256(words, _mm256_set1_epi8(0x0F)))
    };
    fill(stretch, blocks, tables.len(), |blocks| {
        let mut sums = [_mm256_setzero_si256(); GROUP];
        for (plane, &[low, high]) in tables.iter().enumerate() {
            for (sums, block) in sums.iter_mut().zip(blocks) {
                let words = cast(block.get(plane).copied().unwrap_or_default());
                let highs = look_up(high, _mm256_srli_epi16::<4>(words));
                *sums = _mm256_adds_epu8(*sums, _mm256_adds_epu8(look_up(low, words), highs));
            }
        }
        let least = sums
            .into_iter()
            .fold(sums[0], |least, sums| _mm256_min_epu8(least, sums));
        Group {
            sums: cast(sums),
            least: cast(least),
        }
    });
}

/// Two blocks share a vector. A table is there four times, so the bits above a nibble need no masking.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
fn add_up_wide(blocks: Blocks<'_>, tables: &[NibbleTables], stretch: &mut Stretch) {
    let look_up = |table: [u8; 16], words| {
        _mm512_permutexvar_epi8(words, _mm512_broadcast_i32x4(cast(table)))
    };
    let halves = |both| {
        [
            _mm512_castsi512_si256(both),
            _mm512_extracti64x4_epi64::<1>(both),
        ]
    };
    fill(stretch, blocks, tables.len(), |blocks| {
        let mut sums = [_mm512_setzero_si512(); GROUP / 2];
        for (plane, &[low, high]) in tables.iter().enumerate() {
            let load = |block: &[Sums]| cast(block.get(plane).copied().unwrap_or_default());
            for (sums, &[first, second]) in sums.iter_mut().zip(blocks.as_chunks().0) {
                let words =
                    _mm512_inserti64x4::<1>(_mm512_castsi256_si512(load(first)), load(second));
                let highs = look_up(high, _mm512_srli_epi16::<4>(words));
                *sums = _mm512_adds_epu8(*sums, _mm512_adds_epu8(look_up(low, words), highs));
            }
        }
        let [even, odd] = halves(
            sums.into_iter()
                .fold(sums[0], |least, sums| _mm512_min_epu8(least, sums)),
        );
        // SAFETY: the sizes are the same, and any bits are bytes.
        let sums = unsafe { core::mem::transmute::<[__m512i; GROUP / 2], [Sums; GROUP]>(sums) };
        Group {
            sums,
            least: cast(_mm256_min_epu8(even, odd)),
        }
    });
}
