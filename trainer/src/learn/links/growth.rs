//! Links from and to nodes that were coded after training.

use sneq_formats::model::{Link, LinkParts};
use sneq_input::{Dataset, Sparse};

use super::candidates::{Candidate, Candidates};
use crate::error::Result;
use crate::learn::link_rule::LinkRule;
use crate::math::dense::{Matrix, dot, normalise};
use crate::progress::Progress;

/// What is known of the nodes of some additions.
pub(in crate::learn) struct Growth<'a> {
    pub additions: &'a Dataset,
    pub graph: &'a Sparse,
    pub vectors: Matrix,
    /// Each one's index in the model.
    pub places: &'a [Option<u32>],
    /// Whether each node of the model has just been coded.
    pub is_fresh: &'a [bool],
}

impl Growth<'_> {
    /// Replaces the links of the fresh nodes, and those to them, by the ones that `rule` would have chosen.
    pub fn link(
        mut self,
        links: &mut LinkParts,
        rule: &LinkRule,
        progress: Progress,
    ) -> Result<()> {
        let mut candidates = Candidates::count(self.additions, self.graph, rule.choices, progress)?;
        self.vectors.update_rows(|_, row| normalise(row));
        candidates.place(&self.vectors, self.additions.users.unwrap_or(0));
        let is_fresh =
            |source: usize, target: u32| self.is_fresh[source] || self.is_fresh[target as usize];
        for (source, list) in links.lists.iter_mut().enumerate() {
            list.retain(|link| !is_fresh(source, link.target));
        }
        for (offers, source) in candidates.lists.iter().zip(self.places) {
            let Some(source) = source.map(|source| source as usize) else {
                continue;
            };
            let offer = |candidate: &Candidate| {
                let (target, traits) = (
                    self.places[candidate.target as usize]?,
                    candidate.traits.values(),
                );
                let (worth, level) = (
                    dot(&rule.worth, &traits),
                    rule.levels.nearest(dot(&rule.strength, &traits)),
                );
                (worth >= rule.least_worth && is_fresh(source, target))
                    .then_some((worth, Link { target, level }))
            };
            let mut offers = Vec::from_iter(offers.iter().filter_map(offer));
            offers.sort_by(|a, b| b.0.total_cmp(&a.0));
            let list = &mut links.lists[source];
            let room = usize::from(rule.most_each).saturating_sub(list.len());
            list.extend(offers.into_iter().take(room).map(|(_, link)| link));
            list.sort_unstable();
        }
        Ok(())
    }
}
