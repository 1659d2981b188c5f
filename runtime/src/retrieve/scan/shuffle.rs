//! The scan for processors that look up 16 or more bytes in one instruction.
//!
//! It adds up a whole stretch of codes before it looks at any node. While the list has vacancies, the sums show about
//! where its end will lie, so few nodes enter it only to leave again. Sums are bytes that saturate, and the tables
//! are rounded to make the slack about 255.

use core::ops::RangeInclusive;

use sneq_formats::model::BLOCK_NODES;

use super::blocks::{Blocks, Plane};
use super::simd::Simd;
use crate::retrieve::ranking::Ranking;
use crate::retrieve::table::QueryTable;
use crate::wide::accelerated;

/// The rounded deficits of a plane's low and high nibbles.
pub(super) type NibbleTables = [[u8; 16]; 2];
/// A rounded sum for each node of a block.
pub(super) type Sums = [u8; BLOCK_NODES];

/// The blocks that are added up together.
pub(super) const GROUP: usize = 8;
/// The groups in a stretch, at 288 bytes of stack each.
const STRETCH: usize = if cfg!(target_os = "none") { 4 } else { 64 };

pub(super) struct Group {
    pub sums: [Sums; GROUP],
    /// The least in each lane.
    pub least: Sums,
}

pub(super) type Stretch = heapless::Vec<Group, STRETCH>;

/// Fills `stretch` by `add_up`, which is given so many `planes` of each block. A short group repeats its last.
#[inline(always)]
pub(super) fn fill(
    stretch: &mut Stretch,
    blocks: Blocks<'_>,
    planes: usize,
    add_up: impl Fn([&[Plane]; GROUP]) -> Group,
) -> Option<()> {
    for codes in blocks
        .codes
        .chunks(blocks.block_bytes.max(1).saturating_mul(GROUP))
    {
        let last = codes.len().checked_sub(blocks.block_bytes)?;
        let mut group: [&[Plane]; GROUP] = Default::default();
        for (block, own) in group.iter_mut().enumerate() {
            let start = last.min(block.wrapping_mul(blocks.block_bytes));
            *own = codes.get(start..)?.as_chunks().0.get(..planes)?;
        }
        stretch.push(add_up(group)).ok()?;
    }
    Some(())
}

pub(in crate::retrieve) struct ShuffleTables<'a> {
    simd: Simd,
    tables: &'a mut [NibbleTables],
    /// The deficit of an average code. Few lists reach so far.
    typical: u32,
    /// The deficit that is just short of saturating.
    range: u32,
    /// A deficit d is stored as d × `scale` / 2³². Zero until the first rounding.
    scale: u64,
}

impl<'a> ShuffleTables<'a> {
    pub(super) fn new(simd: Simd, table: &QueryTable<'_>, room: &'a mut [u8]) -> Self {
        let tables = room.as_chunks_mut().0.as_chunks_mut().0;
        let sixteenths = table.deficits.iter().map(|deficit| deficit / 16);
        ShuffleTables {
            simd,
            tables: crate::fixed::split(tables, table.deficits.len() / 32).0,
            typical: sixteenths.fold(16, u32::saturating_add),
            range: 0,
            scale: 0,
        }
    }

    /// Calls `offer` with the place among `blocks` of every node that could be among the best.
    #[inline(always)]
    pub(super) fn scan<'r, 'hits>(
        &mut self,
        ranking: &mut Ranking<'r, 'hits>,
        blocks: Blocks<'_>,
        offer: impl Fn(&mut Ranking<'r, 'hits>, usize),
    ) {
        let stretches = blocks
            .codes
            .chunks(STRETCH * GROUP * blocks.block_bytes.max(1));
        let mut stretch = Stretch::new();
        accelerated(
            #[inline(always)]
            || {
                for (index, codes) in stretches.enumerate() {
                    self.round(&ranking.table, ranking.slack);
                    stretch.clear();
                    (self.simd).add_up(Blocks { codes, ..blocks }, self.tables, &mut stretch);
                    let start = index * STRETCH * GROUP * BLOCK_NODES;
                    let mut wanted = 0..=self.likely_limit(&stretch, ranking.best.vacancies());
                    loop {
                        self.visit(
                            ranking,
                            &stretch,
                            &wanted,
                            #[inline(always)]
                            |ranking, place| offer(ranking, start + place),
                        );
                        // The guess falls short where the filter turns nodes down.
                        if *wanted.end() >= self.rounded(ranking.slack) {
                            break;
                        }
                        wanted = wanted.end() + 1..=u8::MAX;
                    }
                }
            },
        );
    }

