//! The crowd, dislikes, nodes that are gone, vectors, reasons and variety.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use proptest::prelude::*;
use sneq_formats::model::{
    EdgeParts, Gone, Model, ModelParts, PopularParts, SIGNALS, Shape, SpaceParts,
};

use super::linked_tests::{best, linked_models, scores};
use super::tests::{Oracle, models, noise, random_parts, seeded, top_k};
use super::*;

fn with_retriever<T>(parts: &ModelParts, work: impl FnOnce(&mut Retriever<'_>) -> T) -> T {
    let file = parts.to_bytes().unwrap();
    let model = Model::open(&file).unwrap();
    let mut workspace = vec![0; Scan::Small.workspace_bytes(&model)];
    work(&mut Retriever::new(&model, Scan::Small, &mut workspace).unwrap())
}

/// Gives `parts` a crowd with boosts below 2^`bits`, and marks some nodes as gone.
fn popularised(mut parts: ModelParts, lean: u8, bits: u32, seed: u32) -> ModelParts {
    let (nodes, mut bytes) = (parts.nodes() as u32, noise(seed));
    let vector = bytes
        .by_ref()
        .take(parts.shape.dims())
        .map(u8::cast_signed)
        .collect();
    let boost = |(node, byte): (u32, u8)| [node, u32::from_le_bytes([byte; 4]) >> (32 - bits)];
    let boosts = (seed % 5..nodes).step_by(7).zip(bytes).map(boost).collect();
    parts.popular = Some(PopularParts {
        lean,
        vector,
        boosts,
    });
    (parts.standing.gone).extend(
        (seed % 20..nodes)
            .step_by(11)
            .map(|node| (node, Gone::Removed)),
    );
    parts
}

prop_compose! {
    fn popular_models()(
        parts in prop_oneof![models(), linked_models()], lean in prop_oneof![0..4u8, any::<u8>()],
        bits in 8..=32u32, seed: u32,
    ) -> ModelParts {
        popularised(parts, lean, bits, seed)
    }
}

fn nodes(most: usize) -> impl Strategy<Value = Vec<u32>> {
    prop::collection::vec(any::<u32>(), 0..most)
}

fn within(parts: &ModelParts, nodes: Vec<u32>) -> Vec<u32> {
    Vec::from_iter(nodes.iter().map(|node| node % parts.nodes() as u32))
}

fn listable(parts: &ModelParts) -> impl Iterator<Item = u32> {
    (parts.users..parts.nodes() as u32).filter(|node| !parts.standing.gone.contains_key(node))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_scan_of_a_taste_equals_the_oracle(
        parts in popular_models(), history in prop_oneof![nodes(3), nodes(24)], dislikes in prop_oneof![nodes(2), nodes(30)],
        k in prop_oneof![0..12usize, 0..600usize], only in prop::option::weighted(0.2, nodes(200)), is_set: bool,
    ) {
        let (history, dislikes) = (&within(&parts, history), &within(&parts, dislikes));
        let taste = &Taste { history, dislikes };
        let set = &Vec::from_iter(Query::Taste(taste).members());
        let query = if is_set { Query::Set(set) } else { Query::Taste(taste) };
        let only = only.map(|only| within(&parts, only));
        let filter = only.as_ref().map_or(Filter::default(), |only| Filter::default().only(only));
        let is_allowed = |node: &u32| {
            !history.contains(node) && !dislikes.contains(node) && only.as_ref().is_none_or(|only| only.contains(node))
        };
        let scores = scores(&parts, query);
        prop_assert_eq!(top_k(&parts, query, &filter, k), best(&scores, listable(&parts).filter(is_allowed), k));
        for target in (0..parts.nodes()).step_by(37) {
            prop_assert_eq!(with_retriever(&parts, |all| all.score(query, target as u32)), Ok(scores[target]));
        }
    }

    #[test]
    fn every_scan_of_a_vector_equals_the_oracle(parts in models(), seed: u32, bits in 0..25u32, is_centred: bool) {
        let (mut parts, mut bytes) = (parts, noise(seed).map(|byte| i32::from(byte.cast_signed())));
        let given = Vec::from_iter(bytes.by_ref().take(parts.shape.dims()).map(|value| value << bits));
        let centre = Vec::from_iter(bytes.take(given.len()).map(|value| value * i32::from(is_centred)));
        let moved = |(value, centre): (&i32, &i32)| (i64::from(*value) - i64::from(*centre)).clamp(-1 << 24, 1 << 24);
        let score = |(vector, bias): &(Vec<i64>, i64)| {
            given.iter().zip(&centre).map(moved).zip(vector).map(|(q, x)| 2 * q * x).sum::<i64>() + bias
        };
        let scores = Vec::from_iter(Oracle::new(&parts).0.iter().map(score));
        parts.space = is_centred.then_some(SpaceParts { length: 0, centre });
        prop_assert_eq!(top_k(&parts, Query::Vector(&given), &Filter::default(), 20), best(&scores, listable(&parts), 20));
    }

    #[test]
    fn a_varied_list_is_the_greedy_one(parts in models(), k in 0..12usize, percent in 1..=100u8) {
        let variety = Variety::percent(percent);
        let pool = top_k(&parts, Query::Node(0), &Filter::default(), variety.pool(k));
        let picked = with_retriever(&parts, |all| all.diversify(&mut pool.clone(), k, variety).to_vec());
        prop_assert_eq!(picked, greedy(&parts, pool, k, percent.min(99).into()));
    }
}

/// A varied list, as the specification words it.
fn greedy(parts: &ModelParts, mut pool: Vec<Hit>, k: usize, percent: i64) -> Vec<Hit> {
    if pool.len() <= k {
        return pool;
    }
    let Oracle(nodes) = Oracle::new(parts);
    let distance = |a: &Hit, b: &Hit| -> i64 {
        let pairs = nodes[a.node as usize]
            .0
            .iter()
            .zip(&nodes[b.node as usize].0);
        pairs.map(|(a, b)| (a - b).pow(2)).sum()
    };
    let reach = (2 * pool.iter().map(|hit| distance(&pool[0], hit)).sum::<i64>()
        / pool.len() as i64)
        .max(1);
    let penalty = (pool[0].score - pool[pool.len() - 1].score).max(16) * percent / (100 - percent);
    let cost = |a: &Hit, b: &Hit| {
        penalty * (((reach - distance(a, b)).max(0) * 256 / reach).pow(2) / 256) / 256
    };
    let mut picks: Vec<Hit> = Vec::new();
    while picks.len() < k {
        pool.sort_by_key(|hit| {
            (
                picks.iter().map(|pick| cost(pick, hit)).sum::<i64>() - hit.score,
                hit.node,
            )
        });
        picks.push(pool.remove(0));
    }
    picks.sort_by_key(|hit| (-hit.score, hit.node));
    picks
}

#[test]
#[cfg(feature = "edges")]
fn popular_nodes_that_walks_reach_are_listed_once_with_both_gains() {
    let mut parts = popularised(
        random_parts(Shape::new(4, 16, 8).unwrap(), 300, 1),
        3,
        18,
        0,
    );
    let ring = |node: u32| {
        let mut list = Vec::from_iter([1, 7, 293, 299].map(|step| (node + step) % 300));
        list.sort_unstable();
        list
    };
    parts.edges = Some(EdgeParts {
        neighbours: (0..300).map(ring).collect(),
        beam: 32,
        weights: [9000; SIGNALS],
    });
    let query = Query::Taste(&Taste {
        history: &[13, 50],
        dislikes: &[29],
    });
    let score = |node| with_retriever(&parts, |all| all.score(query, node).unwrap());
    let scores = Vec::from_iter((0..300).map(score));
    let found = top_k(&parts, query, &Filter::default().allow_seen(true), 40);
    assert_eq!(found, best(&scores, listable(&parts), 40));
}

/// Nodes 0 to 3 point north, east, north-east and, a little longer, north again.
fn compass() -> ModelParts {
    let words = vec![0, 100, 100, 0, 60, 70, 0, 110];
    ModelParts::new(Shape::new(1, 4, 2).unwrap(), 1.0, words, vec![0, 1, 2, 3])
}

#[test]
fn as_many_dislikes_as_likes_leave_the_bias_whole() {
    let mut parts = compass();
    parts.bias = Some(vec![0, 0, 500, 0]);
    let query = Query::Taste(&Taste {
        history: &[0],
        dislikes: &[1],
    });
    assert_eq!(
        with_retriever(&parts, |all| all.score(query, 2)),
        Ok(2 * (7000 - 6000) + 500)
    );
}

#[test]
fn the_reason_is_the_member_that_adds_most_with_its_repeats_and_its_links() {
    use sneq_formats::model::{BANDS, Link, LinkParts};

    let mut parts = compass();
    let reason = |parts: &ModelParts, history: &[u32]| {
        let taste = &Taste {
            history,
            dislikes: &[3],
        };
        with_retriever(parts, |all| all.explain(Query::Taste(taste), 2))
    };
    assert_eq!(reason(&parts, &[0, 1]), Ok(Some(0)));
    assert_eq!(reason(&parts, &[1, 0, 1]), Ok(Some(1)));
    assert_eq!(reason(&parts, &[]), Err(Error::NothingPopular));
    assert_eq!(reason(&popularised(compass(), 1, 8, 0), &[]), Ok(None));
    // By the codes, 0 leads by 2,000 / 2. The link's evidence is a quarter of the gain.
    for (gain, expected) in [(3_900, 0), (4_100, 1)] {
        parts.links = Some(LinkParts {
            lists: vec![
                vec![],
                vec![Link {
                    target: 2,
                    level: 0,
                }],
                vec![],
                vec![],
            ],
            strengths: [128; 8],
            age_weights: [1; BANDS],
            gains: [gain; BANDS],
        });
        assert_eq!(reason(&parts, &[0, 1]), Ok(Some(expected)));
    }
}

#[test]
fn a_vector_for_cosines_may_have_any_length_but_not_any_number_of_values() {
    let mut parts = compass();
    parts.space = Some(SpaceParts {
        length: 1000,
        centre: vec![0, 700],
    });
    let score = |given: &[i32]| with_retriever(&parts, |all| all.score(Query::Vector(given), 2));
    for times in [1, 1000, 1 << 28] {
        let expected = 2 * (600 * 60 + (800 - 700) * 70);
        assert!(score(&[3 * times, 4 * times]).unwrap().abs_diff(expected) <= 2 * (60 + 70));
    }
    assert_eq!(score(&[0, 0]), Ok(2 * -700 * 70));
    assert_eq!(score(&[1]), Err(Error::VectorLength { dims: 2 }));
}
