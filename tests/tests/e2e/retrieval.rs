//! `recommend`, `score`, `classify` and `inspect`, on models whose answers can be worked out by hand.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use sneq_formats::model::{Class, EdgeParts, ModelParts, SIGNALS, Shape};
use sneq_tests::{binary, refuses, sneq, succeeds};
use tempfile::TempDir;

const UUID: &str = "3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b";

/// Nodes on a line, each at its place from 0 to 127. The score of b for a is a² − (a − b)², so the nearest is best.
fn on_a_line(places: impl IntoIterator<Item = u8>) -> ModelParts {
    let shape = Shape::new(1, 128, 1).unwrap();
    let mut parts = ModelParts::new(
        shape,
        1.0,
        (0..=127).collect(),
        places.into_iter().collect(),
    );
    parts.bias = Some((0..128).map(|place| -place * place).collect());
    parts
}

fn named(mut parts: ModelParts, names: &[&str]) -> ModelParts {
    parts.names = Some(names.iter().map(|&name| name.to_owned()).collect());
    parts
}

/// Nodes `a` to `e` at 10, 11, 13, 16 and 20.
fn five() -> ModelParts {
    named(on_a_line([10, 11, 13, 16, 20]), &["a", "b", "c", "d", "e"])
}

/// A folder with the model as `m.sneq`, and the given files.
fn folder(parts: &ModelParts, files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("m.sneq"), parts.to_bytes().unwrap()).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn csv(folder: &TempDir, line: &str) -> String {
    succeeds(folder.path(), &format!("{line} --format csv"))
}

/// The `node` column of `recommend m.sneq` with `arguments`.
fn recommended(folder: &TempDir, arguments: &str) -> Vec<String> {
    let text = csv(folder, &format!("recommend m.sneq {arguments}"));
    let rows = text.lines().skip(1);
    rows.map(|row| row.split(',').nth(2).unwrap().to_owned())
        .collect()
}

#[test]
fn recommend_and_score_print_the_same_numbers() {
    let folder = folder(&five(), &[("pairs.csv", "from,to\nc,d\nc,b\nb,c\n")]);
    assert_eq!(
        csv(&folder, "recommend m.sneq c a -k 3"),
        "query,rank,node,score\nc,1,b,165\nc,2,a,160\nc,3,d,160\na,1,b,99\na,2,c,91\na,3,d,64\n"
    );
    assert_eq!(
        csv(&folder, "score m.sneq pairs.csv"),
        "source,target,score\nc,d,160\nc,b,165\nb,c,117\n"
    );
}

#[test]
fn all_and_from_equal_single_queries_on_any_number_of_threads() {
    let names: Vec<_> = (0..100).map(|node| node.to_string()).collect();
    let folder = folder(
        &on_a_line((0..100).map(|node| (node * 37 % 128) as u8)),
        &[("all.txt", &names.join("\r\n"))],
    );
    let one_by_one = csv(&folder, &format!("recommend m.sneq {}", names.join(" ")));
    assert_eq!(one_by_one.lines().count(), 1 + 100 * 10);
    for arguments in [
        "--all --threads 1",
        "--all --threads 3",
        "--from all.txt",
        "--all --visit 100",
    ] {
        assert_eq!(
            csv(&folder, &format!("recommend m.sneq {arguments}")),
            one_by_one,
            "{arguments}"
        );
    }
    assert_eq!(
        recommended(&folder, "--all")[420..430],
        recommended(&folder, "--like 42")
    );
}

#[test]
fn a_short_visit_gives_full_lists_with_most_of_the_best() {
    let folder = folder(&on_a_line(0..128), &[]);
    let [exact, found] =
        ["--all -k 2", "--all -k 2 --visit 10%"].map(|arguments| recommended(&folder, arguments));
    assert_eq!(found.len(), exact.len());
    assert!(found.iter().zip(&exact).filter(|(a, b)| a == b).count() > 230);
}

