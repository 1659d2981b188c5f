//! Time and memory from an edge list to a model.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::graphs::Graph;
use super::{Bench, page, query};
use crate::api::{RELEASE, released_source};
use crate::python::Python;
use crate::shell::{self, output};

/// `sneq train` beside node2vec and faiss, on each small graph's edges alone.
pub fn time(bench: &Bench) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let edges = folder.path().join("edges.tsv");
    let python = Python::embedders()?;
    let mut rows = Vec::new();
    for graph in Graph::SMALL {
        let mut peer = python.script("node2vec_pipeline.py", bench.threads);
        peer.arg(bench.data(graph.file())?).arg(&edges);
        let theirs: f64 = output(peer.arg(format!("--threads={}", bench.threads)))?
            .trim()
            .parse()?;
        let ours = train(bench, &[&edges], &folder.path().join("model.sneq"))?.seconds;
        let figures = [
            format!("{ours:.1} s"),
            format!("{theirs:.1} s"),
            format!("{:.1} ×", theirs / ours),
        ];
        rows.push(page::row(graph.title(), figures));
    }
    Ok(page::table(
        &["", "`sneq train`", "node2vec, then faiss", "Theirs ÷ ours"],
        &rows,
    ))
}

/// `sneq train` on cDBLP, beside the same command of the release that `xtask api` compares with.
pub fn speed_up(bench: &Bench) -> Result<String> {
    let source = released_source()?;
    let built = source.with_extension("trainer");
    let mut cargo = shell::cargo();
    cargo.args("build --release --locked --package sneq --bin sneq".split(' '));
    cargo.current_dir(&source).env("CARGO_TARGET_DIR", &built);
    shell::run(cargo.env_remove("CARGO_BUILD_BUILD_DIR"))?;
    let mut released = Command::new(built.join("release/sneq"));
    released
        .arg("train")
        .arg(format!("--threads={}", bench.threads));

    let (graph, folder) = (bench.data(Graph::Cdblp.file())?, tempfile::tempdir()?);
    let model = folder.path().join("model.sneq");
    let before = measured(released, &[&graph], &model)?.seconds;
    let now = train(bench, &[&graph], &model)?.seconds;
    let figures = [
        format!("{now:.0} s"),
        format!("{before:.0} s"),
        format!("{:.0}%", 100.0 * now / before),
    ];
    let header = [
        "",
        "`sneq train`",
        &format!("At commit {RELEASE}"),
        "Share of that time",
    ];
    Ok(page::table(
        &header,
        &[page::row(Graph::Cdblp.title(), figures)],
    ))
}

/// `sneq train` on cDBLP and on generated graphs.
pub fn scale(bench: &Bench) -> Result<String> {
    const CDBLP_NODES: u32 = 317_080;
    let row = |title: &str, nodes: u32, arguments: &[&Path], model: &Path| {
        eprintln!("sneq train: {title}, {nodes} nodes");
        let Usage {
            seconds,
            peak_bytes,
            model_bytes,
        } = train(bench, arguments, model)?;
        let peak = |unit: f64, name| {
            peak_bytes.map_or("–".into(), |bytes| format!("{:.0} {name}", bytes / unit))
        };
        let figures = [
            nodes.to_string(),
            format!("{seconds:.0} s"),
            format!("{:.0} µs", 1e6 * seconds / f64::from(nodes)),
            peak(1e6, "MB"),
            peak(f64::from(nodes), "B"),
            format!("{:.2} MB", model_bytes as f64 / 1e6),
        ];
        anyhow::Ok(page::row(title, figures))
    };
    let (graph, labels) = (
        bench.data(Graph::Cdblp.file())?,
        bench.data("graphs/com-dblp.top5000.cmty.txt")?,
    );
    let folder = tempfile::tempdir()?;
    let [edges, model] = ["edges.tsv", "model.sneq"].map(|name| folder.path().join(name));
    let mut rows = vec![
        // The queries are timed on this model.
        row(
            "cDBLP",
            CDBLP_NODES,
            &[&graph],
            &query::model_in_cache(bench, Graph::Cdblp)?,
        )?,
        row(
            "cDBLP, with its communities as labels",
            CDBLP_NODES,
            &[&graph, Path::new("--labels"), &labels],
            &model,
        )?,
    ];
    for nodes in [100_000, 1_000_000] {
        generate(nodes, &mut BufWriter::new(File::create(&edges)?))?;
        rows.push(row("Generated", nodes, &[&edges], &model)?);
    }
    Ok(page::table(
        &[
            "",
            "Nodes",
            "Time",
            "Time a node",
            "Peak memory",
            "Memory a node",
            "Model",
        ],
        &rows,
    ))
}

/// Each node links to two others of its community of 50, and to one earlier node anywhere.
/// That favours early nodes, so a few become hubs.
fn generate(nodes: u32, out: &mut impl Write) -> Result<()> {
    const COMMUNITY: u32 = 50;
    let random = &mut SmallRng::seed_from_u64(0);
    for node in 1..nodes {
        let first = node - node % COMMUNITY;
        let community = first..nodes.min(first + COMMUNITY);
        let far = (f64::from(node) * random.random::<f64>().powi(2)) as u32;
        for other in [
            random.random_range(community.clone()),
            random.random_range(community),
            far,
        ] {
            writeln!(out, "{node}\t{other}")?;
        }
    }
    Ok(out.flush()?)
}

struct Usage {
    seconds: f64,
    /// Known on Linux only.
    peak_bytes: Option<f64>,
    model_bytes: u64,
}

fn train(bench: &Bench, arguments: &[&Path], model: &Path) -> Result<Usage> {
    measured(bench.sneq("train")?, arguments, model)
}

fn measured(mut command: Command, arguments: &[&Path], model: &Path) -> Result<Usage> {
    command
        .args(arguments)
        .arg("-o")
        .arg(model)
        .stdout(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn()?;
    let mut peak_bytes = None;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        peak_bytes = peak_so_far(child.id()).or(peak_bytes);
        std::thread::sleep(Duration::from_millis(10));
    };
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(Usage {
        seconds,
        peak_bytes,
        model_bytes: fs::metadata(model)?.len(),
    })
}

/// The most bytes that the process has had resident.
pub fn peak_so_far(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0)
}
