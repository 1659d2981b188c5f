//! `sneq score`: the score of each pair of a file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;
use sneq_runtime::retrieve::Query;

use super::recommend::{note_missing_users, place};
use super::report::{self, Cell, FormatArgs};
use super::table_args::ListArgs;
use crate::query::{Directory, ModelFile, Recommender, Side};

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
    let file = ModelFile::read(&args.model)?;
    let model = file.open()?;
    let directory = Directory::new(&model);
    note_missing_users(&model);
    let listed = args
        .lists
        .pairs(&args.pairs, &|name| directory.knows(name))?;
    let pairs = (listed.iter())
        .map(|pair| {
            let find = |side, name| {
                directory
                    .find(side, name)
                    .with_context(|| place(&args.pairs, pair.line))
            };
            Ok((
                find(Side::Source, &pair.source)?,
                find(Side::Target, &pair.target)?,
            ))
        })
        .collect::<Result<Vec<_>>>()?;
    let scores = (pairs.par_iter())
        .map_init(
            || Recommender::new(&model),
            |recommender, &(source, target)| {
                recommender.retriever().score(Query::Node(source), target)
            },
        )
        .collect::<Result<Vec<_>, _>>()?;
    let rows = (listed.into_iter().zip(scores)).map(|(pair, score)| {
        vec![
            Cell::Text(pair.source),
            Cell::Text(pair.target),
            Cell::Integer(score),
        ]
    });
    report::print(args.output.format, &["source", "target", "score"], rows)
}
