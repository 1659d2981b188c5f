//! Names stay text in every output, whatever they look like.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use sneq_tests::{sneq, succeeds};
use tempfile::TempDir;

/// Each is an id, a label and a display name.
const NAMES: [&str; 10] = [
    "007",
    "7",
    "null",
    "a,\"b\"\\",
    "two\nlines",
    "=1+1",
    "<script>alert(1)</script>&x;]]>",
    "\"*/}; evil(); /* %n ??/",
    "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m",
    "a\rb\u{202e}c\u{ffff}",
];

fn write_csv(path: &Path, rows: impl IntoIterator<Item = Vec<&'static str>>) {
    let mut writer = csv::Writer::from_path(path).unwrap();
    for row in rows {
        writer.write_record(row).unwrap();
    }
}

const FILES: &str = "edges --features nodes --name-column title --labels labels --steps 2";

/// A folder with the [`FILES`] and their `model`.
fn trained() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let count = NAMES.len();
    let edges =
        (0..3 * count).map(|at| vec![NAMES[at % count], NAMES[(at + 1 + at / count) % count]]);
    write_csv(
        &path("edges"),
        [vec!["source", "target"]].into_iter().chain(edges),
    );
    for (file, column) in [("nodes", "title"), ("labels", "label")] {
        let rows = NAMES.map(|name| vec![name, name]);
        write_csv(&path(file), [vec!["id", column]].into_iter().chain(rows));
    }
    succeeds(folder.path(), &format!("train {FILES} -o model"));
    folder
}

#[test]
fn csv_and_json_give_each_name_back() {
    let folder = trained();
    let all = BTreeSet::from(NAMES.map(String::from));
    for (line, column) in [
        ("recommend model --all", "query"),
        ("recommend model --all", "node"),
        ("score model edges", "target"),
        ("classify model", "node"),
        ("cluster model --clusters 2", "point"),
    ] {
        let text = succeeds(folder.path(), &format!("{line} --format csv"));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let at = reader
            .headers()
            .unwrap()
            .iter()
            .position(|name| name == column);
        let cells = reader
            .records()
            .map(|row| row.unwrap()[at.unwrap()].replace("'=", "="));
        assert_eq!(cells.collect::<BTreeSet<_>>(), all, "{line}");

        let text = succeeds(folder.path(), &format!("{line} --format json"));
        let rows: Vec<Value> = serde_json::from_str(&text).unwrap();
        let cells = rows
            .iter()
            .map(|row| row[column].as_str().unwrap().to_owned());
        assert_eq!(cells.collect::<BTreeSet<_>>(), all, "{line}");
    }
}

#[test]
fn no_name_steers_a_terminal() {
    let folder = trained();
    fs::write(folder.path().join("typo"), format!("7\n{}x\n", NAMES[8])).unwrap();
    for line in [
        "recommend model --all",
        "recommend model --from typo",
        "recommend model 7 --only typo",
        "score model edges",
        "classify model",
        "cluster model --clusters 2 --truth labels",
        "inspect model",
        "train edges --labels typo -o other",
        "train edges --features nodes --bipartite --category-columns nothing -o other",
    ] {
        let run = sneq(folder.path()).args(line.split(' ')).output().unwrap();
        assert!(matches!(run.status.code(), Some(0 | 1)), "{line}");
        let shown = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        let steers = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert!(!shown.contains(steers), "{line}: {shown:?}");
    }
}

#[test]
fn a_label_is_text_in_a_plot() {
    let folder = trained();
    succeeds(
        folder.path(),
        "cluster model --clusters 2 --truth labels --plot plot.svg",
    );
    let svg = fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(
        !document
            .descendants()
            .any(|node| node.has_tag_name("script"))
    );
    let mut texts = document.descendants().filter_map(|node| node.text());
    assert!(texts.any(|text| text.contains("<script>")));
}

#[test]
fn no_name_becomes_source_code() {
    let folder = trained();
    let model = fs::read(folder.path().join("model")).unwrap();
    for form in ["c", "rust"] {
        succeeds(
            folder.path(),
            &format!("export model --as {form} -o source"),
        );
        let source = fs::read_to_string(folder.path().join("source")).unwrap();
        assert!(source.is_ascii() && !source.contains("evil") && !source.contains("script"));
        let items = source.split_whitespace();
        let bytes = items.filter_map(|item| item.strip_prefix("0x")?.strip_suffix(','));
        let bytes = bytes.map(|digits| u8::from_str_radix(digits, 16).unwrap());
        assert!(bytes.eq(model.iter().copied()), "{form}");
    }
}
