//! Evidence against a naive oracle.

extern crate std;

use core::cmp::Reverse;
use std::collections::BTreeSet;
use std::prelude::rust_2024::*;
use std::vec;

use proptest::prelude::*;
use sneq_formats::model::{EdgeParts, Model, ModelParts, SIGNALS, Shape};

use crate::retrieve::tests::{Oracle, random_parts, seeded, top_k};
use crate::retrieve::{Filter, Hit, Hubs, Query, Retriever, Scan, Weighted};

fn with_edges(
    nodes: usize,
    pairs: &[(u32, u32)],
    beam: u32,
    weights: [i32; SIGNALS],
) -> ModelParts {
    let mut lists = vec![BTreeSet::new(); nodes];
    for &(a, b) in pairs {
        lists[a as usize].insert(b);
        lists[b as usize].insert(a);
    }
    let mut parts = random_parts(Shape::new(12, 16, 2).unwrap(), nodes, 5);
    parts.edges = Some(EdgeParts {
        neighbours: lists.into_iter().map(Vec::from_iter).collect(),
        beam,
        weights,
    });
    parts
}

/// The specification, word for word, with no bound on memory.
fn evidence(parts: &ModelParts, set: &[Weighted], target: u32) -> i64 {
    let beam = parts.edges.as_ref().unwrap().beam as usize;
    let has = |sign| set.iter().any(|member| member.weight.signum() == sign);
    let beams = match has(1) && has(-1) {
        true => [beam.div_ceil(2), beam / 2],
        false => [beam; 2],
    };
    one_sign(parts, set, 1, beams[0], target) - one_sign(parts, set, -1, beams[1], target)
}

