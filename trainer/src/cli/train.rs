//! `sneq train`

use std::path::PathBuf;

use anyhow::Result;

use super::files::{Files, say_written};
use super::graph_args::GraphArgs;
use super::settings_args::SettingsArgs;
use super::terminal::progress;
use crate::{ModelFile, learn, output};

/// Train on a graph and write a model
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model to write; `-` for standard output
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Also write the encoder, with which `sneq add` codes new nodes
    #[arg(long, value_name = "FILE")]
    save_encoder: Option<PathBuf>,
    /// Keep this model's indices and start from its vectors; its items that the data lacks are never recommended
    #[arg(long, value_name = "OLD_MODEL")]
    from: Option<PathBuf>,
    /// Keep the state of training in this folder; if the run is stopped, the same command goes on from there
    #[arg(long, value_name = "DIR")]
    checkpoints: Option<PathBuf>,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut settings = args.settings.settings()?;
    settings.with_encoder = args.save_encoder.is_some();
    // First, so that no output can take its name.
    args.checkpoints
        .as_deref()
        .map(output::create_folder)
        .transpose()?;
    settings.checkpoints = args.checkpoints.map(learn::Checkpoints::new);
    let paths = [&args.output].into_iter().chain(&args.save_encoder);
    let mut files = Files::claim(paths, args.graph.paths())?;
    // Read once the output is claimed, since it may be the same file.
    if let Some(path) = &args.from {
        settings.from = Some(learn::Predecessor::new(&ModelFile::read(path)?)?);
    }
    let dataset = args.graph.read()?;

    let trained = learn::train_with(&dataset, &settings, progress())?;
    let what = summary(&trained);
    files.put(&args.output, trained.bytes)?;
    if let Some((path, encoder)) = args.save_encoder.zip(trained.encoder) {
        files.put(&path, encoder.to_bytes()?)?;
    }
    files.write()?;
    settings.checkpoints.inspect(learn::Checkpoints::clear);
    say_written(&args.output, &what);
    Ok(())
}

pub(super) fn summary(trained: &learn::TrainedModel) -> String {
    let links = match trained.links {
        0 => String::new(),
        links => format!(" with {links} links"),
    };
    format!(
        "{} nodes at {} bits{links}, {} bytes in all, after {:.1} s",
        trained.nodes,
        trained.code_bits,
        trained.bytes.len(),
        trained.time.as_secs_f64()
    )
}
