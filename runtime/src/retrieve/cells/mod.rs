//! An index that lets a query skip most nodes of a large model.

mod build;
mod centres;
#[cfg(test)]
mod tests;

use core::ops::Range;

use sneq_formats::model::{BLOCK_NODES, Model, Shape};

use super::ranking::Ranking;
use super::scan::{Blocks, Scanner};
use centres::{Centres, MOST_CELLS, Rescaler, take_best};

/// A model's candidates in up to 1,024 groups of near nodes, for
/// [`Retriever::approximate_top_k`](super::Retriever::approximate_top_k).
///
/// They are built in RAM, so the model's file does not grow, and are the same on every machine.
/// Threads can share them.
pub struct Cells<'a> {
    checksum: u32,
    /// No node's vector is longer.
    longest: u64,
    centres: Centres<'a>,
    /// Where each cell ends in `nodes`.
    ends: &'a [u32],
    nodes: &'a [u32],
    /// The [`planes`] of the codes of `nodes`.
    codes: &'a [u8],
}

/// The bytes of a code that a tuned scan reads.
fn planes(shape: Shape) -> usize {
    if shape.words() == 16 {
        shape.codebooks() / 2
    } else {
        0
    }
}

impl Cells<'_> {
    pub(super) fn are_of(&self, model: &Model<'_>) -> bool {
        self.checksum == model.checksum()
    }

    fn places(&self, cell: usize) -> Range<usize> {
        let end = |cell| self.ends.get(cell).map_or(0, |&end| end as usize);
        end(cell.wrapping_sub(1))..end(cell)
    }

    /// Goes through the cells, best first, until it has seen `nodes` nodes and has all its answers.
    pub(super) fn visit(
        &self,
        ranking: &mut Ranking<'_, '_>,
        scanner: &mut Scanner<'_>,
        nodes: u32,
    ) {
        let vector = ranking.vector;
        let scale = Rescaler::new(self.longest * u64::from(vector.size));
        let weight = (i64::from(vector.weight) << 14).checked_div(vector.size.into());
        let room = &mut [0; MOST_CELLS];
        let scaled = vector.values.iter().map(|&value| scale.of(value));
        let scores = self.centres.score(scaled, weight.unwrap_or(0) as i16, room);
        let mut seen = 0;
        while (seen < nodes as usize || ranking.best.has_room())
            && let Some(cell) = take_best(scores)
        {
            let places = self.places(cell);
            seen += places.len();
            self.scan(ranking, scanner, places);
        }
    }

    fn scan(&self, ranking: &mut Ranking<'_, '_>, scanner: &mut Scanner<'_>, places: Range<usize>) {
        let block_bytes = planes(ranking.model.shape()) * BLOCK_NODES;
        let (first, skipped) = (places.start / BLOCK_NODES, places.start % BLOCK_NODES);
        let bytes = first * block_bytes..places.end.div_ceil(BLOCK_NODES) * block_bytes;
        let members = self.nodes.get(places).unwrap_or_default();
        if block_bytes == 0 {
            return members.iter().for_each(|&node| ranking.offer(node));
        }
        let codes = self.codes.get(bytes).unwrap_or_default();
        // The first and last blocks are shared with other cells.
        scanner.scan(ranking, Blocks { codes, block_bytes }, |place| {
            members.get((place as usize).wrapping_sub(skipped)).copied()
        });
    }
}
