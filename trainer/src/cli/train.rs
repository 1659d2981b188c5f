//! `sneq train`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::graph_args::GraphArgs;
use super::settings_args::SettingsArgs;
use crate::learn::encoder::Encoder;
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
    let settings = args.settings.settings()?;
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

    let trained = learn::on_every_edge(&dataset, &settings)?;
    let file = trained.model.to_bytes()?;
    let encoder = args.save_encoder.as_deref().map(|path| {
        anyhow::Ok((
            path,
            Encoder::fit(&dataset, &settings, &trained).to_bytes()?,
        ))
    });
    let encoder = encoder.transpose()?;
    output::replace(&args.output, &file)?;
    if let Some((path, bytes)) = encoder {
        output::replace(path, &bytes)?;
    }
    eprintln!(
        "wrote {}: {} nodes at {} bits, {} bytes in all, after {:.1} s",
        args.output.display(),
        trained.model.nodes(),
        trained.model.shape.code_bits(),
        file.len(),
        trained.time.as_secs_f64()
    );
    Ok(())
}
