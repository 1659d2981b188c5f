//! Formats that are not read, known by their first bytes so that the refusal can name them.

use super::split::is_comment;
use crate::error::Result;

const AS_EDGES: &str = "save its edges as CSV, with Gephi's export or NetworkX's write_edgelist";
const AS_CSV: &str = "save its table as CSV";
const AS_ARRAYS: &str = "save its arrays with numpy.savez, or its table as CSV";
const UNPACK: &str = "unpack it first: only gzip is undone";

/// A start, what it shows, and the remedy.
const BINARY: [(&[u8], &str, &str); 11] = [
    (b"\xd0\xcf\x11\xe0", "an Excel .xls spreadsheet", AS_CSV),
    (
        b"PAR1\x15",
        "Parquet",
        "build it with the feature `parquet`, or save the table as CSV",
    ),
    (
        b"ARROW1\0",
        "Arrow or Feather",
        "save its table as CSV or Parquet",
    ),
    (b"SQLite format 3\0", "an SQLite database", AS_CSV),
    (b"\x89HDF", "HDF5", AS_ARRAYS),
    (b"MATLAB 5.0 MAT", "a MATLAB file", AS_ARRAYS),
    (b"\x80\x04\x95", "a pickle", AS_ARRAYS),
    (b"\x80\x05\x95", "a pickle", AS_ARRAYS),
    (b"BZh91AY", "packed by bzip2", UNPACK),
    (b"\xfd7zXZ", "packed by xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "packed by zstd", UNPACK),
];

/// Refuses a file in one of those formats.
pub fn check(file: &[u8]) -> Result<()> {
    const START_BYTES: usize = 1 << 16;
    let binary = BINARY
        .into_iter()
        .find(|(start, ..)| file.starts_with(start));
    let (start, ..) = encoding_rs::UTF_8.decode(&file[..file.len().min(START_BYTES)]);
    match binary
        .map(|(_, format, remedy)| (format, remedy))
        .or_else(|| of_text(&start.to_lowercase()))
    {
        Some((format, remedy)) => fail!("it is {format}, which sneq does not read"; remedy),
        None => Ok(()),
    }
}

fn of_text(text: &str) -> Option<(&'static str, &'static str)> {
    let lines = text.lines().map(str::trim);
    let lines = lines.filter(|line| !is_comment(line) && !line.starts_with("c ") && *line != "c");
    let words = Vec::from_iter(lines.flat_map(str::split_whitespace).take(4));
    let opens = |bracket| words.iter().any(|word| word.ends_with(bracket));
    Some(match words[..] {
        ["*vertices" | "*network", ..] => ("a Pajek network", AS_EDGES),
        ["<?xml" | "<graphml" | "<graphml>", ..] if text.contains("<graphml") => {
            ("GraphML", AS_EDGES)
        }
        ["<?xml" | "<gexf", ..] if text.contains("<gexf") => ("GEXF", AS_EDGES),
        ["<?xml" | "<!doctype" | "<html>", ..] => ("XML or HTML", AS_CSV),
        ["@relation", ..] => ("ARFF", "keep only the lines after @data, or save it as CSV"),
        ["@problemname", ..] => ("a .ts file of time series", AS_ARRAYS),
        ["graph", "[", ..] | ["graph[", ..] => ("GML", AS_EDGES),
        ["creator", ..] if text.contains("\ngraph") && text.contains('[') => ("GML", AS_EDGES),
        ["graph" | "digraph" | "strict", ..] if opens('{') => ("Graphviz's DOT", AS_EDGES),
        [first, ..] if first.starts_with("nodedef>") => ("GDF", AS_EDGES),
        ["p", "edge" | "sp" | "col", nodes, _] if nodes.parse::<u64>().is_ok() => {
            ("DIMACS", AS_EDGES)
        }
        _ => return None,
    })
}
