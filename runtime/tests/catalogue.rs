//! Files with the sections of a changing catalogue and of packed vectors, which every release must answer from in the same way.
//!
//! The expected values come from a separate reader that follows `docs/model-format.md`. Never write the files again.
#![cfg(all(feature = "taste", feature = "vectors"))]

use sneq_runtime::model::{Gone, Model, ModelParts};
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan, Taste};

const CATALOGUE: &[u8] = include_bytes!("fixtures/catalogue.sneq");
const PACKED: &[u8] = include_bytes!("fixtures/packed.sneq");

fn best(file: &[u8], query: Query<'_>) -> [(u32, i64); 3] {
    let model = Model::open(file).unwrap();
    let (mut workspace, mut hits) = ([0; 1024], [Hit::default(); 3]);
    let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
    retriever
        .top_k(query, &Filter::default(), &mut hits)
        .unwrap();
    hits.map(|hit| (hit.node, hit.score))
}

#[test]
fn their_contents_are_read_and_written_again() {
    let model = Model::open(CATALOGUE).unwrap();
    assert_eq!(model.stamp(), 0xd93b_77fe);
    assert!(model.keeps(0x4a22_7521) && !model.keeps(0x4a22_7520));
    let standing = ModelParts::from(&model).standing;
    assert_eq!(
        standing.gone,
        [(1, Gone::Removed), (5, Gone::Absent)].into()
    );
    assert_eq!(standing.added, [(60, 2)].into());
    for file in [CATALOGUE, PACKED] {
        assert_eq!(
            ModelParts::from(&Model::open(file).unwrap())
                .to_bytes()
                .unwrap(),
            file
        );
    }
}

#[test]
fn their_answers_are_the_same() {
    let of_taste = |history, dislikes| best(CATALOGUE, Query::Taste(&Taste { history, dislikes }));
    assert_eq!(of_taste(&[], &[]), [(0, 11_209), (2, 11_209), (4, 10_671)]);
    assert_eq!(of_taste(&[0], &[]), [(3, 47_549), (6, 45_460), (9, 43_145)]);
    assert_eq!(
        of_taste(&[5, 60], &[3]),
        [(2, 64_797), (11, 60_228), (8, 59_023)]
    );
    assert_eq!(
        of_taste(&[0], &[2, 4, 7]),
        [(3, 108_768), (6, 108_055), (9, 106_062)]
    );
    assert_eq!(
        best(PACKED, Query::Vector(&[5, -2, 3])),
        [(38, 5_084), (10, 4_016), (13, 3_737)]
    );
}
