//! One run of `sneq eval`, and the peers' results on its split.
//!
//! A peer's results are cached under the split's contents and the peers' code, since they take minutes.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use super::Bench;
use super::graphs::Graph;
use crate::python::{self, Python};
use crate::shell::{cache, output};

/// A peer that embeds a graph: its name in `graph_peer.py`, and its title.
pub type Embedder = (&'static str, &'static str);

pub const AUTO_ENCODER: Embedder = ("auto-encoder", "Graph auto-encoder");
pub const CLEORA: Embedder = ("cleora", "Cleora");
pub const EMBEDDERS: [Embedder; 3] = [AUTO_ENCODER, CLEORA, ("node2vec", "node2vec")];

/// The rows of `sneq eval --format json`, or of a peer.
pub struct Results(Vec<Value>);

/// How one method did, from 0 to 100.
#[derive(Clone, Copy, Default)]
pub struct Scores {
    pub auc: Option<f64>,
    pub ndcg: Option<f64>,
    pub recall: Option<f64>,
    pub micro_f1: Option<f64>,
    pub macro_f1: Option<f64>,
    pub ndcg_all: Option<f64>,
    /// What it stores.
    pub bytes: Option<f64>,
}

impl Results {
    fn parse(json: &str) -> Result<Results> {
        Ok(Results(serde_json::from_str(json).with_context(|| {
            format!("expected rows of JSON, not {json}")
        })?))
    }

    pub fn of(&self, method: &str) -> Result<Scores> {
        let row = self.0.iter().find(|row| row["method"] == method);
        let row = row.with_context(|| format!("no method `{method}` among the results"))?;
        let figure = |column: &str| row[column].as_f64();
        Ok(Scores {
            auc: figure("auc"),
            ndcg: figure("ndcg"),
            recall: figure("recall"),
            micro_f1: figure("micro_f1"),
            macro_f1: figure("macro_f1"),
            ndcg_all: figure("ndcg_all"),
            bytes: figure("bytes"),
        })
    }

    /// Of `sneq eval` with no baselines on each graph, with the words beside it. The runs take one thread each, side by side.
    pub fn side_by_side(bench: &Bench, runs: &[(Graph, String)]) -> Result<Vec<Results>> {
        let mut commands = Vec::new();
        for (place, (graph, flags)) in runs.iter().enumerate() {
            let mut eval = bench.sneq_on("eval", 1)?;
            eval.arg(bench.data(graph.file())?)
                .args(flags.split_whitespace());
            eval.args(["--no-baselines", "--format=json"]);
            commands.push((place, eval));
        }
        let (waiting, done) = (Mutex::new(commands), Mutex::new(BTreeMap::new()));
        let next = || waiting.lock().ok()?.pop();
        let work = || {
            while let Some((place, mut eval)) = next() {
                eprintln!("sneq eval {} {}", runs[place].0.file(), runs[place].1);
                let json = output(&mut eval);
                done.lock().expect("no worker panics").insert(place, json);
            }
        };
        std::thread::scope(|scope| (0..bench.threads).for_each(|_| drop(scope.spawn(work))));
        let done = done.into_inner().expect("no worker panics");
        done.into_values()
            .map(|json| Results::parse(&json?))
            .collect()
    }
}

pub struct Evaluation {
    pub ours: Results,
    graph: PathBuf,
    split: TempDir,
    threads: usize,
}

impl Evaluation {
    /// Runs `sneq eval` with the words of `flags`.
    pub fn new(bench: &Bench, graph: Graph, flags: &str) -> Result<Evaluation> {
        eprintln!("sneq eval {} {flags}", graph.file());
        let mut eval = bench.sneq("eval")?;
        if let Some(test) = graph.test_file() {
            eval.arg("--test").arg(bench.data(test)?);
        }
        let (graph, split) = (bench.data(graph.file())?, tempfile::tempdir()?);
        eval.arg(&graph)
            .args(flags.split_whitespace())
            .args(["--format=json", "--save-split"])
            .arg(split.path());
        Ok(Evaluation {
            ours: Results::parse(&output(&mut eval)?)?,
            graph,
            split,
            threads: bench.threads,
        })
    }

