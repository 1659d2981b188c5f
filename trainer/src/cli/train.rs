//! `sneq train`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::graph_args::GraphArgs;
use super::settings_args::SettingsArgs;
use crate::{files, train};

/// Train on a graph and write a model
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let settings = args.settings.settings()?;
    files::check_output(&args.output, args.graph.paths())?;
    let dataset = args.graph.read()?;

    let start = Instant::now();
    let trained = train::on_every_edge(&dataset, &settings)?;
    let file = trained.model.to_bytes()?;
    files::replace(&args.output, &file)?;
    eprintln!(
        "wrote {}: {} nodes at {} bits, {} bytes in all, after {:.1} s",
        args.output.display(),
        trained.model.nodes(),
        trained.model.shape.code_bits(),
        file.len(),
        start.elapsed().as_secs_f64()
    );
    Ok(())
}
