//! The curves of *Sparse Quantized Spectral Clustering*, measured through the integer runtime.

use std::path::Path;

use anyhow::Result;
use sneq_chart::{Panel, Series, figure};

use super::{number, peer, report};
use crate::bench::Bench;

/// Each kernel that has a threshold: its name in a legend, and its flag.
const KERNELS: [(&str, &str); 3] = [
    ("sparse (f₁)", "sparse"),
    ("binary (f₃)", "binary"),
    ("2-bit quantised (f₂)", "quantised"),
];
const DENSITIES: [f64; 8] = [0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0];

/// What one clustering in two gave.
struct Figures {
    error: f64,
    density: f64,
    kibibytes: f64,
}

fn measure(bench: &Bench, points: &Path, kernel: &str) -> Result<Figures> {
    let flags = format!("--clusters 2 --kernel {kernel}");
    let report = report(bench, points, points, &flags)?;
    Ok(Figures {
        error: 100.0 - number(&report["accuracy"])?,
        density: number(&report["density"])?,
        kibibytes: number(&report["kernel_bytes"])? / 1024.0,
    })
}

/// For each of [`KERNELS`], a value of one flag and what it gave.
struct Sweep(Vec<Vec<(f64, Figures)>>);

impl Sweep {
    fn new(bench: &Bench, points: &Path, flag: &str, values: &[f64]) -> Result<Self> {
        // The quantised kernel takes no density.
        let kernels = &KERNELS[..if flag == "density" { 2 } else { 3 }];
        let sweep = |(_, kernel): &(&str, &str)| {
            let at = |value| measure(bench, points, &format!("{kernel} --{flag} {value}"));
            values.iter().map(|&x| Ok((x, at(x)?))).collect()
        };
        kernels.iter().map(sweep).collect::<Result<_>>().map(Sweep)
    }

    fn series(&self, place: fn(&(f64, Figures)) -> (f64, f64)) -> Vec<Series> {
        (KERNELS.iter().zip(&self.0))
            .map(|((name, _), runs)| (name.to_string(), runs.iter().map(place).collect()))
            .collect()
    }
}

/// Error against the logarithm of the density: by a threshold, and with entries dropped at random.
fn against_dropping<'a>(bench: &Bench, title: &'a str, points: &Path) -> Result<Panel<'a>> {
    let mut series = Sweep::new(bench, points, "density", &DENSITIES)?
        .series(|(_, run)| (run.density.log10(), run.error));
    let densities = DENSITIES.map(|density| density.to_string()).join(" ");
    let flags = format!("--runs 3 --densities {densities}");
    let accuracies: Vec<f64> = serde_json::from_value(peer(bench, "dropping", points, &flags)?)?;
    let dropped = (DENSITIES.iter().zip(accuracies)).map(|(x, y)| (x.log10(), 100.0 - y));
    series.push(("linear, dropped at random".into(), dropped.collect()));
    let titles = [title, "log₁₀ of the share of entries kept", "error, %"];
    Ok(Panel::Lines(titles, series))
}

/// Draws the two figures of `docs/clustering.md`.
pub fn curves(bench: &Bench) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let gaussian = folder.path().join("gaussian.npz");
    peer(bench, "gaussian", &gaussian, "")?;
    let zero_one = bench.data("points/mnist-0-1.npz")?;
    let five_six = bench.data("points/mnist-5-6.npz")?;

    let thresholds: Vec<f64> = (0..=10).map(|fifths| f64::from(fifths) / 5.0).collect();
    let panel = |title, y, series| Panel::Lines([title, "threshold s", y], series);
    let errors = |title, points| {
        let sweep = Sweep::new(bench, points, "threshold", &thresholds)?;
        let linear = measure(bench, points, "linear")?.error;
        let mut series = sweep.series(|(s, run)| (*s, run.error));
        series.push(("linear".into(), vec![(0.0, linear), (2.0, linear)]));
        anyhow::Ok((panel(title, "error, %", series), sweep))
    };
    let (easy, _) = errors("Error on MNIST 0–1", &zero_one)?;
    let (hard, sweep) = errors("Error on MNIST 5–6", &five_six)?;
    // Both kernels that thin keep the same entries.
    let (_, kept) = sweep.series(|(s, run)| (*s, 100.0 * run.density)).remove(0);
    let kept = vec![("sparse and binary".into(), kept)];
    let kept = panel("Density on MNIST 5–6", "entries that are not zero, %", kept);
    let sizes = sweep.series(|(s, run)| (*s, run.kibibytes));
    let panels = [
        easy,
        hard,
        kept,
        panel("Kernel size on MNIST 5–6", "KiB", sizes),
    ];
    bench.figure("clustering-thresholds", "", &figure(2, &panels))?;

    let panels = [
        against_dropping(bench, "Gaussian model, ρ = 2", &gaussian)?,
        against_dropping(bench, "MNIST 5–6", &five_six)?,
    ];
    bench.figure("clustering-dropping", "", &figure(2, &panels))?;
    Ok("The figures are in [clustering.md](clustering.md#what-a-threshold-costs).".to_owned())
}
