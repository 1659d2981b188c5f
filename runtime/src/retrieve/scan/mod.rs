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

use sneq_formats::model::{BLOCK_NODES, Model, Shape};

use super::copied::{CopiedCodes, planes};
use super::ranking::Ranking;
use super::table::{QueryTable, fill_nibbles};
use super::vector::QueryVector;
use crate::fixed::row;
pub(super) use blocks::Blocks;
use blocks::Survivors;
use paired::{PairedTables, ROUTINES, Routines};
use shuffle::ShuffleTables;
use simd::Simd;

#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Plain,
    Paired(&'static Routines),
    Shuffle(Simd),
}

impl Method {
    pub fn fastest(shape: Shape) -> Self {
        match shape.words() {
            16 => Simd::available()
                .next()
                .map_or(Method::Paired(&ROUTINES), Method::Shuffle),
            _ => Method::Plain,
        }
    }

    /// The query's table, made in the quickest way that this method has.
    #[inline(always)]
    pub fn table<'a>(
        self,
        model: &Model<'_>,
        vector: &QueryVector<'_>,
        room: &'a mut [u32],
    ) -> QueryTable<'a> {
        let ceiling = match self {
            Method::Plain => None,
            Method::Paired(routines) => (routines.fill_nibbles)(model, vector, room),
            Method::Shuffle(_) => fill_nibbles(model, vector, room),
        };
        match ceiling {
            Some(ceiling) => QueryTable::of_nibbles(room, ceiling),
            None => QueryTable::new(model, vector, room),
        }
    }

    #[cfg(test)]
    pub fn available(shape: Shape) -> impl Iterator<Item = Self> {
        let tuned = Simd::available()
            .map(Method::Shuffle)
            .chain([Method::Paired(&ROUTINES)]);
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
    pub fn new(method: Method, table: &QueryTable<'_>, room: &'a mut [u32]) -> Self {
        match method {
            Method::Plain => Scanner::Plain,
            Method::Paired(routines) => Scanner::Paired((routines.pair)(table, room)),
            Method::Shuffle(simd) => Scanner::Shuffle(ShuffleTables::new(
                simd,
                table,
                bytemuck::cast_slice_mut(room),
            )),
        }
    }

    /// Offers every node of `blocks` that could be among the best. `node_at` is given its place among them.
    pub fn scan(
        &mut self,
        ranking: &mut Ranking<'_, '_>,
        mut blocks: Blocks<'_>,
        node_at: impl Fn(u32) -> Option<u32>,
    ) {
        if let Scanner::Shuffle(tables) = self {
            return tables.scan(
                ranking,
                blocks,
                #[inline(always)]
                |ranking, place| {
                    let codes = row(blocks.codes, place / BLOCK_NODES, blocks.block_bytes);
                    if let Some(node) = node_at(place as u32).filter(|_| !codes.is_empty()) {
                        ranking.offer_from(node, codes, place % BLOCK_NODES);
                    }
                },
            );
        }
        let mut start = 0;
        while let Some(Survivors { block, mut lanes }) = self.first_survivors(blocks, ranking)
            && let Some(rest) = blocks.codes.get(block as usize * blocks.block_bytes..)
            && let Some((codes, rest)) = rest.split_at_checked(blocks.block_bytes)
        {
            start += block * BLOCK_NODES as u32;
            while lanes != 0 {
                let lane = lanes.trailing_zeros();
                lanes &= lanes - 1;
                match (node_at(start + lane), &self) {
                    (Some(node), Scanner::Plain) => ranking.offer(node),
                    (Some(node), _) => ranking.offer_from(node, codes, lane as usize),
                    (None, _) => {}
                }
            }
            (blocks.codes, start) = (rest, start.wrapping_add(BLOCK_NODES as u32));
        }
    }

    /// Offers those of `nodes` that could be among the best.
    #[inline(always)]
    pub fn scan_list(&self, ranking: &mut Ranking<'_, '_>, mut nodes: impl Iterator<Item = u32>) {
        let codes = ranking.model.packed_codes();
        let block_bytes = ranking.model.shape().code_bits() * (BLOCK_NODES / 8);
        while let Some(node) = match self {
            Scanner::Paired(tables) => {
                tables.first_listed(Blocks { codes, block_bytes }, &mut nodes, ranking.slack)
            }
            _ => nodes.next(),
        } {
            let (block, lane) = (node as usize / BLOCK_NODES, node as usize % BLOCK_NODES);
            match (self, row(codes, block, block_bytes)) {
                (Scanner::Plain, _) | (_, []) => ranking.offer(node),
                (_, block) => ranking.offer_from(node, block, lane),
            }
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
            Scanner::Paired(tables) => (tables.first_survivors)(tables, blocks, ranking.slack),
            _ => blocks.find(|planes| ranking.table.survivors(planes, ranking.slack)),
        }
    }
}
