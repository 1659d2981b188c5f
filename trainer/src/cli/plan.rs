//! `sneq plan`: each kernel's memory and predicted error, before there is any data.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use sneq_runtime::cluster::{Cut, Kernel, Settings};

use super::report::{self, Cell, Format, FormatArgs};
use crate::theory::{KernelFunction, Spectrum, threshold_for_density};
use crate::{output, plot};

/// The theory is for two classes.
const CLUSTERS: usize = 2;
/// The runtime counts a density in millionths.
const MILLION: u32 = 1_000_000;

const CHOICE_COLUMNS: [&str; 8] = [
    "kernel",
    "bits",
    "threshold",
    "density",
    "kernel_bytes",
    "workspace_bytes",
    "fits",
    "error",
];
const THEORY_COLUMNS: [&str; 7] = [
    "a1",
    "a2",
    "nu",
    "transition",
    "bulk_edge",
    "eigenvalue",
    "alignment",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of points to cluster
    #[arg(long, value_name = "N")]
    points: usize,
    /// The number of values in a point
    #[arg(long, value_name = "P")]
    dims: usize,
    /// Signal-to-noise ratio: the squared distance from a class's mean to the midpoint, over one value's variance
    #[arg(long, value_name = "RHO", default_value_t = 2.0, value_parser = ratio, allow_negative_numbers = true)]
    snr: f64,
    /// The RAM that clustering may use, such as 64KiB
    #[arg(long, value_name = "SIZE", value_parser = super::size::parse)]
    ram: Option<usize>,
    /// Draw the limiting spectrum, and the error against the signal-to-noise ratio
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: FormatArgs,
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text
        .parse()
        .ok()
        .filter(|ratio: &f64| ratio.is_finite() && *ratio >= 0.0);
    ratio.ok_or("expected a number, zero or more")
}

/// One way to cluster.
#[derive(Clone, Copy)]
struct Choice {
    name: &'static str,
    /// `--kernel-bits`, where it applies.
    bits: Option<u8>,
    kernel: Kernel,
    /// `None` where the theory does not apply.
    function: Option<KernelFunction>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    (Settings::new(Kernel::linear(), CLUSTERS).check(args.points, args.dims)).map_err(|error| {
        anyhow!(
            "cannot cluster {} points of {} values: {error}",
            args.points,
            args.dims
        )
    })?;
    let mut choices = choices()?;
    if let Some(path) = &args.plot {
        let drawn = choices
            .iter()
            .filter(|choice| choice.bits.is_none_or(|bits| bits == 2));
        let named: Vec<_> = drawn
            .filter_map(|choice| Some((choice.name, args.spectrum(choice)?)))
            .collect();
        output::replace(path, plot::theory::draw(&named, args.snr)?.as_bytes())?;
    }
    choices.extend(args.thinned_to_fit()?);
    choices.retain(|choice| args.points <= choice.kernel.max_points());
    print(&args, &choices)?;
    explain(&args, &choices);
    Ok(())
}

/// Every kernel at its default threshold.
fn choices() -> Result<Vec<Choice>> {
    let choice = |name, kernel, function| Choice {
        name,
        bits: None,
        kernel,
        function: Some(function),
    };
    let mut choices = vec![choice("linear", Kernel::linear(), KernelFunction::LINEAR)];
    for bits in [4, 3, 2] {
        let function = KernelFunction::quantised(bits, 0.0)?.with_best_threshold();
        let kernel = Kernel::quantised(bits, Cut::Default);
        choices.push(Choice {
            bits: Some(bits),
            ..choice("quantised", kernel, function)
        });
    }
    let binary = KernelFunction::SIGN.with_best_threshold();
    let sparse = KernelFunction::sparse(threshold_for_density(0.1)?)?;
    choices.extend([
        choice("binary", Kernel::binary(Cut::Default), binary),
        choice("sparse", Kernel::sparse(Cut::Default), sparse),
        choice("sign", Kernel::sign(), KernelFunction::SIGN),
        Choice {
            name: "neighbours",
            bits: None,
            kernel: Kernel::neighbours(),
            function: None,
        },
    ]);
    Ok(choices)
}

impl Args {
    fn kernel_bytes(&self, choice: &Choice) -> usize {
        let density = choice.function.map_or(1.0, |function| function.density());
        choice
            .kernel
            .bytes_at_density(self.points, (density * f64::from(MILLION)).round() as u32)
    }

    fn workspace_bytes(&self, choice: &Choice) -> usize {
        let settings = Settings::new(choice.kernel, CLUSTERS);
        settings.workspace_bytes_with(self.points, self.dims, self.kernel_bytes(choice))
    }

    fn fits(&self, choice: &Choice) -> bool {
        self.ram
            .is_none_or(|ram| self.workspace_bytes(choice) <= ram)
    }

    fn spectrum(&self, choice: &Choice) -> Option<Spectrum> {
        Spectrum::new(choice.function?, self.points, self.dims).ok()
    }

    fn error(&self, choice: &Choice) -> Option<f64> {
        Some(self.spectrum(choice)?.error_rate(self.snr))
    }

