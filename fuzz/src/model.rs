//! A model that opens must answer every question, and the same on every scan.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use sneq_formats::message::checksum;
use sneq_formats::model::{
    CellParts, Class, EdgeParts, LEVELS, Link, LinkParts, Model, ModelParts, OrderParts, Shape,
};
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan, Taste, Weighted};

use crate::arrays::damage;

const CHECKSUM_AT: usize = 12;
const BODY_AT: usize = 16;

/// Opens `bytes` as they are, and then a model made from them, damaged and given a good checksum.
pub fn damaged(bytes: &[u8]) {
    question(bytes);
    let source = &mut Unstructured::new(bytes);
    let Ok(Ok(mut file)) = parts(source).map(|parts| parts.to_bytes()) else {
        return;
    };
    if damage(&mut file, source).is_ok() {
        let sum = checksum(&file[BODY_AT..]);
        file[CHECKSUM_AT..BODY_AT].copy_from_slice(&sum.to_le_bytes());
        question(&file);
    }
}

fn several<'a, T>(
    count: usize,
    source: &mut Unstructured<'a>,
    mut one: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..count).map(|_| one(source)).collect()
}

/// A small model with any of the optional sections.
pub(crate) fn parts(source: &mut Unstructured) -> Result<ModelParts> {
    let sections: u8 = source.arbitrary()?;
    let has = |bit: u8| sections >> bit & 1 == 1;
    let (codebooks, dims) = (source.int_in_range(1..=4)?, source.int_in_range(1..=2)?);
    let words = *source.choose(&[2, 8, 16])?;
    let nodes = *source.choose(&[3, 1, 9, 33])?;
    let mut parts = ModelParts::new(
        Shape::new(codebooks, words, dims).expect("it is within the limits"),
        1.0,
        several(codebooks * words * dims, source, Unstructured::arbitrary)?,
        several(nodes * codebooks, source, |source| {
            source.int_in_range(0..=words as u8 - 1)
        })?,
    );
    let name = |source: &mut Unstructured| {
        Ok(source.choose(&["0", "1", "2", "900", "é", ""])?.to_string())
    };
    if has(0) {
        parts.users = source.choose_index(nodes)? as u32;
    }
    if has(1) {
        let entry = |source: &mut Unstructured| Ok(source.arbitrary::<i32>()? >> 3);
        parts.bias = Some(several(codebooks * words, source, entry)?);
    }
    parts.names = has(2).then(|| several(nodes, source, name)).transpose()?;
    parts.display_names = has(3).then(|| several(nodes, source, name)).transpose()?;
    parts.classes = several(2 * usize::from(has(4)), source, |source| {
        Ok(Class {
            name: name(source)?,
            vector: several(dims, source, Unstructured::arbitrary)?,
            intercept: source.arbitrary()?,
        })
    })?;
    if has(5) {
        let marks: [u16; 4] = source.arbitrary()?;
        let links =
            |a: u32, b: u32| a != b && marks[(a ^ b) as usize % 4] >> ((a + b) % 16) & 1 == 1;
        let all = 0..nodes as u32;
        let list = |a| all.clone().filter(|&b| links(a, b)).collect();
        parts.edges = Some(EdgeParts {
            neighbours: all.clone().map(list).collect(),
            beam: source.int_in_range(1..=8)?,
            weights: source.arbitrary()?,
        });
    }
    if !has(5) && source.arbitrary()? {
        parts.order = Some(OrderParts {
            age_weights: source.arbitrary()?,
            turn: several(dims * dims, source, Unstructured::arbitrary)?,
        });
    }
    if !has(5) && source.arbitrary()? {
        let lists = several(nodes, source, |source| {
            let [first, stride, level]: [u8; 3] = source.arbitrary()?;
            let targets = (first.into()..nodes as u32).step_by(1 + usize::from(stride));
            let level = level % LEVELS as u8;
            Ok(targets
                .take(9)
                .map(|target| Link { target, level })
                .collect())
        })?;
        parts.links = Some(LinkParts {
            lists,
            strengths: source.arbitrary()?,
            age_weights: source.arbitrary()?,
            gains: source.arbitrary()?,
        });
    }
    if has(6) {
        let count = source.int_in_range(1..=3)?;
        for cell in 0..count {
            parts.cells.push(CellParts {
                centre: several(dims, source, Unstructured::arbitrary)?,
                bias: source.arbitrary()?,
                members: (parts.users + cell..nodes as u32)
                    .step_by(count as usize)
                    .collect(),
            });
        }
    }
    Ok(parts)
}

fn question(file: &[u8]) {
    let Ok(model) = Model::open(file) else {
        return;
    };
    let parts = ModelParts::from(&model);
    assert_eq!(parts.nodes(), model.nodes() as usize);
    assert_eq!(model.names().iter().count(), parts.nodes());

    // Opening does not check that each edge is in the lists of both its ends, as the writer does.
    let is_writable = parts.to_bytes().is_ok();

    let last = model.nodes() - 1;
    let history = [(0, i16::MAX), (last, i16::MIN)].map(|(node, weight)| Weighted { node, weight });
    for query in [
        Query::Node(0),
        Query::Node(last),
        Query::Set(&history),
        Query::History(&[0, last, 0]),
        Query::Taste(&Taste {
            history: &[last],
            dislikes: &[0, 0],
        }),
        Query::Vector(&vec![i32::MIN; model.shape().dims()]),
    ] {
        let [small, fast] = [Scan::Small, Scan::Fast].map(|scan| answers(&model, scan, query));
        assert_eq!(small, fast);
        assert!(!is_writable || small.iter().all(|(hit, score)| hit.score == *score));
    }
}

/// The best few, each with its score as a pair.
fn answers(model: &Model, scan: Scan, query: Query) -> Vec<(Hit, i64)> {
    let mut workspace = vec![0; scan.workspace_bytes(model)];
    let mut retriever = Retriever::new(model, scan, &mut workspace).expect("it has its workspace");
    assert_eq!(retriever.classify(0).is_ok(), model.classes().is_some());
    let mut hits = [Hit::default(); 4];
    let near = retriever.top_k_in_cells(1, query, &Filter::default(), &mut hits);
    let near = near.expect("its nodes exist");
    assert!(
        near.iter()
            .all(|hit| model.candidates().contains(&hit.node))
    );
    let hits = (retriever.top_k(query, &Filter::default(), &mut hits)).expect("its nodes exist");
    assert!(hits.is_sorted_by_key(|hit| (-hit.score, hit.node)));
    assert!(
        hits.iter()
            .all(|hit| model.candidates().contains(&hit.node))
    );
    let scored = |&hit: &Hit| (hit, retriever.score(query, hit.node).expect("it exists"));
    hits.iter().map(scored).collect()
}
