//! The walks from a query's likes, or from its dislikes, and the signals that they give.

use sneq_formats::model::SIGNALS;

use super::frontier::{Frontier, Sender, VACANT, shares_of};
use super::graph::Graph;
use super::merge::{ListHead, Merge};
use crate::retrieve::query::Query;

/// Walks of 2, 3 and 4 steps count. Each leaves from the frontier one step short of its end.
pub(super) const FRONTIERS: usize = 3;
/// The mass with which a walk starts.
const WHOLE: u32 = 1 << 31;

/// What reaches one node from each frontier. The masses add up to at most [`WHOLE`] each.
#[derive(Default)]
pub(super) struct Arrivals {
    mass: [u32; FRONTIERS],
    edges: [u32; FRONTIERS],
}

impl Arrivals {
    fn add(&mut self, frontier: usize, share: u32) {
        if let (Some(mass), Some(edges)) =
            (self.mass.get_mut(frontier), self.edges.get_mut(frontier))
        {
            *mass = mass.saturating_add(share);
            *edges += 1;
        }
    }

    pub fn any(&self) -> bool {
        self.edges.iter().any(|&edges| edges > 0)
    }
}

/// The walks from the members of one sign. The default has none.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    /// Where its frontiers start among the query's senders. They follow one another.
    pub start: usize,
    /// The length of each.
    pub beam: usize,
    /// The sum of the members' weights.
    pub weight: i32,
    /// The number of edges by which the walk may leave the members.
    pub degree: u32,
}

impl Flow {
    /// Walks from the members whose weights have this `sign`, and fills its part of `senders`.
    pub fn walk(
        &mut self,
        graph: Graph<'_>,
        query: Query<'_>,
        sign: i16,
        senders: &mut [Sender],
        heads: &mut [ListHead],
    ) -> Option<()> {
        let (first, rest) = senders
            .get_mut(self.start..)?
            .split_at_mut_checked(self.beam)?;
        let (second, rest) = rest.split_at_mut_checked(self.beam)?;
        let third = rest.get_mut(..self.beam)?;

        let members = || (query.members()).filter(|member| member.weight.signum() == sign);
        self.weight = members().map(|member| i32::from(member.weight)).sum();
        let unit = WHOLE.checked_div(self.weight.unsigned_abs())?;
        // A history of items stands for a user, whose walk has taken its first step.
        let is_history = graph.users > 0 && members().all(|member| member.node >= graph.users);
        let mut start = Frontier::new(if is_history { first } else { third });
        for member in members() {
            let (mass, degree) = (unit * u32::from(member.weight.unsigned_abs()), || {
                graph.degree(member.node)
            });
            start.admit(member.node, mass, degree);
            self.degree = (self.degree).saturating_add(if is_history { 1 } else { degree() });
        }
        if !is_history {
            step(graph, query, third, first, heads);
        }
        step(graph, query, first, second, heads);
        step(graph, query, second, third, heads);
        Some(())
    }

    /// Adds what the query's sender of this `index`, which is one of this flow's, sends.
    #[inline]
    pub fn arrive(&self, arrivals: &mut Arrivals, index: usize, share: u32) {
        let own = index.wrapping_sub(self.start);
        let frontier = usize::from(own >= self.beam) + usize::from(own >= 2 * self.beam);
        arrivals.add(frontier, share);
    }

    /// Adds what `neighbour` sends, if it is one of this flow's `senders`.
    pub fn arrive_from(&self, arrivals: &mut Arrivals, senders: &[Sender], neighbour: u32) {
        for frontier in 0..FRONTIERS {
            let start = self.start + frontier * self.beam;
            shares_of(
                senders.get(start..start + self.beam).unwrap_or_default(),
                neighbour,
            )
            .for_each(|share| arrivals.add(frontier, share));
        }
    }

    /// In 256ths, for a node of this `degree`.
    pub fn signals(&self, degree: u32, arrivals: &Arrivals) -> [i32; SIGNALS] {
        let ([two, three, four], edges) = (arrivals.mass, arrivals.edges);
        // Counted from a typical mass, so that small weights suit all the signals.
        let log_mass = |mass| if mass > 0 { log2(mass) - (24 << 8) } else { 0 };
        let any = |mass| i32::from(mass > 0) << 8;
        [
            1 << 8,
            log2(self.degree),
            log2(degree),
            log_mass(two / 4 + three / 4 + four / 4),
            any(two),
            log_mass(two),
            log2(edges[0]),
            any(three),
            log_mass(three),
            log2(edges[1]),
            any(four),
            log_mass(four),
            log2(edges[2]),
        ]
    }
}

/// Fills the frontier `to` from the one before it.
fn step(
    graph: Graph<'_>,
    query: Query<'_>,
    from: &[Sender],
    to: &mut [Sender],
    heads: &mut [ListHead],
) {
    let share = |sender| from.get(sender).unwrap_or(&VACANT)[1];
    let broadcast = graph.broadcast(from);
    let mut merge = Merge::new(graph.edges, from, broadcast.as_ref(), heads);
    let mut next = Frontier::new(to);
    loop {
        let mut mass = 0u32;
        match merge.next(|sender| mass = mass.saturating_add(share(sender))) {
            Some(node) if query.contains(node) => {}
            Some(node) => _ = next.admit(node, mass, || graph.degree(node)),
            None => break,
        }
    }
    let Some(broadcast) = &broadcast else { return };
    for (_, first, members) in broadcast.hubs.groups() {
        let mut mass = 0u32;
        broadcast.reach(first, |sender| mass = mass.saturating_add(share(sender)));
        // The members tie, so once one is too weak the later ones are. One that the merge reached sent more there.
        for &node in members {
            if !(query.contains(node)
                || next.holds(node)
                || next.admit(node, mass, || graph.degree(node)))
            {
                break;
            }
        }
    }
}

/// In 256ths, along a straight line between powers of two. Zero gives zero.
fn log2(value: u32) -> i32 {
    value.checked_ilog2().map_or(0, |whole| {
        (whole << 8 | (value << (31 - whole)) >> 23 & 0xFF) as i32
    })
}
