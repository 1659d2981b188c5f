//! `sneq add`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::{Files, say_written};
use super::graph_args::{AdditionArgs, summarised};
use super::terminal::progress;
use crate::learn::{Encoder, Extender};
use crate::model_file::ModelFile;
use crate::signing::warn_if_lost;

/// Code new nodes from their attributes or edges, with no retraining
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model to extend
    model: PathBuf,
    /// The file that `train --save-encoder` wrote with this model
    #[arg(long, value_name = "FILE")]
    encoder: PathBuf,
    /// The model to write, which may be the same file; `-` for standard output
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    additions: AdditionArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    // Claimed before the model is read, so that a second `add` in place waits and reads this one's result.
    let inputs = args.additions.paths().chain([args.encoder.as_path()]);
    let mut files = Files::claim([&args.output], inputs)?;
    let (model, encoder) = (ModelFile::read(&args.model)?, Encoder::read(&args.encoder)?);
    let extender =
        Extender::new(&model, &encoder).with_context(|| args.encoder.display().to_string())?;
    let additions = summarised(extender.read(&args.additions.additions())?);
    let extended = extender.add(&additions, progress())?;
    warn_if_lost(&model, model.view().as_bytes(), &extended.bytes, progress());
    let recoded = match extended.recoded {
        0 => String::new(),
        count => format!(" and {count} coded again"),
    };
    let what = format!(
        "{} nodes, {} of them new{recoded}, {} bytes in all",
        extended.nodes,
        extended.added,
        extended.bytes.len()
    );
    files.put(&args.output, extended.bytes)?;
    files.write()?;
    say_written(&args.output, &what);
    Ok(())
}
