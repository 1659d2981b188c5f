//! `sneq add`.

use std::fs;
use std::path::Path;

use sneq_formats::model::{Model, ModelParts};
use sneq_tests::{planted, refuses, succeeds};
use tempfile::{TempDir, tempdir};

const ADD: &str = "add model.sneq --encoder model.encoder -o grown.sneq";

fn trained(flags: &str) -> TempDir {
    let folder = tempdir().unwrap();
    planted::write(folder.path(), 200);
    succeeds(
        folder.path(),
        &format!(
            "train edges.csv --features tags.csv -o model.sneq --save-encoder model.encoder {flags}"
        ),
    );
    write_additions(folder.path());
    folder
}

fn write_additions(folder: &Path) {
    fs::write(
        folder.join("new-tags.csv"),
        "node,tags\ntagged,t1a|t1c|unseen\nboth,t3b\n",
    )
    .unwrap();
    fs::write(
        folder.join("new-edges.csv"),
        "source,target\nlinked,n2\nlinked,n6\nlinked,n10\nboth,n7\nfar,linked\n",
    )
    .unwrap();
}

fn parts(folder: &Path, name: &str) -> ModelParts {
    ModelParts::from(&Model::open(&fs::read(folder.join(name)).unwrap()).unwrap())
}

fn assert_adds_to_communities(folder: &Path) {
    succeeds(
        folder,
        &format!("{ADD} --features new-tags.csv --edges new-edges.csv"),
    );
    for (node, community) in [("tagged", 1), ("linked", 2), ("far", 2), ("both", 3)] {
        let found = planted::communities(&succeeds(
            folder,
            &format!("recommend grown.sneq {node} --format csv"),
        ));
        assert!(
            found.iter().filter(|&&found| found == community).count() >= 7,
            "{node}: {found:?}"
        );
    }
    let (old, grown) = (parts(folder, "model.sneq"), parts(folder, "grown.sneq"));
    assert_eq!(grown.nodes(), old.nodes() + 4);
    assert!(
        grown.codes.starts_with(&old.codes)
            && grown.names.unwrap().starts_with(&old.names.unwrap())
    );
    assert_eq!(
        (grown.words, grown.bias, grown.classes),
        (old.words, old.bias, old.classes)
    );
}

#[test]
fn a_chain_of_new_nodes_is_added_whatever_its_length() {
    let folder = trained("--steps 20");
    let folder = folder.path();
    let chain: String = (1..300)
        .map(|node| format!("c{},c{node}\n", node - 1))
        .collect();
    fs::write(
        folder.join("chain.csv"),
        format!("source,target\n{chain}n2,c0\n"),
    )
    .unwrap();
    succeeds(folder, &format!("{ADD} --edges chain.csv"));
    assert_eq!(parts(folder, "grown.sneq").nodes(), 500);
    let best = succeeds(folder, "recommend grown.sneq c299 -k 299 --format csv");
    assert!(best.matches(",c").count() > 280, "{best}");
}

#[test]
fn new_nodes_join_their_communities_and_nothing_old_changes() {
    for flags in [
        "--labels labels.csv",
        "--with-edges",
        "--recipe paper --steps 150",
    ] {
        assert_adds_to_communities(trained(flags).path());
    }
}

#[test]
fn a_version_1_encoder_still_codes_new_nodes() {
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("model.sneq"),
        include_bytes!("../../fixtures/encoder-v1.sneq"),
    )
    .unwrap();
    fs::write(
        folder.path().join("model.encoder"),
        include_bytes!("../../fixtures/encoder-v1.safetensors"),
    )
    .unwrap();
    write_additions(folder.path());
    assert_adds_to_communities(folder.path());
}

#[test]
fn a_stored_placement_still_places_new_items() {
    let folder = tempdir().unwrap();
    let files: [(&str, &[u8]); 3] = [
        (
            "model.sneq",
            include_bytes!("../../fixtures/encoder-v1-placement.sneq"),
        ),
        (
            "model.encoder",
            include_bytes!("../../fixtures/encoder-v1-placement.safetensors"),
        ),
        (
            "new.csv",
            b"user,item\nann,2\nann,8\nann,62\nbo,11\nbo,14\nbo,62\n",
        ),
    ];
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    succeeds(folder.path(), &format!("{ADD} --edges new.csv"));
    let near = sneq_tests::column(folder.path(), "recommend grown.sneq 62", "node");
    assert!(
        near.iter()
            .all(|item| item.parse::<u32>().unwrap() % 3 == 2),
        "{near:?}"
    );
}

#[test]
fn a_grown_model_grows_again_and_hides_its_new_edges() {
    let folder = trained("--with-edges");
    succeeds(folder.path(), &format!("{ADD} --edges new-edges.csv"));
    succeeds(
        folder.path(),
        "add grown.sneq --encoder model.encoder --features new-tags.csv -o grown.sneq",
    );
    assert_eq!(parts(folder.path(), "grown.sneq").nodes(), 204);
    let all = succeeds(folder.path(), "recommend grown.sneq n2 -k 300 --format csv");
    assert!(all.contains(",far,") && !all.contains(",linked,"));
}

