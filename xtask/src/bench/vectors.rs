//! `sneq pack` beside faiss's quantisers.

use std::collections::HashMap;

use anyhow::Result;

use super::{Bench, page};
use crate::python::Python;
use crate::shell::{cache, output};

const BITS: [&str; 4] = ["32", "64", "128", "256"];
/// Each set's title, the file that it is made from, and its metric.
const SETS: [(&str, &str, &str); 2] = [
    ("ALS, dot", "lists/beauty.txt.gz", "dot"),
    ("Sentences, cosine", "graphs/movielens/movies.csv", "cosine"),
];

pub fn table(bench: &Bench) -> Result<String> {
    let mut rows = Vec::new();
    for (title, file, metric) in SETS {
        let mut script = Python::vectors()?.script("vector_peer.py", bench.threads);
        script
            .arg(bench.sneq("pack")?.get_program())
            .arg(bench.data(file)?);
        script.args(["--metric", metric, "--bits"]).args(BITS);
        script
            .arg("--folder")
            .arg(cache()?.join("vectors").join(metric));
        let recalls: HashMap<String, Vec<f64>> = serde_json::from_str(&output(&mut script)?)?;
        for method in ["sneq", "OPQ", "LSQ"] {
            let figures = recalls[method].iter().map(|recall| format!("{recall:.1}"));
            rows.push(page::row(&format!("{title}: {method}"), figures));
        }
    }
    let header = page::row(
        "Recall of the true top 10, %",
        BITS.map(|bits| format!("{bits} bits")),
    );
    Ok(page::table(&header, &rows))
}