fn one_sign(parts: &ModelParts, set: &[Weighted], sign: i16, beam: usize, target: u32) -> i64 {
    let edges = parts.edges.as_ref().unwrap();
    let degree = |node: u32| edges.neighbours[node as usize].len() as u64;
    let narrow = |masses: Vec<(u32, u64)>| {
        let shares = masses
            .into_iter()
            .filter_map(|(node, mass)| Some((node, mass.checked_div(degree(node))?)));
        let mut shares: Vec<_> = shares.filter(|&(_, share)| share > 0).collect();
        shares.sort_by_key(|&(node, share)| (Reverse(share), node));
        shares.truncate(beam);
        shares
    };
    let arrivals = |frontier: &[(u32, u64)], node: u32| {
        let next_to = frontier
            .iter()
            .filter(|(source, _)| edges.neighbours[*source as usize].contains(&node));
        next_to.fold((0, 0), |(mass, count), (_, share)| {
            (mass + share, count + 1)
        })
    };
    let step = |frontier: &[(u32, u64)]| {
        let others =
            (0..parts.nodes() as u32).filter(|&node| set.iter().all(|member| member.node != node));
        narrow(
            others
                .map(|node| (node, arrivals(frontier, node).0))
                .collect(),
        )
    };

    let size = |member: &Weighted| u64::from(member.weight.unsigned_abs());
    let starts: Vec<_> = set
        .iter()
        .filter(|member| member.weight.signum() == sign)
        .collect();
    let weight: u64 = starts.iter().map(|member| size(member)).sum();
    let start = narrow(
        starts
            .iter()
            .map(|member| (member.node, (1 << 31) / weight * size(member)))
            .collect(),
    );
    let is_history = parts.users > 0 && starts.iter().all(|member| member.node >= parts.users);
    let first = if is_history { start } else { step(&start) };
    let second = step(&first);
    let third = step(&second);
    let arrived = [first, second, third].map(|frontier| arrivals(&frontier, target));
    if arrived == [(0, 0); 3] {
        return 0;
    }

    let log2 = |value: u64| {
        value.checked_ilog2().map_or(0, |whole| {
            256 * i64::from(whole) + ((256 * value) >> whole) as i64 - 256
        })
    };
    let any = |mass: u64| 256 * i64::from(mass > 0);
    let log_mass = |mass| log2(mass) - 24 * any(mass);
    let exits = starts
        .iter()
        .map(|member| if is_history { 1 } else { degree(member.node) })
        .sum();
    let mut signals = vec![
        256,
        log2(exits),
        log2(degree(target)),
        log_mass(arrived.iter().map(|(mass, _)| mass / 4).sum()),
    ];
    signals.extend(
        arrived
            .iter()
            .flat_map(|&(mass, count)| [any(mass), log_mass(mass), log2(count)]),
    );
    let sum: i64 = signals
        .iter()
        .zip(edges.weights)
        .map(|(signal, weight)| signal * i64::from(weight))
        .sum();
    weight as i64 * sum.div_euclid(256)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn scores_and_answers_equal_the_oracle(
        nodes in 2..150u32,
        pairs in prop::collection::vec(any::<(u32, u32)>(), 0..400),
        hubs in prop_oneof![Just(u32::MAX), 1..5u32],
        beam in prop_oneof![1..6u32, 1..80u32],
        weights in prop_oneof![prop::array::uniform13(-9000..20_000), any::<[i32; SIGNALS]>()],
        members in prop::collection::vec((any::<u32>(), prop_oneof![-1..4i16, any::<i16>()]), 1..5),
        (is_bipartite, is_single, is_listed, allows_seen) in any::<(bool, bool, bool, bool)>(),
        k in 0..40usize,
    ) {
        let users = if is_bipartite { nodes / 2 } else { 0 };
        let sources = if is_bipartite { users } else { nodes };
        // Half of the edges end at a hub.
        let pairs = pairs.iter().map(|&(a, b)| (a, if b >> 31 == 0 { b % hubs } else { b }));
        let pairs: Vec<_> = pairs.map(|(a, b)| (a % sources, users + b % (nodes - users))).collect();
        let mut parts = with_edges(nodes as usize, &pairs, beam, weights);
        parts.users = users;
        let mut set: Vec<_> = members.iter().map(|&(node, weight)| Weighted { node: node % nodes, weight }).collect();
        if is_single {
            set = vec![Weighted { weight: 1, ..set[0] }];
        }
        let query = if is_single { Query::Node(set[0].node) } else { Query::Set(&set) };

        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        prop_assert_eq!(&ModelParts::from(&model), &parts);
        let mut workspace = vec![0xA5; Scan::Small.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
        let (mut memory, mut second) = (vec![0xA5; Hubs::bytes(&model)], vec![0; Scan::Small.workspace_bytes(&model)]);
        let hubs = Hubs::new(&model, &mut memory).unwrap();
        let mut indexed = Retriever::new(&model, Scan::Small, &mut second).unwrap().with_hubs(&hubs);
        let oracle = Oracle::new(&parts);
        let mut expected = Vec::new();
        for node in users..nodes {
            let score = oracle.score(query, node) + evidence(&parts, &set, node);
            prop_assert_eq!(retriever.score(query, node), Ok(score));
            prop_assert_eq!(indexed.score(query, node), Ok(score));
            let is_known = |own: u32| own == node || pairs.contains(&(own, node)) || pairs.contains(&(node, own));
            let is_allowed = allows_seen || set.iter().all(|member| !is_known(member.node));
            expected.extend(is_allowed.then_some(Hit { node, score }));
        }
        expected.sort_by_key(|hit| (Reverse(hit.score), hit.node));
        expected.truncate(k);
        let everything: Vec<u32> = (0..nodes + 2).collect();
        let filter = if is_listed { Filter::default().only(&everything) } else { Filter::default() };
        let filter = filter.allow_seen(allows_seen);
        prop_assert_eq!(top_k(&parts, query, &filter, k), expected);
    }
}

#[test]
fn common_neighbours_lift_a_node_and_known_ones_are_hidden() {
    let mut weights = [0; SIGNALS];
    (weights[4], weights[6]) = (100, 10);
    let mut parts = with_edges(6, &[(0, 1), (0, 2), (1, 4), (2, 4), (2, 3)], 8, weights);
    parts.words.fill(0);
    let hits = top_k(&parts, Query::Node(0), &Filter::default(), 6);
    assert_eq!(
        hits,
        [(4, 110), (3, 100), (5, 0)].map(|(node, score)| Hit { node, score })
    );
}

#[test]
fn a_dislike_lowers_the_nodes_near_it() {
    let mut weights = [0; SIGNALS];
    weights[4] = 100;
    // Node 0 shares a neighbour with 2 and with 4, and node 6 with 2 alone.
    let pairs = [(0, 1), (1, 2), (0, 3), (3, 4), (6, 5), (5, 2)];
    let mut parts = with_edges(8, &pairs, 8, weights);
    parts.words.fill(0);
    let ranked = |set: &[(u32, i16)]| {
        let set = Vec::from_iter(set.iter().map(|&(node, weight)| Weighted { node, weight }));
        let hits = top_k(&parts, Query::Set(&set), &Filter::default(), 8);
        Vec::from_iter(hits.iter().map(|hit| (hit.node, hit.score)))
    };
    assert_eq!(ranked(&[(0, 1), (6, -2)]), [(4, 100), (7, 0), (2, -100)]);
    assert_eq!(ranked(&[(6, -1)]).last(), Some(&(2, -100)));
}
