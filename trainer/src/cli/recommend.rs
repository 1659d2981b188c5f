//! `sneq recommend`: the best nodes for a node, or for a history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::{Filter, Hit, Query, Weighted};

use super::report::{self, Cell, Format, FormatArgs};
use super::table_args::ListArgs;
use crate::progress;
use crate::query::{Directory, ModelFile, Recommender, Shortcut, Side, top_k_of_each};
use sneq_input as input;
use sneq_input::{Sparse, SparseRows};

/// About as many answers as are held in memory at once.
const ANSWERS_AT_ONCE: usize = 1 << 16;

/// Print the best nodes for a node, or for a history
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("queries").required(true),
    allow_negative_numbers = true,
    // clap would list the group before the model.
    override_usage = "sneq recommend [OPTIONS] <MODEL> <NODE...|--from FILE|--all|--like NODE...>"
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
    /// Give one list for a history of nodes or items, which are left out of it. A repeat counts again
    #[arg(long, group = "queries", num_args = 1.., value_name = "NODE")]
    like: Vec<String>,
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
    /// answers; for thousands of queries on a large model, try 2.5. Not with --like or --only
    #[arg(long, value_name = "PERCENT", value_parser = share, conflicts_with_all = ["like", "only"])]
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
    let file = ModelFile::read(&args.model)?;
    let model = file.open()?;
    let directory = Directory::new(&model);
    if !args.nodes.is_empty() || args.from.is_some() || args.exclude.is_some() {
        note_missing_users(&model);
    }
    let sources = args.sources(&directory)?;
    let hidden = args.hidden_pairs(&directory, model.nodes() as usize)?;
    let only = args
        .only
        .as_deref()
        .map(|path| args.allowed(&directory, path))
        .transpose()?;
    let allowed = || {
        only.as_deref()
            .map_or(Filter::default(), |only| Filter::default().only(only))
    };

    if !args.like.is_empty() {
        let history: Vec<_> = sources
            .iter()
            .map(|&node| Weighted { node, weight: 1 })
            .collect();
        let except: Vec<u32> = sources
            .iter()
            .flat_map(|&node| hidden.columns(node as usize))
            .copied()
            .collect();
        let hits = Recommender::new(&model).top_k(
            Query::Set(&history),
            &allowed().except(&except),
            args.k,
        )?;
        return print(args.output.format, &directory, [(None, hits)]);
    }
    if directory.is_bipartite() && model.edges().is_none() && args.exclude.is_none() {
        eprintln!("note: users' own items are listed too; --exclude with their ratings hides them");
    }
    let memory = &mut Vec::new();
    let shortcut = args
        .visit
        .map(|share| Shortcut::new(&model, share, memory))
        .transpose()?;
    let bar = progress::bar("recommending", sources.len());
    let batch = (ANSWERS_AT_ONCE / args.k.max(1)).max(16 * rayon::current_num_threads());
    let filter = |node| allowed().except(hidden.columns(node as usize));
    let lists = sources.chunks(batch).flat_map(|nodes| {
        let lists = match &shortcut {
            Some(shortcut) => shortcut.top_k_of_each(nodes, args.k, filter),
            None => top_k_of_each(&model, nodes, args.k, filter),
        };
        bar.inc(nodes.len() as u64);
        if bar.length() == Some(bar.position()) {
            bar.finish_and_clear();
        }
        nodes
            .iter()
            .copied()
            .map(Some)
            .zip(lists.expect("the nodes are the model's"))
    });
    print(args.output.format, &directory, lists)
}

impl Args {
    /// The nodes to recommend for, or the history.
    fn sources(&self, directory: &Directory<'_>) -> Result<Vec<u32>> {
        if self.all {
            return Ok(directory.nodes(Side::Source).collect());
        }
        if let Some(path) = &self.from {
            let listed = self.lists.nodes(path, &|name| directory.knows(name))?;
            return (listed.iter())
                .map(|node| {
                    directory
                        .find(Side::Source, &node.name)
                        .with_context(|| place(path, node.line))
                })
                .collect();
        }
        let (side, names) = if self.like.is_empty() {
            (Side::Source, &self.nodes)
        } else {
            (Side::Target, &self.like)
        };
        names
            .iter()
            .map(|name| Ok(directory.find(side, name)?))
            .collect()
    }

