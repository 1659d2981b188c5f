//! Which nodes go together: those that share a neighbour, or stand near each other in a history.

use rayon::prelude::*;
use sneq_input::{Dataset, Sparse, SparseRows};

use super::order::Sequences;
use crate::error::Result;
use crate::progress::Progress;

/// In a history, items up to so many steps apart are a pair. It counts 1 / gap forwards, and half that backwards.
const WIDEST_GAP: usize = 10;
/// Of a larger basket, each member is paired with an even sample of this size.
const MOST_PARTNERS: usize = 1024;

/// A node that goes with another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Partner {
    pub node: u32,
    /// The weighted number of times that the two were together.
    pub count: f32,
    /// The part of that count in which this one came later.
    pub forwards: f32,
    /// The plain number of times.
    pub times: f32,
    /// The count over a power of this one's degree.
    pub affinity: f32,
}

/// The `most_each` partners of each node of `graph` that have the most affinity, by rising node. Degrees count against
/// it to the power `discount`. Users have none, and a node's own neighbours are known, so they are no partners.
pub(crate) fn best(
    dataset: &Dataset,
    graph: &Sparse,
    most_each: usize,
    discount: f32,
    progress: Progress,
) -> Result<Vec<Vec<Partner>>> {
    let (nodes, users) = (graph.rows(), dataset.users.unwrap_or(0));
    let discounts = Vec::from_iter(
        (0..nodes).map(|node| (1.0 + graph.columns(node).len() as f32).powf(-discount)),
    );
    let baskets = Baskets::new(graph, Sequences::within(dataset, graph));
    let of_source = |tallies: &mut Vec<Partner>, source: usize| {
        let mut met = Vec::new();
        if source >= users && most_each > 0 {
            baskets.for_each_partner(source, |node, weight, is_later| {
                let tally = &mut tallies[node as usize];
                met.extend((tally.times == 0.0).then_some(node));
                tally.count += weight;
                tally.forwards += if is_later { weight } else { 0.0 };
                tally.times += 1.0;
            });
        }
        let take = |node: u32| {
            let tally = std::mem::take(&mut tallies[node as usize]);
            Partner {
                node,
                affinity: tally.count * discounts[node as usize],
                ..tally
            }
        };
        let is_news = |partner: &Partner| {
            partner.node != source as u32
                && (users > 0 || !graph.contains(source as u32, partner.node))
        };
        let mut best: Vec<Partner> = met.into_iter().map(take).filter(is_news).collect();
        if best.len() > most_each {
            best.select_nth_unstable_by(most_each, |a, b| b.affinity.total_cmp(&a.affinity));
            best = best[..most_each].to_vec();
        }
        best.sort_unstable_by_key(|partner| partner.node);
        best
    };
    // Few and long stretches, since each clears a tally for every node.
    const STRETCHES: usize = 16;
    let mut lists = Vec::with_capacity(nodes);
    for stretch in 1..=STRETCHES {
        let sources = (lists.len()..nodes * stretch / STRETCHES).into_par_iter();
        lists.par_extend(sources.map_init(|| vec![Partner::default(); nodes], of_source));
        progress.step("pairs", stretch, STRETCHES)?;
    }
    Ok(lists)
}

/// The groups within which nodes make pairs.
enum Baskets<'a> {
    /// The neighbours of each node.
    Unordered(&'a Sparse),
    Ordered {
        histories: Vec<Vec<u32>>,
        /// For each item, every user and place at which it stands.
        events: Vec<Vec<[u32; 2]>>,
    },
}

impl<'a> Baskets<'a> {
    fn new(graph: &'a Sparse, sequences: Option<Sequences>) -> Self {
        let Some(Sequences(histories)) = sequences else {
            return Baskets::Unordered(graph);
        };
        let mut events = vec![Vec::new(); graph.rows()];
        for (user, history) in (0..).zip(&histories) {
            (0..)
                .zip(history)
                .for_each(|(place, &item)| events[item as usize].push([user, place]));
        }
        Baskets::Ordered { histories, events }
    }

    /// Calls `visit` with each node that shares a basket with `source`, the pair's weight, and whether it came later.
    fn for_each_partner(&self, source: usize, mut visit: impl FnMut(u32, f32, bool)) {
        match self {
            Baskets::Unordered(graph) => {
                for &owner in graph.columns(source) {
                    let basket = graph.columns(owner as usize);
                    let stride = basket.len().div_ceil(MOST_PARTNERS);
                    let weight = stride as f32 / (basket.len() as f32).sqrt();
                    let partners = basket.iter().skip(source % stride).step_by(stride);
                    partners.for_each(|&partner| visit(partner, weight, false));
                }
            }
            Baskets::Ordered { histories, events } => {
                for &[user, place] in &events[source] {
                    let (earlier, later) = histories[user as usize].split_at(place as usize);
                    for (gap, &partner) in (1..=WIDEST_GAP).zip(&later[1..]) {
                        visit(partner, 1.0 / gap as f32, true);
                    }
                    for (gap, &partner) in (1..=WIDEST_GAP).zip(earlier.iter().rev()) {
                        visit(partner, 0.5 / gap as f32, false);
                    }
                }
            }
        }
    }
}
