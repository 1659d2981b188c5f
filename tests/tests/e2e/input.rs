//! Users' files through the command line: flags, standard input, the summary, ids and attribute values.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use sneq_tests::{refuses, sneq, succeeds};
use tempfile::{TempDir, tempdir};

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Trains briefly with `input` on standard input, and returns the model and what was said.
fn trained(folder: &Path, arguments: &str, input: &str) -> (Vec<u8>, String) {
    let line = format!("train {arguments} --steps 2 -o model");
    let mut command = sneq(folder);
    let run = command
        .args(line.split_whitespace())
        .write_stdin(input)
        .assert()
        .success();
    let said = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
    (fs::read(folder.join("model")).unwrap(), said)
}

#[test]
fn an_untidy_export_gives_the_model_of_a_clean_one() {
    let folder = folder_with(&[
        (
            "ratings",
            "user,item,rating\n1,1,4.5\n1,2,3\n2,2,5\n2,3,1\n",
        ),
        (
            "items",
            "item,title,genres,price\n1,Up,A|B,1234.5\n2,Heat,B,2\n3,Big,C,3\n",
        ),
        (
            "catalogue",
            "\u{feff}Catalogue;;;\r\n;;;\r\ntitle;Item ID;genres;price\r\n\
             Up;1;\"A, B\";1.234,50 €\r\nHeat;2;B;2,00 €\r\n Big ;3;C;3,00 €\r\n;;;\r\n",
        ),
    ]);
    let export = "Export of 2024-01-31\n\nWhen\tStars\tWho\tWhat\n\
                  9\t4,5\t1\t1\n9\t3\t\"1\"\t2\n\n9\t5\t2\t2\n9\t1\t2\t3\n9\t2\t1\t2\n";
    let common = "--bipartite --name-column title";
    let (clean, _) = trained(
        folder.path(),
        &format!("ratings --features items {common}"),
        "",
    );
    let columns = "--user-column who --item-column 4";
    let untidy = format!("- {columns} --features catalogue {common}");
    assert!(trained(folder.path(), &untidy, export).0 == clean);
}

#[test]
fn the_summary_says_what_was_read() {
    let folder = folder_with(&[
        ("sizes", "id,size\na,1\nb,2\nd,3\ne,\n"),
        ("kinds", "a,x\nc,y\nz,y\n"),
    ]);
    let arguments = "- --features sizes --labels kinds";
    let (_, said) = trained(folder.path(), arguments, "a b\nb c\nb a\nc c\n");
    let summary = "\
Read 5 nodes and 2 edges; dropped 1 repeat and 1 loop
  edges       standard input: 4 rows from column 1 to column 2, no weights
  attributes  1 for 3 nodes (1 with no edge), from sizes: `size`, by `id`
  labels      2 classes on 2 nodes, from kinds: column 2, by column 1
note: sizes: 2 ids matched nothing in the graph (kept, with no edge): `d`, `e`
note: kinds: 1 id matched nothing in the graph (left out): `z`
note: a repeated edge counts once, at its largest weight; --repeats sum adds them up
note: nothing can be learned about 1 node with no edge and no attributes: `e`
";
    assert!(said.starts_with(summary), "{said}");
}

#[test]
fn the_flag_that_a_message_names_settles_it() {
    let folder = folder_with(&[
        ("plain", "1,2\n2,3\n"),
        ("words", "wer,wen\nann,bob\nbob,cy\ncy,ann\n"),
        ("commas", "1\t2\t1,234\n2\t3\t7\n"),
        ("counts", "from,to,plays,clicks\n1,2,3,4\n2,3,5,6\n"),
        ("slashes", "1/2\n2/3\n"),
        (
            "oblong",
            "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 2\n2 3\n",
        ),
        ("nodes", "id,size,age\n1,8,3\n2,10,4\n3,XL,5\n"),
    ]);
    let cases = [
        ("words", "--header", ""),
        ("commas", "--decimal", "comma"),
        ("counts", "--weight-column", "plays"),
        ("slashes", "--delimiter", "/"),
        ("oblong", "--bipartite", ""),
        ("plain --features nodes", "--category-columns", "size"),
        ("plain --labels nodes", "--label-column", "size"),
    ];
    for (files, flag, value) in cases {
        let message = refuses(folder.path(), &format!("train {files} -o model"));
        assert!(message.contains(flag), "{message}");
        trained(folder.path(), &format!("{files} {flag} {value}"), "");
    }
    assert!(refuses(folder.path(), "train - --labels - -o model").contains("only one file"));
}

#[test]
fn ids_come_back_as_typed_and_gaps_take_no_room() {
    let folder = folder_with(&[]);
    let model_of = |ids: &[&str]| {
        let edges: String = ids.windows(2).map(|pair| pair.join(",") + "\n").collect();
        let (model, _) = trained(folder.path(), "-", &edges);
        let listed = succeeds(folder.path(), "recommend model --all -k 1 --format csv");
        let queries = listed
            .lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap());
        assert_eq!(queries.collect::<Vec<_>>(), ids);
        model
    };
    model_of(&[
        "sku-9",
        "007",
        "7",
        "123e4567-e89b-12d3-a456-426614174000",
        "Zürich",
    ]);
    assert!(model_of(&["1", "5", "4000000000"]).len() < model_of(&["0", "1", "2"]).len() + 32);
}

