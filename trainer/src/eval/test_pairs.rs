//! Taking the test pairs out of a dataset, by each of the rules.

use std::collections::HashSet;
use std::ops::Add;

use sneq_input::{Dataset, Histories, Repeats, Sparse, SparseRows};

use super::protocol::{SplitRule, known_edges, pairs_of};
use crate::math::graph::{self, Pair};
use crate::math::hold_out::{HeldOut, hold_out, spare};
use crate::math::random::Seed;

const TEST_SHARE: f64 = 0.1;

/// What training may know of `dataset`, and the pairs to test on, none of which is an edge of that.
pub(super) fn take(dataset: &Dataset, rule: &SplitRule, seed: Seed) -> (Dataset, Vec<Pair>) {
    let (graph, nodes) = (&dataset.adjacency, dataset.node_count());
    let events = events(dataset);
    let repeats = (dataset.histories.as_ref()).map_or(Repeats::Max, |all| all.repeats);
    let mut arcs = dataset.arcs.clone();
    let (known, adjacency, mut test): (Vec<(u32, u32)>, _, Vec<Pair>) = match rule {
        SplitRule::Given(pairs) => {
            let is_news = |&[a, b]: &Pair| a != b && !known_edges(dataset).contains(a, b);
            let pairs = Vec::from_iter(pairs.iter().copied().filter(is_news));
            let once_each = as_graph(dataset, &pairs);
            (
                events,
                graph.clone(),
                pairs_of(dataset, &once_each).collect(),
            )
        }
        SplitRule::Random | SplitRule::Entries if let Some(arcs) = &mut arcs => {
            let pairs = spare(
                pairs_of(dataset, arcs).collect(),
                nodes,
                TEST_SHARE,
                nodes,
                seed,
            );
            let tested = as_graph(dataset, &pairs);
            *arcs = arcs.filter_map(|a, b, weight| (!tested.contains(a, b)).then_some(weight));
            // Afresh, or an edge that stays would keep the weight of its tested reverse.
            (events, arcs.undirected(), pairs)
        }
        SplitRule::Random | SplitRule::Entries => {
            // A rare item may lose its only rating, as a new one would have none.
            let HeldOut { kept, pairs } =
                hold_out(graph, TEST_SHARE, dataset.users.unwrap_or(nodes), seed);
            let known = events.into_iter().filter(|&(a, b)| kept.contains(a, b));
            (known.collect(), kept, pairs)
        }
        SplitRule::Last | SplitRule::Time => {
            let cuts = match rule {
                SplitRule::Last => last_novelties(&events, nodes),
                _ => {
                    vec![events.len() - (events.len() as f64 * TEST_SHARE).round() as usize; nodes]
                }
            };
            let is_early = |&(time, &(user, _)): &(usize, &(u32, u32))| time < cuts[user as usize];
            let known = Vec::from_iter(
                events
                    .iter()
                    .enumerate()
                    .filter(is_early)
                    .map(|(_, &event)| event),
            );
            let kept = graph_of(graph, &known, &events, repeats);
            let later = graph::edges(graph)
                .map(|edge| edge.0)
                .filter(|&[user, item]| !kept.contains(user, item));
            (known, kept.clone(), later.collect())
        }
    };
    // A user with no past cannot be asked for.
    test.retain(|pair| dataset.users.is_none() || !adjacency.columns(pair[0] as usize).is_empty());
    let histories = dataset.histories.is_some().then(|| {
        let mut histories = Histories::new(nodes, known, None);
        histories.repeats = repeats;
        histories
    });
    (
        Dataset {
            adjacency,
            arcs,
            histories,
            ..dataset.clone()
        },
        test,
    )
}

/// The graph of these `pairs` of the nodes of `dataset`, with directions if that has them.
pub(super) fn as_graph(dataset: &Dataset, pairs: &[Pair]) -> Sparse {
    let nodes = dataset.node_count();
    match dataset.arcs {
        Some(_) => Sparse::from_entries(
            nodes,
            nodes,
            pairs.iter().map(|&[a, b]| (a, b, 1.0)).collect(),
            f32::max,
        ),
        None => graph::from_pairs(nodes, pairs),
    }
}

/// Every user and item, from the oldest to the newest. Where only each user's own order is known, they go user by user.
pub(super) fn events(dataset: &Dataset) -> Vec<(u32, u32)> {
    let Some(histories) = &dataset.histories else {
        return Vec::new();
    };
    let mut events = Vec::with_capacity(histories.event_count());
    for user in 0..dataset.node_count() {
        let rank = |place: usize| histories.ranks(user).map_or(0, |ranks| ranks[place]);
        let items = histories.targets(user).iter().enumerate();
        events.extend(items.map(|(place, &item)| (rank(place), (user as u32, item))));
    }
    events.sort_by_key(|event| event.0);
    events.into_iter().map(|event| event.1).collect()
}

