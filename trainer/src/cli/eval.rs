//! `sneq eval`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::graph_args::GraphArgs;
use super::report::{self, Cell, Format, FormatArgs};
use super::settings_args::SettingsArgs;
use crate::eval::{self, Outcome, Protocol, Split};
use crate::learn::Settings;
use crate::math::graph::{self, Pair};
use crate::output;
use crate::plot::evaluation::Portrait;
use sneq_input::{self as dataset, SparseRows};

/// Train on part of a graph, and test the model and some baselines on the rest
#[derive(clap::Args)]
pub(super) struct Args {
    /// Average over this many seeds from --seed on, each with a split of its own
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

fn parse_share(text: &str) -> Result<f64, &'static str> {
    (text
        .parse()
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0))
    .ok_or("expected a number above 0 and below 1")
}

pub(super) fn run(args: Args) -> Result<()> {
    let settings = args.settings.settings()?;
    if let Some(folder) = &args.save_split {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create the folder {}", folder.display()))?;
        for name in SPLIT_FILES {
            output::check_output(&folder.join(name), args.graph.paths())?;
        }
    }
    if let Some(path) = &args.plot {
        output::check_output(path, args.graph.paths())?;
    }
    let dataset = args.graph.read()?;
    let protocol = Protocol {
        label_share: args.label_share,
        spare_test: args.spare_test,
        baselines: !args.no_baselines,
    };
    let (mut runs, mut portrait) = (Vec::new(), None);
    for index in 0..args.runs.get() {
        let settings = Settings {
            seed: settings.seed.wrapping_add(index as u64),
            ..settings.clone()
        };
        let run = eval::run(&dataset, &settings, &protocol)?;
        eprintln!(
            "seed {}: {} steps; tested on {} pairs, and on the top {} of {} nodes",
            settings.seed,
            run.trained
                .learned
                .curve
                .last()
                .map_or(0, |point| point.step),
            run.split.test.len(),
            eval::depth(&dataset),
            run.split.queries.len()
        );
        if let (0, Some(folder)) = (index, &args.save_split) {
            save_split(folder, &run.split)?;
        }
        if index == 0 && args.plot.is_some() {
            portrait = Some(Portrait::new(&dataset, &run));
        }
        runs.push(run.outcomes);
    }
    if let Some((path, portrait)) = args.plot.zip(portrait) {
        output::replace(&path, portrait.draw(&dataset, &runs)?.as_bytes())?;
    }
    print(args.format.format, &runs)
}

const SPLIT_FILES: [&str; 6] = [
    "train.csv",
    "validation.csv",
    "test.csv",
    "non-edges.csv",
    "queries.csv",
    "labelled.csv",
];

fn save_split(folder: &Path, split: &Split) -> Result<()> {
    let name = |node: u32| Cell::Text(split.known.names[node as usize].clone());
    let pairs = |pairs: &[Pair]| {
        (
            vec!["source", "target"],
            pairs
                .iter()
                .map(|pair| pair.map(name).into())
                .collect::<Vec<Vec<Cell>>>(),
        )
    };
    let mut training = pairs(
        &graph::edges(&split.training)
            .map(|edge| edge.0)
            .collect::<Vec<_>>(),
    );
    if split.known.adjacency.entries().any(|entry| entry.2 != 1.0) {
        training.0.push("weight");
        training
            .1
            .iter_mut()
            .zip(graph::edges(&split.training))
            .for_each(|(row, edge)| row.push(Cell::Text(edge.1.to_string())));
    }
    let labelled = split.known.labels.iter().flat_map(
        |dataset::Labels {
             classes,
             membership,
         }| {
            membership.entries().map(move |(node, class, _)| {
                vec![name(node), Cell::Text(classes[class as usize].clone())]
            })
        },
    );
    let tables = [
        training,
        pairs(&split.validation),
        pairs(&split.test),
        pairs(&split.non_edges),
        (
            vec!["node"],
            split.queries.iter().map(|&node| vec![name(node)]).collect(),
        ),
        (vec!["node", "label"], labelled.collect()),
    ];
    for (file, (header, rows)) in SPLIT_FILES.iter().zip(tables) {
        let mut bytes = Vec::new();
        report::write_csv(&mut bytes, &header, rows.into_iter())?;
        output::replace(&folder.join(file), &bytes)?;
    }
    Ok(())
}

type Figure = fn(&Outcome) -> Option<f64>;
type Statistic = fn(&[f64]) -> Option<f64>;

/// Each column's name, its figure in one run, and what is made of all the runs' figures.
const COLUMNS: [(&str, Figure, Statistic); 10] = [
    ("bits", |outcome| outcome.bits, mean),
    ("auc", |outcome| Some(outcome.auc), mean),
    ("ndcg", |outcome| Some(outcome.ndcg), mean),
    ("ndcg_all", |outcome| outcome.ndcg_all, mean),
    ("micro_f1", |outcome| outcome.micro_f1, mean),
    ("macro_f1", |outcome| outcome.macro_f1, mean),
    ("auc_sd", |outcome| Some(outcome.auc), deviation),
    ("ndcg_sd", |outcome| Some(outcome.ndcg), deviation),
    ("seconds", |outcome| Some(outcome.seconds?[0]), mean),
    ("step_seconds", |outcome| Some(outcome.seconds?[1]), mean),
];

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    Some(
        (values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / (values.len() - 1) as f64)
            .sqrt(),
    )
}

/// A table leaves out its empty columns; CSV and JSON always have them all.
fn print(format: Format, runs: &[Vec<Outcome>]) -> Result<()> {
    let value = |method: usize, (_, figure, statistic): &(&str, Figure, Statistic)| {
        statistic(
            &runs
                .iter()
                .filter_map(|run| figure(&run[method]))
                .collect::<Vec<_>>(),
        )
    };
    let columns: Vec<_> = COLUMNS
        .iter()
        .filter(|column| format != Format::Table || value(0, column).is_some())
        .collect();
    let header: Vec<&str> = ["method"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0))
        .collect();
    let rows = runs[0].iter().enumerate().map(|(method, outcome)| {
        let decimals = |name| if name == "bits" { 0 } else { 2 };
        let cells = columns.iter().map(|column| {
            value(method, column).map_or(Cell::Empty, |value| Cell::Real(value, decimals(column.0)))
        });
        [Cell::Text(outcome.method.to_owned())]
            .into_iter()
            .chain(cells)
            .collect()
    });
    report::print(format, &header, rows)
}
