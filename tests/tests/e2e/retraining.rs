//! `sneq train --from`, `sneq remove`, and what a size is spent on.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use sneq_formats::model::{Model, ModelParts};
use sneq_tests::{column, planted, property, refuses, says, succeeds};
use tempfile::tempdir;

fn parts(folder: &Path, name: &str) -> ModelParts {
    ModelParts::from(&Model::open(&fs::read(folder.join(name)).unwrap()).unwrap())
}

/// Copies the file `from` without the rows that have one of these `cells`.
fn without(folder: &Path, from: &str, cells: &[&str], to: &str) {
    let text = fs::read_to_string(folder.join(from)).unwrap();
    let kept = text
        .lines()
        .filter(|row| !row.split(',').any(|cell| cells.contains(&cell)));
    fs::write(
        folder.join(to),
        String::from_iter(kept.map(|row| format!("{row}\n"))),
    )
    .unwrap();
}

fn unlisted(folder: &Path, model: &str) -> Vec<String> {
    let listed = column(
        folder,
        &format!("recommend {model} --popular -k 9999"),
        "node",
    );
    let (parts, listed) = (parts(folder, model), BTreeSet::from_iter(listed));
    let items = parts.names.unwrap().split_off(parts.users as usize);
    items
        .into_iter()
        .filter(|name| !listed.contains(name))
        .collect()
}

#[test]
fn indices_stay_and_a_node_that_is_gone_still_speaks_for_its_community() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write(folder, 200);
    without(folder, "edges.csv", &["n0", "n7"], "first.csv");
    without(folder, "edges.csv", &["n2"], "second.csv");
    for (before, after) in [
        ("", "--bits 32"),
        ("--with-edges", "--with-edges"),
        ("--bits 24", "--links 2"),
    ] {
        succeeds(folder, &format!("train first.csv {before} -o a.sneq"));
        let said = says(
            folder,
            &format!("train second.csv {after} --from a.sneq -o b.sneq"),
        );
        assert!(said.contains("2 new, 1 no longer in the data"), "{said}");
        let [old, new] = ["a.sneq", "b.sneq"].map(|name| parts(folder, name).names.unwrap());
        assert_eq!(new, [old, vec!["n0".into(), "n7".into()]].concat());
        assert_eq!(unlisted(folder, "b.sneq"), ["n2"]);
        for (node, community) in [("n2", 2), ("n7", 3), ("n5", 1)] {
            let found = planted::communities(&succeeds(
                folder,
                &format!("recommend b.sneq {node} --format csv"),
            ));
            assert!(
                found.iter().filter(|&&found| found == community).count() >= 7,
                "{node}: {found:?}"
            );
        }
    }
    let fits = |old: &str, new: &str| {
        let stamp = property(folder, &format!("inspect {old}"), "stamp");
        property(
            folder,
            &format!("inspect {new} --stamp {stamp}"),
            "history_fits",
        )
    };
    // Two successors of one model give their first new index to different nodes.
    without(folder, "edges.csv", &["n0"], "third.csv");
    succeeds(folder, "train third.csv --steps 3 --from a.sneq -o c.sneq");
    assert_eq!(
        [
            fits("a.sneq", "b.sneq"),
            fits("b.sneq", "a.sneq"),
            fits("c.sneq", "b.sneq")
        ],
        ["yes", "no", "no"]
    );
}

#[test]
fn training_starts_from_the_old_vectors() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write(folder, 200);
    let vectors = |name: &str| {
        let npy = sneq_tests::sneq(folder)
            .args(["export", name, "--as", "npy", "-o", "-"])
            .unwrap()
            .stdout;
        Vec::from_iter(
            npy[128..]
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes)),
        )
    };
    succeeds(folder, "train edges.csv -o a.sneq");
    let cosine = |flags: &str| {
        succeeds(
            folder,
            &format!("train edges.csv --seed 1 {flags} -o b.sneq"),
        );
        vectors("a.sneq")
            .iter()
            .zip(vectors("b.sneq"))
            .map(|(a, b)| a * b)
            .sum::<f32>()
            / 200.0
    };
    let [warm, cold] = ["--from a.sneq", ""].map(cosine);
    assert!(warm > 0.6 && cold.abs() < 0.3, "{warm} {cold}");
}

