//! `--recipe paper` beside the figures of He et al., and without each of its parts.

use anyhow::Result;

use super::evaluation::{AUC, MICRO_F1, Metric, NDCG_ALL, Results};
use super::graphs::Graph;
use super::{Bench, page, sweeps};

const GRAPHS: [Graph; 4] = [Graph::CoraMl, Graph::Citeseer, Graph::Dblp, Graph::Cdblp];
const SPLITS: [(&str, &str); 2] = [("our split", "random"), ("the authors' split", "entries")];
const SIZES: [&str; 2] = ["--codebooks 16 --words 8", "--codebooks 8 --words 16"];
/// The title of each of the paper's three rows, with the place in `SIZES` and the method that give ours.
const ROWS: [(&str, usize, &str); 3] = [
    ("Floats", 0, "floats"),
    ("48 bits", 0, "codes"),
    ("32 bits", 1, "codes"),
];

/// The paper's figures, by those rows and by graph.
type Published = [[f64; 4]; 3];
const TABLE_2: Published = [
    [97.21, 96.47, 97.74, 92.12],
    [93.18, 92.72, 93.60, 91.24],
    [92.85, 91.35, 93.15, 90.79],
];
const TABLE_3: Published = [
    [50.40, 61.25, 14.79, 23.62],
    [41.82, 43.41, 9.79, 19.05],
    [40.02, 42.49, 9.03, 18.75],
];
const TABLE_4: Published = [
    [2145.0, 1513.0, 9562.0, 155_310.0],
    [98.0, 89.0, 211.0, 2697.0],
    [82.0, 77.0, 138.0, 1382.0],
];
const KILOBYTES: Metric = ("KB", |scores| Some(scores.bytes? / 1000.0));

pub fn tables(bench: &Bench) -> Result<String> {
    let mut runs = Vec::new();
    for graph in GRAPHS {
        for (_, split) in SPLITS {
            runs.extend(
                SIZES.map(|size| (graph, format!("--recipe paper --split {split} {size}"))),
            );
        }
    }
    let results = Results::side_by_side(bench, &runs)?;
    let table = |number: u8, (name, metric): Metric, published: Published, digits: usize| {
        let mut rows = Vec::new();
        for ((title, size, method), theirs) in ROWS.into_iter().zip(published) {
            let cell = |(of_graph, theirs): (&[Results], f64)| {
                let mut figures = Vec::new();
                for of_split in of_graph.chunks(SIZES.len()) {
                    figures.extend(
                        metric(&of_split[size].of(method)?).map(|ours| format!("{ours:.digits$}")),
                    );
                }
                // A size does not depend on the split.
                figures.truncate(if number == 4 { 1 } else { SPLITS.len() });
                Ok(format!("{} ({theirs:.digits$})", figures.join(" / ")))
            };
            let cells = results
                .chunks(SPLITS.len() * SIZES.len())
                .zip(theirs)
                .map(cell);
            rows.push(page::row(title, cells.collect::<Result<Vec<_>>>()?));
        }
        let header = page::row(
            &format!("{name} (Table {number})"),
            GRAPHS.map(|graph| graph.title().to_owned()),
        );
        anyhow::Ok(page::table(&header, &rows))
    };
    let tables = [
        table(2, AUC, TABLE_2, 1)?,
        table(3, NDCG_ALL, TABLE_3, 1)?,
        table(4, KILOBYTES, TABLE_4, 0)?,
    ];
    let [(first, _), (second, _)] = SPLITS;
    Ok(format!(
        "A cell has {first} / {second}, and in brackets the paper's figure.\n\n{}",
        tables.join("\n")
    ))
}

pub fn losses(bench: &Bench) -> Result<String> {
    const VARIANTS: [(&str, &str); 6] = [
        ("All three losses", ""),
        (
            "without the adaptive-margin loss (Eq. 2)",
            "--without structure",
        ),
        (
            "with one margin for all its triplets",
            "--without adaptive-margin",
        ),
        (
            "without the semantic-margin loss (Eq. 3)",
            "--without labels",
        ),
        (
            "without the quantisation loss (Eq. 8)",
            "--without quantisation",
        ),
        (
            "with that loss on soft codes, as published",
            "--without hard-codes",
        ),
    ];
    sweeps::variants(
        bench,
        "--recipe paper",
        &VARIANTS,
        &[AUC, NDCG_ALL, MICRO_F1],
    )
}
