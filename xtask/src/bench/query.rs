//! The time of a query: beside faiss, with cells, and for every node at once.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};

use super::graphs::Graph;
use super::{Bench, page};
use crate::python::Python;
use crate::shell::{cache, cargo, output, run};

const GRAPHS: [Graph; 4] = [Graph::CoraMl, Graph::Citeseer, Graph::Dblp, Graph::Cdblp];
/// The percentages of the nodes that queries with cells visit.
const VISITS: [&str; 4] = ["1", "2", "2.5", "5"];

/// The paper's Table 5, with faiss's fast scan beside it.
pub fn scans(bench: &Bench) -> Result<String> {
    let (folder, python) = (tempfile::tempdir()?, Python::basic()?);
    let vectors = folder.path().join("vectors.npy");
    let mut columns = Vec::new();
    for graph in GRAPHS {
        let model = trained(bench, graph)?;
        output(
            bench
                .sneq("export")?
                .arg(&model)
                .args(["--as", "npy", "-o"])
                .arg(&vectors),
        )?;
        let mut figures = Figures::of(python.script("query_peer.py", 1).arg(&vectors))?;
        figures.0.extend(Figures::of(&mut time_queries(&model))?.0);
        columns.push(figures);
    }
    let methods = [
        ("128 floats: faiss `IndexFlatL2`", "floats"),
        ("64-bit hashes: faiss `IndexBinaryFlat`", "hashes"),
        ("48-bit codes: faiss `PQ12x4fs`", "fast-scan"),
        ("The same, 40 queries a call", "fast-scan-batched"),
        ("48-bit codes: sneq", "top-50"),
    ];
    let row = |title, cell: &dyn Fn(&Figures) -> Result<String>| {
        anyhow::Ok(page::row(
            title,
            columns.iter().map(cell).collect::<Result<Vec<_>>>()?,
        ))
    };
    let mut rows = (methods.iter())
        .map(|(title, name)| {
            row(*title, &|figures| {
                Ok(format!("{:.1} µs", figures.get(name)?))
            })
        })
        .collect::<Result<Vec<_>>>()?;
    rows.push(row("The quicker `PQ12x4fs` ÷ sneq", &|figures| {
        let theirs = figures
            .get("fast-scan")?
            .min(figures.get("fast-scan-batched")?);
        Ok(format!("{:.1} ×", theirs / figures.get("top-50")?))
    })?);
    Ok(page::table(
        &page::row("", GRAPHS.map(|graph| graph.title().to_owned())),
        &rows,
    ))
}

/// Cells against the full scan on cDBLP: for one query, and for the whole of `recommend --all`.
pub fn cells(bench: &Bench) -> Result<String> {
    let model = trained(bench, Graph::Cdblp)?;
    let figures = Figures::of(time_queries(&model).args(VISITS))?;
    let full = figures.get("top-10")?;
    let row = |visit: Option<&str>| {
        let (kept, time) = match visit {
            Some(percent) => (
                figures.get(&format!("kept-at-{percent}"))?,
                figures.get(&format!("top-10-at-{percent}"))?,
            ),
            None => (1.0, full),
        };
        let all = |threads| {
            let mut command = bench.sneq_on("recommend", threads)?;
            command
                .arg(&model)
                .args(["--all", "--format=csv"])
                .stdout(Stdio::null());
            let start = Instant::now();
            run(command.args(visit.map(|percent| format!("--visit={percent}"))))?;
            anyhow::Ok(format!("{:.1} s", start.elapsed().as_secs_f64()))
        };
        let title = visit.map_or("All".to_owned(), |percent| format!("{percent}%"));
        let speed = [
            format!("{:.1}%", 100.0 * kept),
            format!("{time:.1} µs"),
            format!("{:.1} ×", full / time),
        ];
        Ok(page::row(
            &title,
            speed.into_iter().chain([all(1)?, all(bench.threads)?]),
        ))
    };
    let rows = [None]
        .into_iter()
        .chain(VISITS.map(Some))
        .map(row)
        .collect::<Result<Vec<_>>>()?;
    let threads = format!("On {} threads", bench.threads);
    let header = [
        "Nodes visited",
        "Top 10 kept",
        "One query",
        "Speed",
        "`--all`, 1 thread",
        &threads,
    ];
    Ok(format!(
        "{}\nThe cells take {:.1} MB of RAM, and {:.2} s to build, which the times of `--all` include.",
        page::table(&header, &rows),
        figures.get("cells-bytes")? / 1e6,
        figures.get("cells-seconds")?
    ))
}

/// The default model of `graph`.
pub fn trained(bench: &Bench, graph: Graph) -> Result<PathBuf> {
    let model = model_in_cache(bench, graph)?;
    if !model.exists() {
        let mut train = bench.sneq("train")?;
        run(train
            .arg(bench.data(graph.file())?)
            .arg("-o")
            .arg(&model)
            .stdout(Stdio::null()))?;
    }
    Ok(model)
}

/// Where the default model of `graph` is kept, under the binary that trains it.
pub fn model_in_cache(bench: &Bench, graph: Graph) -> Result<PathBuf> {
    let (train, edges) = (bench.sneq("train")?, bench.data(graph.file())?);
    let mut hasher = DefaultHasher::new();
    (fs::read(train.get_program())?, fs::read(edges)?).hash(&mut hasher);
    Ok(cache()?.join(format!("model-{:016x}.sneq", hasher.finish())))
}

/// This task is built with overflow checks, so a release build of the runtime does the timing.
fn time_queries(model: &Path) -> Command {
    let mut command = cargo();
    command.args("run --release --package sneq-runtime --example time-queries --".split(' '));
    command.arg(model);
    command
}

/// The `name value` lines that a program printed.
pub struct Figures(HashMap<String, f64>);

impl Figures {
    pub fn of(command: &mut Command) -> Result<Self> {
        let figure = |line: &str| {
            let (name, value) = line.split_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        Ok(Figures(
            output(command)?.lines().filter_map(figure).collect(),
        ))
    }

    pub fn get(&self, name: &str) -> Result<f64> {
        (self.0.get(name).copied()).with_context(|| format!("the figure `{name}` was not printed"))
    }
}