#[test]
fn what_was_absent_comes_back_and_what_was_removed_does_not() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write_shop(folder);
    without(folder, "purchases.csv", &["comb", "c7"], "less.csv");
    let train = |file: &str, flags: &str| {
        says(
            folder,
            &format!(
                "train {file} --bipartite --steps 6 --save-encoder m.encoder -o m.sneq {flags}"
            ),
        )
    };
    train("purchases.csv", "");
    succeeds(folder, "remove m.sneq foam -o m.sneq");
    train("less.csv", "--from m.sneq --max-size 6000");
    assert!(fs::metadata(folder.join("m.sneq")).unwrap().len() <= 6000);
    assert_eq!(
        BTreeSet::from_iter(unlisted(folder, "m.sneq")),
        ["comb", "foam"].map(String::from).into()
    );
    succeeds(
        folder,
        "add m.sneq --encoder m.encoder --edges purchases.csv -o added.sneq",
    );
    train("purchases.csv", "--from m.sneq");
    assert_eq!(
        [unlisted(folder, "added.sneq"), unlisted(folder, "m.sneq")],
        [["foam"]; 2]
    );
    succeeds(folder, "remove m.sneq foam --undo -o m.sneq");
    assert!(unlisted(folder, "m.sneq").is_empty());

    succeeds(folder, "train less.csv --bipartite --steps 6 -o m.sneq");
    assert!(train("purchases.csv", "--from m.sneq").contains("left out 1 new user"));
    assert!(refuses(folder, "remove m.sneq fome -o m.sneq").contains("did you mean `foam`"));
}

#[test]
fn a_model_that_cannot_be_followed_is_refused_and_kept() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write_shop(folder);
    planted::write(folder, 40);
    succeeds(
        folder,
        "train purchases.csv --bipartite --items-only --steps 3 -o m.sneq",
    );
    succeeds(folder, "export m.sneq --as bin --no-names -o nameless.sneq");
    let before = fs::read(folder.join("m.sneq")).unwrap();
    for (line, cause) in [
        (
            "purchases.csv --bipartite --from m.sneq",
            "add --items-only",
        ),
        ("purchases.csv --from m.sneq", "add --bipartite"),
        (
            "edges.csv --bipartite --items-only --from m.sneq",
            "none of the data's ids",
        ),
        (
            "purchases.csv --bipartite --items-only --from nameless.sneq",
            "without its names",
        ),
    ] {
        let said = refuses(folder, &format!("train {line} -o m.sneq"));
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(fs::read(folder.join("m.sneq")).unwrap(), before);
}

#[test]
fn a_model_from_before_stamps_is_followed() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write(folder, 200);
    fs::write(
        folder.join("old.sneq"),
        include_bytes!("../../fixtures/encoder-v1.sneq"),
    )
    .unwrap();
    assert!(refuses(folder, "recommend old.sneq --popular").contains("when it is trained again"));
    succeeds(
        folder,
        "export old.sneq --as bin --no-names -o nameless.sneq",
    );
    succeeds(
        folder,
        "train edges.csv --steps 6 --from old.sneq -o new.sneq",
    );
    for old in ["old.sneq", "nameless.sneq"] {
        let stamp = property(folder, &format!("inspect {old}"), "stamp");
        assert_eq!(
            property(
                folder,
                &format!("inspect new.sneq --stamp {stamp}"),
                "history_fits"
            ),
            "yes"
        );
    }
}

#[test]
fn titles_that_take_the_room_of_codes_are_named() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write(folder, 200);
    let titles = (0..200).map(|node| {
        format!(
            "n{node},t{},The very long title of film number {node:03}\n",
            node % 4
        )
    });
    fs::write(
        folder.join("titles.csv"),
        format!("node,tag,title\n{}", String::from_iter(titles)),
    )
    .unwrap();
    let train =
        "train edges.csv --features titles.csv --name-column title --steps 3 -o m.sneq --max-size";
    let said = says(folder, &format!("{train} 10000"));
    assert!(
        said.contains("warning: titles take 8015 of the 10000")
            && said.contains("drop --name-column"),
        "{said}"
    );
    assert!(refuses(folder, &format!("{train} 8000")).contains("are titles; drop --name-column"));
    let said = says(folder, &format!("{train} 1MiB --save-encoder m.encoder"));
    assert!(!said.contains("titles take"), "{said}");

    fs::write(folder.join("renamed.csv"), "node,tag,title\nn1,t1,Short\n").unwrap();
    succeeds(
        folder,
        "add m.sneq --encoder m.encoder --features renamed.csv --name-column title -o m.sneq",
    );
    assert_eq!(
        parts(folder, "m.sneq").display_names.unwrap()[parts(folder, "m.sneq")
            .names
            .unwrap()
            .iter()
            .position(|name| name == "n1")
            .unwrap()],
        "Short"
    );
}