#[test]
fn a_value_that_is_not_finite_is_refused_by_its_place() {
    let rows: String = (2..37).map(|id| format!("{id},1,2\n")).collect();
    for bad in ["NaN", "inf", "1e999"] {
        let table = format!("id,x,weight\n{rows}37,1,{bad}\n");
        let folder = folder_with(&[("edges", "2,3\n"), ("table", &table), ("model", "old")]);
        for line in [
            "train table -o model",
            "train edges --features table -o model",
            "cluster table --clusters 2",
        ] {
            let message = refuses(folder.path(), line);
            assert!(message.contains("table: line 37, column 3"), "{message}");
        }
        assert_eq!(fs::read(folder.path().join("model")).unwrap(), b"old");
    }
}

/// Four rings of nodes, which only two attributes together tell apart. The last 40 nodes have no edge or label.
#[test]
fn nodes_with_no_edge_are_coded_from_attributes_on_any_scale() {
    const LINKED: usize = 120;
    const NODES: usize = 160;
    let (mut edges, mut labels) = (String::new(), String::new());
    for node in 0..LINKED {
        for step in [4, 28, 44] {
            writeln!(edges, "{node},{}", (node + step) % LINKED).unwrap();
        }
        writeln!(labels, "{node},ring{}", node % 4).unwrap();
    }
    let accuracy = |offset: f64, big: f64, small: f64| {
        let mut table = "id,big,small,constant\n".to_owned();
        for node in 0..NODES {
            let value =
                |bit: usize, prime| (node >> bit & 1) as f64 + (node * prime % 13) as f64 / 50.0;
            let (big, small) = (offset + big * value(0, 5), small * value(1, 7));
            writeln!(table, "{node},{big},{small:e},7").unwrap();
        }
        let folder = folder_with(&[("edges", &edges), ("labels", &labels), ("table", &table)]);
        succeeds(
            folder.path(),
            "train edges --features table --labels labels -o model",
        );
        let classes = succeeds(folder.path(), "classify model --format csv");
        let is_right = |(line, node): &(&str, usize)| *line == format!("{node},ring{}", node % 4);
        classes
            .lines()
            .skip(1)
            .zip(0..)
            .skip(LINKED)
            .filter(is_right)
            .count()
    };
    for (offset, big, small) in [(0.0, 1.0, 1.0), (0.0, 1e6, 1e-6), (1e6, 100.0, 1e-6)] {
        let right = accuracy(offset, big, small);
        assert!(right >= 36, "{right} of 40 at {offset} + {big} and {small}");
    }
}

#[test]
fn lists_and_baskets_give_a_model_of_items_alone() {
    let folder = folder_with(&[
        ("lists", "ann tea milk tea\nbob milk beer\n"),
        ("baskets", "tea,milk,tea\nmilk,beer\n"),
        (
            "rows",
            "user,item\nann,tea\nann,milk\nann,tea\nbob,milk\nbob,beer\n",
        ),
        (
            "log",
            "user,item,at\nann,tea,3 Jan 2024\nann,milk,2024-01-02\nbob,beer,2024-02-02\nbob,milk,2024-02-01\nann,tea,2024-01-01\n",
        ),
    ]);
    let model = |line: &str| trained(folder.path(), &format!("{line} --repeats sum"), "");
    let (expected, said) = model("rows --bipartite --items-only --ordered");
    assert!(said.contains("summed 1 repeat"), "{said}");
    for line in [
        "lists --lists --ordered",
        "baskets --baskets --ordered",
        "log --bipartite --items-only --time-column at",
    ] {
        assert!(model(line).0 == expected, "{line}");
    }
    assert!(refuses(folder.path(), "train baskets -o model").contains("--baskets"));
}

#[test]
fn names_in_any_encoding_come_back_from_csv_and_run_no_formula() {
    let folder = tempdir().unwrap();
    let edges = b"source,target\n=1+1,Caf\xe9\n\"# tag\",=1+1\n\"// c\",\"# tag\"\n@alice,// c\n";
    fs::write(folder.path().join("edges"), edges).unwrap();
    assert!(refuses(folder.path(), "train edges -o model").contains("--encoding latin1"));
    trained(folder.path(), "edges --encoding latin-1", "");
    let listed = succeeds(folder.path(), "recommend model --all --format csv");
    assert!(
        listed.contains("\n'=1+1,") && listed.contains("\nCafé,") && listed.contains("\n@alice,"),
        "{listed}"
    );
    fs::write(folder.path().join("listed"), &listed).unwrap();
    let scored = succeeds(folder.path(), "score model listed --format csv");
    assert_eq!((listed.lines().count(), scored.lines().count()), (21, 21));
}

#[test]
fn an_encoder_remembers_where_svmlight_counts_from() {
    let folder = folder_with(&[
        ("edges", "0,1\n1,2\n"),
        ("old", "0 0:1 1:2\n0 1:1\n0 0:3\n"),
        ("sparse", "0\n0\n0\n0 1:5\n"),
        ("full", "0\n0\n0\n0 0:0 1:5\n"),
    ]);
    trained(
        folder.path(),
        "edges --features old --save-encoder encoder",
        "",
    );
    let [sparse, full] = ["sparse", "full"].map(|new| {
        succeeds(
            folder.path(),
            &format!("add model --encoder encoder --features {new} -o grown"),
        );
        fs::read(folder.path().join("grown")).unwrap()
    });
    assert!(sparse == full);
}
