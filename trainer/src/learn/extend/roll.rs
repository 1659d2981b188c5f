//! Which nodes of some additions a model has, and which are to be coded.

use std::collections::HashSet;

use sneq_formats::model::{Gone, Standing};
use sneq_input::{Dataset, SparseRows};

use crate::names::{Directory, Side};

/// The nodes of the additions, by their indices there.
pub(super) struct Roll {
    /// Each one's index in the grown model. Only users may have none.
    pub places: Vec<Option<u32>>,
    /// Those that the model lacks, in rising order.
    pub new: Vec<usize>,
    /// Those, and the old ones that now have more to be coded from, in rising order.
    pub fresh: Vec<usize>,
    /// For each, its edges to trained nodes, or to users who have a trained item.
    pub anchors: Vec<u32>,
}

impl Roll {
    /// `loners` were trained with no edge, as were the nodes that the data lacked.
    pub fn call(
        directory: &Directory,
        standing: &Standing,
        loners: &[String],
        additions: &Dataset,
    ) -> Self {
        let (users, graph) = (additions.users.unwrap_or(0), &additions.adjacency);
        let place = |(node, name): (usize, &String)| match node < users {
            true => (directory.get(Side::Source, name)).filter(|_| directory.is_bipartite()),
            false => directory.get(Side::Target, name),
        };
        let mut places = Vec::from_iter(additions.names.iter().enumerate().map(place));

        let loners = loners
            .iter()
            .filter_map(|name| directory.get(Side::Target, name));
        let absent = standing
            .gone
            .iter()
            .filter(|(_, why)| **why == Gone::Absent);
        let loners: HashSet<u32> = loners.chain(absent.map(|(&place, _)| place)).collect();
        // The edges that a node was coded from, unless training coded it from all of them.
        let coded_from =
            |place| (standing.added.get(&place).copied()).or(loners.contains(&place).then_some(0));
        let is_trained =
            |node: u32| places[node as usize].is_some_and(|place| coded_from(place).is_none());
        let has_trained = |user: usize| graph.columns(user).iter().any(|&item| is_trained(item));
        let is_anchor =
            |node: usize| is_trained(node as u32) || (node < users && has_trained(node));
        let is_anchor = Vec::from_iter((0..places.len()).map(is_anchor));
        let count = |node| {
            graph
                .columns(node)
                .iter()
                .filter(|&&other| is_anchor[other as usize])
                .count() as u32
        };
        let anchors = Vec::from_iter((0..places.len()).map(count));

        let has_more =
            |node: usize, place| coded_from(place).is_some_and(|edges| anchors[node] > edges);
        let is_fresh = |&node: &usize| places[node].is_none_or(|place| has_more(node, place));
        let fresh = Vec::from_iter((users..places.len()).filter(is_fresh));
        let new = Vec::from_iter(fresh.iter().copied().filter(|&node| places[node].is_none()));
        for (&node, place) in new.iter().zip(directory.nodes(Side::Target).end..) {
            places[node] = Some(place);
        }
        Roll {
            places,
            new,
            fresh,
            anchors,
        }
    }

    /// The index of a node that is no user.
    pub fn place(&self, node: usize) -> u32 {
        self.places[node].expect("every item has a place")
    }

    /// The index of a node whose code stays.
    pub fn settled_place(&self, node: usize) -> Option<usize> {
        let place = self.places[node].filter(|_| self.fresh.binary_search(&node).is_err());
        place.map(|place| place as usize)
    }
}
