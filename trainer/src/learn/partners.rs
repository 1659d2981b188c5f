//! Which nodes go together: those that share a neighbour, or stand near each other in a history.

use rayon::prelude::*;
use sneq_input::{Dataset, Sparse, SparseRows};

use super::direction::outgoing;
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
    /// The part of that count in which this one came later, or lay two steps along the arrows.
    pub forwards: f32,
    /// The plain number of times.
    pub times: f32,
    /// The count over a power of this one's degree.
    pub affinity: f32,
}

/// The powers to which sizes count against a pair.
#[derive(Clone, Copy)]
pub(crate) struct Discounts {
    /// That of the partner's degree.
    pub partner: f32,
    /// Without an order, that of the degree of each neighbour that the two share.
    pub shared: f32,
}

impl Discounts {
    pub const fn of_partner(partner: f32) -> Self {
        Discounts {
            partner,
            shared: 0.5,
        }
    }
}

/// The `most_each` partners of each node of `graph` that have the most affinity, by rising node. Users have none, and
/// the nodes that a node's own edges lead to are known, so they are no partners.
pub(crate) fn best(
    dataset: &Dataset,
    graph: &Sparse,
    most_each: usize,
    discounts: Discounts,
    progress: Progress,
) -> Result<Vec<Vec<Partner>>> {
    let (nodes, users) = (graph.rows(), dataset.users.unwrap_or(0));
    let scales = Vec::from_iter(
        (0..nodes).map(|node| (1.0 + graph.columns(node).len() as f32).powf(-discounts.partner)),
    );
    let known = outgoing(dataset, graph);
    let baskets = Baskets::new(dataset, graph, discounts.shared);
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
                affinity: tally.count * scales[node as usize],
                ..tally
            }
        };
        let is_news = |partner: &Partner| {
            partner.node != source as u32
                && (users > 0 || !known.contains(source as u32, partner.node))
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
    Unordered {
        graph: &'a Sparse,
        arcs: Option<&'a Sparse>,
        discount: f32,
    },
    Ordered {
        histories: Vec<Vec<u32>>,
        /// For each item, every user and place at which it stands.
        events: Vec<Vec<[u32; 2]>>,
    },
}

impl<'a> Baskets<'a> {
    fn new(dataset: &'a Dataset, graph: &'a Sparse, discount: f32) -> Self {
        let Some(Sequences(histories)) = Sequences::within(dataset, graph) else {
            let arcs = dataset.arcs.as_ref();
            return Baskets::Unordered {
                graph,
                arcs,
                discount,
            };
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
            Baskets::Unordered {
                graph,
                arcs,
                discount,
            } => {
                for &owner in graph.columns(source) {
                    let basket = graph.columns(owner as usize);
                    let stride = basket.len().div_ceil(MOST_PARTNERS);
                    let weight = stride as f32 / (basket.len() as f32).powf(*discount);
                    let partners = basket.iter().skip(source % stride).step_by(stride);
                    let onward = arcs.filter(|arcs| arcs.contains(source as u32, owner));
                    let is_later =
                        |partner| onward.is_some_and(|arcs| arcs.contains(owner, partner));
                    partners.for_each(|&partner| visit(partner, weight, is_later(partner)));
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
