//! The `order` and `links` sections: what is written is read back, and what is malformed is refused.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sneq_formats::model::{
    BANDS, EdgeParts, Error, Link, LinkParts, Links, Model, ModelParts, OrderParts, SIGNALS,
    SectionName, Shape, band,
};

fn with_links(lists: Vec<Vec<Link>>) -> ModelParts {
    let shape = Shape::new(1, 2, 2).unwrap();
    let mut parts = ModelParts::new(shape, 1.0, vec![1, 2, 3, 4], vec![1; lists.len()]);
    parts.order = Some(OrderParts {
        age_weights: [9; BANDS],
        turn: vec![64, -1, 2, 60],
    });
    parts.links = Some(LinkParts {
        lists,
        strengths: [1, 2, 3, 4, 5, 6, 7, 8],
        age_weights: [3; BANDS],
        gains: [70_000; BANDS],
    });
    parts
}

fn link(target: u32, level: u8) -> Link {
    Link { target, level }
}

fn section<'a>(model: &Model<'a>, name: &str) -> &'a [u8] {
    let mut found = &[][..];
    model.for_each_section(|section| {
        if section.name == name.as_bytes() {
            found = section.bytes
        }
    });
    found
}

fn refusal(name: &str) -> Result<Vec<u8>, Error> {
    Err(Error::BadSection(SectionName::new(name.as_bytes())))
}

fn lists() -> impl Strategy<Value = Vec<Vec<Link>>> {
    (1..300u32, 1..40usize).prop_flat_map(|(nodes, most)| {
        let list = prop::collection::btree_map(0..nodes, 0..8u8, 0..most.min(nodes as usize + 1));
        let list = list.prop_map(|list| {
            list.into_iter()
                .map(|(target, level)| link(target, level))
                .collect()
        });
        prop::collection::vec(list, nodes as usize)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back_and_has_the_size_foretold(lists in lists()) {
        let counts = lists.iter().map(Vec::len);
        let bytes = Links::section_bytes(lists.len() as u32, counts.clone().sum(), counts.max().unwrap() as u8);
        let parts = with_links(lists);
        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        prop_assert_eq!(ModelParts::from(&model), parts);
        prop_assert_eq!(section(&model, "links").len(), bytes);
        prop_assert_eq!(model.links().unwrap().of(u32::MAX).len(), 0);
    }
}

#[test]
fn links_are_packed_to_the_bit() {
    let file = with_links(vec![vec![link(1, 7), link(2, 0)], vec![], vec![link(0, 5)]])
        .to_bytes()
        .unwrap();
    let bytes = section(&Model::open(&file).unwrap(), "links");
    // Counts 2, 0 and 1 in two bits each, then each link's three bits of level and two of target.
    assert_eq!(
        (bytes[0], &bytes[133..]),
        (
            2,
            &[0b1101_0010, 0b1000_0011, 0b101, 0, 0, 0, 0, 0, 0, 0][..]
        )
    );
}

#[test]
fn malformed_sections_are_refused() {
    let too_long = (0..256).map(|target| link(target, 0)).collect();
    for list in [
        vec![link(300, 0)],
        vec![link(1, 8)],
        vec![link(2, 0), link(1, 0)],
        vec![link(1, 0), link(1, 1)],
        too_long,
    ] {
        let mut lists = vec![Vec::new(); 300];
        lists[40] = list;
        assert_eq!(with_links(lists).to_bytes(), refusal("links"));
    }
    let sound = with_links(vec![Vec::new(); 2]);
    let changed = |change: fn(&mut ModelParts)| {
        let mut parts = sound.clone();
        change(&mut parts);
        parts.to_bytes()
    };
    assert_eq!(changed(|parts| parts.codes.push(0)), refusal("links"));
    assert_eq!(
        changed(|parts| parts.order.as_mut().unwrap().turn.push(0)),
        refusal("order")
    );
    let add_edges = |parts: &mut ModelParts| {
        parts.edges = Some(EdgeParts {
            neighbours: vec![vec![1], vec![0]],
            beam: 1,
            weights: [0; SIGNALS],
        })
    };
    assert_eq!(changed(add_edges), refusal("order"));
}

#[test]
fn bands_start_twice_in_each_doubling() {
    let starts: Vec<usize> = (0..10_000)
        .filter(|&age| age == 0 || band(age) != band(age - 1))
        .collect();
    assert_eq!(starts[..10], [0, 1, 2, 3, 4, 6, 8, 12, 16, 24]);
    assert_eq!(
        (starts.len(), starts[BANDS - 1], band(usize::MAX)),
        (BANDS, 3072, BANDS - 1)
    );
}
