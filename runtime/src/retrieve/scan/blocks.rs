//! The codes as every scan sees them.

use sneq_formats::model::BLOCK_NODES;

/// One byte of the code of each node of a block: a word in the low nibble, and the next in the high.
pub(super) type Plane = [u8; BLOCK_NODES];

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
}