    /// An embedder's `floats`, and a row for each of faiss's `quantisers`.
    pub fn embedder(&self, (name, _): Embedder, quantisers: &[&str], bits: u32) -> Result<Results> {
        let bits = format!("--bits={bits}");
        let words = [&[name, &bits, "--quantisers"], quantisers].concat();
        self.peer(
            Python::embedders,
            "graph_peer.py",
            &words,
            |peer, folder| {
                peer.arg("--graph")
                    .arg(&self.graph)
                    .arg("--cache")
                    .arg(folder);
            },
        )
    }

    /// `implicit`'s ALS, as `als_peer.py` describes.
    pub fn als(&self, bits: u32) -> Result<Results> {
        self.peer(
            Python::embedders,
            "als_peer.py",
            &[&format!("--bits={bits}")],
            |_, _| (),
        )
    }

    /// ALS and EASE on lists of `k`, as `history_peer.py` describes.
    pub fn recommenders(&self, k: usize) -> Result<Results> {
        self.peer(
            Python::recommenders,
            "history_peer.py",
            &[&format!("--top={k}")],
            |_, _| (),
        )
    }

    /// Runs `script` with `words`, unless it has run so before. `add_paths` is given the cache's folder.
    fn peer(
        &self,
        python: fn() -> Result<Python>,
        script: &str,
        words: &[&str],
        add_paths: impl Fn(&mut Command, &Path),
    ) -> Result<Results> {
        let code = [
            script,
            "embedders.py",
            "protocol.py",
            "quantisers.py",
            "requirements-embedders.txt",
            "requirements-recommenders.txt",
        ];
        let in_split = |name: &str| self.split.path().join(name).with_extension("csv");
        let learned_from = code
            .map(|file| python::peers().join(file))
            .into_iter()
            .chain(["train", "validation"].map(in_split));
        let folder = cache()?.join("peers").join(digest(learned_from, &[])?);
        let saved = folder.join(
            digest(
                ["test", "non-edges", "queries", "labelled"].map(in_split),
                words,
            )? + ".json",
        );
        if let Ok(Ok(results)) = fs::read_to_string(&saved).map(|json| Results::parse(&json)) {
            return Ok(results);
        }
        eprintln!("{script} {}", words.join(" "));
        fs::create_dir_all(&folder)?;
        let mut peer = python()?.script(script, self.threads);
        peer.args(words)
            .arg(format!("--threads={}", self.threads))
            .arg("--split")
            .arg(self.split.path());
        add_paths(&mut peer, &folder);
        let json = output(&mut peer)?;
        fs::write(saved, &json)?;
        Results::parse(&json)
    }
}

fn digest(files: impl IntoIterator<Item = PathBuf>, words: &[&str]) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    for file in files {
        fs::read(&file)
            .with_context(|| format!("cannot read {}", file.display()))?
            .hash(&mut hasher);
    }
    Ok(format!("{:016x}", hasher.finish()))
}

/// One of the measures in [`Scores`], and its title.
pub type Metric = (&'static str, fn(&Scores) -> Option<f64>);

pub const AUC: Metric = ("AUC", |scores| scores.auc);
pub const NDCG: Metric = ("NDCG", |scores| scores.ndcg);
pub const NDCG_ALL: Metric = ("`ndcg_all`", |scores| scores.ndcg_all);
pub const RECALL: Metric = ("recall", |scores| scores.recall);
pub const MICRO_F1: Metric = ("micro-F1", |scores| scores.micro_f1);
pub const MACRO_F1: Metric = ("macro-F1", |scores| scores.macro_f1);

impl Scores {
    /// A table's cell: those of `metrics` that the method has.
    pub fn cell(&self, metrics: &[Metric]) -> String {
        let figures = metrics.iter().filter_map(|(_, metric)| metric(self));
        figures
            .map(|figure| format!("{figure:.1}"))
            .collect::<Vec<_>>()
            .join(" / ")
    }
}
