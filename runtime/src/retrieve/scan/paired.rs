//! The scan for cores with no byte shuffle: one lookup for each byte of a code.

use sneq_formats::model::BLOCK_NODES;

use super::blocks::{Blocks, DEFAULT_PLANES, Plane, Survivors};
use crate::retrieve::table::QueryTable;

/// The deficit of each pair of words of one plane, rounded down to a byte.
type PairTable = [u8; 256];

pub(in crate::retrieve) struct PairedTables<'a> {
    tables: &'a [PairTable],
    /// An entry is in units of 2^`shift`.
    shift: u32,
}

impl<'a> PairedTables<'a> {
    pub(super) fn new(table: &QueryTable<'_>, room: &'a mut [u8]) -> Self {
        let pairs = table.deficits.as_chunks::<16>().0.as_chunks::<2>().0;
        let worst = |row: &[u32; 16]| row.iter().fold(0, |worst, &deficit| deficit.max(worst));
        let largest = (pairs.iter()).fold(0, |largest, [low, high]| {
            (worst(low) + worst(high)).max(largest)
        });
        let shift = (u32::BITS - u8::BITS).saturating_sub(largest.leading_zeros());
        let tables = room.as_chunks_mut::<256>().0;
        for (table, [lows, highs]) in tables.iter_mut().zip(pairs) {
            for (row, high) in table.as_chunks_mut::<16>().0.iter_mut().zip(highs) {
                for (entry, low) in row.iter_mut().zip(lows) {
                    *entry = ((low + high) >> shift) as u8;
                }
            }
        }
        PairedTables { tables, shift }
    }

    pub(super) fn first_survivors(&self, blocks: Blocks<'_>, slack: u32) -> Option<Survivors> {
        let limit = slack >> self.shift;
        match self.tables {
            [a, b, c, d, e, f] if blocks.has_default_planes() => {
                // Hidden from the optimiser, each table gets a register, and a lookup takes one instruction.
                let tables = core::hint::black_box([a, b, c, d, e, f]);
                blocks.find_unrolled(|planes| unrolled_survivors(planes, &tables, limit))
            }
            tables => blocks.find(|planes| survivors(planes, tables, limit)),
        }
    }
}

#[inline(never)]
fn unrolled_survivors(
    planes: &[Plane; DEFAULT_PLANES],
    tables: &[&PairTable; DEFAULT_PLANES],
    limit: u32,
) -> u32 {
    let tables = *tables;
    let mut lanes = 0;
    // The first codebooks vary most, so three nodes in four are left after half of their code.
    macro_rules! test {
        ($($lane:expr),*) => {$(
            let entry = |plane: usize| u32::from(tables[plane][usize::from(planes[plane][$lane])]);
            let mut sum = entry(0) + entry(1) + entry(2);
            if sum <= limit {
                sum += entry(3);
                if sum <= limit && sum + entry(4) + entry(5) <= limit {
                    core::hint::cold_path();
                    lanes |= 1 << $lane;
                }
            }
        )*};
    }
    // Firmware is compiled for size, so the loop is unrolled here.
    for four in 0..BLOCK_NODES / 4 {
        test!(4 * four, 4 * four + 1, 4 * four + 2, 4 * four + 3);
    }
    lanes
}

#[inline(never)]
fn survivors(planes: &[Plane], tables: &[PairTable], limit: u32) -> u32 {
    let mut lanes = 0;
    for lane in 0..BLOCK_NODES {
        let mut entries =
            (planes.iter().zip(tables)).map(|(plane, table)| table[usize::from(plane[lane])]);
        if entries
            .try_fold(limit, |left, entry| left.checked_sub(entry.into()))
            .is_some()
        {
            lanes |= 1 << lane;
        }
    }
    lanes
}
