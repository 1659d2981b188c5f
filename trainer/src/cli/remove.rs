//! `sneq remove`

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;

use super::files::{Files, say_written};
use super::table_args::ListArgs;
use super::terminal::progress;
use crate::ModelFile;
use crate::query::NodeList;
use crate::signing::warn_if_lost;

/// Stop recommending some nodes; they keep their indices, and still count in a history
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("which").required(true),
    allow_negative_numbers = true,
    override_usage = "sneq remove [OPTIONS] <MODEL> <NODE...|--from FILE> --output <MODEL>"
)]
pub(super) struct Args {
    /// The model to change
    model: PathBuf,
    /// The nodes; items, in a bipartite model
    #[arg(group = "which", value_name = "NODE")]
    nodes: Vec<String>,
    /// Read those nodes from a file, one a line
    #[arg(long, group = "which", value_name = "FILE")]
    from: Option<PathBuf>,
    /// Recommend them again
    #[arg(long)]
    undo: bool,
    /// The model to write, which may be the same file; `-` for standard output
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    lists: ListArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut files = Files::claim([&args.output], &args.from)?;
    let listed = args.from.map(|path| NodeList::File(args.lists.file(path)));
    let (model, nodes) = (
        ModelFile::read(&args.model)?,
        listed.unwrap_or(NodeList::Names(args.nodes)),
    );
    let changed = match args.undo {
        true => model.restore(&nodes, progress())?,
        false => model.remove(&nodes, progress())?,
    };
    warn_if_lost(
        &model,
        model.view().as_bytes(),
        changed.view().as_bytes(),
        progress(),
    );
    let (nodes, before, after) = (changed.view().nodes(), model.gone(), changed.gone());
    files.put(&args.output, changed.view().as_bytes())?;
    files.write()?;
    say_written(
        &args.output,
        &format!("{nodes} nodes, {after} of them gone, where {before} were"),
    );
    Ok(())
}