#[test]
fn stored_cells_keep_most_of_the_best_and_the_stamp() {
    let folder = folder(&on_a_line(0..128), &[]);
    let (path, exact) = (folder.path(), recommended(&folder, "--all -k 2"));
    let stamp = sneq_tests::property(path, "inspect m.sneq", "stamp");
    sneq_tests::succeeds(path, "export m.sneq --as bin --with-cells -o cells.sneq");
    std::fs::rename(path.join("cells.sneq"), path.join("m.sneq")).unwrap();
    let property =
        |name| sneq_tests::property(path, &format!("inspect m.sneq --stamp {stamp}"), name);
    assert_eq!(property("history_fits"), "yes");
    assert!(property("cells_section_bytes").parse::<usize>().unwrap() > 128);
    assert_eq!(recommended(&folder, "--all -k 2 --visit 100"), exact);
    let found = recommended(&folder, "--all -k 2 --visit 20");
    assert_eq!(found.len(), exact.len());
    assert!(found.iter().zip(&exact).filter(|(a, b)| a == b).count() > 230);
}

#[test]
fn cells_keep_the_stamp_of_an_old_model_without_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let old = include_bytes!("../../../runtime/tests/fixtures/version-1.sneq");
    std::fs::write(folder.path().join("old.sneq"), old).unwrap();
    let [plain, with_cells] = ["", "--with-cells"].map(|flag| {
        let export = format!("export old.sneq --as bin --no-names {flag} -o new.sneq");
        sneq_tests::succeeds(folder.path(), &export);
        sneq_tests::property(folder.path(), "inspect new.sneq", "stamp")
    });
    assert_eq!(plain, with_cells);
}

#[test]
fn a_history_sums_its_scores_and_is_left_out() {
    let folder = folder(&five(), &[]);
    assert_eq!(
        csv(&folder, "recommend m.sneq --like a e"),
        "query,rank,node,score\n,1,d,448\n,2,c,442\n,3,b,418\n"
    );
    assert_eq!(recommended(&folder, "--like a a a e"), ["c", "b", "d"]);
}

#[test]
fn ids_that_look_alike_stay_distinct_and_come_back_as_typed() {
    let names = ["sku-9", "007", "7", UUID, "Zürich", "-3"];
    let folder = folder(
        &named(on_a_line([0, 1, 3, 7, 15, 31]), &names),
        &[("pairs.csv", "007,7\n7,007\n")],
    );
    assert_eq!(recommended(&folder, "sku-9"), names[1..]);
    assert_eq!(
        recommended(&folder, "007 7 -3 -k 1"),
        ["sku-9", "007", "Zürich"]
    );
    assert_eq!(
        csv(&folder, "score m.sneq pairs.csv"),
        "source,target,score\n007,7,-3\n7,007,5\n"
    );
    let json = succeeds(folder.path(), "recommend m.sneq 7 -k 1 --format json");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap(),
        serde_json::json!([{"query": "7", "rank": 1, "node": "007", "score": 5}])
    );
}

#[test]
fn an_unknown_id_is_an_error_that_suggests_near_names() {
    let parts = named(on_a_line([0, 1, 2]), &["gimp", "git", "inkscape"]);
    let folder = folder(
        &parts,
        &[
            ("pairs.csv", "gimp,git\ngit,inkscap\n"),
            ("nodes.txt", "git\n\nGIMP\n"),
        ],
    );
    let message = |line| refuses(folder.path(), line);
    assert!(message("recommend m.sneq inkskape").contains("did you mean `inkscape`?"));
    assert!(message("recommend m.sneq --like git 12345").contains("`sneq add` codes new nodes"));
    assert!(
        message("score m.sneq pairs.csv")
            .contains("pairs.csv, line 2: the model has no node `inkscap`")
    );
    assert!(
        message("recommend m.sneq --from nodes.txt")
            .contains("nodes.txt, line 3: the model has no node `GIMP`; did you mean `gimp`")
    );
}

#[test]
fn any_k_gives_as_many_answers_as_exist() {
    let folder = folder(&five(), &[]);
    let count = |k: usize| recommended(&folder, &format!("a -k {k}")).len();
    assert_eq!([0, 4, 5, 6, usize::MAX].map(count), [0, 4, 4, 4, 4]);
}

#[test]
fn twins_are_ordered_by_index_and_only_the_query_is_left_out() {
    let folder = folder(
        &on_a_line((0..120).map(|node| if node < 50 { 0 } else { node })),
        &[],
    );
    let ten = recommended(&folder, "4");
    assert_eq!(ten, ["0", "1", "2", "3", "5", "6", "7", "8", "9", "10"]);
    assert_eq!(ten, recommended(&folder, "4 -k 100")[..10]);
}

