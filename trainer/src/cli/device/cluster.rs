//! `sneq device cluster`: points are read and scaled as `sneq cluster` does, so the labels are the same.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::PortArgs;
use crate::cli::cluster::KernelArgs;
use crate::cli::report::{self, Cell, FormatArgs};
use crate::cli::table_args::PointArgs;
use crate::cluster::{self, Data};
use sneq_input::InputFile;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Points (CSV, .npy, .npz, IDX or svmlight; `-` for standard input)
    points: PathBuf,
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    reading: PointArgs,
}

pub(super) fn run(port: &PortArgs, args: &Args) -> Result<()> {
    let mut request = args.kernel.request(None);
    let source = InputFile::open(&args.points)?;
    let points = args.reading.read(&source, false)?;
    let cannot_cluster = || format!("cannot cluster {}", source.name());
    let data =
        Data::of_points(&points.values, points.dims, &request).with_context(cannot_cluster)?;
    ensure!(
        request.clusters <= points.count(),
        "{} has {} points, too few for {} clusters; lower --clusters",
        source.name(),
        points.count(),
        request.clusters
    );

    let (recipe, (outcome, labels)) = port.with_device(|device| {
        let ram = device.status.room.workspace_bytes as usize;
        request.ram = Some(ram);
        let recipe = match request.recipe {
            Some(recipe) => recipe,
            // The choice depends on trial runs, which are quick on the host.
            None => (cluster::cluster(&data, &request, &[]).ok())
                .with_context(|| {
                    format!(
                        "no kernel fits its workspace of {ram} bytes; use fewer points or clusters"
                    )
                })
                .with_context(cannot_cluster)?
                .recipe,
        };
        let found = device.cluster(&data.points, &request, recipe);
        Ok((recipe, found.with_context(cannot_cluster)?))
    })?;

    let rows = (0..)
        .zip(labels)
        .map(|(point, label)| vec![Cell::Integer(point), Cell::Integer(label.into())]);
    let printed = report::print(args.output.format, &["point", "cluster"], rows);
    eprintln!("kernel       {recipe}");
    eprintln!(
        "device RAM   {} bytes, of which the kernel is {}",
        outcome.workspace_bytes, outcome.kernel_bytes
    );
    let doubt = match usize::from(outcome.clusters) {
        found if found < request.clusters => Some("there are fewer clusters than were asked for"),
        _ if !outcome.converged => Some("the eigenvectors did not converge"),
        _ if !outcome.stands_clear => Some("the eigenvalues used do not stand clear of the next"),
        _ => None,
    };
    if let Some(doubt) = doubt {
        eprintln!("warning: {doubt}; `sneq cluster` on the same points says more");
    }
    printed
}
