//! `sneq recommend`: the best nodes for a node, or for a history.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ArgGroup;

use super::report::{self, Cell, Format, FormatArgs};
use super::table_args::ListArgs;
use super::terminal;
use crate::query::{
    HistoryList, ListFile, NodeList, PairList, Queries, RecommendOptions, Recommendations,
};
use crate::{Directory, ModelFile};

/// Print the best nodes for a node, or for a history
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("queries").required(true),
    allow_negative_numbers = true,
    // clap would list the group before the model.
    override_usage = "sneq recommend [OPTIONS] <MODEL> <NODE...|--from FILE|--all|--like NODE...|--histories FILE>"
)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// The nodes to recommend for; users, in a bipartite model
    #[arg(group = "queries", value_name = "NODE")]
    nodes: Vec<String>,
    /// Read those nodes from a file, one a line
    #[arg(long, group = "queries", value_name = "FILE")]
    from: Option<PathBuf>,
    /// Recommend for every node, or every user
    #[arg(long, group = "queries")]
    all: bool,
    /// Give one list for a history of nodes or items, oldest first, which are left out of it. A repeat counts again
    #[arg(long, group = "queries", num_args = 1.., value_name = "NODE")]
    like: Vec<String>,
    /// Give a list for each line of a file: a name, and then a history, oldest first. Unknown items are skipped
    #[arg(long, group = "queries", value_name = "FILE")]
    histories: Option<PathBuf>,
    /// Let a list hold its query's own nodes, for things that are bought again
    #[arg(long)]
    allow_seen: bool,
    /// The length of each list
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// Hide the pairs of an edge list, in both directions
    #[arg(long, value_name = "EDGES")]
    exclude: Option<PathBuf>,
    /// Recommend only the nodes of a file, one a line
    #[arg(long, value_name = "NODES")]
    only: Option<PathBuf>,
    /// Search only this percentage of the nodes, those nearest each query, and so miss a few
    /// answers; for thousands of queries on a large model, try 2.5. Not with a history or --only
    #[arg(long, value_name = "PERCENT", value_parser = share, conflicts_with_all = ["like", "histories", "only"])]
    visit: Option<f64>,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    lists: ListArgs,
}

fn share(percent: &str) -> Result<f64, &'static str> {
    match percent.trim_end_matches('%').parse::<f64>() {
        Ok(percent) if percent > 0.0 && percent <= 100.0 => Ok(percent / 100.0),
        _ => Err("give a percentage above 0 and at most 100"),
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = |path: PathBuf| list_file(&path, &args.lists);
    let queries = match (args.from, args.histories) {
        (Some(path), _) => Queries::Each(NodeList::File(file(path))),
        (_, Some(path)) => Queries::Histories(HistoryList::File(file(path))),
        _ if args.all => Queries::Each(NodeList::All),
        _ if args.like.is_empty() => Queries::Each(NodeList::Names(args.nodes)),
        _ => Queries::Like(NodeList::Names(args.like)),
    };
    let options = RecommendOptions {
        k: args.k,
        exclude: args.exclude.map(file).map(PairList::File),
        only: args.only.map(file).map(NodeList::File),
        visit: args.visit,
        allow_seen: args.allow_seen,
    };
    let model = ModelFile::read(&args.model)?;
    let lists = model.recommend(&queries, &options, terminal::progress())?;
    let mut ending = Ok(());
    let lists = lists.map_while(|list| list.map_err(|error| ending = Err(error)).ok());
    let format = args.output.format;
    print(format, titles(format, &model), lists)?;
    Ok(ending?)
}

pub(super) fn list_file(path: &Path, flags: &ListArgs) -> ListFile {
    ListFile {
        path: path.to_owned(),
        table: flags.options(),
        columns: flags.columns(),
        has_lists: flags.lists,
    }
}

/// Where to find display names. Only the table, which people read, has them.
pub(super) fn titles(format: Format, model: &ModelFile) -> Option<&Directory<'_>> {
    Some(model.directory()).filter(|names| format == Format::Table && names.has_display_names())
}

pub(super) fn print(
    format: Format,
    titles: Option<&Directory<'_>>,
    lists: impl IntoIterator<Item = Recommendations>,
) -> Result<()> {
    let mut header = vec!["query", "rank", "node", "score"];
    header.extend(titles.map(|_| "name"));
    let rows = lists.into_iter().flat_map(|list| {
        (1..).zip(list.best).map(move |(rank, found)| {
            let mut row = vec![
                list.query.clone().map_or(Cell::Empty, Cell::Text),
                Cell::Integer(rank),
                Cell::Text(found.name),
                Cell::Integer(found.score),
            ];
            row.extend(titles.map(|titles| Cell::Text(titles.display_name(found.node))));
            row
        })
    });
    report::print(format, &header, rows)
}
