//! `sneq add`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sneq_formats::model::ModelParts;

use super::graph_args::AdditionArgs;
use crate::learn::encoder::{self, Encoder};
use crate::output;
use crate::query::{Directory, ModelFile};
use sneq_input::Trained;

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
    let file = ModelFile::read(&args.model)?;
    let model = file.open()?;
    let encoder = (std::fs::read(&args.encoder)
        .map_err(Into::into)
        .and_then(|bytes| Encoder::from_bytes(&bytes)))
    .with_context(|| format!("cannot read the encoder {}", args.encoder.display()))?;
    ensure!(
        encoder.belongs_to(&ModelParts::from(&model)),
        "{} is the encoder of another model than {}; name the one that the same `sneq train --save-encoder` wrote",
        args.encoder.display(),
        args.model.display()
    );

    let directory = Directory::new(&model);
    let trained = Trained {
        columns: &encoder.about.columns,
        bipartite: encoder.about.bipartite,
        knows: &|name| directory.knows(name),
    };
    let additions = args.additions.read(&trained)?;
    if directory.has_display_names() && additions.display_names.is_none() {
        eprintln!(
            "warning: the new nodes get no display names; --name-column takes them from --features"
        );
    }
    let extended = encoder::extend(&model, &encoder, &additions)?;
    let bytes = extended.model.to_bytes()?;
    output::replace(&args.output, &bytes)?;
    if extended.users_left_out > 0 {
        eprintln!(
            "warning: only items can be added, so new users ({}) were left out; ask for them by history, with `recommend --like`",
            extended.users_left_out
        );
    }
    eprintln!(
        "wrote {}: {} nodes, {} of them new, {} bytes in all",
        args.output.display(),
        extended.model.nodes(),
        extended.added,
        bytes.len()
    );
    Ok(())
}