#[test]
fn excluded_pairs_are_hidden_both_ways_and_make_room_for_the_next() {
    let edge = |other: u32| {
        if other.is_multiple_of(2) {
            format!("0\t{other}\n")
        } else {
            format!("{other}\t0\n")
        }
    };
    let (twenty, all): (String, String) =
        ((1..=20).map(edge).collect(), (1..40).map(edge).collect());
    let folder = folder(
        &on_a_line(0..40),
        &[("twenty.tsv", &twenty), ("all.tsv", &all)],
    );
    let next = &recommended(&folder, "0 -k 30")[20..];
    assert_eq!(recommended(&folder, "0 --exclude twenty.tsv"), next);
    assert_eq!(recommended(&folder, "--like 0 --exclude twenty.tsv"), next);
    assert_eq!(
        csv(&folder, "recommend m.sneq 0 --exclude all.tsv"),
        "query,rank,node,score\n"
    );
}

#[test]
fn only_listed_nodes_are_recommended_and_unknown_ones_are_a_warning() {
    let folder = folder(
        &five(),
        &[("stock.txt", "e\nc\nnew\na\nc\n"), ("other.txt", "1\n2\n")],
    );
    assert_eq!(recommended(&folder, "a --only stock.txt"), ["c", "e"]);
    let run = sneq(folder.path())
        .args(["recommend", "m.sneq", "a", "--only", "stock.txt"])
        .assert()
        .success();
    assert!(
        String::from_utf8_lossy(&run.get_output().stderr)
            .contains("stock.txt, line 3: the model has no node `new`")
    );
    assert!(
        refuses(folder.path(), "recommend m.sneq a --only other.txt")
            .contains("names nothing that the model can recommend")
    );
}

#[test]
fn users_and_items_may_share_ids_and_only_items_are_recommended() {
    let mut parts = named(on_a_line([0, 30, 29, 1, 20]), &["1", "2", "1", "2", "3"]);
    parts.users = 2;
    parts.display_names = Some(
        ["", "", "Toy Story", "Jumanji", "Toy Story 2"]
            .map(String::from)
            .into(),
    );
    let folder = folder(&parts, &[("seen.csv", "1,2\n")]);
    assert_eq!(
        recommended(&folder, "--all"),
        ["2", "3", "1", "1", "3", "2"]
    );
    assert_eq!(
        recommended(&folder, "--all -k 1 --exclude seen.csv"),
        ["3", "1"]
    );
    assert_eq!(recommended(&folder, "--like 1"), ["3", "2"]);
    assert_eq!(
        csv(&folder, "score m.sneq seen.csv"),
        "source,target,score\n1,2,-1\n"
    );
    assert!(succeeds(folder.path(), "recommend m.sneq 1 -k 1").contains("Jumanji"));
    assert!(refuses(folder.path(), "recommend m.sneq 3").contains("`recommend --like`"));
    assert!(
        refuses(folder.path(), "recommend m.sneq --like toy")
            .contains("`1` (Toy Story) or `3` (Toy Story 2)?")
    );
    let exact = sneq(folder.path())
        .args(["recommend", "m.sneq", "--like", "Toy Story"])
        .assert()
        .code(1);
    assert!(
        String::from_utf8_lossy(&exact.get_output().stderr)
            .contains("did you mean `1` (Toy Story)?")
    );
}

#[test]
fn an_items_only_model_says_that_ids_are_items() {
    let mut parts = five();
    parts.is_items_only = true;
    let folder = folder(&parts, &[("seen.csv", "a,b\n")]);
    let notes = |line: &str| {
        let run = sneq(folder.path()).args(line.split(' ')).assert().success();
        String::from_utf8_lossy(&run.get_output().stderr).contains("has no users")
    };
    assert!(notes("recommend m.sneq a") && notes("score m.sneq seen.csv"));
    assert!(notes("recommend m.sneq --like a --exclude seen.csv"));
    assert!(!notes("recommend m.sneq --like a"));
    assert!(csv(&folder, "inspect m.sneq").contains("items_only,1"));
}

#[test]
fn stored_edges_hide_neighbours_and_lift_their_neighbours() {
    let mut parts = five();
    let mut weights = [0; SIGNALS];
    // The signal that says whether there is a common neighbour.
    weights[4] = 1000;
    let neighbours = vec![vec![1], vec![0, 4], vec![], vec![], vec![1]];
    parts.edges = Some(EdgeParts {
        neighbours,
        beam: 4,
        weights,
    });
    let folder = folder(&parts, &[("pairs.csv", "a,e\n")]);
    assert_eq!(
        csv(&folder, "recommend m.sneq a"),
        "query,rank,node,score\na,1,e,1000\na,2,c,91\na,3,d,64\n"
    );
    assert_eq!(
        csv(&folder, "score m.sneq pairs.csv"),
        "source,target,score\na,e,1000\n"
    );
}