    /// The densest binary kernel that fits, where the default one does not.
    fn thinned_to_fit(&self) -> Result<Option<Choice>> {
        let best = KernelFunction::SIGN.with_best_threshold().threshold();
        for thousandths in (best * 1000.0).round() as u32..=3000 {
            let threshold = f64::from(thousandths) / 1000.0;
            let choice = Choice {
                name: "binary",
                bits: None,
                kernel: Kernel::binary(Cut::Threshold(thousandths)),
                function: Some(KernelFunction::binary(threshold)?),
            };
            if self.fits(&choice) {
                return Ok((threshold > best + 0.001).then_some(choice));
            }
        }
        Ok(None)
    }

    /// The cells of [`CHOICE_COLUMNS`], then of [`THEORY_COLUMNS`].
    fn row(&self, choice: &Choice) -> Vec<Cell> {
        let real = |value: Option<f64>, decimals| {
            value.map_or(Cell::Empty, |value| Cell::Real(value, decimals))
        };
        let (function, spectrum) = (choice.function, self.spectrum(choice));
        let moments = function.map(|function| function.moments());
        let fits = if self.fits(choice) { "yes" } else { "no" };
        vec![
            Cell::Text(choice.name.into()),
            choice
                .bits
                .map_or(Cell::Empty, |bits| Cell::Integer(bits.into())),
            real(function.map(|function| function.threshold()), 3),
            real(function.map(|function| function.density()), 4),
            Cell::Integer(self.kernel_bytes(choice) as i64),
            Cell::Integer(self.workspace_bytes(choice) as i64),
            self.ram.map_or(Cell::Empty, |_| Cell::Text(fits.into())),
            real(self.error(choice), 4),
            real(moments.map(|moments| moments.a1), 3),
            real(moments.map(|moments| moments.a2), 3),
            real(moments.map(|moments| moments.nu), 3),
            real(spectrum.map(|spectrum| spectrum.phase_transition()), 3),
            real(spectrum.map(|spectrum| spectrum.bulk_edge()), 3),
            real(
                spectrum.map(|spectrum| spectrum.top_eigenvalue(self.snr)),
                3,
            ),
            real(spectrum.map(|spectrum| spectrum.alignment(self.snr)), 3),
        ]
    }
}

fn print(args: &Args, choices: &[Choice]) -> Result<()> {
    let rows = || choices.iter().map(|choice| args.row(choice));
    let format = args.output.format;
    if format != Format::Table {
        return report::print(
            format,
            &[&CHOICE_COLUMNS[..], &THEORY_COLUMNS].concat(),
            rows(),
        );
    }
    // One table would be wider than a terminal, so the theory follows in a second.
    const NAMING: usize = 3;
    let without = |mut row: Vec<Cell>, columns: std::ops::Range<usize>| {
        row.drain(columns);
        row
    };
    let theory = CHOICE_COLUMNS.len()..CHOICE_COLUMNS.len() + THEORY_COLUMNS.len();
    report::print(
        format,
        &CHOICE_COLUMNS,
        rows().map(|row| without(row, theory.clone())),
    )?;
    report::to_stdout(|out| writeln!(out))?;
    let header = [&CHOICE_COLUMNS[..NAMING], &THEORY_COLUMNS].concat();
    let covered = rows().filter(|row| !matches!(row.last(), Some(Cell::Empty)));
    report::print(
        format,
        &header,
        covered.map(|row| without(row, NAMING..theory.start)),
    )
}

fn explain(args: &Args, choices: &[Choice]) {
    eprintln!(
        "\nThe errors are predictions for the two-class Gaussian model at a signal-to-noise ratio of {};\n\
         real data can order the kernels differently, and the theory does not cover `neighbours`.\n\
         `linear` stores no kernel, and reads every point again for each product.",
        args.snr
    );
    if choices
        .iter()
        .all(|choice| args.error(choice).is_none_or(|error| error == 0.5))
    {
        eprintln!(
            "That ratio is below every phase transition: no kernel beats chance. More points would help."
        );
    }
    let stored = choices
        .iter()
        .filter(|choice| args.kernel_bytes(choice) > 0);
    let fitting = stored.clone().filter(|choice| args.fits(choice));
    let best = (fitting
        .filter_map(|choice| Some((args.error(choice).filter(|&error| error < 0.5)?, choice))))
    .min_by(|a, b| a.0.total_cmp(&b.0));
    match best {
        _ if stored.count() == 0 => eprintln!(
            "A stored kernel takes at most {} points.",
            Kernel::sign().max_points()
        ),
        Some((_, choice)) if args.ram.is_some() => {
            eprintln!("The best stored kernel that fits: {}", choice.flags());
            if matches!(choice.name, "binary" | "sparse") {
                eprintln!(
                    "Its size varies with the data; --ram in place of --threshold thins it until it fits."
                );
            }
        }
        _ if !choices.iter().any(|choice| args.fits(choice)) => {
            eprintln!(
                "Nothing fits. Cluster fewer points, and label the rest with `sneq cluster --assign`."
            );
        }
        _ => {}
    }
}

impl Choice {
    /// The flags of `sneq cluster` that select this choice.
    fn flags(&self) -> String {
        let bits = self.bits.map(|bits| format!(" --kernel-bits {bits}"));
        let threshold = self
            .function
            .map(|function| function.threshold())
            .filter(|&s| s > 0.0);
        let threshold = threshold.map(|s| format!(" --threshold {s:.3}"));
        format!(
            "--kernel {}{}{}",
            self.name,
            bits.unwrap_or_default(),
            threshold.unwrap_or_default()
        )
    }
}
