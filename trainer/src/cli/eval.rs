//! `sneq eval`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::files::Files;
use super::graph_args::GraphArgs;
use super::report::{self, Cell, Format, FormatArgs};
use super::settings_args::SettingsArgs;
use super::terminal::{clear_bar, progress};
use crate::eval::{MethodFigures, Protocol, SPLIT_FILES, SplitRule, evaluate};
use crate::output;

/// Train on part of a graph, and test the model and some baselines on the rest
#[derive(clap::Args)]
pub(super) struct Args {
    /// Which pairs to test on [default: last with an order, else random]
    #[arg(long, value_enum, value_name = "RULE")]
    split: Option<SplitArg>,
    /// Train on the whole graph, and test on the pairs of this file, which has the same form and users
    #[arg(long, value_name = "FILE", conflicts_with_all = ["split", "baskets"])]
    test: Option<PathBuf>,
    /// The length of the lists that recall and NDCG judge [default: 10 for users and items, else 50]
    #[arg(short, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// Average over this many seeds from --seed on; a random split is drawn anew for each
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZeroUsize,
    /// Write the first run's pairs, queries and labelled nodes to this folder, for other tools to be tested on
    #[arg(long, value_name = "DIR")]
    save_split: Option<PathBuf>,
    /// Draw the metrics, the first run's training curve and a map of its nodes
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    /// The share of the labelled nodes whose labels training sees
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = parse_share)]
    label_share: f64,
    /// Leave the test pairs unused and test on other held-out pairs, to choose settings by
    #[arg(long)]
    spare_test: bool,
    /// Test the model alone; on a large graph the baselines take minutes
    #[arg(long)]
    no_baselines: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SplitArg {
    /// A random tenth of the pairs
    Random,
    /// A random tenth of the file's entries, whose mirrors may stay, for a model with no direction: the paper's split
    Entries,
    /// The last new item of each user
    Last,
    /// The last tenth of the log
    Time,
}

impl From<SplitArg> for SplitRule {
    fn from(split: SplitArg) -> Self {
        match split {
            SplitArg::Random => SplitRule::Random,
            SplitArg::Entries => SplitRule::Entries,
            SplitArg::Last => SplitRule::Last,
            SplitArg::Time => SplitRule::Time,
        }
    }
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    (text
        .parse()
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0))
    .ok_or("expected a number above 0 and below 1")
}

pub(super) fn run(mut args: Args) -> Result<()> {
    if let Some(SplitArg::Entries) = args.split {
        ensure!(
            !args.graph.directed,
            "--split entries tests a model with no direction; drop it or --directed: both test the same pairs"
        );
        args.graph.directed = true;
    }
    let settings = args.settings.settings()?;
    let mut paths = Vec::from_iter(args.plot.clone());
    if let Some(folder) = &args.save_split {
        output::create_folder(folder)?;
        paths.extend(SPLIT_FILES.map(|name| folder.join(name)));
    }
    let mut files = Files::beside_results(paths, args.graph.paths().chain(args.test.as_deref()))?;
    let dataset = args.graph.read()?;
    let given = match &args.test {
        Some(path) => Some(SplitRule::matching(
            &args.graph.read_more(path, &dataset)?,
            &dataset,
            progress(),
        )?),
        None => None,
    };
    let protocol = Protocol {
        runs: args.runs.get(),
        label_share: args.label_share,
        spare_test: args.spare_test,
        baselines: !args.no_baselines,
        split: given.or(args.split.map(SplitRule::from)),
        k: args.k.map(NonZeroUsize::get),
    };
    let evaluation = evaluate(&dataset, &settings, &protocol, progress())?;
    clear_bar();
    if let Some(folder) = &args.save_split {
        for (name, file) in evaluation.split_files() {
            files.put(&folder.join(name), file)?;
        }
    }
    if let Some(path) = &args.plot {
        files.put(path, evaluation.plot())?;
    }
    files.write()?;
    print(args.format.format, evaluation.methods())
}

/// A table leaves out the columns that are empty in its first row. CSV and JSON have them all, with new ones last.
fn print(format: Format, methods: &[MethodFigures]) -> Result<()> {
    let mut columns = Vec::from_iter(methods[0].columns().into_iter().enumerate());
    if format == Format::Table {
        columns.retain(|(_, (_, value))| value.is_some());
        columns.sort_by_key(|(_, (name, _))| !["bits", "auc", "ndcg", "recall"].contains(name));
    }
    let mut header = vec!["method"];
    header.extend(columns.iter().map(|(_, (name, _))| name));
    let cells = |row: &MethodFigures| {
        let all = row.columns();
        let cell = |&(at, _): &(usize, _)| match all[at] {
            (_, None) => Cell::Empty,
            ("bits" | "bytes", Some(size)) => Cell::Real(size, 0),
            (_, Some(value)) => Cell::Real(value, 2),
        };
        let name = Cell::Text(row.method.to_owned());
        [name].into_iter().chain(columns.iter().map(cell)).collect()
    };
    report::print(format, &header, methods.iter().map(cells))
}
