//! Exact scoring of the nodes that a scan lets through. Every scan ends here, so all give the same answer.

use sneq_formats::model::Model;

use super::best::{BestHits, Hit};
use super::linked::Linked;
use super::query::{Filter, Query};
use super::table::QueryTable;
use super::vector::QueryVector;
use super::walk::{MergeRoom, USES_HUBS, Walk};

pub(super) struct Ranking<'a, 'hits> {
    pub model: &'a Model<'a>,
    pub query: Query<'a>,
    pub filter: &'a Filter<'a>,
    pub vector: QueryVector<'a>,
    pub table: QueryTable<'a>,
    pub walk: Option<Walk<'a>>,
    /// Without the feature it takes no stack.
    pub linked: [Option<Linked<'a>>; cfg!(feature = "links") as usize],
    pub best: BestHits<'hits>,
    /// A node whose deficit is larger cannot be among the best.
    pub slack: u32,
    /// The evidence of the group of nodes that is being scanned.
    pub group_evidence: i64,
}

impl<'a> Ranking<'a, '_> {
    /// Keeps a node that the scan found, if it is allowed and among the best so far.
    #[inline(never)]
    pub fn offer(&mut self, node: u32) {
        if let Some(deficit) = self.deficit(node, self.slack) {
            self.offer_at(node, deficit);
        }
    }

    /// [`offer`](Self::offer), from a scan that has the node's 4-bit code in `lane` of `block`.
    #[inline(always)]
    pub fn offer_from(&mut self, node: u32, block: &[u8], lane: usize) {
        match self.table.deficit_in(block.as_chunks().0, lane) {
            Some(deficit) if deficit > self.slack => {}
            Some(deficit) => self.offer_at(node, deficit),
            None => self.offer(node),
        }
    }

    #[inline]
    fn offer_at(&mut self, node: u32, deficit: u32) {
        // A node that the walks reach was offered before, with its evidence. So was a popular one, or one that
        // a link leads to, and as that evidence is never negative, it would be kept now only if it still is.
        if let Some(hit) = self.hit_to_keep(node, deficit, self.group_evidence())
            && (self.walk()).is_none_or(|walk| !walk.reaches(node))
            && !(self.has_offered_some() && self.best.holds(node))
        {
            self.keep(hit);
        }
    }

    /// Offers every node that the walks reach. They tend to be the best, which speeds up the scan.
    pub fn offer_reached(&mut self, merge_room: MergeRoom<'_>) {
        if let Some(&walk) = self.walk() {
            walk.for_each_reached(merge_room, |node, evidence| self.offer_with(node, evidence));
        }
    }

    /// Offers every node that a link leads to. As with walks, that speeds up the scan.
    pub fn offer_linked(&mut self, room: &mut [u32]) {
        if let Some(&linked) = self.linked() {
            linked.for_each_target(self.model.nodes(), room, |node, evidence| {
                if self.filter.only.is_none_or(|only| only.contains(&node)) {
                    self.offer_with(node, evidence);
                }
            });
        }
    }

    /// Offers the popular nodes that the query leans on, unless the filter's list will.
    #[inline]
    pub fn offer_popular(&mut self) {
        let boosts = self.vector.boosts();
        for [node, _] in boosts.iter().filter(|_| self.filter.only.is_none()) {
            if !self.best.holds(node) {
                self.offer_alone(node);
            }
        }
    }

    /// Whether links or popularity have put nodes forward.
    #[inline]
    fn has_offered_some(&self) -> bool {
        self.linked().is_some() || !self.vector.boosts().is_empty()
    }

    /// Prepares for a scan of nodes that all have this evidence, unless they were offered before.
    pub fn start_group(&mut self, evidence: i64) {
        self.group_evidence = evidence;
        self.update_slack();
    }

    #[inline(always)]
    fn group_evidence(&self) -> i64 {
        if USES_HUBS { self.group_evidence } else { 0 }
    }

    #[inline]
    fn update_slack(&mut self) {
        self.slack =
            (self.table).slack(self.best.threshold().saturating_sub(self.group_evidence()));
    }

    /// Offers each of `nodes` once, in place of a scan.
    pub fn offer_list(&mut self, nodes: &[u32]) {
        let mut highest = None;
        for &node in nodes {
            // A rising list has no repeats to look for, unless links have led to its nodes.
            if (Some(node) > highest && self.linked().is_none()) || !self.best.holds(node) {
                self.offer_alone(node);
            }
            highest = highest.max(Some(node));
        }
    }

    #[inline]
    fn offer_alone(&mut self, node: u32) {
        let evidence = self.walk().map_or(0, |walk| walk.evidence_for(node));
        self.offer_with(node, evidence);
    }

    fn offer_with(&mut self, node: u32, evidence: i64) {
        let evidence = evidence + self.vector.boost(node);
        let threshold = self.best.threshold().saturating_sub(evidence);
        if let Some(deficit) = self.deficit(node, self.table.slack(threshold))
            && let Some(hit) = self.hit_to_keep(node, deficit, evidence)
        {
            self.keep(hit);
        }
    }

    #[inline]
    fn deficit(&self, node: u32, slack: u32) -> Option<u32> {
        self.table.deficit(self.model.code(node)?, slack)
    }

    /// The node with its exact score, if it is allowed and would be kept. Scoring is the deepest call, so it takes
    /// no frame of its own.
    #[inline(always)]
    fn hit_to_keep(&self, node: u32, deficit: u32, evidence: i64) -> Option<Hit> {
        let exact = self.table.exact_score(deficit);
        let score = exact.unwrap_or_else(|| self.vector.score(node)) + evidence;
        Some(Hit { node, score }).filter(|hit| self.would_keep(hit))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn would_keep(&self, hit: &Hit) -> bool {
        self.best.would_keep(hit)
            && self.model.candidates().contains(&hit.node)
            && !self.model.is_gone(hit.node)
            && (self.filter.allows_seen || !self.is_seen(hit.node))
            && self.filter.allows(hit.node)
    }

    #[inline]
    fn is_seen(&self, node: u32) -> bool {
        self.query.contains(node)
            || (self.walk()).is_some_and(|walk| walk.is_known(self.query, node))
    }

    #[inline]
    fn keep(&mut self, hit: Hit) {
        self.best.keep(hit);
        self.update_slack();
    }

    /// Without the feature this is plainly `None`, so no walking is linked.
    #[inline]
    pub fn walk(&self) -> Option<&Walk<'a>> {
        self.walk.as_ref().filter(|_| cfg!(feature = "edges"))
    }

    #[inline]
    fn linked(&self) -> Option<&Linked<'a>> {
        self.linked.first()?.as_ref()
    }
}
