//! A file with an `order` and `links`, which every release must answer from in the same way.
//!
//! A separate program that follows `docs/model-format.md` wrote it, and gave the expected values. Never write it again.

use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Retriever, Scan};

const FILE: &[u8] = include_bytes!("fixtures/order-and-links.sneq");

#[test]
fn its_contents_are_read() {
    let model = Model::open(FILE).unwrap();
    let (order, links) = (model.order().unwrap(), model.links().unwrap());
    assert_eq!(order.age_weights[..4], [255, 127, 85, 63]);
    assert_eq!(order.turn[..4], [82, -4, 20, 17]);
    assert_eq!(
        (links.strengths()[7], links.age_weights()[1], links.gain(2)),
        (255, 50, 780_000)
    );
    let last: Vec<_> = links.of(69).map(|link| (link.target, link.level)).collect();
    assert_eq!(last, [(52, 1), (55, 1), (59, 5)]);
}

#[test]
#[cfg(feature = "links")]
fn its_answers_are_the_same() {
    use sneq_runtime::retrieve::{Filter, Hit, Query, Weighted};

    let set = [(21, 3), (36, 1), (69, -2)].map(|(node, weight)| Weighted { node, weight });
    #[rustfmt::skip]
    let cases = [
        (Query::Node(33), [(5, 84_078), (19, 81_932), (53, 76_324), (16, 71_054)]),
        (Query::History(&[5, 69, 33, 12, 40, 12, 64]), [(67, 463_792), (10, 149_311), (20, 131_152), (53, 102_956)]),
        (Query::History(&[64, 12, 40, 12, 33, 69, 5]), [(20, 241_356), (53, 206_516), (41, 192_580), (49, 134_898)]),
        (Query::Set(&set), [(23, 591_185), (48, 431_510), (16, 369_502), (61, 294_970)]),
    ];
    let model = Model::open(FILE).unwrap();
    for scan in [Scan::Small, Scan::Fast] {
        let mut workspace = vec![0; scan.workspace_bytes(&model)];
        let mut retriever = Retriever::new(&model, scan, &mut workspace).unwrap();
        for (query, expected) in cases {
            let hits = &mut [Hit::default(); 4];
            let best = retriever.top_k(query, &Filter::default(), hits).unwrap();
            assert_eq!(best, expected.map(|(node, score)| Hit { node, score }));
        }
    }
}

#[test]
#[cfg(not(feature = "links"))]
fn a_build_without_links_refuses_it() {
    let (model, workspace) = (Model::open(FILE).unwrap(), &mut [0; 4096]);
    let refusal = Retriever::new(&model, Scan::Small, workspace).err();
    assert_eq!(refusal, Some(sneq_runtime::retrieve::Error::LinksNotBuilt));
}