    /// A sum that some more than `vacancies` nodes reach, even after rounding has favoured others.
    #[inline(always)]
    fn likely_limit(&self, stretch: &[Group], vacancies: usize) -> u8 {
        if vacancies == 0 {
            return u8::MAX;
        }
        let mut bins = [[u8::MAX; BLOCK_NODES]; 16];
        for (index, group) in stretch.iter().enumerate() {
            let bin = &mut bins[index % 16];
            *bin = core::array::from_fn(|lane| bin[lane].min(group.least[lane]));
        }
        let mut limit = u8::MAX;
        for bit in (0..u8::BITS).rev() {
            let lower = limit ^ 1 << bit;
            let counts = (bins.iter().take(stretch.len()))
                .map(|bin| self.simd.at_most(bin, lower).count_ones());
            limit = if counts.sum::<u32>() as usize > vacancies {
                lower
            } else {
                limit
            };
        }
        // Each plane loses one unit on average.
        limit.saturating_add(self.tables.len() as u8 + 1)
    }

    #[inline(always)]
    fn visit<'r, 'hits>(
        &self,
        ranking: &mut Ranking<'r, 'hits>,
        stretch: &[Group],
        wanted: &RangeInclusive<u8>,
        offer: impl Fn(&mut Ranking<'r, 'hits>, usize),
    ) {
        let least = *wanted.start();
        for (index, group) in stretch.iter().enumerate() {
            let most = self.rounded(ranking.slack).min(*wanted.end());
            if self.simd.at_most(&group.least, most) == 0 {
                continue;
            }
            let within = |sums| {
                let below = least
                    .checked_sub(1)
                    .map_or(0, |below| self.simd.at_most(sums, below));
                u64::from(self.simd.at_most(sums, most) & !below)
            };
            for (pair, [first, second]) in group.sums.as_chunks().0.iter().enumerate() {
                let mut lanes = within(first) | within(second) << BLOCK_NODES;
                while lanes != 0 {
                    offer(
                        ranking,
                        (index * GROUP + 2 * pair) * BLOCK_NODES + lanes.trailing_zeros() as usize,
                    );
                    lanes &= lanes - 1;
                }
            }
        }
    }

    /// Rounds the tables again if the slack has shrunk by a quarter, or has grown, as from one group of nodes to the next.
    #[inline(always)]
    fn round(&mut self, table: &QueryTable<'_>, slack: u32) {
        let range = slack.min(self.typical);
        if self.scale != 0 && (self.range - self.range / 4..=self.range).contains(&range) {
            return;
        }
        (self.range, self.scale) = (range, (255 << 32) / (u64::from(range) + 1));
        let (most, scale) = (range.saturating_add(1), self.scale);
        let entries = self.tables.as_flattened_mut().as_flattened_mut();
        for (entry, &deficit) in entries.iter_mut().zip(table.deficits) {
            *entry = (u64::from(deficit.min(most)).wrapping_mul(scale) >> 32) as u8;
        }
    }

    /// The largest sum of a node that may be within `slack`.
    #[inline(always)]
    fn rounded(&self, slack: u32) -> u8 {
        match slack > self.range {
            true => u8::MAX,
            false => (u64::from(slack).wrapping_mul(self.scale) >> 32) as u8,
        }
    }
}
