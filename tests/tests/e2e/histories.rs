//! Order, links, `recommend --histories` and the splits of `eval`, on a made-up shop.

use std::fs;
use std::path::Path;

use sneq_tests::{eval_row, planted, refuses, sneq, succeeds};
use tempfile::TempDir;

const LOG: &str = "purchases.csv --bipartite --items-only --time-column when --steps 30";

fn shop() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    planted::write_shop(folder.path());
    folder
}

/// Standard output and standard error of a command that succeeds.
fn told(folder: &Path, line: &str) -> [String; 2] {
    let run = sneq(folder).args(line.split(' ')).assert().success();
    [&run.get_output().stdout, &run.get_output().stderr]
        .map(|bytes| String::from_utf8_lossy(bytes).into())
}

#[test]
fn each_history_of_a_file_gets_the_list_that_like_gives() {
    let folder = shop();
    let folder = folder.path();
    succeeds(folder, &format!("train {LOG} --links 2 -o shop.sneq"));
    let ask = |options: &str| {
        succeeds(
            folder,
            &format!("recommend shop.sneq --format csv {options}"),
        )
    };
    assert!(ask("--like razor shampoo -k 1").contains("conditioner"));
    assert!(ask("--like shampoo razor -k 1").contains("foam"));
    assert!(!ask("--like conditioner shampoo -k 150").contains("conditioner"));
    assert!(ask("--like conditioner shampoo -k 2 --allow-seen").contains("conditioner"));

    // More lines than share a pass over the codes.
    let others = String::from_iter((10..50).map(|item| format!("u{item} p{item}\n")));
    let lines = format!("ann razor new shampoo\nbo gone\n{others}ann comb comb p9\n");
    fs::write(folder.join("histories.txt"), lines).unwrap();
    fs::write(folder.join("stock.txt"), "comb\nfoam\np10\n").unwrap();
    for options in ["-k 3", "-k 3 --allow-seen --only stock.txt --threads 3"] {
        let [lists, said] = told(
            folder,
            &format!("recommend shop.sneq --histories histories.txt --format csv {options}"),
        );
        let rows = Vec::from_iter(lists.lines().skip(1));
        assert_eq!(rows.len(), 43 * 3);
        for (place, name, history) in [
            (0, "ann", "razor shampoo"),
            (41, "u49", "p49"),
            (42, "ann", "comb comb p9"),
        ] {
            let alone = ask(&format!("--like {history} {options}"));
            let alone = Vec::from_iter(alone.lines().skip(1).map(|row| format!("{name}{row}")));
            assert_eq!(rows[3 * place..][..3], alone);
        }
        assert!(
            said.contains("unknown items (2), such as `new`")
                && said.contains("popular items for `bo`"),
            "{said}"
        );
    }
    let endless = format!("ann p11\nbo{}\n", " comb".repeat(30_001));
    for (lines, reason) in [
        ("ann 1 2\nbo 3\n", "none of the items"),
        ("customer,product\nann,p11\nbo,p11\nann,p12\n", "like a log"),
        ("ann p11,p12,p13\nbo p17,p18\n", "a user and an item"),
        (&endless, "`bo` has 30001 items"),
    ] {
        fs::write(folder.join("other.txt"), lines).unwrap();
        let said = refuses(folder, "recommend shop.sneq --histories other.txt");
        assert!(said.contains(reason), "{said}");
    }

    let described = succeeds(folder, "inspect shop.sneq --format csv");
    assert!(
        described.contains("\nordered,1\nlinks,300\n"),
        "{described}"
    );
    let [_, said] = told(folder, "export shop.sneq --as npy -o shop.npy");
    assert!(said.contains("order and links"), "{said}");
}

#[test]
fn eval_says_when_a_table_wins_and_links_mend_that() {
    let folder = shop();
    let [table, said] = told(folder.path(), &format!("eval {LOG} -k 1 --bits 4"));
    assert!(
        said.contains("warning: a neighbour table of the same bytes wins: recall@1"),
        "{said}"
    );
    assert!(
        said.contains("try --links auto") && table.contains("ndcg  recall"),
        "{said}{table}"
    );

    let line = format!("{LOG} -k 1 --links auto --max-size 2000");
    let [ours, rival] =
        ["codes+links", "table"].map(|method| eval_row(folder.path(), &line, method));
    // Two purchases in three are sequels.
    assert!((55.0..75.0).contains(&ours("recall")), "{}", ours("recall"));
    assert_eq!(ours("recall"), ours("ndcg"));
    assert!((0.85 * ours("bytes")..=ours("bytes")).contains(&rival("bytes")));
}

#[test]
fn eval_names_no_winner_from_a_few_lists() {
    let folder = shop();
    let log = fs::read_to_string(folder.path().join("purchases.csv")).unwrap();
    let is_kept = |row: &&str| row.starts_with("customer") || row.find(',') == Some(2);
    let few = String::from_iter(log.split_inclusive('\n').filter(is_kept));
    fs::write(folder.path().join("purchases.csv"), few).unwrap();
    let [table, said] = told(folder.path(), &format!("eval {LOG} -k 1"));
    assert!(said.contains("cannot tell whether"), "{said}");
    assert!(
        !said.contains("wins") && !table.contains("-0.00"),
        "{said}{table}"
    );
}

#[test]
fn a_saved_split_given_back_as_files_has_the_same_baselines() {
    let folder = shop();
    let folder = folder.path();
    for split in ["last", "time"] {
        let own = eval_row(
            folder,
            &format!("{LOG} --split {split} --save-split ."),
            "item-knn",
        );
        let files = "train.csv --test test.csv --bipartite --items-only --ordered --steps 3";
        let given = eval_row(folder, files, "item-knn");
        assert!(
            own("recall") > 30.0 && (own("recall") - given("recall")).abs() < 1.0,
            "{} {}",
            own("recall"),
            given("recall")
        );
    }
}

#[test]
fn a_split_that_the_data_cannot_give_is_refused() {
    let folder = shop();
    let folder = folder.path();
    fs::write(folder.join("lists.txt"), "ann tea milk jam\nbo tea jam\n").unwrap();
    fs::write(folder.join("strangers.txt"), "cy figs nuts\n").unwrap();
    for (line, reason) in [
        (
            "lists.txt --lists --split last",
            "add --ordered or --time-column",
        ),
        (
            "lists.txt --lists --ordered --split time",
            "cannot be cut at a time",
        ),
        (
            "lists.txt --baskets --ordered --split time",
            "cannot be cut at a time",
        ),
        ("lists.txt --lists --test strangers.txt", "the same ids"),
        (
            "lists.txt --lists --test lists.txt",
            "each is a training edge too",
        ),
    ] {
        let said = refuses(folder, &format!("eval {line}"));
        assert!(said.contains(reason), "{said}");
    }
}
