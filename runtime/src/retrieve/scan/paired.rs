//! The scan for cores with no byte shuffle: one lookup for each byte of a code.

use sneq_formats::model::{BLOCK_NODES, Model};

use super::blocks::{Blocks, Plane, Survivors};
use crate::fixed::{split, unrolled};
use crate::retrieve::table::{QueryTable, fill_nibbles};
use crate::retrieve::vector::QueryVector;

/// The planes of a default model, for which the loop is written out.
const PLANES: usize = 6;
/// The nodes in one turn of that loop.
const UNROLLED: usize = if cfg!(arm_dsp) { 8 } else { 4 };

type Block = [Plane; PLANES];
/// The deficit of each pair of words of one plane, rounded down to a byte.
type PairTable = [u8; 256];

/// This scan is reached only through pointers, so firmware that asks for none but the small one does not link it.
#[derive(Debug)]
pub(in crate::retrieve) struct Routines {
    pub(super) fill_nibbles: fn(&Model<'_>, &QueryVector<'_>, &mut [u32]) -> Option<i32>,
    pub(super) pair: for<'a> fn(&QueryTable<'_>, &'a mut [u32]) -> PairedTables<'a>,
}

pub(super) static ROUTINES: Routines = Routines {
    fill_nibbles,
    pair: |table, room| PairedTables::new(table, room),
};

pub(in crate::retrieve) struct PairedTables<'a> {
    pub(super) first_survivors: fn(&PairedTables<'_>, Blocks<'_>, u32) -> Option<Survivors>,
    tables: &'a [PairTable],
    /// An entry is in units of 2^`shift`.
    shift: u32,
}

impl<'a> PairedTables<'a> {
    fn new(table: &QueryTable<'_>, room: &'a mut [u32]) -> Self {
        let pairs = table.deficits.as_chunks::<16>().0.as_chunks::<2>().0;
        let worst = |row: &[u32; 16]| row.iter().fold(0, |worst, &deficit| deficit.max(worst));
        let largest = (pairs.iter()).fold(0, |largest, [low, high]| {
            (worst(low) + worst(high)).max(largest)
        });
        let shift = (u32::BITS - u8::BITS).saturating_sub(largest.leading_zeros());
        let tables = split(room.as_chunks_mut::<64>().0, pairs.len()).0;
        for (table, [lows, highs]) in tables.iter_mut().zip(pairs) {
            // No entry passes 255, so one addition makes four of them.
            let mut fours = [0; 4];
            for (byte, low) in bytemuck::bytes_of_mut(&mut fours).iter_mut().zip(lows) {
                *byte = (low >> shift) as u8;
            }
            for (row, high) in table.as_chunks_mut::<4>().0.iter_mut().zip(highs) {
                let highs = (high >> shift) * 0x0101_0101;
                unrolled!(four in [0 1 2 3] { row[four] = highs + fours[four] });
            }
        }
        let tables = bytemuck::cast_slice::<_, u8>(tables.as_flattened())
            .as_chunks()
            .0;
        PairedTables {
            first_survivors: |tables, blocks, slack| tables.first_survivors(blocks, slack),
            tables,
            shift,
        }
    }

    fn first_survivors(&self, blocks: Blocks<'_>, slack: u32) -> Option<Survivors> {
        match self.tables {
            [a, b, c, d, e, f] if blocks.block_bytes == size_of::<Block>() => {
                let blocks = blocks.codes.as_chunks().0.as_chunks().0;
                // Hidden from the optimiser, each table gets a register, and a lookup takes one instruction.
                let tables = core::hint::black_box([a, b, c, d, e, f]);
                first_of_usual(blocks, &tables, slack >> self.shift)
            }
            _ => blocks.find(|planes| self.survivors(planes, slack)),
        }
    }

    #[inline(never)]
    fn survivors(&self, planes: &[Plane], slack: u32) -> u32 {
        (0..BLOCK_NODES).fold(0, |lanes, lane| {
            lanes | u32::from(self.passes(planes, lane, slack)) << lane
        })
    }

    /// The first of `nodes` that may be within `slack`. They are near the query, so their sums are not cut short.
    #[inline(never)]
    pub(super) fn first_listed(
        &self,
        all: Blocks<'_>,
        nodes: &mut impl Iterator<Item = u32>,
        slack: u32,
    ) -> Option<u32> {
        let tables = self.tables.first_chunk::<PLANES>();
        let Some(tables) = tables.filter(|_| all.block_bytes == size_of::<Block>()) else {
            return nodes.next();
        };
        let blocks: &[Block] = all.codes.as_chunks().0.as_chunks().0;
        nodes.find(|&node| {
            blocks.get(node as usize / BLOCK_NODES).is_some_and(|planes| {
                let (lane, mut sum) = (node as usize % BLOCK_NODES, 0);
                unrolled!(plane in [0 1 2 3 4 5] { sum += u32::from(tables[plane][usize::from(planes[plane][lane])]) });
                sum <= slack >> self.shift
            })
        })
    }

    /// Whether the node in `lane` of a block may be within `slack`.
    #[inline(always)]
    fn passes(&self, planes: &[Plane], lane: usize, slack: u32) -> bool {
        let entries = self.tables.iter().zip(planes);
        (entries.map(|(table, plane)| table[usize::from(plane[lane % BLOCK_NODES])]))
            .try_fold(slack >> self.shift, |left, entry| {
                left.checked_sub(entry.into())
            })
            .is_some()
    }
}

#[inline(never)]
fn first_of_usual(
    blocks: &[Block],
    tables: &[&PairTable; PLANES],
    limit: u32,
) -> Option<Survivors> {
    let (tables, mut rest) = (*tables, blocks);
    loop {
        let planes;
        (planes, rest) = rest.split_first()?;
        let mut lanes = 0;
        for first in (0..BLOCK_NODES).step_by(UNROLLED) {
            unrolled!(lane in [0 1 2 3 4 5 6 7] {
                let entry = |plane: usize| u32::from(tables[plane][usize::from(planes[plane][first + lane % UNROLLED])]);
                let mut left = limit;
                let mut stays = |deficit| left.checked_sub(deficit).map(|rest| left = rest).is_some();
                // The first codebooks vary most, and the last holds most of the bias. Over half the nodes fail the first test.
                if lane < UNROLLED && stays(entry(0) + entry(1)) && stays(entry(5)) && stays(entry(2)) && stays(entry(3)) && stays(entry(4)) {
                    core::hint::cold_path();
                    lanes |= 1 << (first + lane);
                }
            });
        }
        if lanes != 0 {
            let block = (blocks.len() - rest.len() - 1) as u32;
            return Some(Survivors { block, lanes });
        }
    }
}
