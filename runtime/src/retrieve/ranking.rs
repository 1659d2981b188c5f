//! Exact scoring of the nodes that a scan lets through. Every scan ends here, so all give the same answer.

use sneq_formats::model::Model;

use super::best::Best;
use super::table::QueryTable;
use super::vector::QueryVector;
use super::{Filter, Hit, Query};

pub(super) struct Ranking<'a, 'hits> {
    pub model: &'a Model<'a>,
    pub query: Query<'a>,
    pub filter: &'a Filter<'a>,
    pub vector: QueryVector<'a>,
    pub table: QueryTable<'a>,
    pub best: Best<'hits>,
    /// A node whose deficit is larger cannot be among the best.
    pub slack: u32,
}

impl Ranking<'_, '_> {
    /// Scores `node` exactly, and keeps it if it is allowed and among the best so far.
    #[inline(never)]
    pub fn offer(&mut self, node: u32) {
        let code = self
            .model
            .code(node)
            .filter(|_| self.model.candidates().contains(&node));
        let Some(deficit) = code.and_then(|code| self.table.deficit(code, self.slack)) else {
            return;
        };
        let score = self
            .table
            .exact_score(deficit)
            .unwrap_or_else(|| self.vector.score(node));
        let hit = Hit { node, score };
        if self.best.would_keep(&hit) && !self.query.contains(node) && self.filter.allows(node) {
            self.best.keep(hit);
            self.slack = self.table.slack(self.best.threshold());
        }
    }

    /// Offers each of `nodes` once.
    pub fn offer_list(&mut self, nodes: &[u32]) {
        let mut highest = None;
        for &node in nodes {
            // An ascending list has no repeats to look for.
            if Some(node) > highest || !self.best.holds(node) {
                self.offer(node);
            }
            highest = highest.max(Some(node));
        }
    }
}