/// For each user, the place among `events` at which they last turn to a new item, unless it is their only one.
fn last_novelties(events: &[(u32, u32)], nodes: usize) -> Vec<usize> {
    let (mut cuts, mut is_started) = (vec![events.len(); nodes], vec![false; nodes]);
    let mut seen = HashSet::new();
    for (time, &(user, item)) in events.iter().enumerate() {
        if seen.insert((user, item)) && std::mem::replace(&mut is_started[user as usize], true) {
            cuts[user as usize] = time;
        }
    }
    cuts
}

/// The edges of `graph` that are among the `early` events. A summed weight loses the share of the later ones.
fn graph_of(graph: &Sparse, early: &[(u32, u32)], all: &[(u32, u32)], repeats: Repeats) -> Sparse {
    let counts = |events: &[(u32, u32)]| {
        let both_ways = events.iter().flat_map(|&(a, b)| [(a, b, 1.0), (b, a, 1.0)]);
        Sparse::from_entries(graph.rows(), graph.rows(), both_ways.collect(), f32::add)
    };
    let early = counts(early);
    if repeats != Repeats::Sum {
        return graph.filter_map(|a, b, weight| early.contains(a, b).then_some(weight));
    }
    let all = counts(all);
    graph.filter_map(|a, b, weight| {
        let [early, all] = [&early, &all].map(|counts| counts.get(a as usize, b as usize));
        Some(weight * (early? / all?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DatasetBuilder;

    /// Each user's known history and the test pairs, for a log in which each word is a user's letter and an item's.
    fn split(log: &str, rule: &SplitRule) -> (Vec<String>, Vec<String>) {
        let mut builder = DatasetBuilder::bipartite();
        builder.ordered();
        for event in log.split(' ') {
            builder.edge(&event[..1], &event[1..]).unwrap();
        }
        let (known, test) = take(&builder.build().unwrap(), rule, Seed(0));
        let spelled = |nodes: &[u32]| {
            String::from_iter(
                nodes
                    .iter()
                    .map(|&node| known.names[node as usize].as_str()),
            )
        };
        let histories = known.histories.as_ref().unwrap();
        for (user, item, _) in known.adjacency.entries().filter(|entry| entry.0 < entry.1) {
            assert!(histories.targets(user as usize).contains(&item));
        }
        let pasts = (0..known.users.unwrap()).map(|user| spelled(histories.targets(user)));
        (
            pasts.collect(),
            test.iter().map(|pair| spelled(pair)).collect(),
        )
    }

    #[test]
    fn the_last_new_item_is_tested_and_nothing_after_it_is_known() {
        let (pasts, test) = split("Ax Bx Ay Cz Ax Cz Az Bw Ay", &SplitRule::Last);
        assert_eq!(pasts, ["xyx", "x", "zz"]);
        assert_eq!(test, ["Az", "Bw"]);
    }

    #[test]
    fn the_last_tenth_is_tested_but_for_repeats_and_new_users() {
        let (pasts, test) = split(&("Ax By ".repeat(18) + "Ay Ax Cx Az"), &SplitRule::Time);
        assert_eq!(pasts, ["x".repeat(18), "y".repeat(18), String::new()]);
        assert_eq!(test, ["Ay", "Az"]);
    }

    #[test]
    fn a_summed_weight_holds_no_later_purchase() {
        let mut log = DatasetBuilder::bipartite();
        let items = ["x", "x", "y", "x", "x"];
        log.ordered()
            .repeats(Repeats::Sum)
            .list("A", items)
            .unwrap();
        let (known, _) = take(&log.build().unwrap(), &SplitRule::Last, Seed(0));
        assert_eq!(known.adjacency.values(0), [2.0]);
    }

    #[test]
    fn an_edge_that_stays_does_not_keep_the_weight_of_its_tested_reverse() {
        let mut graph = DatasetBuilder::directed();
        for node in 0..100 {
            let [a, b] = [node, node + 1].map(|node| node.to_string());
            graph
                .weighted_edge(&a, &b, 1.0)
                .unwrap()
                .weighted_edge(&b, &a, 5.0)
                .unwrap();
        }
        let (known, test) = take(&graph.build().unwrap(), &SplitRule::Random, Seed(0));
        let heavy = test.iter().filter(|[a, b]| a > b);
        let left =
            Vec::from_iter(heavy.filter_map(|&[a, b]| known.adjacency.get(a as usize, b as usize)));
        assert!(!left.is_empty() && left.iter().all(|&&weight| weight == 1.0));
    }

    #[test]
    fn given_pairs_count_once_and_only_if_they_are_news() {
        let (pasts, test) = split("Ax By", &SplitRule::Given(vec![[0, 3], [0, 2], [0, 3]]));
        assert_eq!(pasts, ["x", "y"]);
        assert_eq!(test, ["Ay"]);
    }
}
