//! Every scan against a naive oracle.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sneq_formats::model::{Class, Model, ModelParts, Shape};

use super::scan::Method;
use super::*;

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Arbitrary-looking bytes.
pub(super) fn noise(seed: u32) -> impl Iterator<Item = u8> {
    core::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453))
    })
    .skip(1)
    .map(|state| (state >> 24) as u8)
}

pub(super) fn random_parts(shape: Shape, nodes: usize, seed: u32) -> ModelParts {
    let words = noise(seed)
        .take(shape.total_words() * shape.dims())
        .map(u8::cast_signed);
    let codes = noise(!seed)
        .take(nodes * shape.codebooks())
        .map(|byte| byte & (shape.words() - 1) as u8);
    ModelParts::new(shape, 1.0, words.collect(), codes.collect())
}

/// Each node's vector and bias, in the plainest way.
pub(super) struct Oracle(pub Vec<(Vec<i64>, i64)>);

impl Oracle {
    pub fn new(parts: &ModelParts) -> Self {
        let shape = parts.shape;
        let decode = |code: &[u8]| {
            let entries = code
                .iter()
                .enumerate()
                .map(|(codebook, &word)| codebook * shape.words() + usize::from(word));
            let sum = |dim| {
                entries
                    .clone()
                    .map(|entry| i64::from(parts.words[entry * shape.dims() + dim]))
                    .sum()
            };
            let bias = |entry: usize| parts.bias.as_ref().map_or(0, |bias| i64::from(bias[entry]));
            (
                (0..shape.dims()).map(sum).collect(),
                entries.clone().map(bias).sum(),
            )
        };
        Oracle(parts.codes.chunks(shape.codebooks()).map(decode).collect())
    }

    pub fn score(&self, query: Query<'_>, target: u32) -> i64 {
        let (b, bias) = &self.0[target as usize];
        let product = |source: u32| -> i64 {
            let pairs = self.0[source as usize].0.iter().zip(b);
            pairs.map(|(a, b)| 2 * a * b).sum()
        };
        let weights = || query.members().map(|member| i64::from(member.weight));
        let [likes, dislikes] =
            [1, -1].map(|sign| weights().map(|w| (sign * w).max(0)).sum::<i64>());
        let products = query
            .members()
            .map(|member| i64::from(member.weight) * product(member.node));
        products.sum::<i64>() + likes.max(dislikes) * bias
    }

    pub fn top_k(
        &self,
        query: Query<'_>,
        allowed: impl Iterator<Item = u32>,
        k: usize,
    ) -> Vec<Hit> {
        let others = allowed.filter(|&node| query.members().all(|member| member.node != node));
        let mut hits: Vec<Hit> = others
            .map(|node| Hit {
                node,
                score: self.score(query, node),
            })
            .collect();
        hits.sort_by_key(|hit| (-hit.score, hit.node));
        hits.truncate(k);
        hits
    }
}

/// The top k, which must be the same by every method that this processor has, whole, in steps and with hubs.
pub(super) fn top_k(
    parts: &ModelParts,
    query: Query<'_>,
    filter: &Filter<'_>,
    k: usize,
) -> Vec<Hit> {
    let file = parts.to_bytes().unwrap();
    let model = Model::open(&file).unwrap();
    let mut workspace = vec![0xA5; Scan::Fast.workspace_bytes(&model)];
    let mut hits = vec![Hit::default(); k];
    let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
    let expected = retriever.top_k(query, filter, &mut hits).unwrap().to_vec();
    for method in Method::available(model.shape()) {
        retriever.method = method;
        for step in [1, 70, u32::MAX] {
            let mut search = retriever.search(query, filter, &mut hits).unwrap();
            while search.advance(step) {}
            assert_eq!(search.finish(), expected, "{method:?} in steps of {step}");
        }
    }
    let mut memory = vec![0xA5; Hubs::bytes(&model)];
    let hubs = Hubs::new(&model, &mut memory).unwrap();
    let mut indexed = Retriever::new(&model, Scan::Fast, &mut workspace)
        .unwrap()
        .with_hubs(&hubs);
    for method in Method::available(model.shape()) {
        indexed.method = method;
        assert_eq!(
            indexed.top_k(query, filter, &mut hits).unwrap(),
            expected,
            "{method:?} with hubs"
        );
    }
    let mut small = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
    assert_eq!(small.top_k(query, filter, &mut hits).unwrap(), expected);
    expected
}

