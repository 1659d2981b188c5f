//! Seeded quality floors on real graphs.

use std::path::Path;

use sneq_tests::{eval_row, real_data, succeeds};

/// The three-seed floors are for the mean of seeds 0 to 2; `graph` is under `graphs/`.
fn assert_floors(graph: &str, flags: &str, method: &str, floors: &[(&str, f64)]) {
    let Some(folder) = real_data("graphs") else {
        return;
    };
    let figure = eval_row(&folder, &format!("{graph} --no-baselines {flags}"), method);
    for &(column, floor) in floors {
        assert!(
            figure(column) >= floor,
            "{graph}: {column} is {}, under {floor}",
            figure(column)
        );
    }
}

#[test]
fn cora_ml_keeps_its_quality() {
    assert_floors(
        "cora_ml.npz",
        "--runs 3",
        "codes",
        &[("auc", 97.2), ("ndcg", 39.0), ("micro_f1", 80.0)],
    );
}

#[test]
fn citeseer_keeps_its_quality() {
    assert_floors(
        "citeseer.npz",
        "--runs 3",
        "codes",
        &[("auc", 98.0), ("ndcg", 39.0), ("micro_f1", 83.0)],
    );
}

#[test]
fn dblp_keeps_its_quality() {
    assert_floors(
        "dblp.npz",
        "",
        "codes",
        &[("auc", 98.0), ("ndcg", 24.0), ("micro_f1", 80.0)],
    );
}

#[test]
fn movielens_items_rank_by_history() {
    let flags = "--features movielens/movies.csv --bipartite --items-only";
    assert_floors("movielens/ratings.csv", flags, "codes", &[("ndcg", 21.0)]);
}

#[test]
fn the_paper_recipe_learns_cora_ml_in_a_short_run() {
    assert_floors(
        "cora_ml.npz",
        "--recipe paper --steps 1000",
        "codes",
        &[("auc", 88.0)],
    );
}

#[test]
fn a_default_model_takes_six_bytes_a_node_and_8_kib() {
    let Some(graph) = real_data("graphs/cora_ml.npz") else {
        return;
    };
    let model = tempfile::NamedTempFile::new().unwrap();
    succeeds(
        Path::new("."),
        &format!(
            "train {} --steps 3 -o {}",
            graph.display(),
            model.path().display()
        ),
    );
    assert!(std::fs::read(model.path()).unwrap().len() <= 6 * 2995 + 8 * 1024);
}
