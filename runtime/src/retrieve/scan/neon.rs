//! Byte shuffles with NEON.
#![allow(unsafe_code)]

use core::arch::aarch64::*;

use super::blocks::{NibbleTables, Plane, Blocks, Survivors, DEFAULT_PLANES};

/// NEON, which every target that compiles this module has.
#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) struct Simd;

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        core::iter::once(Simd)
    }

    pub(super) fn first_survivors(
        self,
        blocks: Blocks<'_>,
        tables: &[NibbleTables],
        limit: u8,
    ) -> Option<Survivors> {
        // SAFETY: the module is compiled only where NEON is enabled.
        unsafe { first_survivors(blocks, tables, limit) }
    }
}

#[target_feature(enable = "neon")]
fn first_survivors(blocks: Blocks<'_>, tables: &[NibbleTables], limit: u8) -> Option<Survivors> {
    match tables.first_chunk::<DEFAULT_PLANES>() {
        Some(tables) if blocks.has_default_planes() => {
            blocks.find_unrolled(|planes| survivors(planes, tables, limit))
        }
        _ => blocks.find(|planes| survivors(planes, tables, limit)),
    }
}

#[inline]
#[target_feature(enable = "neon")]
fn survivors(planes: &[Plane], tables: &[NibbleTables], limit: u8) -> u32 {
    let mut sums = [vdupq_n_u8(0); 2];
    for (plane, [low, high]) in planes.iter().zip(tables) {
        for (sums, half) in sums.iter_mut().zip(plane.as_chunks().0) {
            let words = load(half);
            let lows = vqtbl1q_u8(load(low), vandq_u8(words, vdupq_n_u8(0x0F)));
            let highs = vqtbl1q_u8(load(high), vshrq_n_u8::<4>(words));
            *sums = vqaddq_u8(*sums, vqaddq_u8(lows, highs));
        }
    }
    if vminvq_u8(vminq_u8(sums[0], sums[1])) > limit {
        return 0;
    }
    // NEON has no instruction that gathers a bit from each lane: give each lane its bit, and add.
    let bits = load(&[1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
    let mask = |sums| {
        let lanes = vandq_u8(vcleq_u8(sums, vdupq_n_u8(limit)), bits);
        u32::from(vaddv_u8(vget_low_u8(lanes))) | u32::from(vaddv_u8(vget_high_u8(lanes))) << 8
    };
    mask(sums[0]) | mask(sums[1]) << 16
}

#[inline]
fn load(bytes: &[u8; 16]) -> uint8x16_t {
    // SAFETY: the load reads those 16 bytes, at any alignment.
    unsafe { vld1q_u8(bytes.as_ptr()) }
}
