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

    /// Offers every node of `stretch` that could be among the best. `node_at` is given its place there.
    pub fn scan(
        &mut self,
        ranking: &mut Ranking<'_, '_>,
        mut stretch: Stretch<'_>,
        node_at: impl Fn(u32) -> Option<u32>,
    ) {
        let mut start = 0;
        while let Some(Survivors { block, mut lanes }) = self.first_survivors(stretch, ranking)
            && let Some(rest) = stretch.codes.get(block as usize * stretch.block_bytes..)
            && let Some((codes, rest)) = rest.split_at_checked(stretch.block_bytes)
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
            (stretch.codes, start) = (rest, start.wrapping_add(BLOCK_NODES as u32));
        }
    }

    #[inline]
    fn first_survivors(
        &mut self,
        stretch: Stretch<'_>,
        ranking: &Ranking<'_, '_>,
    ) -> Option<Survivors> {
        match self {
            Scanner::Plain => stretch.find(|planes| ranking.table.survivors(planes, ranking.slack)),
            Scanner::Paired(tables) => tables.first_survivors(stretch, ranking.slack),
            Scanner::Shuffle(tables) => {
                tables.first_survivors(stretch, &ranking.table, ranking.slack)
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

/// Consecutive blocks of codes.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub codes: &'a [u8],
    pub block_bytes: usize,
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
