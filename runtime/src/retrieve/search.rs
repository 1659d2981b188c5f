//! A query in progress.

use sneq_formats::model::BLOCK_NODES;

use super::best::Hit;
use super::ranking::Ranking;
use super::scan::{Blocks, Scanner};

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
    /// [`Filter::only`](super::Filter::only) takes one step, and so does a query that uses [`Hubs`](super::Hubs).
    pub fn advance(&mut self, nodes: u32) -> bool {
        let blocks = |nodes: u32| nodes.div_ceil(BLOCK_NODES as u32);
        let (start, end) = (self.next_block, blocks(self.ranking.model.nodes()));
        if start < end {
            if let Some(nodes) = self.ranking.filter.only {
                self.next_block = end;
                self.ranking.offer_list(nodes);
            } else if let Some(&walk) = self.ranking.walk().filter(|walk| walk.has_groups()) {
                self.next_block = end;
                walk.for_each_group(|copied, places, evidence| {
                    self.ranking.start_group(evidence);
                    self.scanner.scan_copied(&mut self.ranking, copied, places);
                });
            } else {
                self.next_block = end.min(start + blocks(nodes));
                let model = self.ranking.model;
                let block_bytes = model.shape().code_bits() * (BLOCK_NODES / 8);
                let bytes = start as usize * block_bytes..self.next_block as usize * block_bytes;
                let codes = model.packed_codes().get(bytes).unwrap_or_default();
                let node_at = |place| Some(start * BLOCK_NODES as u32 + place);
                self.scanner
                    .scan(&mut self.ranking, Blocks { codes, block_bytes }, node_at);
            }
        }
        self.next_block < end
    }

    /// Lets `visit` go through some cells in place of the whole model, unless the query is quicker or needs more.
    #[inline]
    pub(super) fn finish_by(
        &mut self,
        visit: impl FnOnce(&mut Ranking<'a, 'hits>, &mut Scanner<'a>),
    ) -> &'hits [Hit] {
        let has_groups = self.ranking.walk().is_some_and(|walk| walk.has_groups());
        if self.ranking.filter.only.is_none() && !has_groups {
            visit(&mut self.ranking, &mut self.scanner);
            self.next_block = u32::MAX;
        }
        self.finish_in_place()
    }

    /// Goes through whatever remains, and returns the answers, best first.
    #[inline]
    pub fn finish(mut self) -> &'hits [Hit] {
        self.finish_in_place()
    }

    #[inline]
    pub(super) fn finish_in_place(&mut self) -> &'hits [Hit] {
        self.advance(u32::MAX);
        core::mem::take(&mut self.ranking.best).into_sorted()
    }
}