fn shapes() -> impl Strategy<Value = Shape> {
    let sizes = prop_oneof![
        Just((12, 4)),
        (1..=20usize, Just(4)),
        (1..=64usize, 1..=8usize)
    ];
    (sizes, prop_oneof![1..10usize, 8..40usize])
        // Many long words would pass the format's bound on scores.
        .prop_map(|((codebooks, bits), dims)| {
            Shape::new(codebooks, 1 << bits, dims.min(640 / codebooks)).unwrap()
        })
}

prop_compose! {
    pub(super) fn models()(
        shape in shapes(), nodes in 1..500usize, seed: u32, users in 0..4u32,
        coarseness in prop_oneof![Just(0), 0..8u32], bias_share in 0..4i32,
    ) -> ModelParts {
        let mut parts = random_parts(shape, nodes, seed);
        // Coarse words make ties.
        parts.words.iter_mut().for_each(|value| *value >>= coarseness);
        parts.users = nodes as u32 * users.saturating_sub(1) / 3;
        // The last share reaches the limit of the format.
        let room = (i32::MAX - parts.score_bound() as i32) / shape.codebooks() as i32 / 128;
        let unit = [0, 1, 300, room][bias_share as usize].min(room);
        let bias = noise(seed ^ 1).take(shape.total_words()).map(|byte| unit * i32::from(byte.cast_signed()));
        parts.bias = (unit > 0).then(|| bias.collect());
        parts
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_scan_equals_the_oracle(
        parts in models(),
        members in prop::collection::vec((any::<u32>(), prop_oneof![-2..4i16, any::<i16>()]), 0..6),
        is_single: bool,
        k in prop_oneof![0..12usize, 0..600usize],
        only in prop::option::weighted(0.2, prop::collection::vec(0..520u32, 0..200)),
        except in prop::collection::vec(0..520u32, 0..100),
        stride in 2..20u32,
    ) {
        let nodes = parts.nodes() as u32;
        let set: Vec<Weighted> = members.iter().map(|&(node, weight)| Weighted { node: node % nodes, weight }).collect();
        let query = match set.first() {
            Some(member) if is_single => Query::Node(member.node),
            _ => Query::Set(&set),
        };
        let test = |node| node % stride != 0;
        let filter = Filter::default().except(&except).matching(&test);
        let filter = only.as_ref().map_or(filter, |only| filter.only(only));
        let allowed = (parts.users..nodes)
            .filter(|node| test(*node) && !except.contains(node) && only.as_ref().is_none_or(|only| only.contains(node)));
        let oracle = Oracle::new(&parts);
        prop_assert_eq!(top_k(&parts, query, &filter, k), oracle.top_k(query, allowed, k));

        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        let mut workspace = vec![0; Scan::Small.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
        for target in (0..nodes).step_by(17) {
            prop_assert_eq!(retriever.score(query, target), Ok(oracle.score(query, target)));
        }
    }
}

fn default_parts(nodes: usize) -> ModelParts {
    random_parts(Shape::new(12, 16, 32).unwrap(), nodes, 7)
}

fn nodes_of(hits: &[Hit]) -> Vec<u32> {
    hits.iter().map(|hit| hit.node).collect()
}

#[test]
fn a_long_scan_equals_the_oracle() {
    let parts = default_parts(20_000);
    let oracle = Oracle::new(&parts);
    for (node, k) in [(0, 1), (9_999, 10), (19_999, 50), (5, 700)] {
        let query = Query::Node(node);
        assert_eq!(
            top_k(&parts, query, &Filter::default(), k),
            oracle.top_k(query, 0..20_000, k)
        );
    }
}

#[test]
fn extreme_words_and_weights_do_not_overflow() {
    let mut parts = random_parts(Shape::new(16, 16, 255).unwrap(), 100, 3);
    for (word, values) in parts.words.chunks_mut(255).enumerate() {
        values.fill(if word % 2 == 0 { i8::MIN } else { i8::MAX });
    }
    parts.codes[..32].fill(0);
    parts.codes[32..48].fill(1);
    let oracle = Oracle::new(&parts);
    let heaviest = [Weighted {
        node: 0,
        weight: i16::MAX,
    }; 8];
    for query in [Query::Node(0), Query::Node(2), Query::Set(&heaviest)] {
        assert_eq!(
            top_k(&parts, query, &Filter::default(), 100),
            oracle.top_k(query, 0..100, 100)
        );
    }
    assert_eq!(oracle.score(Query::Node(0), 1), 255 << 23);
}

#[test]
fn there_are_as_many_answers_as_exist() {
    let parts = default_parts(40);
    let count = |k| top_k(&parts, Query::Node(3), &Filter::default(), k).len();
    assert_eq!([count(0), count(39), count(40), count(41)], [0, 39, 39, 39]);
}

#[test]
fn twins_are_ordered_by_index_and_only_the_query_is_left_out() {
    let mut parts = default_parts(300);
    let code = parts.codes[..12].to_vec();
    parts.codes[..50 * 12].copy_from_slice(&code.repeat(50));
    let best = |k| top_k(&parts, Query::Node(4), &Filter::default(), k);
    assert_eq!(nodes_of(&best(10)), [0, 1, 2, 3, 5, 6, 7, 8, 9, 10]);
    assert_eq!(best(10), best(100)[..10]);
}

#[test]
fn denied_nodes_make_room_for_the_next() {
    let parts = default_parts(300);
    let best =
        |except: &[u32], k| top_k(&parts, Query::Node(4), &Filter::default().except(except), k);
    let thirty = best(&[], 30);
    assert_eq!(best(&nodes_of(&thirty[..20]), 10), thirty[20..]);
    assert_eq!(best(&(0..300).collect::<Vec<_>>(), 10), []);
}

#[test]
fn the_stated_workspace_is_enough_at_any_address_and_a_byte_less_is_not() {
    let parts = default_parts(100);
    let expected = top_k(&parts, Query::Node(1), &Filter::default(), 5);
    for offset in 0..8 {
        let flash = [vec![0; offset], parts.to_bytes().unwrap()].concat();
        let model = Model::open(&flash[offset..]).unwrap();
        for (scan, needed) in [(Scan::Small, 516), (Scan::Fast, 2436)] {
            assert_eq!(scan.workspace_bytes(&model), needed);
            let mut ram = vec![0; offset + needed];
            assert_eq!(
                Retriever::new(&model, scan, &mut ram[offset + 1..]).err(),
                Some(Error::Workspace { needed })
            );
            let mut retriever = Retriever::new(&model, scan, &mut ram[offset..]).unwrap();
            let mut hits = [Hit::default(); 5];
            assert_eq!(
                retriever
                    .top_k(Query::Node(1), &Filter::default(), &mut hits)
                    .unwrap(),
                expected
            );
        }
    }
}

#[test]
fn bad_queries_are_errors() {
    let file = default_parts(10).to_bytes().unwrap();
    let model = Model::open(&file).unwrap();
    let mut workspace = [0; 900];
    let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
    let unknown = Err(Error::UnknownNode { node: 10 });
    assert_eq!(retriever.score(Query::Node(10), 0), unknown);
    assert_eq!(retriever.score(Query::Node(0), 10), unknown);
    let too_heavy = [Weighted {
        node: 0,
        weight: i16::MIN,
    }; 8];
    assert_eq!(
        retriever.score(Query::Set(&too_heavy), 1),
        Err(Error::TooMuchWeight)
    );
    assert_eq!(retriever.classify(0), Err(Error::NoClasses));
}

#[test]
fn the_best_class_wins_and_the_first_in_a_tie() {
    let mut parts = ModelParts::new(
        Shape::new(1, 4, 2).unwrap(),
        1.0,
        vec![9, 0, 0, 9, 0, 0, 1, 1],
        vec![0, 1, 2, 3],
    );
    let class = |vector: [i8; 2], intercept| Class {
        name: String::new(),
        vector: vector.to_vec(),
        intercept,
    };
    parts.classes = vec![class([3, 0], 0), class([0, 3], 0), class([-1, -1], 2)];
    let file = parts.to_bytes().unwrap();
    let model = Model::open(&file).unwrap();
    let mut workspace = [0; 64];
    let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|node| retriever.classify(node).unwrap()),
        [0, 1, 2, 0]
    );
    assert_eq!(
        retriever.class_scores(1).unwrap().collect::<Vec<_>>(),
        [0, 27, -7]
    );
}

#[test]
#[cfg(target_arch = "aarch64")]
fn neon_is_among_the_scans() {
    let shape = Shape::new(12, 16, 32).unwrap();
    assert!(Method::available(shape).any(|method| matches!(method, Method::Shuffle(_))));
}
