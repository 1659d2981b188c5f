//! The scan for processors that look up 16 or more bytes in one instruction.
//!
//! Sums are bytes that saturate, so the tables are rounded to make the slack just under 255, and
//! rounded again as it shrinks.

use crate::retrieve::table::QueryTable;
use super::simd::Simd;
use super::blocks::{NibbleTables, Blocks, Survivors};

/// Once the rounded slack is below this, finer tables repay their making.
const COARSE: u8 = 208;

pub(in crate::retrieve) struct ShuffleTables<'a> {
    simd: Simd,
    tables: &'a mut [NibbleTables],
    /// A deficit d is stored as d × `scale` / 2³². Zero until the first rounding.
    scale: u64,
    /// The slack that `scale` was made for.
    slack: u32,
}

impl<'a> ShuffleTables<'a> {
    pub(super) fn new(simd: Simd, room: &'a mut [u8]) -> Self {
        ShuffleTables {
            simd,
            tables: room.as_chunks_mut().0.as_chunks_mut().0,
            scale: 0,
            slack: 0,
        }
    }

    pub(super) fn first_survivors(
        &mut self,
        blocks: Blocks<'_>,
        table: &QueryTable<'_>,
        slack: u32,
    ) -> Option<Survivors> {
        // The slack grows only from one group of nodes to the next.
        let is_coarse = slack < self.slack && self.rounded(slack) < COARSE;
        if self.scale == 0 || slack > self.slack || is_coarse {
            self.round(table, slack);
        }
        self.simd
            .first_survivors(blocks, self.tables, self.rounded(slack))
    }

    fn round(&mut self, table: &QueryTable<'_>, slack: u32) {
        let too_much = u64::from(slack) + 1;
        (self.slack, self.scale) = (slack, (255 << 32) / too_much);
let entries = self.tables.as_flattened_mut().as_flattened_mut();
for (entry, &deficit) in entries.iter_mut().zip(table.deficits)        {
            *entry = ((u64::from(deficit).min(too_much) * self.scale) >> 32) as u8;
        }
    }

    /// At most 254, so that a saturated sum never passes.
    fn rounded(&self, slack: u32) -> u8 {
        ((u64::from(slack) * self.scale) >> 32) as u8
    }
}
