//! Byte shuffles with NEON.
#![allow(unsafe_code)]

use core::arch::aarch64::*;

use super::blocks::Blocks;
use super::shuffle::{GROUP, Group, NibbleTables, Stretch, Sums, fill};

/// NEON, which every target that compiles this module has.
#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) struct Simd;

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        core::iter::once(Simd)
    }

    pub(super) fn add_up(self, blocks: Blocks<'_>, tables: &[NibbleTables], stretch: &mut Stretch) {
        // SAFETY: the module is compiled only where NEON is enabled.
        unsafe { add_up(blocks, tables, stretch) }
    }

    /// A bit for each of `sums` that is at most `limit`.
    #[inline(always)]
    pub(super) fn at_most(self, sums: &Sums, limit: u8) -> u32 {
        // NEON has no instruction that gathers a bit from each lane: give each lane its bit, and add.
        let bits = load(&[1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
        // SAFETY: the module is compiled only where NEON is enabled.
        let mask = |sums| unsafe {
            let lanes = vandq_u8(vcleq_u8(load(sums), vdupq_n_u8(limit)), bits);
            u32::from(vaddv_u8(vget_low_u8(lanes))) | u32::from(vaddv_u8(vget_high_u8(lanes))) << 8
        };
        sums.as_chunks()
            .0
            .iter()
            .rfold(0, |lanes, half| lanes << 16 | mask(half))
    }
}

#[target_feature(enable = "neon")]
fn add_up(blocks: Blocks<'_>, tables: &[NibbleTables], stretch: &mut Stretch) {
    fill(stretch, blocks, tables.len(), |blocks| {
        let mut sums = [[vdupq_n_u8(0); 2]; GROUP];
        for (plane, [low, high]) in tables.iter().enumerate() {
            for (sums, block) in sums.iter_mut().zip(blocks) {
                let words = block.get(plane).copied().unwrap_or_default();
                for (sums, half) in sums.iter_mut().zip(words.as_chunks().0) {
                    let words = load(half);
                    let lows = vqtbl1q_u8(load(low), vandq_u8(words, vdupq_n_u8(0x0F)));
                    let highs = vqtbl1q_u8(load(high), vshrq_n_u8::<4>(words));
                    *sums = vqaddq_u8(*sums, vqaddq_u8(lows, highs));
                }
            }
        }
        let least = sums
            .into_iter()
            .fold(sums[0], |[a, b], [c, d]| [vminq_u8(a, c), vminq_u8(b, d)]);
        // SAFETY: the sizes are the same, and any bits are bytes.
        let bytes = |halves| unsafe { core::mem::transmute::<[uint8x16_t; 2], Sums>(halves) };
        Group {
            sums: sums.map(bytes),
            least: bytes(least),
        }
    });
}

#[inline]
fn load(bytes: &[u8; 16]) -> uint8x16_t {
    // SAFETY: the load reads those 16 bytes, at any alignment.
    unsafe { vld1q_u8(bytes.as_ptr()) }
}
