//! `sneq score`: the score of each pair of a file.

use std::path::PathBuf;

use anyhow::Result;

use super::report::{self, Cell, FormatArgs};
use super::table_args::ListArgs;
use super::terminal;
use crate::ModelFile;
use crate::query::PairList;

/// Print the score of each pair of nodes, as `recommend` would give it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// An edge list of sources and targets; of users and items, for a bipartite model
    pairs: PathBuf,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    lists: ListArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let model = ModelFile::read(&args.model)?;
    let pairs = PairList::File(args.lists.file(args.pairs));
    let scores = model.score(&pairs, terminal::progress())?.into_iter();
    let name = |node| Cell::Text(model.directory().name(node));
    let rows = scores.map(|([a, b], score)| vec![name(a), name(b), Cell::Integer(score)]);
    report::print(args.output.format, &["source", "target", "score"], rows)
}
