//! The Python package's queries beside Rust's, and a long log in Parquet.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::cost::peak_so_far;
use super::graphs::Graph;
use super::query::{Figures, trained};
use super::{Bench, page};
use crate::python::{Python, package};
use crate::shell::{build, run};
use crate::wheel::Wheel;

/// Each log's rows, and the pairs that they are drawn from, in millions.
const LOGS: [(u32, u32); 3] = [(10, 1), (50, 1), (50, 5)];

pub fn top_k(bench: &Bench) -> Result<String> {
    let (wheel, rust) = (
        Wheel::build(&bench.profile)?,
        build("--example=top-k", &bench.profile)?,
    );
    let row = |graph: Graph| {
        let mut script = wheel.python();
        script.arg(package().join("benches/top_k.py")).arg(&rust);
        let figures = Figures::of(script.arg(trained(bench, graph)?))?;
        let time = |name| anyhow::Ok(format!("{:.1} ms", 1e3 * figures.get(name)?));
        let ratio = format!("{:.2} ×", figures.get("ratio")?);
        Ok(page::row(
            graph.title(),
            [time("rust")?, time("python")?, ratio],
        ))
    };
    let rows = [Graph::CoraMl, Graph::Dblp].map(row).into_iter();
    Ok(page::table(
        &["", "Rust", "Python", "Python ÷ Rust"],
        &rows.collect::<Result<Vec<_>>>()?,
    ))
}

pub fn long_log(bench: &Bench) -> Result<String> {
    let python = Python::for_package()?;
    let row = |(rows, pairs): (u32, u32)| {
        let folder = tempfile::tempdir()?;
        let (log, mut write) = (
            folder.path().join("log"),
            Command::new(python.interpreter()),
        );
        write.arg(package().join("benches/write_log.py")).arg(&log);
        run(write.args([rows, pairs].map(|millions| format!("{millions}000000"))))?;
        let sizes = fs::read_dir(&log)?.map(|part| Ok(part?.metadata()?.len()));
        let megabytes = |bytes: f64| format!("{:.0} MB", bytes / 1e6);
        let size = megabytes(sizes.sum::<Result<u64>>()? as f64);
        let (seconds, peak) = read(bench, &log, &folder.path().join("model.sneq"))?;
        let figures = [
            format!("{pairs} million"),
            size,
            format!("{seconds:.1} s"),
            megabytes(peak),
        ];
        Ok(page::row(&format!("{rows} million"), figures))
    };
    let header = [
        "Rows",
        "Distinct pairs",
        "Parquet",
        "CPU time",
        "Peak memory",
    ];
    Ok(page::table(
        &header,
        &LOGS.into_iter().map(row).collect::<Result<Vec<_>>>()?,
    ))
}

/// The CPU seconds and the peak bytes of `sneq train`, when it says what it has read.
fn read(bench: &Bench, log: &Path, model: &Path) -> Result<(f64, f64)> {
    let mut train = bench.sneq_on("train", 1)?;
    train
        .arg(log)
        .args(["--bipartite", "--repeats=sum", "-o"])
        .arg(model);
    let (mut child, mut summary) = (train.stderr(Stdio::piped()).spawn()?, String::new());
    BufReader::new(child.stderr.as_mut().context("it is piped")?).read_line(&mut summary)?;
    let (peak, times) = (
        peak_so_far(child.id()),
        fs::read_to_string(format!("/proc/{}/schedstat", child.id())),
    );
    child.kill().and_then(|()| child.wait())?;
    ensure!(summary.starts_with("Read "), "{summary}");
    let nanoseconds = times
        .ok()
        .and_then(|times| times.split(' ').next()?.parse::<f64>().ok());
    (nanoseconds.map(|time| time / 1e9).zip(peak)).context("this section needs Linux")
}