#[test]
fn classify_prints_the_best_class_of_the_named_nodes_or_of_all() {
    let mut parts = five();
    assert!(
        refuses(folder(&parts, &[]).path(), "classify m.sneq").contains("train it with --labels")
    );
    let class = |name: &str, slope, intercept| Class {
        name: name.to_owned(),
        vector: vec![slope],
        intercept,
    };
    parts.classes = vec![class("low, or near", 0, 13), class("high", 1, 0)];
    let folder = folder(&parts, &[]);
    assert_eq!(
        csv(&folder, "classify m.sneq e c"),
        "node,label\ne,high\nc,\"low, or near\"\n"
    );
    assert_eq!(csv(&folder, "classify m.sneq").matches("high").count(), 2);
}

#[test]
fn inspect_gives_the_shape_and_the_sizes() {
    let folder = folder(&five(), &[]);
    let text = csv(&folder, "inspect m.sneq");
    let file_bytes = format!("file_bytes,{}", five().to_bytes().unwrap().len());
    for row in [
        "nodes,5",
        "code_bits,7",
        "small_workspace_bytes,264",
        "codes_section_bytes,28",
        &file_bytes,
    ] {
        assert!(text.lines().any(|line| line == row), "{row} in {text}");
    }
}

#[test]
fn every_command_names_the_damage_to_a_model() {
    let folder = folder(&five(), &[("pairs.csv", "a,b\n")]);
    let good = five().to_bytes().unwrap();
    let edited = |place: usize, bits: u8| {
        let mut file = good.clone();
        file[place] ^= bits;
        file
    };
    let cases = [
        (vec![0xFF; 4096], "erased flash"),
        (vec![0; 4096], "zero bytes"),
        (b"a,b\nb,c\n".to_vec(), "not a sneq model"),
        (Vec::new(), "cut short: 0 bytes"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (edited(11, 0x40), "cut short"),
        (edited(100, 1), "checksum"),
        (
            edited(4, 3),
            "format version 2, and this reader supports version 1; use a newer sneq",
        ),
    ];
    for (bytes, cause) in cases {
        fs::write(folder.path().join("bad.sneq"), bytes).unwrap();
        for line in [
            "recommend bad.sneq a",
            "score bad.sneq pairs.csv",
            "classify bad.sneq",
            "inspect bad.sneq",
        ] {
            let message = refuses(folder.path(), line);
            assert!(
                message.contains("bad.sneq") && message.contains(cause),
                "{line}: {message}"
            );
        }
    }
    assert!(
        refuses(folder.path(), "inspect missing.sneq")
            .contains("cannot read the model missing.sneq")
    );
    fs::write(
        folder.path().join("m.sneq"),
        [good, vec![0xFF; 9000]].concat(),
    )
    .unwrap();
    assert_eq!(recommended(&folder, "a -k 1"), ["b"]);
}

#[test]
fn no_query_or_two_kinds_of_query_is_bad_usage() {
    let folder = folder(&five(), &[]);
    for line in [
        "recommend m.sneq",
        "recommend m.sneq a --all",
        "recommend m.sneq a --like b",
        "recommend m.sneq a -k -1",
        "recommend m.sneq a --visit 0",
    ] {
        sneq(folder.path()).args(line.split(' ')).assert().code(2);
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let folder = folder(&on_a_line((0..2000).map(|node| (node % 128) as u8)), &[]);
    let mut command = Command::new(binary());
    command
        .current_dir(folder.path())
        .args(["recommend", "m.sneq", "--all", "--format", "csv"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 5])
        .unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(
        ended.status.success() && ended.stderr.is_empty(),
        "{ended:?}"
    );
}

#[test]
fn a_file_of_lists_hides_every_item_of_a_line() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::write(folder.join("m"), on_a_line(0..6).to_bytes().unwrap()).unwrap();
    fs::write(folder.join("seen"), "0 1 2 3\n4 5\n").unwrap();
    let line = "recommend m 0 -k 1 --exclude seen --format csv";
    assert!(refuses(folder, line).contains("--lists"));
    assert!(succeeds(folder, &format!("{line} --lists")).contains("\n0,1,4,"));
    assert_eq!(succeeds(folder, "score m seen --lists").lines().count(), 5);
}
