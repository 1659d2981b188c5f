//! Graphs whose edges have a direction, and the split of a file's entries.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use sneq_tests::{column, eval_row, planted, property, refuses, says, succeeds};
use tempfile::{TempDir, tempdir};

/// Three tiers of 100 nodes, in which `a` points to `b`, `b` to `c`, and `c` to `a`.
fn tiers() -> TempDir {
    let folder = tempdir().unwrap();
    let name = |node: u64| format!("{}{}", ["a", "b", "c"][node as usize / 100 % 3], node % 100);
    let edge = |at: u64| {
        format!(
            "{},{}\n",
            name(at % 300),
            name(at % 300 / 100 * 100 + 100 + planted::scrambled(at) % 100)
        )
    };
    fs::write(
        folder.path().join("follows.csv"),
        String::from_iter((0..2400).map(edge)),
    )
    .unwrap();
    folder
}

fn answers(folder: &Path, line: &str) -> Vec<String> {
    column(folder, &format!("recommend model.sneq {line}"), "node")
}

#[test]
fn a_node_is_sent_where_its_edges_lead_and_so_is_one_added_later() {
    let folder = tiers();
    let folder = folder.path();
    let told = says(
        folder,
        "train follows.csv --directed --links 1 -o model.sneq --save-encoder encoder",
    );
    assert!(told.contains("directed edges"), "{told}");
    assert_eq!(property(folder, "inspect model.sneq", "directed"), "1");
    assert_eq!(property(folder, "inspect model.sneq", "ordered"), "0");
    fs::write(folder.join("new.csv"), "new,b1\nnew,b2\nc1,new\nc2,new\n").unwrap();
    let told = says(
        folder,
        "add model.sneq --encoder encoder --edges new.csv -o model.sneq",
    );
    assert!(
        told.contains("4 directed edges") && !told.contains("warning"),
        "{told}"
    );
    for (query, tier) in [("a1", "b"), ("b1", "c"), ("c1", "a"), ("--like a1 a2", "b")] {
        let found = answers(folder, query);
        assert!(
            found.iter().filter(|node| node.starts_with(tier)).count() >= 9,
            "{query}: {found:?}"
        );
    }
}

#[test]
fn only_a_node_s_own_edges_are_excluded() {
    let folder = tiers();
    succeeds(
        folder.path(),
        "train follows.csv --directed --steps 3 -o model.sneq",
    );
    fs::write(folder.path().join("known.csv"), "a1,b1\nc1,a1\n").unwrap();
    let found = answers(folder.path(), "a1 -k 300 --exclude known.csv");
    assert!(found.len() == 298 && found.contains(&"c1".into()) && !found.contains(&"b1".into()));
}

/// The rows of the `files` of a split that `eval` saved under these `flags`.
fn saved<const N: usize>(folder: &Path, flags: &str, files: [&str; N]) -> [HashSet<String>; N] {
    succeeds(
        folder,
        &format!("eval {flags} --steps 1 --no-baselines --save-split split"),
    );
    files.map(|file| {
        let rows = fs::read_to_string(folder.join(format!("split/{file}.csv"))).unwrap();
        rows.lines().skip(1).map(str::to_owned).collect()
    })
}

#[test]
fn directions_pay_on_the_pairs_that_a_model_without_them_is_tested_on() {
    let folder = tiers();
    let flags = ["follows.csv --directed", "follows.csv --split entries"];
    let [directed, blind] =
        flags.map(|flags| saved(folder.path(), flags, ["train", "validation", "test"]));
    assert_eq!(directed, blind);
    let given = fs::read_to_string(folder.path().join("follows.csv")).unwrap();
    assert_eq!(
        HashSet::<&str>::from_iter(given.lines()),
        directed.iter().flatten().map(String::as_str).collect()
    );
    let recall =
        |flags| eval_row(folder.path(), &format!("{flags} --no-baselines"), "codes")("recall");
    let [directed, blind] = flags.map(recall);
    assert!(directed > 1.4 * blind, "{directed} against {blind}");
}

#[test]
fn only_the_split_of_entries_leaves_mirrors_in_training() {
    let folder = tiers();
    let mirror = |row: &str| {
        row.split_once(',')
            .map(|(a, b)| format!("{b},{a}"))
            .unwrap()
    };
    let rows = fs::read_to_string(folder.path().join("follows.csv")).unwrap();
    let both = String::from_iter(rows.lines().map(|row| format!("{row}\n{}\n", mirror(row))));
    fs::write(folder.path().join("both.csv"), both).unwrap();
    let leaked = |flags| {
        let [train, test] = saved(folder.path(), flags, ["train", "test"]);
        assert!(train.is_disjoint(&test));
        100 * test
            .iter()
            .filter(|row| train.contains(&mirror(row)))
            .count()
            / test.len()
    };
    assert_eq!(leaked("both.csv"), 0);
    assert!((78..92).contains(&leaked("both.csv --split entries")));
}

#[test]
fn what_knows_no_direction_is_refused() {
    let folder = tiers();
    for (line, cause) in [
        (
            "train follows.csv -o m --directed --recipe paper",
            "no account of direction",
        ),
        (
            "train follows.csv -o m --directed --with-edges",
            "no account of direction",
        ),
        (
            "eval follows.csv --directed --split entries",
            "a model with no direction",
        ),
        (
            "eval follows.csv --bipartite --split entries",
            "nodes of one kind",
        ),
    ] {
        let told = refuses(folder.path(), line);
        assert!(told.contains(cause), "{line}: {told}");
    }
}
