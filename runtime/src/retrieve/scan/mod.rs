//! The pass over the codes.
//!
//! A tuned scan adds up deficits that are rounded down to bytes. A node whose rounded sum passes
//! the slack, rounded in the same way, cannot be among the best; the few others are scored exactly.
//! With an odd number of codebooks the last is left out of the sum, which only lowers it.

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

use super::ranking::Ranking;
use super::table::QueryTable;
use paired::PairedTables;
use shuffle::ShuffleTables;
use simd::Simd;

/// One byte of the code of each node of a block: a word in the low nibble, and the next in the high.
type Plane = [u8; BLOCK_NODES];

/// The planes of a default model, for which the loops are unrolled.
const USUAL_PLANES: usize = 6;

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

    /// Offers every node of `blocks` that could be among the best.
    pub fn scan(&mut self, ranking: &mut Ranking<'_, '_>, mut blocks: Range<u32>) {
        let model = ranking.model;
        let block_bytes = model.shape().code_bits() * (BLOCK_NODES / 8);
        while !blocks.is_empty() {
            let bytes = blocks.start as usize * block_bytes..blocks.end as usize * block_bytes;
            let stretch = Stretch {
                codes: model.packed_codes().get(bytes).unwrap_or_default(),
                block_bytes,
            };
            let found = match self {
                Scanner::Plain => Some(Survivors {
                    block: 0,
                    lanes: u32::MAX,
                }),
                Scanner::Paired(tables) => tables.first_survivors(stretch, ranking.slack),
                Scanner::Shuffle(tables) => {
                    tables.first_survivors(stretch, &ranking.table, ranking.slack)
                }
            };
            let Some(Survivors { block, mut lanes }) = found else {
                return;
            };
            blocks.start += block;
            while lanes != 0 {
                ranking.offer(blocks.start * BLOCK_NODES as u32 + lanes.trailing_zeros());
                lanes &= lanes - 1;
            }
            blocks.start += 1;
        }
    }
}

/// Consecutive blocks of codes.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    codes: &'a [u8],
    block_bytes: usize,
}

/// The nodes of one block that passed the rounded test.
struct Survivors {
    /// Counted from the start of the stretch.
    block: u32,
    /// Bit i stands for the block's node i.
    lanes: u32,
}

impl Stretch<'_> {
    fn is_usual(self) -> bool {
        self.block_bytes == USUAL_PLANES * BLOCK_NODES
    }

    /// The first block for which `test` sets any lane.
    #[inline(always)]
    fn find(self, test: impl Fn(&[Plane]) -> u32) -> Option<Survivors> {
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

    /// [`find`](Self::find) in a stretch that [`is_usual`](Self::is_usual).
    #[inline(always)]
    fn find_usual(self, test: impl Fn(&[Plane; USUAL_PLANES]) -> u32) -> Option<Survivors> {
        let blocks = self.codes.as_chunks().0.as_chunks().0;
        for (block, planes) in blocks.iter().enumerate() {
            let lanes = test(planes);
            if lanes != 0 {
                return Some(Survivors {
                    block: block as u32,
                    lanes,
                });
            }
        }
        None
    }
}
