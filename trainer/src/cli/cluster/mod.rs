//! `sneq cluster`: spectral clustering of points, or of a model's nodes.

mod kernel_args;
mod subjects;
mod summary;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub(super) use self::kernel_args::KernelArgs;
use self::subjects::Subjects;
use super::report::{self, Cell, Format, FormatArgs};
use super::table_args::PointArgs;
use crate::cluster::{self, Agreement, Clustering};
use crate::output;
use sneq_input as input;

/// Group points, or a model's nodes, by spectral clustering on a compressed kernel
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Points (CSV, .npy, .npz, IDX or svmlight; `-` for standard input) or a .sneq model
    #[arg(value_name = "POINTS|MODEL")]
    input: PathBuf,
    #[command(flatten)]
    kernel: KernelArgs,
    /// The RAM that a device has for this, such as 96KiB: picks the best kernel that fits
    #[arg(long, value_name = "SIZE", value_parser = super::size::parse)]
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
    let request = args.kernel.request(args.ram);
    for output in [&args.report, &args.plot].into_iter().flatten() {
        let others = [&args.only, &args.assign, &args.truth]
            .into_iter()
            .flatten();
        output::check_output(output, others.chain([&args.input]).map(PathBuf::as_path))?;
    }
    anyhow::ensure!(
        !(args.report.as_ref().zip(args.plot.as_ref()))
            .is_some_and(|(report, plot)| output::is_same(report, plot)),
        "--report and --plot name the same file; choose another name for one"
    );
    let subjects = Subjects::read(&args, &request)?;
    let classes = (args.truth.as_ref())
        .map(|path| args.reading.truth(path, &subjects.names, &subjects.ids))
        .transpose()?;
    let clustering = cluster::cluster(&subjects.data, &request, &subjects.new_values)
        .with_context(|| format!("cannot cluster {}", input::file_name(&args.input)))?;
    let agreement =
        (classes.as_ref()).and_then(|classes| Agreement::new(&clustering.labels, classes));

    if let Some(path) = &args.report {
        let json = summary::json(&clustering, &subjects.data, &request, agreement.as_ref());
        output::replace(path, format!("{json:#}\n").as_bytes())?;
    }
    if let Some(path) = &args.plot {
        output::replace(
            path,
            cluster::figure(&clustering, classes.as_deref())?.as_bytes(),
        )?;
    }

    let format = args.output.format;
    let printed = print(format, &subjects, &clustering, args.assign.is_some());
    // After the rows, where a terminal still shows it, and even if their reader has left.
    eprint!("{}", summary::text(&clustering, &subjects.data, &request));
    if let Some(agreement) = agreement {
        let line = summary::agreement(&agreement, clustering.labels.len());
        if format == Format::Table && printed.is_ok() {
            report::to_stdout(|out| writeln!(out, "{line}"))?;
        } else {
            eprintln!("{line}");
        }
    }
    printed
}

/// Prints the clustered points, or the new ones. Only the table, which people read, has display names.
fn print(
    format: Format,
    subjects: &Subjects,
    clustering: &Clustering,
    are_new: bool,
) -> Result<()> {
    let display_names = subjects
        .display_names
        .as_ref()
        .filter(|_| format == Format::Table);
    let mut header = vec!["point", "cluster"];
    header.extend(are_new.then_some("confidence"));
    header.extend(display_names.map(|_| "name"));
    let names = if are_new {
        &subjects.new_names
    } else {
        &subjects.names
    };
    let rows = (0..names.len()).map(|index| {
        let mut row = vec![subjects.cell(names, index)];
        if are_new {
            let new = clustering.assignments[index];
            row.push(Cell::Integer(new.cluster.into()));
            row.push(Cell::Real(f64::from(new.confidence) / 100.0, 2));
        } else {
            row.push(Cell::Integer(clustering.labels[index].into()));
        }
        row.extend(display_names.map(|names| Cell::Text(names[index].clone())));
        row
    });
    report::print(format, &header, rows)
}
