//! `sneq device cluster`: points are read and scaled as `sneq cluster` does, so the labels are the same.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::PortArgs;
use crate::cli::cluster::{KernelArgs, print_labels, summary};
use crate::cli::report::FormatArgs;
use crate::cli::table_args::PointArgs;
use crate::cli::terminal::{progress, say};
use crate::cluster::ClusterOptions;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Points (CSV, Parquet, .npy, .npz, IDX or svmlight; `-` for standard input)
    points: PathBuf,
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    reading: PointArgs,
}

pub(super) fn run(port: &PortArgs, args: &Args) -> Result<()> {
    let options = args.kernel.options(None);
    let (points, _) = args.reading.files(&args.points).read(progress())?;
    let found = port.with_device(|device| {
        (device.cluster(&points, &options, progress()))
            .with_context(|| format!("cannot cluster {}", sneq_input::file_name(&args.points)))
    })?;
    let printed = print_labels(args.output.format, &points, &found.labels);
    let outcome = found.outcome;
    let ram = summary::ram(
        outcome.workspace_bytes as usize,
        outcome.kernel_bytes as usize,
    );
    say(&format!("kernel       {}", found.kernel));
    say(&ram);
    let doubt = match outcome.clusters {
        found if found < options.clusters => Some("there are fewer clusters than were asked for"),
        _ if !outcome.converged => Some("the eigenvectors did not converge"),
        _ if !outcome.stands_clear && options.clusters != ClusterOptions::AUTO => {
            Some("the eigenvalues used do not stand clear of the next")
        }
        _ => None,
    };
    if let Some(doubt) = doubt {
        say(&format!(
            "warning: {doubt}; `sneq cluster` on the same points says more"
        ));
    }
    printed
}
