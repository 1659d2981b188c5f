//! Which member of a query an answer is owed to.

use super::error::Error;
use super::query::Query;
use super::retriever::{Retriever, follow_links, start_walk};
use super::vector::QueryVector;
use super::weights::{Weights, ages};
use crate::fixed;

impl Retriever<'_> {
    /// The liked member of `query` that adds most to the score of `target`: the newest, in a tie. All the times
    /// that it stands in a history count together. `None` if nothing is liked.
    #[inline(never)]
    pub fn explain(&mut self, query: Query<'_>, target: u32) -> Result<Option<u32>, Error> {
        let model = self.model;
        Error::check_node(target, model.nodes())?;
        let whole = Weights::of(model, query)?.whole;
        let divisor = if model.ranks_by_means() { whole } else { 1 };
        let bias = model.bias(target).map_or(0, i64::from);
        let linked = follow_links(model, query);
        let likes = || (query.members_by_age(ages(model))).filter(|member| member.weight > 0);
        let mut best = (None, i64::MIN);
        for node in likes().map(|member| member.node) {
            let times = likes().filter(|member| member.node == node);
            let weight: i64 = times.map(|member| i64::from(member.weight)).sum();
            let alone = Query::Node(node);
            let by_codes = QueryVector::new(model, alone, self.vector, self.spare)?.score(target);
            let by_edges = start_walk(model, self.hubs, alone, self.walks)
                .map_or(0, |(walk, _)| walk.evidence_for(target));
            let part = fixed::mul_div(by_codes - bias + by_edges, weight, divisor.into())
                + linked.map_or(0, |linked| linked.evidence_for(target, Some(node)));
            if part >= best.1 {
                best = (Some(node), part);
            }
        }
        Ok(best.0)
    }
}
