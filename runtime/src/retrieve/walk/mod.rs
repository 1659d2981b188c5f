//! Evidence from a model's edges: the mass that short random walks carry from the query to a node.
//!
//! At each step only a *beam* of nodes, those that send most along each edge, goes on. That bounds
//! the RAM, and since the model fixes the beam, every machine gives the same answer.

mod frontier;
mod merge;
#[cfg(all(test, feature = "edges"))]
mod tests;

use sneq_formats::model::{Edges, SIGNALS};

use super::query::{Query, Weighted};
use frontier::{Frontier, Sender, VACANT, shares_of};
use merge::{ListHead, Merge};

/// Walks of 2, 3 and 4 steps count. Each leaves from the frontier one step short of its end.
const FRONTIERS: usize = 3;
/// The mass with which a walk starts.
const WHOLE: u32 = 1 << 31;

/// The workspace that walks take, in 32-bit words.
pub(super) const fn workspace_words(beam: usize) -> usize {
    FRONTIERS * beam * (size_of::<Sender>() + size_of::<ListHead>()) / 4
}

/// What reaches one node from each frontier. The masses add up to at most [`WHOLE`] each.
#[derive(Default)]
struct Arrivals {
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
}

/// The walks of one query.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    edges: Edges<'a>,
    /// The frontiers, one after the other.
    senders: &'a [Sender],
    /// The sum of the query's positive weights.
    weight: u32,
    /// The number of edges by which the walk may leave the query.
    degree: u32,
}

/// Room for going through the nodes that a [`Walk`] reaches.
pub(super) struct MergeRoom<'a>(&'a mut [ListHead]);

impl<'a> Walk<'a> {
    /// `users` is the number of the model's users, and `room` has [`workspace_words`].
    pub fn new(
        edges: Edges<'a>,
        users: u32,
        query: Query<'_>,
        room: &'a mut [u32],
    ) -> (Self, MergeRoom<'a>) {
        let beam = edges.beam();
        let (senders, heads) = room
            .split_at_mut_checked(FRONTIERS * beam * 2)
            .unwrap_or_default();
        let (senders, heads) = (senders.as_chunks_mut().0, heads.as_chunks_mut().0);
        let (first, rest) = senders.split_at_mut_checked(beam).unwrap_or_default();
        let (second, third) = rest.split_at_mut_checked(beam).unwrap_or_default();

        let liked = || query.members().filter(|member| member.weight > 0);
        let weight: u32 = liked().map(|member| member.weight as u32).sum();
        // A history of items stands for a user, whose walk has taken its first step.
        let is_history = users > 0 && liked().all(|member| member.node >= users);
        let mut start = Frontier::new(if is_history { first } else { third });
        let mut degree = 0u32;
        for Weighted { node, weight: own } in liked() {
            let mass = WHOLE.checked_div(weight).unwrap_or(0) * own as u32;
            start.admit(node, mass, || edges.degree(node));
            let exits = if is_history { 1 } else { edges.degree(node) };
            degree = degree.saturating_add(exits);
        }

        let mut step = |from: &[Sender], to: &mut [Sender]| {
            let (mut merge, mut next) = (Merge::new(edges, from, heads), Frontier::new(to));
            loop {
                let mut mass = 0u32;
                let arrive =
                    |sender| mass = mass.saturating_add(from.get(sender).unwrap_or(&VACANT)[1]);
                match merge.next(arrive) {
                    Some(node) if query.contains(node) => {}
                    Some(node) => next.admit(node, mass, || edges.degree(node)),
                    None => break,
                }
            }
        };
        if !is_history {
            step(third, first);
        }
        step(first, second);
        step(second, third);
        let walk = Walk {
            edges,
            senders,
            weight,
            degree,
        };
        (walk, MergeRoom(heads))
    }

    /// Whether `node` is linked to one of the query's nodes.
    pub fn is_known(&self, query: Query<'_>, node: u32) -> bool {
        self.edges
            .neighbours(node)
            .any(|neighbour| query.contains(neighbour))
    }

    /// Calls `visit` with each node that is reached, in rising order, and its signals.
    pub fn for_each_reached(
        &self,
        heads: MergeRoom<'_>,
        mut visit: impl FnMut(u32, &[i32; SIGNALS]),
    ) {
        let beam = self.edges.beam();
        let mut merge = Merge::new(self.edges, self.senders, heads.0);
        loop {
            let mut arrivals = Arrivals::default();
            let arrive = |sender: usize| {
                let frontier = usize::from(sender >= beam) + usize::from(sender >= 2 * beam);
                arrivals.add(frontier, self.senders.get(sender).unwrap_or(&VACANT)[1]);
            };
            let Some(node) = merge.next(arrive) else {
                return;
            };
            visit(node, &self.signals(node, &arrivals));
        }
    }

    /// The evidence for one node, found from its side, or `None` if it is not reached.
    pub fn evidence_for(&self, node: u32) -> Option<i64> {
        let (beam, mut arrivals) = (self.edges.beam(), Arrivals::default());
        for neighbour in self.edges.neighbours(node) {
            for frontier in 0..FRONTIERS {
                let senders = self.senders.get(frontier * beam..(frontier + 1) * beam);
                shares_of(senders.unwrap_or_default(), neighbour)
                    .for_each(|share| arrivals.add(frontier, share));
            }
        }
        (arrivals.edges != [0; FRONTIERS]).then(|| self.evidence(&self.signals(node, &arrivals)))
    }

    /// At most 2¹⁸ × 2⁴ × 2³¹ × 2⁵ in size.
    pub fn evidence(&self, signals: &[i32; SIGNALS]) -> i64 {
        let terms = (self.edges.weights().zip(signals))
            .map(|(weight, &signal)| i64::from(weight) * i64::from(signal));
        i64::from(self.weight) * (terms.sum::<i64>() >> 8)
    }

    /// In 256ths.
    fn signals(&self, node: u32, arrivals: &Arrivals) -> [i32; SIGNALS] {
        let ([two, three, four], edges) = (arrivals.mass, arrivals.edges);
        // Counted from a typical mass, so that small weights suit all the signals.
        let log_mass = |mass| if mass > 0 { log2(mass) - (24 << 8) } else { 0 };
        let any = |mass| i32::from(mass > 0) << 8;
        [
            1 << 8,
            log2(self.degree),
            log2(self.edges.degree(node)),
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

/// In 256ths, along a straight line between powers of two. Zero gives zero.
fn log2(value: u32) -> i32 {
    value.checked_ilog2().map_or(0, |whole| {
        (whole << 8 | (value << (31 - whole)) >> 23 & 0xFF) as i32
    })
}
