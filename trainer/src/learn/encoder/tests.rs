//! New nodes of a real graph, coded from their attributes alone.

use rand::Rng;
use rand::seq::SliceRandom;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::Query;

use super::*;
use crate::math::random::Seed;
use crate::query::{Directory, Recommender, Side};
use sneq_input::Attributes;

/// The part of `dataset` on the ascending `nodes`, with no labels.
fn part(dataset: &Dataset, nodes: &[u32], has_edges: bool) -> Dataset {
    let given = dataset.attributes.as_ref().unwrap();
    let (mut adjacency, mut matrix) = (
        Sparse::with_width(nodes.len()),
        Sparse::with_width(given.matrix.width()),
    );
    for &node in nodes {
        let edges = dataset.adjacency.row(node as usize).filter(|_| has_edges);
        adjacency.push_row(edges.filter_map(|(other, weight)| {
            Some((nodes.binary_search(&other).ok()? as u32, weight))
        }));
        matrix.push_row(given.matrix.row(node as usize));
    }
    let names = nodes
        .iter()
        .map(|&node| dataset.names[node as usize].clone())
        .collect();
    let attributes = Some(Attributes {
        matrix,
        columns: given.columns.clone(),
    });
    Dataset {
        names,
        adjacency,
        attributes,
        labels: None,
        display_names: None,
        users: None,
    }
}

#[test]
fn the_links_of_a_hidden_tenth_of_cora_ml_are_found_from_attributes() -> anyhow::Result<()> {
    let Some(folder) = sneq_tests::real_data("") else {
        return Ok(());
    };
    let dataset = crate::GraphFiles::new(folder.join("graphs/cora_ml.npz"))
        .read()?
        .0;
    let (random, count) = (&mut Seed(0).generator(), dataset.node_count() as u32);
    let mut old: Vec<u32> = (0..count).collect();
    old.shuffle(random);
    let mut new = old.split_off(old.len() * 9 / 10);
    old.sort_unstable();
    new.sort_unstable();

    let (seen, settings) = (part(&dataset, &old, true), Settings::default());
    let trained = crate::learn::on_every_edge(&seen, &settings)?;
    let encoder = Encoder::from_bytes(&Encoder::fit(&seen, &settings, &trained).to_bytes()?)?;
    let file = extend(
        &Model::open(&trained.model.to_bytes()?)?,
        &encoder,
        &part(&dataset, &new, false),
    )?
    .model
    .to_bytes()?;

    let model = Model::open(&file)?;
    let (directory, mut recommender) = (Directory::new(&model), Recommender::new(&model));
    let mut score = |pair: [u32; 2]| {
        let [a, b] = pair.map(|node| {
            directory
                .get(Side::Target, &dataset.names[node as usize])
                .unwrap()
        });
        [(a, b), (b, a)]
            .map(|(a, b)| recommender.retriever().score(Query::Node(a), b).unwrap() as f64)
            .iter()
            .sum::<f64>()
    };
    let (mut links, mut others) = (Vec::new(), Vec::new());
    for (node, other, _) in dataset
        .adjacency
        .entries()
        .filter(|entry| new.contains(&entry.0))
    {
        let mut strangers = std::iter::repeat_with(|| random.random_range(0..count));
        let stranger = strangers
            .find(|&stranger| stranger != node && !dataset.adjacency.contains(node, stranger))
            .unwrap();
        links.push(score([node, other]));
        others.push(score([node, stranger]));
    }
    let auc = crate::eval::auc(&links, others);
    println!("AUC {auc:.2}");
    assert!(auc >= 90.5, "{auc}");
    Ok(())
}
