//! Evidence from a model's edges: the mass that short random walks carry from the query to a node.
//!
//! At each step only a *beam* of nodes, those that send most along each edge, goes on. That bounds
//! the RAM, and since the model fixes the beam, every machine gives the same answer.
//! Likes and dislikes walk apart, and share the beam.

mod flow;
mod frontier;
mod graph;
mod hubs;
mod merge;
#[cfg(all(test, feature = "edges"))]
mod tests;

use core::ops::Range;

use sneq_formats::model::SIGNALS;

use super::copied::CopiedCodes;
use super::query::Query;
use flow::{Arrivals, FRONTIERS, Flow};
use frontier::{Sender, VACANT};
pub(super) use graph::Graph;
pub use hubs::Hubs;
pub(super) use hubs::USES_HUBS;
use merge::{ListHead, Merge};

/// The workspace that walks take, in 32-bit words.
pub(super) const fn workspace_words(beam: usize) -> usize {
    FRONTIERS * beam * (size_of::<Sender>() + size_of::<ListHead>()) / 4
}

/// The walks of one query.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    graph: Graph<'a>,
    /// The frontiers of both flows.
    senders: &'a [Sender],
    /// From the likes, and from the dislikes.
    flows: [Flow; 2],
    /// Whether the nodes that only hubs reach are left to [`for_each_group`](Self::for_each_group).
    has_groups: bool,
}

/// Room for going through the nodes that a [`Walk`] reaches.
pub(super) struct MergeRoom<'a>(&'a mut [ListHead]);

impl<'a> Walk<'a> {
    /// `room` has [`workspace_words`].
    pub fn new(graph: Graph<'a>, query: Query<'_>, room: &'a mut [u32]) -> (Self, MergeRoom<'a>) {
        let beam = graph.edges.beam();
        let (senders, heads) = room
            .split_at_mut_checked(FRONTIERS * beam * 2)
            .unwrap_or_default();
        let (senders, heads) = (senders.as_chunks_mut().0, heads.as_chunks_mut().0);
        senders.fill(VACANT);
        let has = |sign| query.members().any(|member| member.weight.signum() == sign);
        let mut flows = [Flow::default(); 2];
        flows[1].beam = if has(-1) {
            beam >> u32::from(has(1))
        } else {
            0
        };
        flows[0].beam = beam - flows[1].beam;
        flows[1].start = FRONTIERS * flows[0].beam;
        for (flow, sign) in flows.iter_mut().zip([1, -1]) {
            flow.walk(graph, query, sign, senders, heads);
        }
        let walk = Walk {
            graph,
            senders,
            flows,
            has_groups: graph.broadcast(senders).is_some(),
        };
        (walk, MergeRoom(heads))
    }

    /// Whether `node` is linked to one of the query's nodes.
    pub fn is_known(&self, query: Query<'_>, node: u32) -> bool {
        match self.graph.next_to_hub(node) {
            Some(is_next) => query.members().any(|member| is_next(member.node)),
            None => (self.graph.edges.neighbours(node)).any(|neighbour| query.contains(neighbour)),
        }
    }

    /// Calls `visit` with each node that is reached, in rising order, and its evidence.
    pub fn for_each_reached(&self, room: MergeRoom<'_>, mut visit: impl FnMut(u32, i64)) {
        self.merge(room, |node, arrivals| {
            visit(node, self.evidence(node, arrivals))
        });
    }

    /// The same, with the signals from the likes.
    pub fn for_each_signals(
        &self,
        room: MergeRoom<'_>,
        mut visit: impl FnMut(u32, &[i32; SIGNALS]),
    ) {
        self.merge(room, |node, [liked, _]| {
            visit(node, &self.flows[0].signals(self.graph.degree(node), liked))
        });
    }

    fn merge(&self, room: MergeRoom<'_>, mut visit: impl FnMut(u32, &[Arrivals; 2])) {
        let broadcast = self.graph.broadcast(self.senders);
        let mut merge = Merge::new(self.graph.edges, self.senders, broadcast.as_ref(), room.0);
        loop {
            let mut arrivals = Default::default();
            let Some(node) = merge.next(|sender| self.arrive(&mut arrivals, sender)) else {
                return;
            };
            visit(node, &arrivals);
        }
    }

    /// Whether [`for_each_reached`](Self::for_each_reached) leaves out the nodes that only hubs reach.
    #[inline(always)]
    pub fn has_groups(&self) -> bool {
        USES_HUBS && self.has_groups
    }

    /// Calls `visit` with every node, a group at a time, and the evidence of each member that only hubs reach.
    pub fn for_each_group(&self, mut visit: impl FnMut(CopiedCodes<'a>, Range<usize>, i64)) {
        let Some(broadcast) = self.graph.broadcast(self.senders) else {
            return;
        };
        let groups = broadcast.hubs.groups();
        for (places, first, _) in groups.filter(|&(_, first, _)| first >= self.graph.users) {
            let mut arrivals = Default::default();
            broadcast.reach(first, |sender| self.arrive(&mut arrivals, sender));
            visit(
                broadcast.hubs.copied,
                places,
                self.evidence(first, &arrivals),
            );
        }
    }

    /// Whether [`for_each_reached`](Self::for_each_reached) comes to `node`.
    pub fn reaches(&self, node: u32) -> bool {
        self.arrivals(node, self.has_groups())
            .iter()
            .any(Arrivals::any)
    }

    /// The evidence for one node, found from its side.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn evidence_for(&self, node: u32) -> i64 {
        self.evidence(node, &self.arrivals(node, false))
    }

    /// What `node` gets from all the senders, or from all but the hubs.
    fn arrivals(&self, node: u32, but_hubs: bool) -> [Arrivals; 2] {
        let counts = |sender| !(but_hubs && self.graph.next_to_hub(sender).is_some());
        let mut arrivals: [Arrivals; 2] = Default::default();
        if let Some(is_next) = self.graph.next_to_hub(node) {
            let senders = self.senders.iter().enumerate();
            (senders.filter(|&(_, &[sender, _])| is_next(sender) && counts(sender)))
                .for_each(|(index, _)| self.arrive(&mut arrivals, index));
            return arrivals;
        }
        for (flow, arrivals) in self.flows.iter().zip(&mut arrivals) {
            if flow.beam > 0 {
                (self
                    .graph
                    .edges
                    .neighbours(node)
                    .filter(|&sender| counts(sender)))
                .for_each(|sender| flow.arrive_from(arrivals, self.senders, sender));
            }
        }
        arrivals
    }

    #[inline]
    fn arrive(&self, arrivals: &mut [Arrivals; 2], sender: usize) {
        let sign = usize::from(sender >= self.flows[1].start);
        let share = self.senders.get(sender).unwrap_or(&VACANT)[1];
        self.flows[sign].arrive(&mut arrivals[sign], sender, share);
    }

    /// At most 2¹⁸ × 2⁴ × 2³¹ × 2⁵ in size.
    fn evidence(&self, node: u32, arrivals: &[Arrivals; 2]) -> i64 {
        let mut evidence = 0;
        for (flow, arrivals) in self.flows.iter().zip(arrivals) {
            if arrivals.any() {
                let signals = flow.signals(self.graph.degree(node), arrivals);
                let terms = (self.graph.edges.weights().zip(&signals))
                    .map(|(weight, &signal)| i64::from(weight) * i64::from(signal));
                evidence += i64::from(flow.weight) * (terms.sum::<i64>() >> 8);
            }
        }
        evidence
    }
}
