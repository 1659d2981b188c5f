//! A file of format version 1, with every section that holds data, which every release must answer from in the same way.
//!
//! The expected values come from a separate reader that follows `docs/model-format.md`. Never write the file again.
#![cfg(feature = "edges")]

use sneq_runtime::model::{Model, Name};
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan, Weighted};

const FILE: &[u8] = include_bytes!("fixtures/version-1.sneq");

#[test]
fn its_contents_are_read() {
    let model = Model::open(FILE).unwrap();
    let mut sections = Vec::new();
    model.for_each_section(|section| sections.push(str::from_utf8(section.name).unwrap()));
    assert_eq!(
        sections.join(" "),
        "shape words codes bias edges classes names display"
    );
    assert_eq!((model.candidates(), model.scale()), (6..300, 1.0 / 64.0));

    let names =
        [0, 1, 2, 3, 4, 5, 99, 100, 299].map(|node| model.names().get(node).unwrap().to_string());
    assert_eq!(names.join(" "), "ada Zürich 007 7 4000000000 12 99 105 309");
    assert_eq!(
        model.display_names().unwrap().get(7),
        Some(Name::Text("Toy Story (1995)"))
    );
    assert!(
        model
            .classes()
            .unwrap()
            .names()
            .iter()
            .eq(["films", "books", "3"].map(Name::from))
    );
    assert!(model.edges().unwrap().neighbours(0).eq([141, 231, 246]));
    let mut vector = [0; 4];
    model.decode(299, &mut vector).unwrap();
    assert_eq!(vector, [-61, -163, -381, 61]);
}

#[test]
fn its_answers_are_the_same() {
    let history = [(21, 3), (36, 1), (299, -2)].map(|(node, weight)| Weighted { node, weight });
    #[rustfmt::skip]
    let cases = [
        (Query::Node(0), [(261, 274_063), (126, 224_678), (171, 210_741), (156, 174_108), (238, 168_591)]),
        (Query::Node(4), [(246, 231_103), (66, 170_183), (126, 158_691), (21, 139_567), (111, 132_624)]),
        (Query::Set(&history), [(203, 2_356_244), (257, 1_779_148), (65, 1_531_764), (51, 1_498_996), (165, 1_493_548)]),
        (Query::Set(&history[..2]), [(203, 1_342_032), (186, 1_316_772), (276, 1_244_578), (257, 1_215_460), (51, 1_178_044)]),
    ];
    let model = Model::open(FILE).unwrap();
    for scan in [Scan::Small, Scan::Fast] {
        let mut workspace = vec![0; scan.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, scan, &mut workspace).unwrap();
        for (query, expected) in cases {
            let hits = &mut [Hit::default(); 5];
            let best = retriever.top_k(query, &Filter::default(), hits).unwrap();
            assert_eq!(best, expected.map(|(node, score)| Hit { node, score }));
        }
        let classes = (6..16).map(|node| retriever.classify(node).unwrap());
        assert!(classes.eq([2, 1, 2, 1, 1, 1, 1, 1, 2, 1]));
    }
}
