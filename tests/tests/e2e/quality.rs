//! Seeded quality floors on real graphs, each about a point under the measured figure.

use sneq_tests::{eval_row, real_data, succeeds};

/// Holds the codes to their `floors` of AUC, NDCG and, with labels, micro-F1. `line` runs under `graphs/`.
fn assert_floors(line: &str, floors: &[f64]) {
    let Some(folder) = real_data("graphs") else {
        return;
    };
    let figure = eval_row(&folder, &format!("{line} --no-baselines"), "codes");
    for (column, &floor) in ["auc", "ndcg", "micro_f1"].into_iter().zip(floors) {
        let found = figure(column);
        assert!(found >= floor, "{line}: {column} is {found}, not {floor}");
    }
}

#[test]
fn cora_ml_keeps_its_quality() {
    assert_floors("cora_ml.npz --runs 3", &[97.4, 41.6, 82.8]);
}

#[test]
fn citeseer_keeps_its_quality() {
    assert_floors("citeseer.npz --runs 3", &[98.2, 42.2, 85.5]);
}

#[test]
fn dblp_keeps_its_quality() {
    assert_floors("dblp.npz", &[98.1, 25.7, 81.8]);
}

#[test]
fn cora_ml_is_classified_from_its_edges_alone() {
    assert_floors(
        "cora_ml.npz --without attributes,labels --runs 3",
        &[94.8, 39.0, 74.5],
    );
}

#[test]
fn wiki_vote_gains_from_its_directions() {
    assert_floors("../formats/wiki-Vote.txt --directed", &[96.0, 16.0]);
}

#[test]
fn movielens_items_rank_by_history() {
    let line = "movielens/ratings.csv --features movielens/movies.csv --bipartite --items-only";
    assert_floors(line, &[69.7, 22.2]);
}

/// Holds a model with links, at the `bytes` of a benchmark, to its `floors` of recall and NDCG.
fn assert_linked_floors(line: &str, bytes: usize, floors: [f64; 2]) {
    let Some(folder) = real_data("") else {
        return;
    };
    let line = format!("{line} --links auto --max-size {bytes} --no-baselines");
    let figure = eval_row(&folder, &line, "codes+links");
    let found = ["recall", "ndcg"].map(&figure);
    assert!(
        found[0] >= floors[0] && found[1] >= floors[1],
        "{line}: {found:?}"
    );
    assert!(figure("bytes") <= bytes as f64);
}

#[test]
fn lastfm_tells_what_comes_next_from_12_bytes_an_item() {
    assert_linked_floors(
        "lists/lastfm.txt.gz --lists --ordered",
        12 * 3646 + 8192,
        [8.8, 4.9],
    );
}

#[test]
fn movielens_gains_from_links_within_6_bytes_an_item() {
    let line = "graphs/movielens/ratings.csv --bipartite --items-only";
    assert_linked_floors(line, 6 * 9066 + 8192, [16.4, 23.4]);
}

#[test]
fn the_paper_recipe_learns_cora_ml_in_a_short_run() {
    assert_floors(
        "cora_ml.npz --recipe paper --steps 1000",
        &[93.0, 16.0, 76.1],
    );
}

#[test]
fn a_default_model_takes_six_bytes_a_node_and_8_kib() {
    let Some(graph) = real_data("graphs/cora_ml.npz") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let line = format!("train {} --steps 3 -o model", graph.display());
    succeeds(folder.path(), &line);
    let model = std::fs::read(folder.path().join("model")).unwrap();
    assert!(model.len() <= 6 * 2995 + 8 * 1024);
}
