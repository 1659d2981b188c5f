//! Models with an order, links or a crowd against a naive oracle.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use proptest::prelude::*;
use sneq_formats::model::{BANDS, Link, LinkParts, Model, ModelParts, OrderParts, Shape};

use super::tests::{Oracle, models, noise, random_parts, seeded, top_k};
use super::*;

fn random_order(dims: usize, seed: u32) -> OrderParts {
    let mut bytes = noise(seed);
    OrderParts {
        age_weights: [(); BANDS].map(|()| bytes.next().unwrap()),
        turn: bytes.take(dims * dims).map(u8::cast_signed).collect(),
    }
}

/// Up to `most_each` links a node, with gains below 2^`gain_bits`.
fn random_links(nodes: usize, most_each: usize, gain_bits: u32, seed: u32) -> LinkParts {
    let mut bytes = noise(seed);
    let mut number = || u32::from_le_bytes([(); 4].map(|()| bytes.next().unwrap()));
    let list = |_| {
        let count = number() as usize % (most_each + 1);
        let link = |_| Link {
            target: number() % nodes as u32,
            level: number() as u8 % 8,
        };
        let mut list: Vec<Link> = (0..count).map(link).collect();
        list.sort();
        list.dedup_by_key(|link| link.target);
        list
    };
    LinkParts {
        lists: (0..nodes).map(list).collect(),
        strengths: [0, 1, 2, 30, 70, 128, 200, 255],
        age_weights: [(); BANDS].map(|()| number() as u8),
        gains: [(); BANDS].map(|()| number() >> (32 - gain_bits)),
    }
}

