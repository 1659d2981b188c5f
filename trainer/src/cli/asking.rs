//! What `recommend` takes and prints, on the host and on a device alike.

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;

use super::report::{self, Cell, Format, FormatArgs};
use super::table_args::ListArgs;
use super::terminal;
use crate::query::{NodeList, Queries, RecommendOptions, Recommendations};

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("queries"),
    group = ArgGroup::new("asked").required(true).multiple(true),
    allow_negative_numbers = true
)]
pub(super) struct AskingArgs {
    /// The nodes to recommend for; users, in a bipartite model
    #[arg(groups = ["queries", "asked"], value_name = "NODE")]
    nodes: Vec<String>,
    /// Give one list for a history of nodes or items, oldest first, which are left out of it. A repeat counts again
    #[arg(long, groups = ["queries", "asked"], num_args = 1.., value_name = "NODE")]
    like: Vec<String>,
    /// Give the list for someone with no history: the most popular nodes
    #[arg(long, groups = ["queries", "asked"])]
    popular: bool,
    /// Give a list for each row of a file of vectors, such as `sneq pack` takes
    #[arg(long, groups = ["queries", "asked"], value_name = "FILE", conflicts_with_all = ["dislike", "explain"])]
    vectors: Option<PathBuf>,
    /// Count these nodes against the ones that are like them, and leave them out
    #[arg(long, group = "asked", num_args = 1.., value_name = "NODE")]
    dislike: Vec<String>,
    /// Never recommend the nodes of a file, one a line
    #[arg(long, value_name = "NODES")]
    without: Option<PathBuf>,
    /// Let a list hold its query's own nodes, for things that are bought again
    #[arg(long)]
    allow_seen: bool,
    /// Trade score for variety, from 0 to 1; try 0.3
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    diverse: Option<f64>,
    /// Add the column `because`: the node of the history that counted most
    #[arg(long)]
    explain: bool,
    /// Add the column `name`: each node's title, which a table has anyway
    #[arg(long)]
    titles: bool,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    pub lists: ListArgs,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text
        .parse()
        .ok()
        .filter(|amount| (0.0..=1.0).contains(amount));
    amount.ok_or("give a number from 0, the plain best, to 1")
}

impl AskingArgs {
    pub fn queries(&self) -> Result<Queries> {
        Ok(match self.vectors.clone() {
            Some(path) => Queries::Vectors(
                self.lists
                    .vectors(path)
                    .read_vectors(terminal::progress())?,
            ),
            None if self.nodes.is_empty() => Queries::Like(NodeList::Names(self.like.clone())),
            None => Queries::Each(NodeList::Names(self.nodes.clone())),
        })
    }

    /// For lists of `k`. A table, which people read, shows the titles that are `at_hand`.
    pub fn options(&self, k: usize, at_hand: bool) -> RecommendOptions {
        RecommendOptions {
            allow_seen: self.allow_seen,
            dislikes: self.dislike.clone(),
            without: (self.without.clone()).map(|path| NodeList::File(self.lists.file(path))),
            diverse: self.diverse.unwrap_or(0.0),
            explain: self.explain,
            titles: self.titles || (at_hand && self.output.format == Format::Table),
            ..RecommendOptions::top(k)
        }
    }

    pub fn print(
        &self,
        options: &RecommendOptions,
        lists: impl IntoIterator<Item = Recommendations>,
    ) -> Result<()> {
        let (titles, explains) = (options.titles, options.explain);
        let mut header = vec!["query", "rank", "node", "score"];
        header.extend(titles.then_some("name"));
        header.extend(explains.then_some("because"));
        header.extend((titles && explains).then_some("because_name"));
        let text = |text: Option<String>| text.map_or(Cell::Empty, Cell::Text);
        let rows = lists.into_iter().flat_map(|list| {
            (1..).zip(list.best).map(move |(rank, found)| {
                let mut row = vec![
                    text(list.query.clone()),
                    Cell::Integer(rank),
                    Cell::Text(found.name),
                    Cell::Integer(found.score),
                ];
                let (because, its_title) = found.because.map(|why| (why.name, why.title)).unzip();
                row.extend(titles.then_some(Cell::Text(found.title)));
                row.extend(explains.then(|| text(because)));
                row.extend((titles && explains).then(|| text(its_title)));
                row
            })
        });
        report::print(self.output.format, &header, rows)
    }
}
