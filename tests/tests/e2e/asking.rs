//! No history, dislikes, a deny list, titles, reasons and variety, on the host and on a device.

use std::collections::BTreeSet;
use std::fs;

use sneq_formats::board::Board;
use sneq_tests::{Device, column, planted, refuses, says, sneq, succeeds};
use tempfile::{TempDir, tempdir};

fn trained() -> TempDir {
    let folder = tempdir().unwrap();
    planted::write(folder.path(), 200);
    let titles = (0..200).map(|node| format!("n{node},t{},\"=Film, {node}\"\n", node % 4));
    fs::write(
        folder.path().join("titles.csv"),
        format!("node,tag,title\n{}", String::from_iter(titles)),
    )
    .unwrap();
    succeeds(
        folder.path(),
        "train edges.csv --features titles.csv --name-column title -o m.sneq",
    );
    folder
}

fn community(node: &str) -> u64 {
    node[1..].parse::<u64>().unwrap() % planted::COMMUNITIES
}

#[test]
fn each_way_of_asking_does_what_it_says() {
    let folder = trained();
    let folder = folder.path();
    let ask = |words: &str, name: &str| column(folder, &format!("recommend m.sneq {words}"), name);

    let both = ask("--like n0 n1 -k 40", "node");
    let of_first = |nodes: &[String]| nodes.iter().filter(|node| community(node) == 0).count();
    let torn = ask("--like n0 n1 --dislike n4 n8 -k 40", "node");
    assert!(
        of_first(&both) >= 10 && of_first(&torn) <= 2,
        "{both:?} {torn:?}"
    );
    assert!(!ask("--dislike n4 --allow-seen -k 200", "node").contains(&"n4".to_owned()));

    fs::write(
        folder.join("sold-out.txt"),
        both[..30].join("\n") + "\nunknown\n",
    )
    .unwrap();
    assert_eq!(
        ask("--like n0 n1 --without sold-out.txt", "node"),
        both[30..]
    );
    assert!(says(folder, "recommend m.sneq n0 --without sold-out.txt").contains("`unknown`"));

    let reasons = ask("--like n0 n1 -k 40 --explain", "because");
    assert!(
        both.iter()
            .zip(&reasons)
            .filter(|(node, reason)| community(node) == community(reason))
            .count()
            >= 36
    );
    assert_eq!(ask("--popular -k 2 --explain", "because"), ["", ""]);

    let kinds = |words: &str| {
        BTreeSet::from_iter(ask(words, "node").iter().map(|node| community(node))).len()
    };
    assert_eq!(
        [kinds("n0 -k 25"), kinds("n0 -k 25 --diverse 0.95")],
        [1, 4]
    );
    assert_eq!(ask("n0 --diverse 0", "score"), ask("n0", "score"));
    assert!(refuses(folder, "recommend m.sneq n0 --diverse 0.5 -k 1001").contains("at most 1000"));
    sneq(folder)
        .args(["recommend", "m.sneq", "n0", "--diverse", "2"])
        .assert()
        .code(2);

    let csv = succeeds(
        folder,
        "recommend m.sneq --like n0 -k 1 --titles --explain --format csv",
    );
    assert!(
        csv.starts_with("query,rank,node,score,name,because,because_name\n"),
        "{csv}"
    );
    assert!(csv.ends_with(",n0,\"'=Film, 0\"\n"), "{csv}");
    succeeds(folder, "export m.sneq --as bin --no-names -o nameless.sneq");
    assert!(refuses(folder, "recommend nameless.sneq 0 --titles").contains("--name-column"));

    fs::write(folder.join("histories.txt"), "ann n0 n4\nbob unknown\n").unwrap();
    assert_eq!(
        ask("--histories histories.txt", "node")[10..],
        ask("--popular", "node")
    );
}

#[test]
fn a_device_answers_each_way_as_the_host_does() {
    let folder = trained();
    let folder = folder.path();
    planted::write_shop(folder);
    succeeds(
        folder,
        "train purchases.csv --bipartite --items-only --time-column when --links 3 --steps 30 -o shop.sneq",
    );
    Device::start(&folder.join("port"), Board::MICROBIT);
    for (model, prefix, titles) in [("m.sneq", "n", "--titles"), ("shop.sneq", "p", "")] {
        let nodes = |range: std::ops::Range<u32>, gap| {
            Vec::from_iter(range.map(|node| format!("{prefix}{node}"))).join(gap)
        };
        fs::write(folder.join("out.txt"), nodes(20..110, "\n")).unwrap();
        succeeds(folder, &format!("device --port port push {model}"));
        for words in [
            "--popular -k 30".to_owned(),
            format!("{prefix}9 --allow-seen --explain"),
            format!("{prefix}9 {prefix}10 --dislike {prefix}11 --allow-seen -k 100"),
            format!("--like {} --without out.txt --explain", nodes(10..13, " ")),
            format!(
                "--like {} --dislike {} --diverse 0.4 --explain -k 45",
                nodes(10..80, " "),
                nodes(6..9, " ")
            ),
        ] {
            let words = format!("{words} {titles} --format csv");
            let on_device = succeeds(folder, &format!("device --port port recommend {words}"));
            assert_eq!(
                on_device,
                succeeds(folder, &format!("recommend {model} {words}"))
            );
        }
    }
    let long = "p9 ".repeat(3000);
    let said = refuses(
        folder,
        &format!("device --port port recommend --like {long}"),
    );
    assert!(said.contains("shorten the history"), "{said}");
}
