//! `sneq add`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::graph_args::{AdditionArgs, summarised};
use super::terminal::{progress, say};
use crate::learn::{Encoder, Extender};
use crate::model_file::ModelFile;
use crate::output;

/// Code new nodes from their attributes or edges, with no retraining
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model to extend
    model: PathBuf,
    /// The file that `train --save-encoder` wrote with this model
    #[arg(long, value_name = "FILE")]
    encoder: PathBuf,
    /// The model to write, which may be the same file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    additions: AdditionArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    output::check_output(
        &args.output,
        args.additions.paths().chain([args.encoder.as_path()]),
    )?;
    let (model, encoder) = (ModelFile::read(&args.model)?, Encoder::read(&args.encoder)?);
    let extender =
        Extender::new(&model, &encoder).with_context(|| args.encoder.display().to_string())?;
    let additions = summarised(extender.read(&args.additions.additions())?);
    let extended = extender.add(&additions, progress())?;
    output::replace(&args.output, &extended.bytes)?;
    say(&format!(
        "wrote {}: {} nodes, {} of them new, {} bytes in all",
        args.output.display(),
        extended.nodes,
        extended.added,
        extended.bytes.len()
    ));
    Ok(())
}
