//! `sneq cluster`: spectral clustering of points, or of a model's nodes.

mod kernel_args;
pub(super) mod summary;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub(super) use self::kernel_args::{KernelArgs, count_or_auto};
use super::files::Files;
use super::report::{self, Cell, Format, FormatArgs};
use super::table_args::PointArgs;
use super::terminal::{progress, say, say_lines};
use crate::cluster::{Agreement, PointSet, cluster};

/// Group points, or a model's nodes, by spectral clustering on a compressed kernel
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Points (CSV, Parquet, .npy, .npz, IDX or svmlight; `-` for standard input) or a .sneq model
    #[arg(value_name = "POINTS|MODEL")]
    input: PathBuf,
    #[command(flatten)]
    kernel: KernelArgs,
    /// The RAM that a device has for this, such as 96KiB: picks the best kernel that fits
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size)]
    ram: Option<usize>,
    /// Cluster only the model's nodes that this file lists
    #[arg(long, value_name = "NODES")]
    only: Option<PathBuf>,
    /// Print the clusters of these new points instead, each with a confidence; for a model, a list of nodes
    #[arg(long, value_name = "POINTS")]
    assign: Option<PathBuf>,
    /// The true classes of the clustered points: prints accuracy and NMI
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Write the kernel, its sizes and its eigenvalues to this file
    #[arg(long, value_name = "JSON")]
    report: Option<PathBuf>,
    /// Draw the points in eigenvector space, and the eigenvalues
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    reading: PointArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let options = args.kernel.options(args.ram);
    let inputs = [&args.only, &args.assign, &args.truth]
        .into_iter()
        .flatten();
    let paths = args.report.iter().chain(&args.plot);
    let mut outputs = Files::beside_results(paths, inputs.chain([&args.input]))?;
    let mut files = args.reading.files(&args.input);
    (files.only, files.assign, files.truth) = (args.only, args.assign, args.truth);
    let (points, new) = files.read(progress())?;
    let mut found = cluster(&points, &options, progress())
        .with_context(|| format!("cannot cluster {}", sneq_input::file_name(&args.input)))?;
    let assigned = new.as_ref().map(|new| found.assign(new, progress()));
    let (assigned, classes) = (assigned.transpose()?, points.classes.as_deref());
    let agreement = classes.and_then(|classes| Agreement::new(found.labels(), classes));

    if let Some(path) = &args.report {
        let json = summary::json(&found, &points, options.sketch, agreement);
        outputs.put(path, format!("{json:#}\n"))?;
    }
    if let Some(path) = &args.plot {
        outputs.put(path, found.plot(classes))?;
    }
    outputs.write()?;

    let format = args.output.format;
    let printed = match new.zip(assigned) {
        Some((new, assigned)) => print(format, &new, &["cluster", "confidence"], |row| {
            let confidence = Cell::Real(f64::from(assigned[row].confidence) / 100.0, 2);
            vec![Cell::Integer(assigned[row].cluster.into()), confidence]
        }),
        None => print_labels(format, &points, found.labels()),
    };
    // After the rows, where a terminal still shows it, and even if their reader has left.
    say_lines(&summary::text(&found, &points, options.sketch));
    match agreement.map(|agreement| summary::agreement(agreement, points.count())) {
        Some(line) if format == Format::Table && printed.is_ok() => {
            report::to_stdout(|out| writeln!(out, "{line}"))?;
        }
        Some(line) => say(&line),
        None => {}
    }
    printed
}

pub(super) fn print_labels(format: Format, points: &PointSet, labels: &[u8]) -> Result<()> {
    let label = |row: usize| vec![Cell::Integer(labels[row].into())];
    print(format, points, &["cluster"], label)
}

/// Prints each of `points` with its `cells`. Only the table, which people read, has display names.
fn print(
    format: Format,
    points: &PointSet,
    columns: &[&str],
    cells: impl Fn(usize) -> Vec<Cell>,
) -> Result<()> {
    let titles = (points.display_names.as_ref()).filter(|_| format == Format::Table);
    let header = [&["point"], columns, titles.map(|_| "name").as_slice()].concat();
    let rows = (0..points.count()).map(|row| {
        let text = |names: &Vec<String>| Cell::Text(names[row].clone());
        let name = points
            .names
            .as_ref()
            .map_or(Cell::Integer(row as i64), text);
        let cells = [name].into_iter().chain(cells(row));
        cells.chain(titles.map(text)).collect()
    });
    report::print(format, &header, rows)
}