#[test]
fn new_items_are_placed_by_the_histories_of_their_users() {
    let folder = tempdir().unwrap();
    let rating = |index: u64| {
        format!(
            "u{},n{}\n",
            index % 80,
            planted::scrambled(index) % 25 * 4 + index % 4
        )
    };
    fs::write(
        folder.path().join("ratings.csv"),
        format!("user,item\n{}", (0..800).map(rating).collect::<String>()),
    )
    .unwrap();
    fs::write(
        folder.path().join("new.csv"),
        "user,item\nann,n3\nann,n7\nann,n11\nann,fresh\n",
    )
    .unwrap();
    for flags in ["", "--items-only"] {
        succeeds(
            folder.path(),
            &format!(
                "train ratings.csv --bipartite {flags} -o model.sneq --save-encoder model.encoder"
            ),
        );
        succeeds(folder.path(), &format!("{ADD} --edges new.csv"));
        assert_eq!(
            parts(folder.path(), "grown.sneq").nodes(),
            parts(folder.path(), "model.sneq").nodes() + 1
        );
        assert_eq!(
            planted::communities(&succeeds(
                folder.path(),
                "recommend grown.sneq --like fresh --format csv"
            )),
            [3; 10]
        );
    }
}

#[test]
fn a_node_known_by_its_attributes_is_coded_again_when_its_edges_arrive() {
    let folder = trained("");
    let folder = folder.path();
    let tags = fs::read_to_string(folder.join("tags.csv")).unwrap();
    fs::write(folder.join("tags.csv"), tags + "loner,t1a|t1c\n").unwrap();
    succeeds(
        folder,
        "train edges.csv --features tags.csv -o model.sneq --save-encoder model.encoder",
    );
    succeeds(folder, &format!("{ADD} --features new-tags.csv"));
    let add = |neighbours: &[u32]| {
        let edges = neighbours
            .iter()
            .map(|node| format!("tagged,n{node}\nloner,n{node}\n"));
        fs::write(
            folder.join("later.csv"),
            format!("source,target\n{}", String::from_iter(edges)),
        )
        .unwrap();
        sneq_tests::says(
            folder,
            "add grown.sneq --encoder model.encoder --edges later.csv -o grown.sneq",
        )
    };
    assert!(add(&[2, 6, 10, 14]).contains("0 of them new and 2 coded again"));
    // Fewer edges than it was coded from say less.
    assert!(!add(&[3]).contains("coded again"));
    for node in ["tagged", "loner"] {
        let found = planted::communities(&succeeds(
            folder,
            &format!("recommend grown.sneq {node} --format csv"),
        ));
        assert!(
            found.iter().filter(|&&found| found == 2).count() >= 8,
            "{node}: {found:?}"
        );
    }
}

#[test]
fn a_new_item_gets_the_links_that_training_would_give_it() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write_shop(folder);
    let log = fs::read_to_string(folder.join("purchases.csv")).unwrap();
    let earlier = log.lines().filter(|row| !row.contains(",comb,"));
    fs::write(folder.join("old.csv"), Vec::from_iter(earlier).join("\n")).unwrap();
    succeeds(
        folder,
        "train old.csv --bipartite --items-only --time-column when --links 3 -o model.sneq --save-encoder model.encoder",
    );
    assert!(
        sneq_tests::says(folder, &format!("{ADD} --edges purchases.csv"))
            .contains("pass --time-column")
    );
    succeeds(
        folder,
        &format!("{ADD} --edges purchases.csv --time-column when"),
    );
    let grown = parts(folder, "grown.sneq");
    let (names, lists) = (grown.names.unwrap(), grown.links.unwrap().lists);
    for [from, to] in [["conditioner", "comb"], ["comb", "razor"]] {
        let list = &lists[names.iter().position(|name| name == from).unwrap()];
        assert!(
            list.iter().any(|link| names[link.target as usize] == to),
            "{from}"
        );
    }
}

#[test]
fn foreign_and_damaged_encoders_and_blank_nodes_are_refused() {
    let folder = trained("--steps 3");
    let add = |encoder: &str| {
        refuses(
            folder.path(),
            &format!("add model.sneq --encoder {encoder} --edges new-edges.csv -o grown.sneq"),
        )
    };
    succeeds(
        folder.path(),
        "train edges.csv --features tags.csv --steps 3 --seed 1 -o other.sneq --save-encoder other.encoder",
    );
    assert!(add("other.encoder").contains("another model"));

    let good = fs::read(folder.path().join("model.encoder")).unwrap();
    let version = good
        .windows(11)
        .position(|text| text == br#"version\":1"#)
        .unwrap()
        + 10;
    for (place, byte, cause) in [
        (good.len() - 1, !good[good.len() - 1], "damaged"),
        (0, !good[0], "damaged"),
        (version, b'2', "version 2"),
    ] {
        let mut bad = good.clone();
        bad[place] = byte;
        fs::write(folder.path().join("bad.encoder"), bad).unwrap();
        assert!(add("bad.encoder").contains(cause), "{cause}");
    }
    fs::write(
        folder.path().join("new-edges.csv"),
        "source,target\nn1,x\ny,z\n",
    )
    .unwrap();
    assert!(add("model.encoder").contains("`y`, `z`"));
    assert!(!folder.path().join("grown.sneq").exists());
}

#[test]
fn a_new_id_that_looks_like_an_old_one_gets_a_note() {
    let folder = trained("--steps 3");
    fs::write(folder.path().join("twin.csv"), "source,target\nN1,n2\n").unwrap();
    let mut add = sneq_tests::sneq(folder.path());
    let ended = add
        .args(ADD.split(' '))
        .args(["--edges", "twin.csv"])
        .unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("`N1` may be the graph's `n1`"));
}
