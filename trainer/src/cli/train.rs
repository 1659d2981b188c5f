//! `sneq train`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::graph_args::GraphArgs;
use super::settings_args::SettingsArgs;
use super::terminal::{progress, say};
use crate::{learn, output};

/// Train on a graph and write a model
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Also write the encoder, with which `sneq add` codes new nodes
    #[arg(long, value_name = "FILE")]
    save_encoder: Option<PathBuf>,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut settings = args.settings.settings()?;
    settings.with_encoder = args.save_encoder.is_some();
    output::check_output(&args.output, args.graph.paths())?;
    if let Some(path) = &args.save_encoder {
        output::check_output(path, args.graph.paths())?;
        ensure!(
            !output::is_same(path, &args.output),
            "{} cannot be both the model and the encoder; give each a name of its own",
            path.display()
        );
    }
    let dataset = args.graph.read()?;

    let trained = learn::train_with(&dataset, &settings, progress())?;
    output::replace(&args.output, &trained.bytes)?;
    if let Some((path, encoder)) = args.save_encoder.zip(trained.encoder) {
        output::replace(&path, &encoder.to_bytes()?)?;
    }
    say(&format!(
        "wrote {}: {} nodes at {} bits, {} bytes in all, after {:.1} s",
        args.output.display(),
        trained.nodes,
        trained.code_bits,
        trained.bytes.len(),
        trained.time.as_secs_f64()
    ));
    Ok(())
}
