//! The pass over the codes.
//!
//! A tuned scan adds up deficits that are rounded down to bytes. A node whose rounded sum passes
//! the slack, rounded in the same way, cannot be among the best; the few others are scored exactly.
//! With an odd number of codebooks the last is left out of the sum, which only lowers it.

mod blocks;
mod paired;
core::cfg_select! {
    all(target_arch = "x86_64", target_feature = "sse2") => {
        mod shuffle;
        mod x86;
        use x86 as simd;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        mod neon;
        mod shuffle;
        use neon as simd;
    }
    _ => {
        mod no_simd;
        use no_simd as shuffle;
        use no_simd as simd;
    }
}

use core::ops::Range;

use sneq_formats::model::{BLOCK_NODES, Shape};

use super::copied::{CopiedCodes, planes};
use super::ranking::Ranking;
use super::table::QueryTable;
pub(super) use blocks::Blocks;
use blocks::Survivors;
use paired::PairedTables;
use shuffle::ShuffleTables;
use simd::Simd;

#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Plain,
    Paired,
    Shuffle(Simd),
}

impl Method {
    pub fn fastest(shape: Shape) -> Self {
        match shape.words() {
            16 => Simd::available()
                .next()
                .map_or(Method::Paired, Method::Shuffle),
            _ => Method::Plain,
        }
    }

    #[cfg(test)]
    pub fn available(shape: Shape) -> impl Iterator<Item = Self> {
        let tuned = Simd::available()
            .map(Method::Shuffle)
            .chain([Method::Paired]);
        tuned
            .filter(move |_| shape.words() == 16)
            .chain([Method::Plain])
    }
}

/// A method with its tables for one query.
pub(super) enum Scanner<'a> {
    Plain,
    Paired(PairedTables<'a>),
    Shuffle(ShuffleTables<'a>),
}

impl<'a> Scanner<'a> {
    pub fn new(method: Method, table: &QueryTable<'_>, room: &'a mut [u8]) -> Self {
        match method {
            Method::Plain => Scanner::Plain,
            Method::Paired => Scanner::Paired(PairedTables::new(table, room)),
            Method::Shuffle(simd) => Scanner::Shuffle(ShuffleTables::new(simd, room)),
        }
    }

    /// Offers every node of `blocks` that could be among the best. `node_at` is given its place among them.
    pub fn scan(
        &mut self,
        ranking: &mut Ranking<'_, '_>,
        mut blocks: Blocks<'_>,
        node_at: impl Fn(u32) -> Option<u32>,
    ) {
        let mut start = 0;
        while let Some(Survivors { block, mut lanes }) = self.first_survivors(blocks, ranking)
            && let Some(rest) = blocks.codes.get(block as usize * blocks.block_bytes..)
            && let Some((codes, rest)) = rest.split_at_checked(blocks.block_bytes)
        {
            start += block * BLOCK_NODES as u32;
            while lanes != 0 {
                let lane = lanes.trailing_zeros();
                lanes &= lanes - 1;
                let Some(node) = node_at(start + lane) else {
                    continue;
                };
                // Only beside a SIMD scan do survivors cost enough to earn this shortcut its flash.
                let deficit = match self {
                    Scanner::Shuffle(_) => {
                        ranking.table.deficit_in(codes.as_chunks().0, lane as usize)
                    }
                    _ => None,
                };
                match deficit {
                    Some(deficit) if deficit > ranking.slack => {}
                    Some(deficit) => ranking.offer_at(node, deficit),
                    None => ranking.offer(node),
                }
            }
            (blocks.codes, start) = (rest, start.wrapping_add(BLOCK_NODES as u32));
        }
    }

    /// [`scan`](Self::scan) for some `places` of `copied`.
    pub fn scan_copied(
        &mut self,
        ranking: &mut Ranking<'_, '_>,
        copied: CopiedCodes<'_>,
        places: Range<usize>,
    ) {
        let block_bytes = planes(ranking.model.shape()) * BLOCK_NODES;
        let (first, skipped) = (places.start / BLOCK_NODES, places.start % BLOCK_NODES);
        let bytes = first * block_bytes..places.end.div_ceil(BLOCK_NODES) * block_bytes;
        let members = copied.nodes.get(places).unwrap_or_default();
        if block_bytes == 0 {
            return members.iter().for_each(|&node| ranking.offer(node));
        }
        let codes = copied.codes.get(bytes).unwrap_or_default();
        // The first and last blocks are shared with other groups.
        self.scan(ranking, Blocks { codes, block_bytes }, |place| {
            members.get((place as usize).wrapping_sub(skipped)).copied()
        });
    }

    #[inline]
    fn first_survivors(
        &mut self,
        blocks: Blocks<'_>,
        ranking: &Ranking<'_, '_>,
    ) -> Option<Survivors> {
        match self {
            Scanner::Plain => blocks.find(|planes| ranking.table.survivors(planes, ranking.slack)),
            Scanner::Paired(tables) => tables.first_survivors(blocks, ranking.slack),
            Scanner::Shuffle(tables) => {
                tables.first_survivors(blocks, &ranking.table, ranking.slack)
            }
        }
    }
}

/// Runs `work`, whose inlined loops may then use the processor's widest vectors.
#[inline(always)]
pub(super) fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    core::cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse2") => match Simd::available().next() {
            Some(simd) => simd.run(work),
            None => work(),
        },
        _ => work(),
    }
}