    /// A row of hidden nodes for each node. A pair that the model lacks hides nothing, so it is no error.
    fn hidden_pairs(&self, directory: &Directory<'_>, nodes: usize) -> Result<Sparse> {
        let mut entries = Vec::new();
        if let Some(path) = &self.exclude {
            let mut unknown = Vec::new();
            for pair in self.lists.pairs(path, &|name| directory.knows(name))? {
                match (
                    directory.get(Side::Source, &pair.source),
                    directory.get(Side::Target, &pair.target),
                ) {
                    (Some(source), Some(target)) => {
                        entries.extend([(source, target, 1.0), (target, source, 1.0)])
                    }
                    (None, _) => unknown.push((pair.line, Side::Source, pair.source)),
                    (_, None) => unknown.push((pair.line, Side::Target, pair.target)),
                }
            }
            warn_of_unknown(directory, path, &unknown);
        }
        Ok(Sparse::from_entries(nodes, nodes, entries, f32::max))
    }

    /// The nodes of `--only`. A catalogue may well be ahead of the model, so some may be unknown.
    fn allowed(&self, directory: &Directory<'_>, path: &Path) -> Result<Vec<u32>> {
        let (mut nodes, mut unknown) = (Vec::new(), Vec::new());
        for listed in self.lists.nodes(path, &|name| directory.knows(name))? {
            match directory.get(Side::Target, &listed.name) {
                Some(node) => nodes.push(node),
                None => unknown.push((listed.line, Side::Target, listed.name)),
            }
        }
        warn_of_unknown(directory, path, &unknown);
        ensure!(
            !nodes.is_empty() || unknown.is_empty(),
            "{} names nothing that the model can recommend; check that it lists one id a line",
            input::file_name(path)
        );
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }
}

/// Users' ids often overlap with items', and would be taken for them.
pub(super) fn note_missing_users(model: &Model<'_>) {
    if model.is_items_only() {
        eprintln!(
            "note: this model has no users, so every id is read as an item's; to ask for a user, give their items to `recommend --like`"
        );
    }
}

/// A line of a file, for a message.
pub(super) fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", input::file_name(path))
}

fn warn_of_unknown(directory: &Directory<'_>, path: &Path, rows: &[(usize, Side, String)]) {
    if let Some((line, side, name)) = rows.first()
        && let Err(why) = directory.find(*side, name)
    {
        let warning = format!(
            "{}: {why}\n  rows passed over for an unknown name: {}",
            place(path, *line),
            rows.len()
        );
        eprintln!("warning: {}", report::printable_lines(&warning));
    }
}

/// Prints each query's list. A history has no query. Only the table, which people read, has display names.
fn print(
    format: Format,
    directory: &Directory<'_>,
    lists: impl IntoIterator<Item = (Option<u32>, Vec<Hit>)>,
) -> Result<()> {
    let shows_names = format == Format::Table && directory.has_display_names();
    let mut header = vec!["query", "rank", "node", "score"];
    header.extend(shows_names.then_some("name"));
    let rows = lists.into_iter().flat_map(|(query, hits)| {
        (1..).zip(hits).map(move |(rank, hit)| {
            let mut row = vec![
                query.map_or(Cell::Empty, |node| Cell::Text(directory.name(node))),
                Cell::Integer(rank),
                Cell::Text(directory.name(hit.node)),
                Cell::Integer(hit.score),
            ];
            row.extend(shows_names.then(|| Cell::Text(directory.display_name(hit.node))));
            row
        })
    });
    report::print(format, &header, rows)
}
