//! A file with `cells`, which every release must answer from in the same way.
//!
//! A separate program that follows `docs/model-format.md` wrote it, and gave the expected values. Never write it again.

use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};

const FILE: &[u8] = include_bytes!("fixtures/cells.sneq");

#[test]
fn its_contents_and_its_answers_are_the_same() {
    let model = Model::open(FILE).unwrap();
    assert!(model.cells().unwrap().members(4).eq([3, 258, 599]));
    let (mut workspace, hits) = ([0; 1024], &mut [Hit::default(); 3]);
    let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace).unwrap();
    for (nodes, expected) in [
        (1, [(35, 12564), (362, 12564), (365, 12564)]),
        (600, [(146, 12996), (35, 12564), (362, 12564)]),
    ] {
        let best = retriever.top_k_in_cells(nodes, Query::Node(2), &Filter::default(), hits);
        assert_eq!(
            best.unwrap(),
            expected.map(|(node, score)| Hit { node, score })
        );
    }
}
