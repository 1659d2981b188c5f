//! Graphs whose edges have a direction, and the split of a file's entries.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use sneq_tests::{column, eval_row, planted, property, refuses, says, succeeds};
use tempfile::{TempDir, tempdir};

/// A ring of 300 nodes, in which each points to some of the next 20.
fn ring() -> TempDir {
    let folder = tempdir().unwrap();
    let edge = |at: u64| {
        format!(
            "{},{}\n",
            at % 300,
            (at + 1 + planted::scrambled(at) % 20) % 300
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
    let folder = ring();
    let folder = folder.path();
    let told = says(
        folder,
        "train follows.csv --directed --links 1 -o model.sneq --save-encoder encoder",
    );
    assert!(told.contains("directed edges"), "{told}");
    assert_eq!(property(folder, "inspect model.sneq", "directed"), "1");
    assert_eq!(property(folder, "inspect model.sneq", "ordered"), "0");
    fs::write(
        folder.join("new.csv"),
        "new,205\nnew,215\n185,new\n195,new\n",
    )
    .unwrap();
    let told = says(
        folder,
        "add model.sneq --encoder encoder --edges new.csv -o model.sneq",
    );
    assert!(
        told.contains("4 directed edges") && !told.contains("warning"),
        "{told}"
    );
    let told = says(
        folder,
        "train follows.csv --steps 1 --from model.sneq -o blind.sneq",
    );
    assert!(
        told.contains("is directed, and the new model is not"),
        "{told}"
    );
    for (query, place) in [("50", 50), ("--like 120 121", 121), ("new", 200)] {
        let found = answers(folder, query);
        let is_ahead = |node: &&String| {
            node.parse()
                .is_ok_and(|node| (place..place + 25).contains(&node))
        };
        assert!(
            found.iter().filter(is_ahead).count() >= 9,
            "{query}: {found:?}"
        );
    }
}

#[test]
fn only_a_node_s_own_edges_are_excluded() {
    let folder = ring();
    succeeds(
        folder.path(),
        "train follows.csv --directed --steps 3 -o model.sneq",
    );
    fs::write(folder.path().join("known.csv"), "1,2\n3,1\n").unwrap();
    let found = answers(folder.path(), "1 -k 300 --exclude known.csv");
    assert!(found.len() == 298 && found.contains(&"3".into()) && !found.contains(&"2".into()));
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
    let folder = ring();
    let flags = ["follows.csv --directed", "follows.csv --split entries"];
    let [directed, blind] =
        flags.map(|flags| saved(folder.path(), flags, ["train", "validation", "test"]));
    assert_eq!(directed, blind);
    let given = fs::read_to_string(folder.path().join("follows.csv")).unwrap();
    assert_eq!(
        HashSet::<&str>::from_iter(given.lines()),
        directed.iter().flatten().map(String::as_str).collect()
    );
    let recall = |flags| {
        eval_row(
            folder.path(),
            &format!("{flags} -k 10 --no-baselines"),
            "codes",
        )("recall")
    };
    let [directed, blind] = flags.map(recall);
    assert!(directed > 1.4 * blind, "{directed} against {blind}");
}

#[test]
fn only_the_split_of_entries_leaves_mirrors_in_training() {
    let folder = ring();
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
fn each_way_of_an_edge_has_its_own_weight_which_a_split_does_not_give_away() {
    let folder = ring();
    let folder = folder.path();
    let rows = fs::read_to_string(folder.join("follows.csv")).unwrap();
    let [_, heavy_back] = [[9, 2], [2, 9]].map(|[there, back]| {
        let both = rows.lines().filter_map(|row| row.split_once(','));
        let both = both.map(|(a, b)| format!("{a},{b},{there}\n{b},{a},{back}\n"));
        let file = format!("source,target,weight\n{}", String::from_iter(both));
        fs::write(folder.join("both.csv"), &file).unwrap();
        succeeds(
            folder,
            &format!("train both.csv --directed --steps 3 -o {there}"),
        );
        file
    });
    assert!(fs::read(folder.join("9")).unwrap() != fs::read(folder.join("2")).unwrap());
    let [train] = saved(folder, "both.csv --directed", ["train"]);
    let given = HashSet::<&str>::from_iter(heavy_back.lines());
    assert!(train.iter().all(|row| given.contains(row.as_str())));
}

#[test]
fn what_knows_no_direction_is_refused() {
    let folder = ring();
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
