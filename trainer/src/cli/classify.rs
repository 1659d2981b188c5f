//! `sneq classify`: the best class of each node.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::report::{self, Cell, Format, FormatArgs};
use crate::query::{Directory, ModelFile, Recommender, Side};

/// Print the best class of each node
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A model that was trained with labels
    model: PathBuf,
    /// The nodes to classify; items, in a bipartite model [default: all]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    output: FormatArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let file = ModelFile::read(&args.model)?;
    let model = file.open()?;
    let classes = (model.classes()).with_context(|| {
        format!(
            "{} has no classes; train it with --labels",
            args.model.display()
        )
    })?;
    let labels: Vec<_> = classes.names().iter().collect();
    let directory = Directory::new(&model);
    let nodes: Vec<u32> = match args.nodes.as_slice() {
        [] => directory.nodes(Side::Target).collect(),
        names => names
            .iter()
            .map(|name| directory.find(Side::Target, name))
            .collect::<Result<_, _>>()?,
    };
    let best = (nodes.par_iter())
        .map_init(
            || Recommender::new(&model),
            |recommender, &node| recommender.retriever().classify(node),
        )
        .collect::<Result<Vec<_>, _>>()?;

    let shows_names = args.output.format == Format::Table && directory.has_display_names();
    let mut header = vec!["node", "label"];
    header.extend(shows_names.then_some("name"));
    let rows = nodes.into_iter().zip(best).map(|(node, class)| {
        let mut row = vec![
            Cell::Text(directory.name(node)),
            Cell::Text(labels[class as usize].to_string()),
        ];
        row.extend(shows_names.then(|| Cell::Text(directory.display_name(node))));
        row
    });
    report::print(args.output.format, &header, rows)
}
