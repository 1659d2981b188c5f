//! Files as their authors published them, from the folder named by `SNEQ_DATA`.

use itertools::Itertools;

use super::{attributes_of, graph, points};
use crate::SparseRows;

/// A way to get each file's bytes, or `None` where the tests are skipped.
fn real_data() -> Option<impl Fn(&str) -> Vec<u8>> {
    let folder = sneq_tests::real_data("")?;
    Some(move |name: &str| std::fs::read(folder.join(name)).expect(name))
}

#[test]
fn edge_lists_and_matrices() {
    let Some(data) = real_data() else { return };
    let says = |name: &str, parts: &[&str]| {
        let (_, summary) = graph(data(&format!("formats/{name}"))).try_read().unwrap();
        assert!(parts.iter().all(|part| summary.contains(part)), "{summary}");
    };
    says("wiki-Vote.txt", &["Read 7115 nodes", "103689 rows"]);
    says(
        "ca-GrQc.txt",
        &["Read 5242 nodes", "28980 rows", "12 loops", "1 title line"],
    );
    says(
        "foodweb-baydry.konect",
        &["Read 128 nodes", "2137 rows", "weights from column 3"],
    );
    says("karate.mtx", &["34 nodes and 78 edges; dropped 0 repeats"]);
    says("jagmesh7.mtx", &["1138 nodes and 3156 edges", "1138 loops"]);
    says("west0067.mtx", &["67 × 67 with 294 entries", "negative"]);
    let oblong = graph(data("formats/lp_afiro.mtx"));
    oblong.is_refused(&["27 × 51", "--bipartite"]);
    oblong
        .bipartite()
        .says("(27 users, 51 items) and 102 edges");
    graph(data("formats/citeseer_full_pickled.npz")).is_refused(&["pickle", "save_npz"]);
}

#[test]
fn citation_graphs() {
    let Some(data) = real_data() else { return };
    let cases = [
        ("graphs/cora_ml.npz", [2995, 8158, 2879, 0, 7]),
        ("formats/cora_ml_dotted_keys.npz", [2995, 8158, 2879, 0, 7]),
        ("graphs/citeseer.npz", [4230, 5337, 602, 89, 6]),
        ("graphs/dblp.npz", [17716, 52867, 1639, 64, 4]),
    ];
    for (name, expected) in cases {
        let dataset = graph(data(name)).read();
        let attributes = &dataset.attributes.as_ref().unwrap().matrix;
        let (nodes, edges) = (dataset.node_count(), dataset.edge_count());
        let empty = (0..nodes).filter(|&node| attributes.columns(node).is_empty());
        let classes = dataset.labels.as_ref().unwrap().classes.len();
        let found = [nodes, edges, attributes.cols(), empty.count(), classes];
        assert_eq!(found, expected);
        assert!((0..nodes).map(|node| node.to_string()).eq(dataset.names));
    }
}

#[test]
fn coauthors_with_communities() {
    let Some(data) = real_data() else { return };
    let case =
        graph(data("graphs/com-dblp.tsv.gz")).labels(data("graphs/com-dblp.top5000.cmty.txt"));
    let dataset = case.says("Read 317080 nodes and 1049866 edges");
    assert_eq!(dataset.labels.unwrap().classes.len(), 5000);
}

#[test]
fn movielens() {
    let Some(data) = real_data() else { return };
    let ratings = graph(data("graphs/movielens/ratings.csv")).bipartite();
    ratings.says("(671 users, 9066 items) and 100004 edges");
    let films = ratings.features(data("graphs/movielens/movies.csv"));
    let dataset = films.says("weights from `rating`");
    let third = &attributes_of(&dataset)[2];
    assert_eq!(third, "3: genres#comedy genres#romance");
    assert_eq!(dataset.attributes.unwrap().matrix.shape(), (671 + 9125, 20));
}

#[test]
fn twitch() {
    let Some(data) = real_data() else { return };
    let file = |name: &str| data(&format!("graphs/twitch-ptbr/{name}"));
    let case = graph(file("edges.csv"))
        .features(file("features.json"))
        .labels(file("target.csv"));
    case.is_refused(&["`mature`", "--label-column"]);
    let case = case.with(|files| files.columns.label = Some("mature".into()));
    case.says("2 classes on 1912 nodes, from labels: `mature`, by `new_id`");
    let dataset = case.says("Read 1912 nodes and 31299 edges");
    assert_eq!(dataset.attributes.unwrap().matrix.columns(1058).len(), 15);
}

#[test]
fn point_sets() {
    let Some(data) = real_data() else { return };
    let cases = [
        ("formats/heart_scale", [270, 13, 2]),
        ("formats/lp_afiro.mtx", [27, 51, 0]),
        ("formats/example_f64_big_endian_fortran.npy", [2, 12, 0]),
        ("points/mnist-10.npz", [2000, 784, 10]),
        ("points/basic-motions.npz", [80, 600, 4]),
        ("points/gas-batch2.svm.gz", [1244, 128, 6]),
        ("points/t10k-images-idx3-ubyte.gz", [10000, 784, 0]),
    ];
    for (name, expected) in cases {
        let points = points::read(data(name)).unwrap();
        let labels = points::own_labels(&data(name)).unwrap_or_default();
        let classes = labels.iter().unique().count();
        assert_eq!([points.count(), points.dims, classes], expected, "{name}");
    }
    let fortran = points::read(data("formats/example_f64_big_endian_fortran.npy")).unwrap();
    assert_eq!(fortran.values, (0..24u8).map(f32::from).collect::<Vec<_>>());
    let rows: Vec<String> = (0..10000).map(|row| row.to_string()).collect();
    let digits = points::truth(data("points/t10k-labels-idx1-ubyte.gz"), &rows);
    assert_eq!(digits.unwrap()[0].as_deref(), Some("7"));
}
