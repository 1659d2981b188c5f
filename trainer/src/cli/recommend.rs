//! `sneq recommend`: the best nodes for a node, a history or a vector.

use std::path::PathBuf;

use anyhow::Result;

use super::asking::AskingArgs;
use super::terminal;
use crate::ModelFile;
use crate::query::{HistoryList, NodeList, PairList, Queries, RecommendOptions};

/// Print the best nodes for a node, a history or a vector
#[derive(clap::Args)]
// clap would list the group before the model.
#[command(
    override_usage = "sneq recommend [OPTIONS] <MODEL> <NODE...|--from FILE|--all|--like NODE...|--dislike NODE...|--histories FILE|--popular|--vectors FILE>"
)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// Read the nodes to recommend for from a file, one a line
    #[arg(long, groups = ["queries", "asked"], value_name = "FILE")]
    from: Option<PathBuf>,
    /// Recommend for every node, or every user
    #[arg(long, groups = ["queries", "asked"])]
    all: bool,
    /// Give a list for each line of a file: a name, and then a history, oldest first. Unknown items are skipped
    #[arg(long, groups = ["queries", "asked"], value_name = "FILE")]
    histories: Option<PathBuf>,
    /// The length of each list
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// Hide the pairs of an edge list, both ways unless the model is directed
    #[arg(long, value_name = "EDGES")]
    exclude: Option<PathBuf>,
    /// Recommend only the nodes of a file, one a line
    #[arg(long, value_name = "NODES")]
    only: Option<PathBuf>,
    /// Search only this percentage of the nodes, those nearest each query, and so miss a few
    /// answers; for thousands of queries on a large model, try 2.5. Not with a history or --only
    #[arg(long, value_name = "PERCENT", value_parser = share, conflicts_with_all = ["like", "popular", "histories", "only"])]
    visit: Option<f64>,
    #[command(flatten)]
    asking: AskingArgs,
}

fn share(percent: &str) -> Result<f64, &'static str> {
    match percent.trim_end_matches('%').parse::<f64>() {
        Ok(percent) if percent > 0.0 && percent <= 100.0 => Ok(percent / 100.0),
        _ => Err("give a percentage above 0 and at most 100"),
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (model, asking) = (ModelFile::read(&args.model)?, &args.asking);
    let file = |path: PathBuf| asking.lists.file(path);
    let queries = match (args.from, args.histories) {
        (Some(path), _) => Queries::Each(NodeList::File(file(path))),
        (_, Some(path)) => Queries::Histories(HistoryList::File(file(path))),
        _ if args.all => Queries::Each(NodeList::All),
        _ => asking.queries()?,
    };
    let options = RecommendOptions {
        exclude: args.exclude.map(file).map(PairList::File),
        only: args.only.map(file).map(NodeList::File),
        visit: args.visit,
        ..asking.options(args.k, model.directory().has_display_names())
    };
    let lists = model.recommend(&queries, &options, terminal::progress())?;
    let mut ending = Ok(());
    let lists = lists.map_while(|list| list.map_err(|error| ending = Err(error)).ok());
    asking.print(&options, lists)?;
    Ok(ending?)
}
