//! The curves of *Sparse Quantized Spectral Clustering*, measured through the integer runtime.

use std::path::Path;

use anyhow::Result;

use super::{number, peer, report};
use crate::bench::Bench;
use crate::bench::chart::{self, Series, Titles};

/// Each kernel that has a threshold: its name in a legend, and its flag.
const KERNELS: [(&str, &str); 3] = [
    ("sparse (f₁)", "sparse"),
    ("binary (f₃)", "binary"),
    ("2-bit quantised (f₂)", "quantised"),
];
const DENSITIES: [f64; 8] = [0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0];

/// One clustering in two.
struct Outcome {
    error: f64,
    density: f64,
    kibibytes: f64,
}

fn outcome(bench: &Bench, points: &Path, flags: &str) -> Result<Outcome> {
    let report = report(
        bench,
        points,
        points,
        &format!("--clusters 2 --kernel {flags}"),
    )?;
    Ok(Outcome {
        error: 100.0 - number(&report["accuracy"])?,
        density: number(&report["density"])?,
        kibibytes: number(&report["kernel_bytes"])? / 1024.0,
    })
}

/// For each of [`KERNELS`], its outcome at s = 0, 0.2, … 2.
struct Sweep(Vec<Vec<(f64, Outcome)>>);

impl Sweep {
    fn new(bench: &Bench, points: &Path) -> Result<Self> {
        let sweep = |(_, kernel): &(&str, &str)| {
            let at = |s: f64| {
                Ok((
                    s,
                    outcome(bench, points, &format!("{kernel} --threshold {s}"))?,
                ))
            };
            (0..=10).map(|fifths| at(f64::from(fifths) / 5.0)).collect()
        };
        KERNELS.iter().map(sweep).collect::<Result<_>>().map(Sweep)
    }

    fn series(&self, figure: fn(&Outcome) -> f64) -> Vec<Series> {
        let series = |(&(name, _), outcomes): (&(&str, &str), &Vec<(f64, Outcome)>)| Series {
            name: name.to_owned(),
            points: outcomes
                .iter()
                .map(|(s, outcome)| (*s, figure(outcome)))
                .collect(),
        };
        KERNELS.iter().zip(&self.0).map(series).collect()
    }
}

/// Error against the logarithm of the density: by a threshold, and with entries dropped at random.
fn against_dropping(bench: &Bench, points: &Path) -> Result<Vec<Series>> {
    let mut series = Vec::new();
    for (name, kernel) in &KERNELS[..2] {
        let at = |density: &f64| {
            let outcome = outcome(bench, points, &format!("{kernel} --density {density}"))?;
            Ok((outcome.density.log10(), outcome.error))
        };
        let points = DENSITIES.iter().map(at).collect::<Result<_>>()?;
        series.push(Series {
            name: (*name).to_owned(),
            points,
        });
    }
    let densities = DENSITIES.map(|density| density.to_string()).join(" ");
    let accuracies = peer(
        bench,
        "dropping",
        points,
        &format!("--runs 3 --densities {densities}"),
    )?;
    let at = |(index, density): (usize, &f64)| {
        Ok((density.log10(), 100.0 - number(&accuracies[index])?))
    };
    series.push(Series {
        name: "linear, dropped at random".to_owned(),
        points: DENSITIES
            .iter()
            .enumerate()
            .map(at)
            .collect::<Result<_>>()?,
    });
    Ok(series)
}

/// Draws the two figures of `docs/clustering.md`.
pub fn curves(bench: &Bench) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let gaussian = folder.path().join("gaussian.npz");
    peer(bench, "gaussian", &gaussian, "")?;
    let zero_one = bench.data("points/mnist-0-1.npz")?;
    let five_six = bench.data("points/mnist-5-6.npz")?;

    let thresholds = chart::figure((2, 2), |panels| {
        let titles = |panel, y| Titles {
            panel,
            x: "threshold s",
            y,
        };
        let errors = |index: usize, panel, points| -> Result<Sweep> {
            let sweep = Sweep::new(bench, points)?;
            let linear = outcome(bench, points, "linear")?.error;
            let mut series = sweep.series(|outcome| outcome.error);
            series.push(Series {
                name: "linear".to_owned(),
                points: vec![(0.0, linear), (2.0, linear)],
            });
            chart::lines(&panels[index], titles(panel, "error, %"), &series)?;
            Ok(sweep)
        };
        errors(0, "Error on MNIST 0–1", &zero_one)?;
        let sweep = errors(1, "Error on MNIST 5–6", &five_six)?;
        // Both kernels that thin keep the same entries.
        let mut densities = sweep.series(|outcome| 100.0 * outcome.density);
        densities.truncate(1);
        densities[0].name = "sparse and binary".to_owned();
        chart::lines(
            &panels[2],
            titles("Density on MNIST 5–6", "entries that are not zero, %"),
            &densities,
        )?;
        let sizes = sweep.series(|outcome| outcome.kibibytes);
        chart::lines(
            &panels[3],
            titles("Kernel size on MNIST 5–6", "KiB"),
            &sizes,
        )
    })?;
    let dropping = chart::figure((1, 2), |panels| {
        let sets = [
            ("Gaussian model, ρ = 2", &gaussian),
            ("MNIST 5–6", &five_six),
        ];
        for (place, (panel, points)) in panels.iter().zip(sets) {
            let titles = Titles {
                panel,
                x: "log₁₀ of the share of entries kept",
                y: "error, %",
            };
            chart::lines(place, titles, &against_dropping(bench, points)?)?;
        }
        Ok(())
    })?;
    bench.figure("clustering-thresholds", "", &thresholds)?;
    bench.figure("clustering-dropping", "", &dropping)?;
    Ok("The figures are in [clustering.md](clustering.md#what-a-threshold-costs).".to_owned())
}
