//! `sneq cluster` beside scikit-learn.

mod curves;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

pub use self::curves::curves;
use super::{Bench, page};
use crate::python::Python;
use crate::shell::output;

/// Each set's title, its file, and the flags that sneq and the peers both get.
const SETS: [(&str, &str, &str); 6] = [
    ("MNIST 0–1", "points/mnist-0-1.npz", "--clusters 2"),
    ("MNIST 5–6", "points/mnist-5-6.npz", "--clusters 2"),
    ("Ten digits", "points/mnist-10.npz", "--clusters 10"),
    ("Isolet", "points/isolet.npz", "--clusters 26"),
    ("Motions", "points/basic-motions.npz", "--clusters 4"),
    (
        "Gas",
        "points/gas-batch2.svm.gz",
        "--clusters 6 --standardise",
    ),
];

const KERNELS: [&str; 9] = [
    "--kernel auto",
    "--kernel neighbours",
    "--kernel neighbours --sketch 256",
    "--kernel linear",
    "--kernel quantised --kernel-bits 4",
    "--kernel quantised",
    "--kernel binary",
    "--kernel sign",
    "--kernel sparse",
];

/// Every kernel and both peers on the six sets.
pub fn accuracy(bench: &Bench) -> Result<String> {
    let mut rows = Vec::new();
    for kernel in KERNELS {
        let accuracies = SETS.iter().map(|(_, file, flags)| {
            let points = bench.data(file)?;
            let report = report(bench, &points, &points, &format!("{flags} {kernel}"))?;
            number(&report["accuracy"])
        });
        rows.push(row(
            &format!("`{kernel}`"),
            accuracies.collect::<Result<_>>()?,
        ));
    }
    let theirs = SETS
        .iter()
        .map(|(_, file, flags)| peer(bench, "quality", &bench.data(file)?, flags));
    let theirs: Vec<Value> = theirs.collect::<Result<_>>()?;
    for name in ["SpectralClustering", "KMeans"] {
        let accuracies = theirs.iter().map(|set| number(&set[name]));
        rows.push(row(
            &format!("scikit-learn's `{name}`"),
            accuracies.collect::<Result<_>>()?,
        ));
    }
    Ok(table_of_sets(&rows))
}

/// Other ways to build the binarised and 2-bit kernels, tried in floats.
pub fn variants(bench: &Bench) -> Result<String> {
    let mut sets: Vec<Vec<(String, f64)>> = Vec::new();
    for (_, file, flags) in SETS {
        let mut script = Python::basic()?.script("kernel_variants.py", bench.threads);
        let printed = output(script.arg(bench.data(file)?).args(flags.split(' ')))?;
        sets.push(serde_json::from_str(&printed)?);
    }
    let rows = (sets[0].iter().enumerate())
        .map(|(index, (title, _))| row(title, sets.iter().map(|set| set[index].1).collect()));
    Ok(table_of_sets(&Vec::from_iter(rows)))
}

/// An accuracy on each set, and their mean.
fn row(name: &str, mut figures: Vec<f64>) -> Vec<String> {
    figures.push(figures.iter().sum::<f64>() / figures.len() as f64);
    page::row(name, figures.iter().map(|figure| format!("{figure:.1}")))
}

fn table_of_sets(rows: &[Vec<String>]) -> String {
    let header = [&["Accuracy, %"], &SETS.map(|set| set.0)[..], &["Mean"]].concat();
    page::table(&header, rows)
}

/// With no flags, on 2,048 and 10,000 images, and on 20,000 points in a plane.
pub fn speed(bench: &Bench) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let (few, moons) = (
        bench.data("points/mnist-5-6.npz")?,
        folder.path().join("moons.npz"),
    );
    let images = bench.data("points/t10k-images-idx3-ubyte.gz")?;
    let digits = bench.data("points/t10k-labels-idx1-ubyte.gz")?;
    peer(bench, "moons", &moons, "")?;
    let jobs = [
        ("2,048 images, 2 clusters", &few, &few, 2, 7),
        ("10,000 images, 10 clusters", &images, &digits, 10, 2),
        ("20,000 points of 2 values, 2 moons", &moons, &moons, 2, 3),
    ];
    let mut rows = Vec::new();
    for (title, points, truth, clusters, runs) in jobs {
        let flags = format!("--clusters {clusters}");
        let mut ours = f64::INFINITY;
        for _ in 0..runs {
            let mut command = bench.sneq("cluster")?;
            let start = Instant::now();
            output(command.arg(points).args(flags.split(' ')))?;
            ours = ours.min(start.elapsed().as_secs_f64());
        }
        let accuracy = number(&report(bench, points, truth, &flags)?["accuracy"])?;
        let peer = peer(bench, "speed", points, &format!("{flags} --runs {runs}"))?;
        let theirs = number(&peer["seconds"])?;
        let figures = [
            format!("{ours:.3} s, {accuracy:.1}%"),
            format!("{theirs:.3} s, {:.1}%", number(&peer["accuracy"])?),
            format!("{:.1} ×", theirs / ours),
        ];
        rows.push(page::row(title, figures));
    }
    let header = [
        "Time and accuracy",
        "`sneq cluster`",
        "`SpectralClustering`",
        "Theirs ÷ ours",
    ];
    Ok(page::table(&header, &rows))
}

/// What `sneq cluster --report` writes.
fn report(bench: &Bench, points: &Path, truth: &Path, flags: &str) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let report = folder.path().join("report.json");
    let mut command = bench.sneq("cluster")?;
    command.arg(points).args(flags.split(' '));
    output(
        command
            .arg("--truth")
            .arg(truth)
            .arg("--report")
            .arg(&report),
    )?;
    Ok(serde_json::from_slice(&std::fs::read(report)?)?)
}

/// The answer to one task of `clustering_peer.py`.
fn peer(bench: &Bench, task: &str, points: &Path, flags: &str) -> Result<Value> {
    let mut script = Python::basic()?.script("clustering_peer.py", bench.threads);
    let printed = output(script.arg(task).arg(points).args(flags.split_whitespace()))?;
    Ok(serde_json::from_str(&printed)?)
}

fn number(value: &Value) -> Result<f64> {
    value
        .as_f64()
        .with_context(|| format!("{value} is not a number"))
}