/// Every node's score, as the specification words it.
pub(super) fn scores(parts: &ModelParts, query: Query<'_>) -> Vec<i64> {
    const BAND_STARTS: [usize; BANDS] = [
        0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536,
        2048, 3072,
    ];
    let band = |age| BAND_STARTS.iter().rposition(|&start| start <= age).unwrap();
    let lists = query.lists();
    let members = |ages: [u8; BANDS]| -> Vec<(usize, i64)> {
        let Some([history, dislikes]) = lists else {
            let own = query.members();
            return Vec::from_iter(own.map(|member| (member.node as usize, member.weight.into())));
        };
        let weight = |age| {
            if history.len() > 1 {
                ages[band(age)].into()
            } else {
                1
            }
        };
        let likes = history.iter().rev().enumerate();
        let mut members = Vec::from_iter(likes.map(|(age, &node)| (node as usize, weight(age))));
        let total: i64 = members.iter().map(|member| member.1).sum();
        let average = (total / history.len().max(1) as i64).max(1);
        members.extend(dislikes.iter().map(|&node| (node as usize, -average)));
        members
    };
    let dot = |a: &[i64], b: &[i64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<i64>();
    let (Oracle(nodes), dims) = (Oracle::new(parts), parts.shape.dims());

    let weighted = members(
        parts
            .order
            .as_ref()
            .map_or([1; BANDS], |order| order.age_weights),
    );
    let signed =
        |sign: i64| -> i64 { weighted.iter().map(|member| (sign * member.1).max(0)).sum() };
    let (likes, dislikes, crowd) = (signed(1), signed(-1), parts.popular.as_ref());
    let lean = match (lists, crowd) {
        (Some([[], _]), Some(_)) => 1,
        (Some([history, _]), Some(crowd))
            if history.len() < 16 && history.iter().all(|&node| node >= parts.users) =>
        {
            i64::from(crowd.lean) * (likes / history.len() as i64).max(1)
        }
        _ => 0,
    };
    let whole = dislikes.max(likes + lean);
    let is_mean = parts.order.is_some() || parts.links.is_some();
    let divided = |sum: i64| if is_mean { sum / whole.max(1) } else { sum };
    let sum = |dim: usize| {
        let own: i64 = weighted
            .iter()
            .map(|&(node, weight)| weight * nodes[node].0[dim])
            .sum();
        own + (whole - likes + dislikes) * crowd.map_or(0, |crowd| crowd.vector[dim].into())
    };
    let mut vector: Vec<i64> = (0..dims).map(|dim| divided(sum(dim))).collect();
    if is_mean {
        (vector.iter_mut()).for_each(|value| *value = (*value).clamp(-8192, 8192));
    }
    if let Some(order) = &parts.order {
        let turn: Vec<i64> = order.turn.iter().map(|&entry| entry.into()).collect();
        vector = turn
            .chunks(dims)
            .map(|row| dot(row, &vector) / 64)
            .collect();
    }
    let mut scores: Vec<i64> = nodes
        .iter()
        .map(|(other, bias)| 2 * dot(&vector, other) + bias * if is_mean { 1 } else { whole })
        .collect();
    for &[node, boost] in crowd.iter().flat_map(|crowd| &crowd.boosts) {
        scores[node as usize] += i64::from(boost) * divided(256 * (whole - likes)) / 256;
    }

    if let Some(links) = &parts.links {
        let mut sources = members(links.age_weights);
        sources.retain(|member| member.1 > 0);
        let unit = (1 << 24) / sources.iter().map(|member| member.1).sum::<i64>().max(1);
        let liked = members([1; BANDS])
            .iter()
            .filter(|member| member.1 > 0)
            .count();
        let mut masses = vec![0; scores.len()];
        for (source, weight) in sources {
            for link in &links.lists[source] {
                masses[link.target as usize] +=
                    unit * weight * i64::from(links.strengths[usize::from(link.level)]);
            }
        }
        let gain = i128::from(links.gains[band(liked.max(1) - 1)]);
        for (score, mass) in scores.iter_mut().zip(masses) {
            *score += ((i128::from(mass) * gain) >> 32) as i64;
        }
    }
    scores
}

pub(super) fn best(scores: &[i64], allowed: impl Iterator<Item = u32>, k: usize) -> Vec<Hit> {
    let mut hits: Vec<Hit> = allowed
        .map(|node| Hit {
            node,
            score: scores[node as usize],
        })
        .collect();
    hits.sort_by_key(|hit| (-hit.score, hit.node));
    hits.truncate(k);
    hits
}

prop_compose! {
    pub(super) fn linked_models()(
        mut parts in models(), sections in 1..4u8, seed: u32,
        most_each in prop_oneof![0..8usize, 0..=255usize], gain_bits in 12..=32u32,
    ) -> ModelParts {
        parts.order = (sections & 1 != 0).then(|| random_order(parts.shape.dims(), seed));
        parts.links = (sections & 2 != 0).then(|| random_links(parts.nodes(), most_each, gain_bits, !seed));
        parts
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_scan_equals_the_oracle(
        parts in linked_models(),
        history in prop_oneof![prop::collection::vec(any::<u32>(), 0..8), prop::collection::vec(any::<u32>(), 0..150)],
        weights in prop::collection::vec(prop_oneof![-2..4i16, any::<i16>()], 0..6),
        kind in 0..4u8,
        k in prop_oneof![0..12usize, 0..600usize],
        only in prop::option::weighted(0.2, prop::collection::vec(0..520u32, 0..200)),
        except in prop::collection::vec(0..520u32, 0..100),
        allows_seen: bool,
    ) {
        let nodes = parts.nodes() as u32;
        let history: Vec<u32> = history.iter().map(|node| node % nodes).collect();
        let set: Vec<Weighted> = history.iter().zip(weights).map(|(&node, weight)| Weighted { node, weight }).collect();
        let query = match (kind, history.first()) {
            (0, Some(&node)) => Query::Node(node),
            (1, _) => Query::Set(&set),
            (_, None) => Query::Set(&[]),
            _ => Query::History(&history),
        };
        let filter = Filter::default().except(&except);
        let filter = only.as_ref().map_or(filter, |only| filter.only(only));
        let filter = filter.allow_seen(allows_seen);
        let allowed = (parts.users..nodes).filter(|node| {
            (allows_seen || !query.contains(*node)) && !except.contains(node) && only.as_ref().is_none_or(|only| only.contains(node))
        });
        let scores = scores(&parts, query);
        let expected = best(&scores, allowed, k);
        prop_assert_eq!(&top_k(&parts, query, &filter, k), &expected);

        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        let mut workspace = vec![0; Scan::Fast.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
        for target in (0..nodes).step_by(37) {
            prop_assert_eq!(retriever.score(query, target), Ok(scores[target as usize]));
        }
        let (mut memory, mut hits) = (vec![0; Cells::bytes(&model)], vec![Hit::default(); k]);
        let cells = Cells::new(&model, &mut memory).unwrap();
        prop_assert_eq!(retriever.approximate_top_k(&cells, nodes, query, &filter, &mut hits).unwrap(), expected);
    }
}

#[test]
fn a_history_of_thousands_is_answered_in_the_same_room() {
    let shape = Shape::new(12, 16, 16).unwrap();
    let mut parts = random_parts(shape, 6000, 1);
    parts.order = Some(OrderParts {
        age_weights: core::array::from_fn(|band| 24 - band as u8),
        ..random_order(16, 2)
    });
    parts.links = Some(random_links(6000, 6, 30, 3));
    let history: Vec<u32> = (0..3500).collect();
    let query = Query::History(&history);
    assert_eq!(
        top_k(&parts, query, &Filter::default(), 20),
        best(&scores(&parts, query), 3500..6000, 20)
    );
    assert_eq!(
        Scan::Fast.workspace_bytes_with_links(shape),
        Scan::Fast.workspace_bytes_for(shape)
    );
}

#[test]
fn without_an_order_or_links_a_history_is_a_set_of_equal_weights() {
    let (parts, history) = (
        random_parts(Shape::new(4, 16, 8).unwrap(), 200, 1),
        [7, 90, 7, 3],
    );
    let set = history.map(|node| Weighted { node, weight: 1 });
    let best = |query| top_k(&parts, query, &Filter::default(), 10);
    assert_eq!(best(Query::History(&history)), best(Query::Set(&set)));
}
