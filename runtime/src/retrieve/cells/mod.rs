//! An index that lets a query skip most nodes of a large model.

mod build;
mod centres;
pub(super) mod stored;
#[cfg(test)]
mod tests;

use core::ops::Range;

use sneq_formats::model::Model;

use super::copied::CopiedCodes;
use super::ranking::Ranking;
use super::scan::Scanner;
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
    /// Where each cell ends in `copied`.
    ends: &'a [u32],
    copied: CopiedCodes<'a>,
}

impl Cells<'_> {
    /// The nodes of each cell, in rising order. Some cells may be empty.
    pub fn members(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.ends.len()).filter_map(|cell| self.copied.nodes.get(self.places(cell)))
    }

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
        // An order's turn can make a query longer than its members together.
        let squares = vector
            .values
            .iter()
            .map(|&value| u64::from(value.unsigned_abs()).pow(2));
        let length = squares.fold(0, u64::saturating_add).isqrt();
        let size = length
            .div_ceil(self.longest.max(1))
            .max(vector.weight as u64);
        let scale = Rescaler::new(self.longest * size);
        let weight = (i64::from(vector.weight) << 14).checked_div(size as i64);
        let room = &mut [0; MOST_CELLS];
        let scaled = vector.values.iter().map(|&value| scale.of(value));
        let scores = self.centres.score(scaled, weight.unwrap_or(0) as i16, room);
        let mut seen = 0;
        while (seen < nodes as usize || ranking.best.vacancies() > 0)
            && let Some(cell) = take_best(scores)
        {
            let places = self.places(cell);
            seen += places.len();
            scanner.scan_copied(ranking, self.copied, places);
        }
    }
}
