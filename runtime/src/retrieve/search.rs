//! A query in progress.

use sneq_formats::model::BLOCK_NODES;

use super::Hit;
use super::ranking::Ranking;
use super::scan::Scanner;

/// A top-k query in progress, from [`Retriever::search`](super::Retriever::search).
///
/// Firmware can feed a watchdog between its steps. A host can advance several in turn, so that
/// they share each stretch of the codes while it is in the cache.
pub struct Search<'a, 'hits> {
    ranking: Ranking<'a, 'hits>,
    scanner: Scanner<'a>,
    next_block: u32,
}

impl<'a, 'hits> Search<'a, 'hits> {
    #[inline]
    pub(super) fn new(ranking: Ranking<'a, 'hits>, scanner: Scanner<'a>) -> Self {
        let next_block = ranking.model.candidates().start / BLOCK_NODES as u32;
        Search {
            ranking,
            scanner,
            next_block,
        }
    }

    /// Goes through about `nodes` more nodes, and says whether any remain. A list given to
    /// [`Filter::only`](super::Filter::only) takes one step.
    pub fn advance(&mut self, nodes: u32) -> bool {
        let blocks = |nodes: u32| nodes.div_ceil(BLOCK_NODES as u32);
        let (start, end) = (self.next_block, blocks(self.ranking.model.nodes()));
        if start < end {
            if let Some(nodes) = self.ranking.filter.only {
                self.next_block = end;
                self.ranking.offer_list(nodes);
            } else {
                self.next_block = end.min(start + blocks(nodes));
                self.scanner.scan(&mut self.ranking, start..self.next_block);
            }
        }
        self.next_block < end
    }

    /// Goes through whatever remains, and returns the answers, best first.
    #[inline]
    pub fn finish(mut self) -> &'hits [Hit] {
        self.advance(u32::MAX);
        self.ranking.best.into_sorted()
    }
}
