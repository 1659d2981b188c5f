//! The codes as every scan sees them.

use sneq_formats::model::BLOCK_NODES;

/// One byte of the code of each node of a block: a word in the low nibble, and the next in the high.
pub(super) type Plane = [u8; BLOCK_NODES];

/// The planes of a default model, for which the loops are unrolled.
pub(super) const DEFAULT_PLANES: usize = 6;

/// The rounded deficits of a plane's low and high nibbles.
#[allow(dead_code, reason = "only the SIMD scans have them")]
pub(super) type NibbleTables = [[u8; 16]; 2];

/// Consecutive blocks of codes.
#[derive(Clone, Copy)]
pub(in crate::retrieve) struct Blocks<'a> {
    pub codes: &'a [u8],
    pub block_bytes: usize,
}

/// The nodes of one block that passed the rounded test.
pub(super) struct Survivors {
    /// Counted from the first of the blocks.
    pub block: u32,
    /// Bit i stands for the block's node i.
    pub lanes: u32,
}

impl Blocks<'_> {
    pub(super) fn has_default_planes(self) -> bool {
        self.block_bytes == DEFAULT_PLANES * BLOCK_NODES
    }

    /// The first block for which `test` sets any lane.
    #[inline(always)]
    pub(super) fn find(self, test: impl Fn(&[Plane]) -> u32) -> Option<Survivors> {
        let (mut block, mut rest) = (0, self.codes);
        loop {
            let codes;
            (codes, rest) = rest.split_at_checked(self.block_bytes)?;
            match test(codes.as_chunks().0) {
                0 => block += 1,
                lanes => return Some(Survivors { block, lanes }),
            }
        }
    }

    /// [`find`](Self::find) where [`has_default_planes`](Self::has_default_planes).
    #[inline(always)]
    pub(super) fn find_unrolled(
        self,
        test: impl Fn(&[Plane; DEFAULT_PLANES]) -> u32,
    ) -> Option<Survivors> {
        let (mut block, mut rest) = (0, self.codes.as_chunks().0);
        loop {
            let planes;
            (planes, rest) = rest.split_first_chunk()?;
            match test(planes) {
                0 => block += 1,
                lanes => return Some(Survivors { block, lanes }),
            }
        }
    }
}
