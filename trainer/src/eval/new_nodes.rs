//! New nodes of a real graph, coded from their attributes alone.

use rand::Rng;
use rand::seq::SliceRandom;

use sneq_input::{Attributes, Dataset, Sparse, SparseRows};
use sneq_runtime::retrieve::Query;

use super::metrics::auc;
use crate::learn::{Encoder, Extender, Settings, train_with};
use crate::math::random::Seed;
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;
use crate::recommender::Recommender;

/// The part of `dataset` on the ascending `nodes`, with no labels.
fn part(dataset: &Dataset, nodes: &[u32], has_edges: bool) -> Dataset {
    let given = dataset.attributes.as_ref().unwrap();
    let renumbered = |(other, weight)| Some((nodes.binary_search(&other).ok()? as u32, weight));
    let edges = |&node: &u32| {
        let edges = dataset.adjacency.row(node as usize).filter(|_| has_edges);
        edges.filter_map(renumbered)
    };
    let adjacency = Sparse::from_rows(nodes.len(), nodes.iter().map(edges));
    let rows = nodes.iter().map(|&node| given.matrix.row(node as usize));
    let matrix = Sparse::from_rows(given.matrix.cols(), rows);
    let names = nodes
        .iter()
        .map(|&node| dataset.names[node as usize].clone())
        .collect();
    let attributes = Some(Attributes {
        matrix,
        columns: given.columns.clone(),
        notation: given.notation,
    });
    Dataset {
        names,
        adjacency,
        attributes,
        labels: None,
        display_names: None,
        arcs: None,
        users: None,
        histories: None,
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

    let settings = Settings {
        with_encoder: true,
        ..Settings::default()
    };
    let trained = train_with(&part(&dataset, &old, true), &settings, Progress::SILENT)?;
    let encoder = Encoder::from_bytes(&trained.encoder.unwrap().to_bytes()?)?;
    let model = ModelFile::from_bytes(trained.bytes)?;
    let extender = Extender::new(&model, &encoder)?;
    let file = extender
        .add(&part(&dataset, &new, false), Progress::SILENT)?
        .bytes;

    let model = ModelFile::from_bytes(file)?;
    let (directory, mut recommender) = (model.directory(), Recommender::new(model.view()));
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
        let mut draws = std::iter::repeat_with(|| random.random_range(0..count));
        let unlinked = draws
            .find(|&unlinked| unlinked != node && !dataset.adjacency.contains(node, unlinked))
            .unwrap();
        links.push(score([node, other]));
        others.push(score([node, unlinked]));
    }
    let auc = auc(&links, others);
    println!("AUC {auc:.2}");
    assert!(auc >= 93.3, "{auc}");
    Ok(())
}
