//! `sneq eval --plot`.

use std::fmt::Write;
use std::fs;

use sneq_tests::{refuses, succeeds};

const NODES: usize = 90;

/// Three rings of 30 nodes, each a class.
fn folder_with_rings() -> tempfile::TempDir {
    let (mut edges, mut labels) = (String::new(), "node,label\n".to_owned());
    for node in 0..NODES {
        for step in [3, 6, 9] {
            writeln!(edges, "{node},{}", (node + step) % NODES).unwrap();
        }
        writeln!(labels, "{node},{}", ["<b>", "R&D", "plain"][node % 3]).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("edges.csv"), edges).unwrap();
    fs::write(folder.path().join("labels.csv"), labels).unwrap();
    folder
}

#[test]
fn the_figure_shows_the_printed_means_and_every_node() {
    let folder = folder_with_rings();
    let line = "eval edges.csv --labels labels.csv --steps 20 --runs 2 --plot e.svg --format json";
    let rows: Vec<serde_json::Value> =
        serde_json::from_str(&succeeds(folder.path(), line)).unwrap();
    let svg = fs::read_to_string(folder.path().join("e.svg")).unwrap();
    let texts: Vec<_> = svg.lines().filter(|line| !line.starts_with('<')).collect();
    for row in rows {
        let name = texts
            .iter()
            .position(|&text| row["method"] == text)
            .expect("each method has a bar");
        let drawn: f64 = texts[name + 1].parse().unwrap();
        assert!(
            (drawn - row["ndcg"].as_f64().unwrap()).abs() < 0.06,
            "{row}: {drawn}"
        );
    }
    for text in ["&lt;b&gt;", "R&amp;D", "Classes: micro-F1", "loss"] {
        assert!(texts.contains(&text), "{text}");
    }
    assert!(svg.matches("<circle").count() > NODES);
}

#[test]
fn items_without_labels_are_drawn_too() {
    let folder = folder_with_rings();
    succeeds(
        folder.path(),
        "eval edges.csv --bipartite --items-only --steps 20 --plot e.svg",
    );
    let svg = fs::read_to_string(folder.path().join("e.svg")).unwrap();
    assert!(svg.contains("NDCG@10") && svg.contains("bits a node"));
    assert!((NODES..2 * NODES).contains(&svg.matches("<circle").count()));
}

#[test]
fn the_figure_never_replaces_an_input() {
    let folder = folder_with_rings();
    assert!(refuses(folder.path(), "eval edges.csv --plot edges.csv").contains("is an input"));
}
