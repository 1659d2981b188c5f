//! The arguments that name a graph's files.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::table_args::{HEADING, PairColumnArgs, TableArgs};
use super::terminal::{open, say_lines};
use sneq_input::Dataset;
use sneq_input::{Additions, Columns, GraphFiles, Layout, Repeats, Summary};

#[derive(clap::Args, Clone)]
#[command(group = clap::ArgGroup::new("sides").args(["bipartite", "lists", "baskets"]).multiple(true))]
pub(crate) struct GraphArgs {
    /// An edge list as text, gzip, Parquet or a folder of it, or an .npz, .npy or .mtx matrix; `-` is standard input
    graph: PathBuf,
    /// Attributes: a table or JSON whose first column is the node, or a matrix whose row i is node i
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// Classes: `node,label` rows, or communities one a line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Edges join a user to an item, with ids kept apart; attributes and labels describe items
    #[arg(long)]
    pub bipartite: bool,
    /// An edge leads from its first node to its second, as a follow or a citation does
    #[arg(long, conflicts_with_all = ["sides", "ordered", "time_column"])]
    pub directed: bool,
    #[command(flatten)]
    reading: ReadingArgs,
    /// The only columns of --features to train on
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "features", help_heading = HEADING)]
    feature_columns: Vec<String>,
    /// Columns of --features to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "features", help_heading = HEADING)]
    ignore_columns: Vec<String>,
    /// Columns of --features that hold categories or tags, though they look like numbers or prose
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "features", help_heading = HEADING)]
    category_columns: Vec<String>,
    /// The column of --labels that holds the label
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label_column: Option<String>,
    /// Each line of --labels lists the nodes of one community [default: found from the file]
    #[arg(long, requires = "labels", conflicts_with = "label_column", help_heading = HEADING)]
    communities: bool,
}

// What training and adding have in common.
#[derive(clap::Args, Clone)]
struct ReadingArgs {
    /// A line is a user and then their items; training implies --bipartite --items-only
    #[arg(long, conflicts_with = "baskets")]
    lists: bool,
    /// A line is items alone; training implies --bipartite --items-only
    #[arg(long)]
    baskets: bool,
    /// Earlier in the file is earlier in time
    #[arg(long)]
    ordered: bool,
    /// The column of each edge's time, as numbers or dates
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["ordered", "lists", "baskets"])]
    time_column: Option<String>,
    /// What a repeated edge weighs: the `max` or the `sum` of its weights
    #[arg(long, value_name = "max|sum", value_parser = repeats, default_value = "max")]
    repeats: Repeats,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    pairs: PairColumnArgs,
    /// The column of the edges' weights [default: one that is plainly a weight or a rating]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    weight_column: Option<String>,
    /// Count every edge the same
    #[arg(long, conflicts_with = "weight_column", help_heading = HEADING)]
    unweighted: bool,
    /// The column of the node, in tables of attributes and labels [default: the first]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    node_column: Option<String>,
    /// The column of --features whose text results show beside each id
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    name_column: Option<String>,
}

fn repeats(text: &str) -> Result<Repeats, &'static str> {
    match text {
        "max" => Ok(Repeats::Max),
        "sum" => Ok(Repeats::Sum),
        _ => Err("give `max` or `sum`"),
    }
}

impl ReadingArgs {
    fn layout(&self) -> Layout {
        match (self.lists, self.baskets) {
            (true, _) => Layout::Lists,
            (_, true) => Layout::Baskets,
            _ => Layout::Edges,
        }
    }

    fn columns(&self) -> Columns {
        let mut columns = self.pairs.columns();
        columns.weight = self.weight_column.clone();
        columns.time = self.time_column.clone();
        columns.node = self.node_column.clone();
        columns.display_name = self.name_column.clone();
        columns
    }
}

pub(super) fn summarised((dataset, summary): (Dataset, Summary)) -> Dataset {
    say_lines(&summary.spelled(|setting| format!("--{}", setting.replace('_', "-"))));
    dataset
}

impl GraphArgs {
    pub fn files(&self) -> GraphFiles {
        let mut files = GraphFiles::new(&self.graph);
        files.features = self.features.clone();
        files.labels = self.labels.clone();
        files.bipartite = self.bipartite;
        files.directed = self.directed;
        files.layout = self.reading.layout();
        files.ordered = self.reading.ordered;
        files.repeats = self.reading.repeats;
        files.unweighted = self.reading.unweighted;
        files.communities = self.communities;
        files.table = self.reading.table.options();
        files.columns = self.reading.columns();
        files.columns.label = self.label_column.clone();
        files.columns.only = self.feature_columns.clone();
        files.columns.ignored = self.ignore_columns.clone();
        files.columns.categories = self.category_columns.clone();
        files
    }

    /// Reads the files, and says on standard error what was read.
    pub fn read(&self) -> Result<Dataset> {
        Ok(summarised(self.files().read_with(&open)?))
    }

    /// Reads more edges of the graph `known` in the same way.
    pub fn read_more(&self, path: &Path, known: &Dataset) -> Result<Dataset> {
        Ok(summarised(self.files().read_more_with(path, known, &open)?))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [
            Some(self.graph.as_path()),
            self.features.as_deref(),
            self.labels.as_deref(),
        ]
        .into_iter()
        .flatten()
    }
}

#[derive(clap::Args, Clone)]
pub(crate) struct AdditionArgs {
    /// The new nodes' attributes, in the columns that training had
    #[arg(long, value_name = "FILE", required_unless_present = "edges")]
    features: Option<PathBuf>,
    /// Edges of the new nodes, to old nodes or to each other; for new items, their users' histories, or the whole log
    #[arg(long, value_name = "FILE")]
    edges: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl AdditionArgs {
    pub fn additions(&self) -> Additions<'_> {
        Additions {
            edges: self.edges.as_deref(),
            features: self.features.as_deref(),
            layout: self.reading.layout(),
            ordered: self.reading.ordered,
            repeats: self.reading.repeats,
            unweighted: self.reading.unweighted,
            table: self.reading.table.options(),
            columns: self.reading.columns(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.features.as_deref(), self.edges.as_deref()]
            .into_iter()
            .flatten()
    }
}
