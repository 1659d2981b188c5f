//! Cells against the full scan.

extern crate std;

use std::prelude::rust_2024::*;
use std::vec;

use proptest::prelude::*;
use sneq_formats::model::{CellParts, Model, ModelParts, Shape};

use crate::retrieve::scan::Method;
use crate::retrieve::tests::{Oracle, models, noise, random_parts, seeded};
use crate::retrieve::{Cells, Error, Filter, Hit, Query, Retriever, Scan, Weighted};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn visiting_all_is_exact_and_visiting_few_gives_true_scores_and_a_full_list(
        parts in models(),
        members in prop::collection::vec((any::<u32>(), prop_oneof![-2..4i16, any::<i16>()]), 0..4),
        k in 0..40usize,
        stride in 1..20u32,
        offset in 0..4usize,
    ) {
        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        let needed = Cells::bytes(&model);
        let mut memory = vec![0xA5; offset + needed];
        prop_assert_eq!(Cells::new(&model, &mut memory[offset + 1..]).err(), Some(Error::Workspace { needed }));
        let cells = Cells::new(&model, &mut memory[offset..]).unwrap();

        let set: Vec<_> = members.iter().map(|&(node, weight)| Weighted { node: node % model.nodes(), weight }).collect();
        let test = |node| node % stride == 0;
        let (query, filter) = (Query::Set(&set), Filter::default().matching(&test));
        let mut workspace = vec![0; Scan::Fast.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
        let mut hits = vec![Hit::default(); model.nodes() as usize];
        let ranked = retriever.top_k(query, &filter, &mut hits).unwrap().to_vec();
        let exact = &ranked[..k.min(ranked.len())];
        let mut hits = vec![Hit::default(); k];
        let few = retriever.approximate_top_k(&cells, 1, query, &filter, &mut hits).unwrap().to_vec();
        prop_assert_eq!(few.len(), exact.len());
        prop_assert!(few.iter().eq(ranked.iter().filter(|hit| few.contains(hit))));
        for method in Method::available(model.shape()) {
            retriever.method = method;
            prop_assert_eq!(retriever.approximate_top_k(&cells, u32::MAX, query, &filter, &mut hits).unwrap(), exact);
            prop_assert_eq!(retriever.approximate_top_k(&cells, 1, query, &filter, &mut hits).unwrap(), &few);
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn stored_cells_give_the_best_of_the_best_cells(
        mut parts in models(), count in 1..=128_u32, node: u32, weight in prop_oneof![Just(1), 1..i16::MAX], k in 1..20_usize, nodes in 0..600_u32,
    ) {
        let (dims, all) = (parts.shape.dims(), parts.users..parts.nodes() as u32);
        // Words and their biases are within the bound on scores.
        parts.cells = Vec::from_iter((0..count).map(|cell| {
            let word = cell as usize % parts.shape.total_words();
            CellParts {
                centre: parts.words[word * dims..][..dims].to_vec(),
                bias: parts.bias.as_ref().map_or(0, |bias| bias[word]),
                members: all.clone().filter(|node| node * node / 7 % count == cell).collect(),
            }
        }));
        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        prop_assert_eq!(&ModelParts::from(&model).cells, &parts.cells);
        let set = [Weighted { node: node % model.nodes(), weight }];
        let (query, oracle) = (Query::Set(&set), Oracle::new(&parts));

        let mut ranked = parts.cells.clone();
        ranked.sort_by_key(|cell| {
            let products = cell.centre.iter().zip(&oracle.0[set[0].node as usize].0);
            -products.map(|(&c, q)| 2 * i64::from(c) * q).sum::<i64>() - i64::from(cell.bias)
        });
        let mut seen = Vec::new();
        for cell in ranked {
            if seen.len() < nodes as usize || seen.iter().filter(|&&node| node != set[0].node).count() < k {
                seen.extend(cell.members);
            }
        }
        // A heavy query's scores for the cells are rounded, and may tie.
        let (nodes, seen) = if weight == 1 { (nodes, seen) } else { (u32::MAX, all.collect()) };
        let expected = oracle.top_k(query, seen.into_iter(), k);
        let (mut workspace, mut hits) = (vec![0; Scan::Fast.workspace_bytes(&model)], vec![Hit::default(); k]);
        for method in Method::available(model.shape()) {
            let scan = if matches!(method, Method::Plain) { Scan::Small } else { Scan::Fast };
            let mut retriever = Retriever::new(&model, scan, &mut workspace).unwrap();
            retriever.method = method;
            prop_assert_eq!(retriever.top_k_in_cells(nodes, query, &Filter::default(), &mut hits).unwrap(), &expected);
        }
    }
}

#[test]
fn cells_that_miss_or_repeat_a_node_are_refused() {
    let with = |lists: [&[u32]; 2]| {
        let mut parts = random_parts(Shape::new(2, 16, 1).unwrap(), 4, 1);
        let cell = |members: &[u32]| CellParts {
            centre: vec![0],
            bias: 0,
            members: members.to_vec(),
        };
        parts.cells = lists.map(cell).to_vec();
        parts.to_bytes().is_ok()
    };
    assert!(with([&[0, 3], &[1, 2]]) && !with([&[0, 3], &[0, 3]]));
    assert!(!with([&[0, 3], &[1]]) && !with([&[0, 3], &[1, 3]]) && !with([&[3, 0], &[1, 2]]));
}

/// 200 groups of nodes that share their first six words, which are the longer ones.
fn grouped(nodes: usize) -> ModelParts {
    let mut parts = random_parts(Shape::new(12, 16, 16).unwrap(), nodes, 3);
    parts.words[6 * 16 * 16..]
        .iter_mut()
        .for_each(|value| *value /= 3);
    for (node, code) in parts.codes.chunks_mut(12).enumerate() {
        let shared = noise(node as u32 % 200).skip(1).map(|byte| byte % 16);
        code[..6]
            .iter_mut()
            .zip(shared)
            .for_each(|(word, shared)| *word = shared);
    }
    parts
}

#[test]
fn a_twentieth_of_the_nodes_holds_nearly_all_the_best() {
    let file = grouped(10_000).to_bytes().unwrap();
    let model = Model::open(&file).unwrap();
    let mut memory = vec![0; Cells::bytes(&model)];
    let cells = Cells::new(&model, &mut memory).unwrap();
    let mut workspace = vec![0; Scan::Fast.workspace_bytes(&model)];
    let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
    let (all, [exact, found]) = (Filter::default(), &mut [[Hit::default(); 10]; 2]);
    let mut kept = 0;
    for query in (0..100).map(|node| Query::Node(node * 97)) {
        let exact = retriever.top_k(query, &all, exact).unwrap();
        let found = retriever
            .approximate_top_k(&cells, 500, query, &all, found)
            .unwrap();
        kept += found.iter().filter(|hit| exact.contains(hit)).count();
    }
    assert!(kept >= 950, "{kept} of 1000");
}

#[test]
fn the_cells_of_another_model_are_refused() {
    let files = [100, 101].map(|nodes| grouped(nodes).to_bytes().unwrap());
    let [model, other] = files.each_ref().map(|file| Model::open(file).unwrap());
    let mut memory = vec![0; Cells::bytes(&other)];
    let cells = Cells::new(&other, &mut memory).unwrap();
    let mut workspace = vec![0; Scan::Small.workspace_bytes(&model)];
    let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace).unwrap();
    let answer =
        retriever.approximate_top_k(&cells, 9, Query::Node(0), &Filter::default(), &mut []);
    assert_eq!(answer, Err(Error::ForeignCells));
}
